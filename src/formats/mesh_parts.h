/* What the readers of meshes share. */
#pragma once

#include "formats/mesh.h"
#include "formats/scanner.h"

typedef struct {
  const char *name;
  triangle_mesh *mesh; /* starts as zeros */
  size_t capacity;
} mesh_builder;

/* The corners are at most LARGEST_VALUE in size. Fails past MAX_TRIANGLES. */
spume_status mesh_add(mesh_builder *builder, const double *first, const double *second, const double *third);

/* Gives back the spare room. */
void mesh_trim(triangle_mesh *mesh);

/* Adds count - 2 triangles that cover a face, convex or not, and keep its winding. Its corners are `indices` into
 * `vertices`, which has three numbers for each. */
spume_status mesh_add_face(mesh_builder *builder, const double *vertices, const size_t *indices, size_t count);

bool stl_is_binary(const char *bytes, size_t size);

/* Refuses a binary STL whose header or size is past the limit. */
spume_status stl_check_binary_size(const char *name, const char *header, size_t size);
spume_status stl_parse_binary(input_file *file, mesh_builder *builder);

/* Whether the text is an STL. If so, moves to where it starts. */
bool stl_find_start(scanner *text);
spume_status stl_parse_text(scanner *text, mesh_builder *builder);

spume_status obj_parse(scanner *text, mesh_builder *builder);
