#include "geometry/lattice/lookup.h"

#include "base/heap.h"
#include "geometry/lattice/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct looked_up_column {
  int64_t at[2];
  bool is_cached;
  run_list spans;
} looked_up_column;

static void keep_spans(void *context, const column_patch *patch) {
  run_list *spans = context;
  spans->items = heap_reserve(spans->items, &spans->capacity, patch->span_count, sizeof *spans->items);
  memcpy(spans->items, patch->spans, patch->span_count * sizeof *spans->items);
  spans->count = patch->span_count;
}

const run_list *lookup_column(site_lookup *lookup, int64_t i, int64_t j) {
  if (!lookup->columns) lookup->columns = heap_allocate((size_t)LOOKUP_TILE * LOOKUP_TILE, sizeof *lookup->columns);
  looked_up_column *column = &lookup->columns[(uint64_t)i % LOOKUP_TILE * LOOKUP_TILE + (uint64_t)j % LOOKUP_TILE];
  if (!column->is_cached || column->at[0] != i || column->at[1] != j) {
    *column = (looked_up_column){{i, j}, true, column->spans};
    column->spans.count = 0;
    const site_box *all = &lookup->scene->bounds;
    const site_box region = {{i, j, all->first[2]}, {i + 1, j + 1, all->end[2]}};
    scene_sites_visit_with(&lookup->stack, lookup->scene, &region, keep_spans, &column->spans);
  }
  return &column->spans;
}

void lookup_release(site_lookup *lookup) {
  for (int k = 0; lookup->columns && k < LOOKUP_TILE * LOOKUP_TILE; k++) free(lookup->columns[k].spans.items);
  free(lookup->columns);
  stack_release(&lookup->stack);
  *lookup = (site_lookup){.scene = lookup->scene};
}
