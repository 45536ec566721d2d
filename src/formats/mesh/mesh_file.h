/* Surfaces from CAD: STL, ASCII or binary, and Wavefront OBJ. */
#pragma once

#include "formats/mesh/triangles.h"

/* Tells the format from the content. A mesh that is read has at least one triangle, and finite corners.
 * A failure names the file and leaves `mesh` empty. */
spume_status mesh_read(const char *path, triangle_mesh *mesh);

/* The same, from a file's `size` bytes and a zero after them. `name` is for messages. */
spume_status mesh_parse(const char *name, const char *bytes, size_t size, triangle_mesh *mesh);
