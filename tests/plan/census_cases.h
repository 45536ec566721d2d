/* Cases made by hand, for the tests of counting and generating. */
#pragma once

#include "base/heap.h"
#include "geometry/scenes.h"
#include "plan/whole_census.h"

static const int LINEARIZATIONS[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

/* Its domain is the tightest that holds the fluid and wall shapes. */
static inline simulation_case case_of(scene_geometry geometry) {
  simulation_case setup = {.path = "test.cfg",
                           .geometry = geometry,
                           .model = {.dimensions = geometry.dimensions,
                                     .deltap = geometry.deltap,
                                     .gravity = {0, 0, -9.81},
                                     .fluid_count = 1,
                                     .fluids = {{.density = 1000, .sound_speed = 30, .gamma = 7}},
                                     .h_over_dp = 1.3,
                                     .neighbor_skin = 0.05}};
  shape_bounds(&geometry, &geometry.shapes[0], setup.domain_min, setup.domain_max);
  for (size_t s = 1; s < geometry.shape_count; s++) {
    double min[3], max[3];
    shape_bounds(&geometry, &geometry.shapes[s], min, max);
    for (int a = 0; a < 3 && geometry.shapes[s].role != ROLE_VOID; a++) {
      setup.domain_min[a] = fmin(setup.domain_min[a], min[a]);
      setup.domain_max[a] = fmax(setup.domain_max[a], max[a]);
    }
  }
  return setup;
}

#define CASE_OF(dimensions, deltap, shapes) case_of(geometry_of(dimensions, deltap, shapes, COUNT_OF(shapes)))

/* `linearization` may be NULL. */
static inline case_census census_of(const simulation_case *setup, const int *linearization) {
  spume_options options = {.has_linearization = linearization != NULL};
  if (linearization) memcpy(options.linearization, linearization, sizeof options.linearization);
  case_census census;
  const spume_status status = census_make(setup, &options, &census);
  ck_assert_msg(status == SPUME_OK, "%s", status_message());
  return census;
}
