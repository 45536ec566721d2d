/* All shapes in one column, each taking the space of those before it. Three rules stand above that order: fluid
 * never lies under a terrain, a lake never takes the space of a wall, and only fluid from a file takes that of a
 * floating body. */
#pragma once

#include "geometry/lattice/column.h"
#include "geometry/lattice/scene.h"

/* Sites [first, end) of a column that a fluid or wall shape holds. */
typedef struct {
  int64_t first, end;
  int64_t surface; /* a fluid's: the free surface above it, ignoring walls */
  uint32_t shape;
} site_span;

typedef struct {
  size_t count, capacity;
  site_span *items; /* disjoint, lowest first; release with free() */
} span_list;

/* The first span that ends above site k, or the count. */
size_t span_list_first_ending_above(const span_list *list, int64_t k);

/* Sets the surface of each span that starts in a pool to the top of the contiguous pools there. */
void span_list_set_surfaces(span_list *list, span_list *pools);

void span_list_clip(span_list *list, site_run kept);

/* Start from zero, with the scene set. */
typedef struct {
  const scene_sites *scene;
  span_list spans, pools; /* a pool is a span of fluid, ignoring walls */
  run_list walls;         /* the space of walls, their empty cores included */
  shape_column column;
  shape_list over; /* scratch */
} column_stack;

/* Sets `spans` and `pools` from shapes whose bounds hold the column. */
void stack_lay(column_stack *stack, shape_list shapes, int64_t i, int64_t j);

/* Sets `walls` from all the shapes but lakes. */
void stack_find_walls(column_stack *stack, int64_t i, int64_t j);

/* The lowest site that the scene's terrains leave to fluid; -FAR_SITE if none lies under the column. */
int64_t stack_ground(const scene_sites *scene, int64_t i, int64_t j);

void stack_release(column_stack *stack);
