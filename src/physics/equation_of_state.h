/* Tait's equation of state. A "pressure" here is p / rho0, and the pressure term is that over (rho / rho0)^2. */
#pragma once

#include "physics/particle_view.h"

typedef struct {
  lanes series[TAIT_SERIES_TERMS];
} tait_law;

SHARED_INLINE tait_law eos_of(sph_context sph, const record_lanes *item) {
  tait_law law;
  UNROLLED
  for (int k = 0; k < TAIT_SERIES_TERMS; k++)
    law.series[k] = material_property(sph, sph.constants->tait_series[k], tag_of(item->pressure_term));
  return law;
}

/* The binomial series of (1 + deviation)^gamma - 1 loses no digits near rest, and is exact for whole gamma up to 7. */
SHARED_INLINE lanes eos_pressure(const tait_law *law, lanes deviation) {
  lanes series = law->series[TAIT_SERIES_TERMS - 1];
  UNROLLED
  for (int k = TAIT_SERIES_TERMS - 2; k >= 0; k--) series = lanes_fma(series, deviation, law->series[k]);
  return series * deviation;
}

/* The inverse, for a pressure that is not negative: secant steps from the linear answer, which lies above the root. */
SHARED_INLINE lanes eos_density_deviation(const tait_law *law, lanes pressure) {
  const lanes high = lanes_divide(pressure, law->series[0]);
  const lanes tiny = lanes_splat(1e-30F);
  const lanes high_pressure = eos_pressure(law, high);
  const lanes low = high * lanes_divide(pressure, lanes_max(high_pressure, tiny));
  const lanes low_pressure = eos_pressure(law, low);
  const lanes slope = lanes_divide(high - low, lanes_max(high_pressure - low_pressure, tiny));
  const lanes near = lanes_fma(pressure - low_pressure, slope, low);
  return lanes_min(lanes_max(lanes_fma(pressure - eos_pressure(law, near), slope, near), low), high);
}

SHARED_INLINE lanes term_from_pressure(lanes pressure, lanes deviation) {
  return lanes_divide(pressure, (deviation + 1) * (deviation + 1));
}

SHARED_INLINE lanes pressure_from_term(lanes term, lanes deviation) { return term * (deviation + 1) * (deviation + 1); }

SHARED_INLINE lanes eos_pressure_term(const tait_law *law, lanes deviation) {
  return term_from_pressure(eos_pressure(law, deviation), deviation);
}

/* Sets the pressure term from the density. */
SHARED_INLINE void eos_apply(sph_context sph, record_lanes *item) {
  const tait_law law = eos_of(sph, item);
  record_set_pressure_term(item, eos_pressure_term(&law, item->density_deviation));
  if (sph.terms & TERM_STANDARD) record_mark_surface(item, lanes_all(false));
}

/* Per unit mass: the pressure term's integral over the density deviation, by Simpson's rule. The standard
 * scheme's force is the gradient of the pressure itself, over rho0. */
SHARED_INLINE lanes eos_elastic_energy(sph_context sph, const tait_law *law, lanes deviation) {
  if (sph.terms & TERM_STANDARD)
    return deviation * (1.0F / 6) * (4 * eos_pressure(law, 0.5F * deviation) + eos_pressure(law, deviation));
  return deviation * (1.0F / 6) * (4 * eos_pressure_term(law, 0.5F * deviation) + eos_pressure_term(law, deviation));
}
