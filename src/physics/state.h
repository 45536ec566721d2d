/* Tait's equation of state. A "head" is p / rho0; the pressure term is the head over (rho / rho0)^2. */
#pragma once

#include "physics/particle_lanes.h"

typedef struct {
  lanes series[STATE_SERIES_TERMS];
} state_law;

SHARED_INLINE state_law state_law_of(const physics_constants *constants, unsigned terms, const particle_lanes *item) {
  state_law law;
  UNROLLED
  for (int k = 0; k < STATE_SERIES_TERMS; k++)
    law.series[k] = particle_property(constants, terms, item, constants->state_series[k]);
  return law;
}

/* The binomial series of (1 + excess)^gamma - 1 loses no digits near rest, and is exact for whole gamma up to 7. */
SHARED_INLINE lanes state_head(const state_law *law, lanes density_deviation) {
  lanes series = law->series[STATE_SERIES_TERMS - 1];
  UNROLLED
  for (int k = STATE_SERIES_TERMS - 2; k >= 0; k--) series = lanes_fma(series, density_deviation, law->series[k]);
  return series * density_deviation;
}

/* The inverse, for a head that is not negative: secant steps from the linear answer, which lies above the root. */
SHARED_INLINE lanes state_density_deviation(const state_law *law, lanes head) {
  const lanes high = lanes_divide(head, law->series[0]);
  const lanes tiny = lanes_splat(1e-30F);
  const lanes high_head = state_head(law, high);
  const lanes low = high * lanes_divide(head, lanes_max(high_head, tiny));
  const lanes low_head = state_head(law, low);
  const lanes slope = lanes_divide(high - low, lanes_max(high_head - low_head, tiny));
  const lanes near = lanes_fma(head - low_head, slope, low);
  return lanes_min(lanes_max(lanes_fma(head - state_head(law, near), slope, near), low), high);
}

SHARED_INLINE lanes state_term_from_head(lanes head, lanes density_deviation) {
  return lanes_divide(head, (density_deviation + 1) * (density_deviation + 1));
}

SHARED_INLINE lanes state_head_from_term(lanes term, lanes density_deviation) {
  return term * (density_deviation + 1) * (density_deviation + 1);
}

SHARED_INLINE lanes state_term(const state_law *law, lanes density_deviation) {
  return state_term_from_head(state_head(law, density_deviation), density_deviation);
}

SHARED_INLINE void state_press(const physics_constants *constants, unsigned terms, particle_lanes *item) {
  const state_law law = state_law_of(constants, terms, item);
  particle_set_pressure_term(item, state_term(&law, item->density_deviation));
}

/* Per unit mass: the pressure term's integral over the excess, by Simpson's rule. */
SHARED_INLINE lanes state_elastic_energy(const state_law *law, lanes density_deviation) {
  return density_deviation * (1.0F / 6) *
         (4 * state_term(law, 0.5F * density_deviation) + state_term(law, density_deviation));
}
