/* Pressure extrapolated from the fluid to a point beside it (Adami, Hu and Adams 2012): for dummy walls, open
 * boundaries and probes. */
#pragma once

#include "physics/equation_of_state.h"
#include "physics/pair.h"

/* The pressure at `a`, given that of `b` and hydrostatic balance between them, over the densest fluid's rho0.
 * `inertial`, if not NULL, is what the acceleration of `a` adds to the pressure gradient. */
SHARED_INLINE lanes pressure_extrapolate(sph_context sph, const pair_geometry *pair, const lanes *inertial) {
  lanes rise = lanes_splat(0);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const lanes gravity = lanes_splat(sph.conditions->hydrostatic_pressure_gradient[axis]);
    rise = lanes_fma(pair->r[axis], inertial ? gravity + inertial[axis] : gravity, rise);
  }
  const lanes pressure = lanes_fma(rise, pair->density_deviation_b + 1,
                                   pressure_from_term(pair->pressure_term_b, pair->density_deviation_b));
  if (!(sph.terms & TERM_MULTIPHASE)) return pressure;
  return pressure * material_property(sph, sph.constants->relative_density, tag_of(pair->pressure_term_b));
}

/* Kernel-weighted sums over the fluid around a wall particle. */
typedef struct {
  lanes weight, pressure, velocity[3];
} wall_sums;

SHARED_INLINE void wall_add(sph_context sph, const record_lanes *wall, const lanes inertial[3], const record_lanes *b,
                            wall_sums *sums) {
  pair_geometry pair;
  pair_measure(sph, wall, b, &pair);
  const lanes weight = lanes_unless(tag_is_wall(b->pressure_term), pair_kernel_value(sph, &pair));
  sums->weight += weight;
  sums->pressure = lanes_fma(weight, pressure_extrapolate(sph, &pair, inertial), sums->pressure);
  if (sph.terms & TERM_NO_SLIP) lanes_add_scaled(sums->velocity, weight, b->velocity);
}

SHARED_INLINE lanes wall_mean(const wall_sums *sums, lanes weighted) {
  return lanes_divide(weighted, lanes_max(sums->weight, lanes_splat(1e-30F)));
}

/* A wall's pressure is never negative. */
SHARED_INLINE void wall_set_pressure(sph_context sph, const wall_sums *sums, record_lanes *wall) {
  const tait_law law = eos_of(sph, wall);
  const lanes pressure = lanes_max(wall_mean(sums, sums->pressure), lanes_splat(0));
  wall->density_deviation = eos_density_deviation(&law, pressure);
  record_set_pressure_term(wall, term_from_pressure(pressure, wall->density_deviation));
}
