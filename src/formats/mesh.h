/* Surfaces from CAD: STL, ASCII or binary, and Wavefront OBJ. Lengths are in the file's own units. */
#pragma once

#include "base/status.h"

#include <stddef.h>

enum { MAX_TRIANGLES = 100000000, MAX_FACE_CORNERS = 10000 };

/* The triangles are in the file's order and winding, with any that are doubled or have no area. Corners that are equal
 * in the file are equal here. */
typedef struct {
  size_t count;
  float (*corners)[3][3]; /* [triangle][corner][axis], from `origin`, so that map coordinates keep their digits */
  double origin[3];       /* zero unless a text file lies far from it */
} triangle_mesh;

/* Tells the format from the content. A mesh that is read has at least one triangle, and finite corners.
 * A failure names the file and leaves `mesh` empty. */
spume_status mesh_read(const char *path, triangle_mesh *mesh);

/* The same, from a file's `size` bytes and a zero after them. `name` is for messages. */
spume_status mesh_parse(const char *name, const char *bytes, size_t size, triangle_mesh *mesh);

void mesh_release(triangle_mesh *mesh);
