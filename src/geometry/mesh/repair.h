/* Turns a mesh as CAD programs write it into closed surfaces, so that a ray's winding number tells inside from outside.
 *
 * Duplicate facets are dropped, and so are the partitions between solids that touch. Facets that share an edge are
 * flipped to agree with most of their area, and each hole is closed by a fan from its middle. */
#pragma once

#include "base/heap.h"
#include "formats/mesh/triangles.h"

#include <stdint.h>

typedef struct {
  uint32_t corners[3];
  uint32_t body; /* 0, or the number of a closed surface that faces inwards: a cavity, or a solid written inside out */
} mesh_facet;

typedef struct {
  size_t vertex_count, facet_count, body_count;
  double (*vertices)[3];
  mesh_facet *facets;
  double origin[3];       /* of the vertices, as the file has it */
  double area, hole_area; /* of the file's facets; of its holes, each seen along its mean normal */
} indexed_mesh;

/* Takes over the file's triangles, which `use` does not count yet, and merges their equal corners. Keeps the facets as
 * they are, in the file's units. Here and below, `use` counts the memory that is allocated and freed. */
indexed_mesh mesh_index(triangle_mesh *file, memory_use *use);
void mesh_repair(indexed_mesh *mesh, memory_use *use);

indexed_mesh indexed_mesh_copy(const indexed_mesh *mesh, memory_use *use);
void indexed_mesh_release(indexed_mesh *mesh);
