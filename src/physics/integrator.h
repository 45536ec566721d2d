/* The update that both integrators are made of. docs/method.md has the schemes. */
#pragma once

#include "physics/pair.h"
#include "physics/state.h"

/* A wall stays where it is: its velocity may be that of a sliding lid. */
SHARED_INLINE void integrator_move(const physics_constants *constants, particle_lanes *item, const lanes velocity[3],
                                   float dt) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    item->position[axis] +=
        lanes_round(lanes_unless(particle_is_wall(item), velocity[axis]) * (dt * constants->units_per_metre[axis]));
}

/* Advances by `dt`, moving with the old velocity plus `lead` times its change. */
SHARED_INLINE void integrator_advance(const physics_constants *constants, unsigned terms, particle_lanes *item,
                                      const particle_rates *rates, float dt, float lead) {
  lanes travel[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    travel[axis] = lanes_fma(rates->acceleration[axis], lanes_splat(lead * dt), item->velocity[axis]);
    item->velocity[axis] = lanes_fma(rates->acceleration[axis], lanes_splat(dt), item->velocity[axis]);
  }
  integrator_move(constants, item, travel, dt);
  const lanes density_deviation = lanes_fma(rates->density_deviation, lanes_splat(dt), item->density_deviation);
  /* A dynamic wall never pulls. A dummy wall is dry until the fluid gives it a pressure. */
  const lanes wall_density_deviation =
      terms & PASSIVE_WALL_TERMS ? lanes_splat(0) : lanes_max(lanes_splat(0), density_deviation);
  item->density_deviation = lanes_select(particle_is_wall(item), wall_density_deviation, density_deviation);
  state_press(constants, terms, item);
}

/* Verlet: the velocity and density of a record were predicted with the old rates. This completes the last step's kick.
 */
SHARED_INLINE void integrator_amend(particle_lanes *item, const particle_rates *rates, const particle_rates *old,
                                    float last_dt) {
  const lanes weight = lanes_splat(last_dt / 2);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    item->velocity[axis] = lanes_fma(rates->acceleration[axis] - old->acceleration[axis], weight, item->velocity[axis]);
  item->density_deviation =
      lanes_fma(rates->density_deviation - old->density_deviation, weight, item->density_deviation);
}
