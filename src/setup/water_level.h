/* The level that water's pressure is measured from where a wall lies on it, as in a culvert or a round tank. */
#pragma once

#include "case/case.h"
#include "geometry/lattice/lookup.h"

typedef struct {
  site_lookup sites;
  int64_t highest;            /* that any water reaches; INT64_MIN if no level is looked for */
  struct shape_water *shapes; /* filled as they are asked for */
} water_levels;

/* The scene must outlive the result. */
water_levels water_levels_make(const simulation_case *setup, const scene_sites *scene);
void water_levels_release(water_levels *levels);

/* The `surface` for a fluid span of column (i, j). That is the span's own, unless a wall covers its water there and its
 * shape has one level free surface higher up. A shape with no free surface takes the highest that it is joined to.
 * Only the standard scheme looks for it, and only in a case of one fluid. */
int64_t water_surface_of(water_levels *levels, int64_t i, int64_t j, const site_span *span);
