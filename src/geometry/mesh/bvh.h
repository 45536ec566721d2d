/* A bounding volume hierarchy, which finds the facets near a box. */
#pragma once

#include "geometry/mesh/repair.h"

typedef struct {
  double low[3], high[3];
} bvh_box;

typedef struct bvh_node bvh_node;

/* Reorders the facets. Release the result with free(). */
bvh_node *bvh_make(indexed_mesh *mesh, memory_use *use);
size_t bvh_bytes(const indexed_mesh *mesh);

typedef void facet_visitor(void *context, const double *corners[3], uint32_t body);

/* Visits every facet whose bounds touch `box`. A visitor may shrink the box. */
void bvh_visit(const indexed_mesh *mesh, const bvh_node *tree, const bvh_box *box, facet_visitor *visit, void *context);
