/* Probes of pressure and velocity. docs/sensors.md has the formulas. */
#pragma once

#include "kernels/sensors/interpolation.h"

/* Particles and walls leave up to this share of a submerged point's support empty, from their disorder alone. */
#define PROBE_DISORDER 0.15F

SHARED_INLINE float probe_air(const point_sums *sums) { return MAX(1 - PROBE_DISORDER - sums->fluid - sums->wall, 0); }

/* How much of a probe the fluid covers, from 0 to 1. The nearest particle is left out, so a lone drop covers none. */
SHARED_INLINE float probe_cover(const point_sums *sums, float air) {
  const float others = sums->fluid - sums->nearest;
  return others > 0 ? others / (others + air) : 0;
}

/* Over the densest fluid's rho0. */
SHARED_INLINE float probe_pressure(sph_context sph, const point_sums *sums) {
  if (sums->fluid == 0) return 0;
  /* The fluid's mean r balances the walls', so theirs tells how far the pressure is continued across each of them. */
  const float inertial = sums->density * sums->wall_inertia / MAX(1 - sums->wall, sums->fluid);
  const float pressure = (sums->pressure + inertial) / sums->fluid;
  /* Above the surface the hydrostatic continuation would read as suction, and a classic wall feels none. */
  const bool is_in_open_water = sums->wall < 0.25F && 2 * sums->fluid >= 1 - sums->wall;
  const bool is_sealed = sensor_is_standard(sph) && probe_air(sums) == 0;
  if (pressure < 0 && !is_in_open_water && !is_sealed) return 0;
  /* Only a wall can stop spray. Elsewhere, as at the open end of a channel, the empty side takes nothing away. Nor does
   * the gap that dynamic and Lennard-Jones walls keep. */
  const bool keeps_gap = !sensor_is_standard(sph) && !(sph.terms & TERM_DUMMY_WALLS);
  return pressure * probe_cover(sums, keeps_gap ? 0 : MIN(probe_air(sums), 2 * sums->wall));
}

/* Adds to the probe's sums: p / rho0 and the velocity, over c0^2. */
SHARED_INLINE void probe_read(const kernel_context *context, sph_context sph, const sensor_point *point,
                              const point_sums *sums) {
  const float least_cover = 0.05F;
  const double scale = 1.0 / sph.constants->sound_speed_squared;
  sums_add(context, point->sum + SUM_PRESSURE, exact_term(probe_pressure(sph, sums) * scale));
  if (probe_cover(sums, probe_air(sums)) < least_cover) return;
  UNROLLED
  for (uint32_t axis = 0; axis < 3; axis++)
    sums_add(context, point->sum + SUM_VELOCITY + axis, exact_term(sums->velocity[axis] * scale / sums->fluid));
}

typedef struct {
  step_conditions conditions;
  double from, to;    /* the step, in bins, from the start of the first that it reaches */
  uint32_t first_bin; /* its place in the ring */
  uint32_t probes;
} probe_history_arguments;

/* Item: a sensor point. Adds a probe's p / (rho0 c0^2) to each bin, times the share of the bin that the step takes. */
SHARED_INLINE void record_probe_history(const kernel_context *context, const probe_history_arguments *arguments,
                                        uint32_t item) {
  const sensor_point *point = &context->buffers.sensor_points[item];
  if (point->kind != POINT_OF_PROBE) return;
  const sph_context sph = sph_of(context, &arguments->conditions, ANY_TERMS);
  const point_sums sums = sensor_interpolate(context, sph, point);
  const double pressure = (double)probe_pressure(sph, &sums) / sph.constants->sound_speed_squared;
  for (uint32_t bin = 0; bin < arguments->to; bin++) {
    const double share = fmin(arguments->to, bin + 1.0) - fmax(arguments->from, (double)bin);
    const uint32_t row = (arguments->first_bin + bin) % PROBE_BINS;
    context->buffers.probe_bins[row * arguments->probes + point->number] += exact_term(pressure * share);
  }
}
