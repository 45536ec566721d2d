/* Particle shifting, with the local speed of Michel et al. (2022). Near the free surface it only acts along it. */
#pragma once

#include "physics/pair.h"

typedef struct {
  lanes outward[3];   /* down the gradient of the particles' concentration */
  lanes tensile[3];   /* Monaghan's tensile term: the same, weighted towards the nearest neighbours */
  lanes from_wall[3]; /* the walls' part of `outward` */
  lanes speed_squared, sees_surface;
  lanes sees_interface; /* positive if the support has a fluid over three times as dense, or under a third */
} shifting_sums;

SHARED_INLINE void shifting_add(sph_context sph, const sph_pair *pair, shifting_sums *sums) {
  const pair_geometry *geometry = &pair->geometry;
  const lanes gradient = pair->grad_kernel;
  const lanes closeness = kernel_value(sph.terms, pair->one_minus_q) * sph.constants->inverse_kernel_at_spacing;
  const lanes squared = closeness * closeness;
  lanes_add_scaled(sums->outward, gradient, geometry->r);
  lanes_add_scaled(sums->from_wall, lanes_only(pair->b.is_wall, gradient), geometry->r);
  lanes_add_scaled(sums->tensile, 0.2F * squared * squared * gradient, geometry->r);
  const lane_mask is_fluid = lanes_not(pair->b.is_wall), is_near = lanes_less(lanes_splat(0), gradient);
  if (sph.terms & TERM_MULTIPHASE)
    sums->sees_interface +=
        lanes_only(lanes_less(lanes_splat(0.51F), lanes_abs(pair->phase_weight - 1)) & is_fluid, gradient);
  const lanes speed_squared =
      lanes_divide(geometry->v_dot_r * geometry->v_dot_r, geometry->r_squared + sph.constants->softening);
  sums->speed_squared = lanes_max(sums->speed_squared, lanes_only(is_near, speed_squared));
  sums->sees_surface = lanes_max(sums->sees_surface, lanes_only(is_near & is_fluid, pair->b.flow.is_surface));
}

/* Adds the shifting velocity to `transport`, and returns the density rate of Sun et al. (2019): what the move takes
 * from the kernel sums of the particle and its neighbours. Without it the pressure in a closed box keeps rising. Under
 * tension it would add energy, so there it is 0. */
SHARED_INLINE lanes shifting_total(sph_context sph, const particle_view *a, const shifting_sums *sums,
                                   lanes transport[3]) {
  const physics_constants *constants = sph.constants;
  lanes shift[3], normal[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    shift[axis] = (sums->outward[axis] + sums->tensile[axis]) * constants->shifting_gain;
    normal[axis] = sums->outward[axis] * constants->shifting_gain;
  }
  const lanes along_normal = lanes_divide(lanes_dot(shift, normal), lanes_dot(normal, normal) + 1e-12F);
  lanes_add_scaled(shift, -lanes_max(sums->sees_surface, a->flow.is_surface) * along_normal, normal);
  const lanes length_squared = lanes_max(lanes_dot(shift, shift), lanes_splat(1));
  /* Between a liquid and a gas, the continuity equation and the shift would disagree on the volume. */
  const lanes speed = lanes_unless(lanes_less(lanes_splat(0), sums->sees_interface),
                                   lanes_sqrt(lanes_divide(sums->speed_squared, length_squared)) * constants->shifting);
  lanes_add_scaled(transport, speed, shift);
  const lane_mask is_compressed = lanes_not(a->is_wall) & lanes_less(lanes_splat(0), a->density_deviation);
  /* A pair of fluid particles counts for both of them, and a wall for one. */
  const lanes dilation = 2 * lanes_dot(shift, sums->outward) - lanes_dot(shift, sums->from_wall);
  return lanes_only(is_compressed, dilation * speed * -constants->gradient_scale);
}
