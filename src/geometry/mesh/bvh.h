/* Finds the facets near a box, by a balanced tree of their bounds. */
#pragma once

#include "geometry/mesh/repair.h"

typedef struct {
  double low[3], high[3];
} tree_box;

typedef struct tree_node tree_node;

/* Reorders the facets. Release the result with free(). */
tree_node *mesh_tree_make(indexed_mesh *mesh, memory_use *use);

typedef void facet_visitor(void *context, const double *corners[3], uint32_t body);

/* Visits every facet whose bounds touch `box`. A visitor may shrink the box. */
void mesh_tree_visit(const indexed_mesh *mesh, const tree_node *tree, const tree_box *box, facet_visitor *visit,
                     void *context);
