/* Particle shifting, with the local speed of Michel et al. (2022). Near the free surface it only acts along it. */
#pragma once

#include "physics/profile.h"

typedef struct {
  lanes outward[3];   /* down the gradient of the particles' concentration */
  lanes crowding[3];  /* the same, weighted towards the nearest */
  lanes from_wall[3]; /* the walls' part of `outward` */
  lanes speed_squared, surface;
  lanes mixing; /* positive if the support has a fluid over three times as dense, or under a third */
} shifting_sums;

SHARED_INLINE void shifting_add(const physics_constants *constants, const particle_profile *other,
                                const pair_geometry *pair, lanes share, lanes shape, lanes gradient,
                                shifting_sums *sums) {
  const lanes closeness = shape * constants->inverse_spacing_shape, squared = closeness * closeness;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    sums->outward[axis] = lanes_fma(gradient, pair->offset[axis], sums->outward[axis]);
    sums->from_wall[axis] = lanes_fma(lanes_only(other->is_wall, gradient), pair->offset[axis], sums->from_wall[axis]);
    sums->crowding[axis] = lanes_fma(0.2F * squared * squared * gradient, pair->offset[axis], sums->crowding[axis]);
  }
  sums->mixing +=
      lanes_only(lanes_less(lanes_splat(0.51F), lanes_abs(share - 1)) & lanes_not(other->is_wall), gradient);
  const lane_mask is_near = lanes_less(lanes_splat(0), gradient);
  const lanes speed_squared =
      lanes_divide(pair->parting * pair->parting, pair->distance_squared + constants->softening);
  sums->speed_squared = lanes_max(sums->speed_squared, lanes_only(is_near, speed_squared));
  sums->surface = lanes_max(sums->surface, lanes_only(is_near & lanes_not(other->is_wall), other->flow.surface));
}

/* Takes `share` of the part along `direction` out of the shift. */
SHARED_INLINE void shifting_flatten(const physics_constants *constants, const lanes direction[3], lanes share,
                                    lanes shift[3]) {
  lanes normal[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) normal[axis] = direction[axis] * constants->shifting_gain;
  const lanes removed = share * lanes_divide(lanes_dot(shift, normal), lanes_dot(normal, normal) + 1e-12F);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) shift[axis] -= removed * normal[axis];
}

/* Returns the rate of excess of Sun et al. (2019): what the move takes from the kernel sums of the particle and its
 * neighbours. Without it the pressure in a closed box keeps rising. Under tension it would add energy, so there it is
 * 0. */
SHARED_INLINE lanes shifting_total(const physics_constants *constants, const particle_profile *self,
                                   const shifting_sums *sums, lanes transport[3]) {
  lanes shift[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    shift[axis] = (sums->outward[axis] + sums->crowding[axis]) * constants->shifting_gain;
  shifting_flatten(constants, sums->outward, lanes_max(sums->surface, self->flow.surface), shift);
  const lanes length_squared = lanes_max(lanes_dot(shift, shift), lanes_splat(1));
  /* Between a liquid and a gas, the continuity equation and the shift would disagree on the volume. */
  const lanes speed = lanes_unless(lanes_less(lanes_splat(0), sums->mixing),
                                   lanes_sqrt(lanes_divide(sums->speed_squared, length_squared)) * constants->shifting);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) transport[axis] = lanes_fma(shift[axis], speed, transport[axis]);
  const lane_mask is_pressed = lanes_not(self->is_wall) & lanes_less(lanes_splat(0), self->state.density_deviation);
  /* A pair of fluid particles counts for both of them, and a wall for one. */
  const lanes dilation = 2 * lanes_dot(shift, sums->outward) - lanes_dot(shift, sums->from_wall);
  return lanes_only(is_pressed, dilation * speed * -constants->gradient_scale);
}
