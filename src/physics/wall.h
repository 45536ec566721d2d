/* Pressure carried from the fluid to a point beside it (Adami, Hu and Adams 2012): for dummy walls, and for probes. */
#pragma once

#include "physics/pair.h"
#include "physics/state.h"

/* The head at the particle, had it the neighbour's pressure and hydrostatic balance between them.
 * `inertia`, if not NULL, is what the particle's acceleration adds to the gradient of the head. */
SHARED_INLINE lanes wall_head_from(const physics_constants *constants, const pair_geometry *pair,
                                   const lanes *inertia) {
  const lanes rise =
      pair_along(pair, constants->head_per_unit, inertia ? lanes_dot(inertia, pair->offset) : lanes_splat(0));
  return lanes_fma(rise, pair->other_density_deviation + 1,
                   state_head_from_term(pair->other_term, pair->other_density_deviation));
}

/* The same in the units of the walls' fluid, whichever fluid the neighbour is. */
SHARED_INLINE lanes wall_common_head(const physics_constants *constants, unsigned terms, const pair_geometry *pair,
                                     const particle_lanes *other, const lanes *inertia) {
  const lanes head = wall_head_from(constants, pair, inertia);
  return terms & TERM_FLUIDS ? head * particle_property(constants, terms, other, constants->relative_density) : head;
}

SHARED_INLINE lanes wall_mean(lanes weighted, lanes weight) {
  return lanes_divide(weighted, lanes_max(weight, lanes_splat(1e-30F)));
}

SHARED_INLINE void wall_set_head(const physics_constants *constants, unsigned terms, particle_lanes *wall, lanes mean) {
  const state_law law = state_law_of(constants, terms, wall);
  const lanes head = lanes_max(mean, lanes_splat(0));
  wall->density_deviation = state_density_deviation(&law, head);
  particle_set_pressure_term(wall, state_term_from_head(head, wall->density_deviation));
}
