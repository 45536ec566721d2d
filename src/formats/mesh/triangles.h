/* A surface as a list of triangles, and how the readers build one. Lengths are in the file's own units. */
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

void mesh_release(triangle_mesh *mesh);

typedef struct {
  const char *name;
  triangle_mesh *mesh; /* starts as zeros */
  size_t capacity;
} mesh_builder;

/* The corners are at most MAX_COORDINATE in size. Fails past MAX_TRIANGLES. */
spume_status mesh_add(mesh_builder *builder, const double *first, const double *second, const double *third);

/* Frees the unused capacity. */
void mesh_trim(triangle_mesh *mesh);

/* Adds count - 2 triangles that cover a face, convex or not, and keep its winding. Its corners are `indices` into
 * `vertices`, which has three numbers for each. */
spume_status mesh_add_face(mesh_builder *builder, const double *vertices, const size_t *indices, size_t count);
