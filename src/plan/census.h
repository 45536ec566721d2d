/* What is known of a case before any rank has a particle: its grid, and how much lies on each line of cells. */
#pragma once

#include "case/case.h"
#include "grid/grid.h"

typedef struct {
  cell_grid grid;
  /* Of the particles, by sampling: about how many, and how many for sure. Both are 0 where the shapes' bounds show that
   * the case is small. */
  double estimate, sure_estimate;
  bool is_slow_to_count;   /* it would take over ten seconds or so on one core */
  bool walls_have_no_pass; /* as in the standard scheme, so that a wet one is no more work than a dry one */
  uint64_t fluid, wall;
  uint64_t *line_fluid, *line_wall; /* particles, per line of the grid */
  uint64_t *line_work;              /* counted in a running job; NULL if it is to be estimated */
  uint64_t *line_sensor_points;
  uint64_t *shape_particles; /* per shape */
  uint64_t *lowest_water;    /* per shape, as containment.h marks it */
} case_census;

/* Chooses the linearization and makes the grid, which is quick for any case. Refuses one that is past a limit: well
 * over 2^34 particles, 2e9 columns under the shapes' bounds, 1e8 sensor points, and those of grid_make(). */
spume_status census_start(const simulation_case *setup, const spume_options *options, case_census *census);

/* Then counts by intervals, and warns of what is odd in the case. Collective: the ranks share the counting. Refuses a
 * case with no fluid, or over 2^34 particles. */
spume_status census_count(const simulation_case *setup, case_census *census);

/* After a failure of any of these there is nothing to release. */
void census_release(case_census *census);

/* Both steps, with no warning and no other rank, for trying another spacing or linearization. */
spume_status census_make_alone(const simulation_case *setup, const spume_options *options, case_census *census);
