/* All that the optional terms know of a particle: its record, its fluid, and the notes of earlier passes. */
#pragma once

#include "physics/pair.h"
#include "physics/tensor.h"

typedef struct {
  lanes density_deviation_gradient[3]; /* per unit; a wall's inertia, as for wall_head_from() */
  lanes viscosity;                     /* kinematic */
  lanes surface;                       /* 1 on the free surface, else 0 */
  lanes mirrored_velocity[3];
} flow_notes;

/* A note holds only for the terms that need it, and a wall has only the first and last: select, never multiply. */
typedef struct {
  particle_lanes state;
  lane_mask is_wall;
  lane_bits fluid;
  lanes density, sound_speed; /* relative, at rest */
  flow_notes flow;
  tensor stress, correction;
} particle_profile;

SHARED_INLINE particle_profile profile_make(const physics_constants *constants, unsigned terms, particle_lanes state) {
  const lanes zero = lanes_splat(0);
  const particle_profile profile = {state,
                                    particle_is_wall(&state),
                                    terms & TERM_FLUIDS ? particle_fluid(constants, &state) : lanes_splat_bits(0),
                                    particle_property(constants, terms, &state, constants->relative_density),
                                    particle_property(constants, terms, &state, constants->relative_sound_speed),
                                    {{zero, zero, zero},
                                     particle_property(constants, terms, &state, constants->consistency),
                                     zero,
                                     {zero, zero, zero}},
                                    tensor_diagonal(zero),
                                    tensor_diagonal(zero)};
  return profile;
}

SHARED_INLINE lane_mask profile_is_kin(const particle_profile *self, const particle_profile *other) {
  return lanes_not(other->is_wall) & lanes_same(self->fluid, other->fluid);
}

SHARED_INLINE lane_mask profile_is_slippery(unsigned terms, const particle_profile *other) {
  return terms & TERM_FREE_SLIP ? particle_has_tag(&other->state, FREE_SLIP_TAG) : lanes_all(false);
}

/* The relative velocity that shears a pair: a no-slip wall shows its mirrored one, and a free-slip wall keeps up. */
SHARED_INLINE void profile_shear(unsigned terms, const particle_profile *self, const particle_profile *other,
                                 lanes shear[3]) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    lanes seen = other->state.velocity[axis];
    if (terms & TERM_NO_SLIP)
      seen = lanes_select(particle_has_tag(&other->state, NO_SLIP_TAG), other->flow.mirrored_velocity[axis], seen);
    shear[axis] = lanes_unless(profile_is_slippery(terms, other), self->state.velocity[axis] - seen);
  }
}

/* The particle's excess less its neighbour's, were they the same fluid at rest. */
SHARED_INLINE lanes profile_hydrostatic_step(const physics_constants *constants, unsigned terms,
                                             const particle_profile *self, const pair_geometry *pair) {
  const lanes step = pair_along(pair, constants->density_deviation_per_unit, lanes_splat(0));
  return terms & TERM_FLUIDS ? lanes_divide(step, self->sound_speed * self->sound_speed) : step;
}
