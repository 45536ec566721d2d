/* The update that both time integrators are made of. docs/classic.md has the schemes. */
#pragma once

#include "physics/equation_of_state.h"
#include "physics/rates.h"

/* The predictor takes the rates at a step's start to its middle, and the corrector takes those at the middle from its
 * start to its end. Verlet takes the rates at the start to the end. */
typedef enum { SUBSTEP_PREDICTOR, SUBSTEP_CORRECTOR, SUBSTEP_VERLET } substep;

SHARED_INLINE float substep_length(substep kind, float dt) { return kind == SUBSTEP_PREDICTOR ? dt / 2 : dt; }

/* A wall stays where it is: its velocity may be that of a sliding lid. */
SHARED_INLINE void integrator_move(sph_context sph, record_lanes *item, const lanes velocity[3], float dt) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    item->position[axis] += lanes_round(lanes_unless(tag_is_wall(item->pressure_term), velocity[axis]) *
                                        (dt * sph.constants->units_per_metre[axis]));
}

/* `item` is the particle at the start of the step. */
SHARED_INLINE void integrator_advance(sph_context sph, substep kind, const particle_rates *rates, record_lanes *item) {
  const float dt = substep_length(kind, sph.conditions->dt), to_mean = kind == SUBSTEP_PREDICTOR ? 0 : 0.5F * dt;
  lanes mean_velocity[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    mean_velocity[axis] = lanes_fma(rates->acceleration[axis], lanes_splat(to_mean), item->velocity[axis]);
    item->velocity[axis] = lanes_fma(rates->acceleration[axis], lanes_splat(dt), item->velocity[axis]);
  }
  integrator_move(sph, item, mean_velocity, dt);
  if (sph.terms & (TERM_XSPH | TERM_SHIFTING) && kind != SUBSTEP_PREDICTOR)
    integrator_move(sph, item, rates->transport, dt);
  const lanes deviation = lanes_fma(rates->density_rate, lanes_splat(dt), item->density_deviation);
  /* A dynamic wall never pulls. A dummy wall is dry until the fluid gives it a pressure. */
  const lanes of_wall = sph.terms & PASSIVE_WALL_TERMS ? lanes_splat(0) : lanes_max(lanes_splat(0), deviation);
  item->density_deviation = lanes_select(tag_is_wall(item->pressure_term), of_wall, deviation);
  eos_apply(sph, item);
}

/* Verlet predicted the velocity and the density with the `old` rates. This completes the last step's kick. */
SHARED_INLINE void integrator_complete_kick(const particle_rates *rates, const particle_rates *old, float last_dt,
                                            record_lanes *item) {
  const lanes weight = lanes_splat(last_dt / 2);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    item->velocity[axis] = lanes_fma(rates->acceleration[axis] - old->acceleration[axis], weight, item->velocity[axis]);
  item->density_deviation = lanes_fma(rates->density_rate - old->density_rate, weight, item->density_deviation);
}
