/* Finds the shapes near a place, by a balanced tree of their bounds, so that shapes elsewhere cost next to nothing. */
#pragma once

#include "geometry/sites.h"

/* Shapes by number. Start from zero, and release `numbers` with free(). */
typedef struct {
  size_t count, capacity;
  uint32_t *numbers;
} shape_list;

void shape_list_add(shape_list *list, uint32_t number);
void shape_list_sort(shape_list *list); /* into the order of the case */

typedef struct {
  size_t count;
  struct tree_shape *shapes;
  site_box *nodes;
} shape_tree;

/* Of the shapes that `belongs` takes. */
shape_tree shape_tree_make(const shape_sites *shapes, size_t count, bool (*belongs)(const shape_sites *shape));
void shape_tree_release(shape_tree *tree);

/* Visits, in no stated order, each shape whose extent starts before the end of `box` and ends after its start. */
typedef void shape_visitor(void *context, uint32_t number);
void shape_tree_visit(const shape_tree *tree, const site_box *box, shape_visitor *visit, void *context);

/* Adds those shapes to `found`. */
void shape_tree_find(const shape_tree *tree, const site_box *box, shape_list *found);
