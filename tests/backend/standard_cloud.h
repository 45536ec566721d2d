/* The standard scheme's passes on a cloud, and a scene that takes it through all its branches. */
#pragma once

#include "backend/cloud.h"
#include "backend/options.h"
#include "backend/standard_oracle.h"

typedef struct {
  option_set options; /* of which WITH_MOVING_WALLS puts a body in the water */
  int dimensions;
  double roughness; /* the greatest random velocity, in m/s, on top of a linear field */
  double stream;    /* a uniform velocity along x on top of both, for friction to stand out */
  double viscosity; /* of the first fluid */
  uint64_t seed;
} scene;

/* A tank with a floor and a side, and disordered water with a cavity, a film and spray. Some particles are new, and
 * some marked as by an open boundary. The caller frees its items. */
cloud_spec scene_cloud(scene chosen);

/* Of all shapes about the datum, and of the body about its centre. In N, N m, and kg with metres to match. */
typedef struct {
  double shapes[SHAPE_COUNT][FREEDOMS], body[FREEDOMS], added_mass[FREEDOMS][FREEDOMS];
} wall_totals;

/* The arrays are in storage order. */
typedef struct {
  plain_particle *start, *frame, *end; /* `frame` is `start` with what a frame reports */
  standard_terms *terms;
  wall_totals totals;
  device_counters counters;
} standard_step;

standard_step standard_step_take(cloud *test, double last_dt, double relaxation, double excess_pressure);
void standard_step_release(standard_step *step);
