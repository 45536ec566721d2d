/* What a scene has at any one site, for callers that look around each site in turn. */
#pragma once

#include "geometry/lattice/stack.h"

enum { LOOKUP_TILE = 32 };

/* Start from zero, with the scene set. */
typedef struct {
  const scene_sites *scene;
  struct looked_up_column *columns;
  column_stack stack;
} site_lookup;

/* The spans of a column. Valid until a column a whole tile away is asked for. */
const run_list *lookup_column(site_lookup *lookup, int64_t i, int64_t j);

/* NULL for an empty site. Valid as long as its column. */
static inline const site_span *lookup_site(site_lookup *lookup, const int64_t site[3]) {
  return run_list_find(lookup_column(lookup, site[0], site[1]), site[2]);
}

void lookup_release(site_lookup *lookup);
