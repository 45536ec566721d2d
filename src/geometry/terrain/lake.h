/* The wet sites of a lake that was filled from a point, by column. flood.h fills it. */
#pragma once

#include "base/heap.h"
#include "base/shared_block.h"
#include "geometry/lattice/sites.h"

#include <stdlib.h>

typedef struct {
  site_run run;
  size_t next; /* in the same column; 0 for none */
} wet_run;

/* The bounds can be far wider than the water, so only the pages of columns that it reaches are allocated. */
enum { LAKE_PAGE_COLUMNS = 4096 };

typedef struct {
  double sites, columns;
} lake_size;

/* With a `stride` above 1 this is a sample, which flows only along the rows of columns, in x and in y, that lie a
 * multiple of that from its point. So all that it wets is truly wet, whatever thin walls lie between the rows. */
typedef struct lake_water {
  site_box bounds;
  site_box extent; /* the wet columns, over the whole height of the bounds */
  int64_t stride, seed[2];
  size_t page_count;
  uint32_t **pages; /* by column: its first run, or 0 */
  size_t count, capacity;
  wet_run *runs;
  lake_size along[2]; /* what is wet on the rows along x and along y */
  lake_size estimate; /* of a deferred lake, and more likely too small than too large; else 0 */
  memory_use memory;
  shared_block *block; /* holds the runs and each page; NULL if the heap does */
} lake_water;

static inline int64_t lake_side(const lake_water *water, int axis) {
  return water->bounds.end[axis] - water->bounds.first[axis];
}

/* Whether water flows along the axis in this column. */
static inline bool lake_flows_along(const lake_water *water, const int64_t column[2], int axis) {
  return water->stride == 1 || (column[!axis] - water->seed[!axis]) % water->stride == 0;
}

static inline int64_t lake_columns_along(const lake_water *water, int axis) {
  return (lake_side(water, !axis) + water->stride - 1) / water->stride * lake_side(water, axis);
}

/* The rows along y come first, and hold every column unless this is a sample. */
static inline size_t lake_column_number(const lake_water *water, int64_t i, int64_t j) {
  const int64_t x = i - water->bounds.first[0], y = j - water->bounds.first[1];
  if (water->stride == 1) return (size_t)(x * lake_side(water, 1) + y);
  if (lake_flows_along(water, (int64_t[]){i, j}, 1)) return (size_t)(x / water->stride * lake_side(water, 1) + y);
  return (size_t)(lake_columns_along(water, 1) + y / water->stride * lake_side(water, 0) + x);
}

static inline uint32_t lake_first_run(const lake_water *water, int64_t i, int64_t j) {
  const size_t column = lake_column_number(water, i, j);
  const uint32_t *page = water->pages[column / LAKE_PAGE_COLUMNS];
  return page ? page[column % LAKE_PAGE_COLUMNS] : 0;
}

/* Adds the wet sites of a column within the lake's bounds to `runs`. */
static inline void lake_add_runs(const lake_water *water, int64_t i, int64_t j, run_list *runs) {
  if (!site_box_holds_column(&water->extent, i, j)) return;
  for (size_t r = lake_first_run(water, i, j); r; r = water->runs[r].next) run_list_add(runs, water->runs[r].run);
}

static inline void lake_release(lake_water *water) {
  if (!water) return;
  for (size_t page = 0; page < water->page_count && !water->block; page++) free(water->pages[page]);
  free((void *)water->pages);
  if (!water->block) free(water->runs);
  shared_block_release(water->block);
  free(water);
}
