/* One shape in one column: its solid, the layers that a wall keeps of that, and what its formula leaves. */
#pragma once

#include "geometry/shapes/shape_sites.h"

/* Start from zero. It caches the solid of recent columns, as layers depend on those around them. */
typedef struct {
  run_list filled; /* the sites that get a particle, or that a void clears */
  run_list taken;  /* the sites that earlier shapes lose even if they get none, as in the core of a shell */
  run_list scratch;
  struct cached_solid *cache;
  double tests; /* the cost so far of testing single sites, with 1 for a plain column */
} shape_column;

/* Sets `filled` and `taken`, in a column within the shape's bounds. A lake's runs still hold those of walls. */
void shape_column_find(shape_column *column, const shape_sites *shape, int64_t i, int64_t j);

/* Sets `taken` to the union of both, which is quicker, as a shell's layers need not be found. */
void shape_column_find_space(shape_column *column, const shape_sites *shape, int64_t i, int64_t j);

void shape_column_release(shape_column *column);

/* The lowest site that a terrain leaves to fluid: -FAR_SITE where it has no ground, and FAR_SITE over a barrier. */
int64_t shape_column_ground(const shape_sites *terrain, int64_t i, int64_t j);
