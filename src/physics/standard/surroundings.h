/* Where a particle is, as told by its support: on the free surface, submerged, or touching a wall. */
#pragma once

#include "physics/standard/support.h"

typedef struct {
  lanes kernel_sum;      /* S, over fluid and walls */
  lane_mask is_surface;  /* its neighbours read this at the next step */
  lanes submergence;     /* D: 1 where no free surface is within the support, and 0 next to one */
  lanes contact;         /* w: how much of the walls' force acts */
  lanes wall_normal[3];  /* n */
  lanes wall_area;       /* |Nw| */
  lanes per_wall_weight; /* which turns a sum over the walls into their mean */
} surroundings;

/* 0 in a full support, and 1 on a flat free surface. A crowded surface lacks little of the kernel sum, but still has
 * its gradient. */
SHARED_INLINE lanes surroundings_exposure(sph_context sph, const support_sums *sums, lanes kernel_sum) {
  const lattice_constants *lattice = &sph.constants->lattice;
  lanes gradient[3] = ZEROED;
  EACH_AXIS(sph, axis) gradient[axis] = sums->fluid.plain_normal[axis] + sums->walls.shape.normal[axis];
  return lanes_max((lattice->full_sum - kernel_sum) * (1 / lattice->half_sum),
                   lanes_sqrt(axes_dot(sph, gradient, gradient)) * (1 / lattice->half_gradient));
}

/* 0 from halfway to a flat surface's exposure, and 1 up to half of that. */
SHARED_INLINE lanes surroundings_filled(lanes exposure) { return lanes_ramp(exposure, 0.5F, 0.25F); }

/* A wall enters the support while there is still air before it. It acts once the empty part of the support no longer
 * lies towards it. */
SHARED_INLINE lanes surroundings_contact(sph_context sph, const support_sums *sums, const surroundings *around) {
  const lanes gap = -around->wall_area - axes_dot(sph, sums->fluid.plain_normal, around->wall_normal);
  return surroundings_filled(gap * (1 / sph.constants->lattice.half_gradient));
}

SHARED_INLINE void surroundings_find(sph_context sph, const support_sums *sums, surroundings *around) {
  around->kernel_sum = sums->fluid.plain_value + sums->walls.value;
  const lanes exposure = surroundings_exposure(sph, sums, around->kernel_sum);
  around->is_surface = lanes_less(lanes_splat(0.5F), exposure);
  around->submergence = surroundings_filled(exposure) * lanes_ramp(sums->fluid.surface, SURFACE_REACH, 0);
  around->wall_area = axes_direction(sph, sums->walls.shape.normal, around->wall_normal);
  around->per_wall_weight = lanes_divide(lanes_splat(1), lanes_max(sums->walls.weight, lanes_splat(1e-12F)));
  around->contact = surroundings_contact(sph, sums, around);
}

/* `skin_share` is 1 less the submergence of the last step. */
SHARED_INLINE void surroundings_delay_submergence(lanes skin_share, surroundings *around) {
  around->submergence = lanes_min(around->submergence, (1 + SUBMERGENCE_RISE) - skin_share);
}

/* To the nearest face, in spacings. The mean r^2 of the wall particles tells it in a corner or a slot too. */
SHARED_INLINE lanes surroundings_wall_distance(sph_context sph, const support_sums *sums, const surroundings *around) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const lanes squared = tensor_trace(&sums->walls.shape.moment) * around->per_wall_weight - lattice->wall_spread;
  return lanes_sqrt(lanes_max(squared, lanes_splat(lattice->wall_depth * lattice->wall_depth))) - lattice->wall_depth;
}

/* Away from the walls, m/s. */
SHARED_INLINE lanes surroundings_leaving_speed(sph_context sph, const support_sums *sums, const surroundings *around) {
  return axes_dot(sph, sums->walls.velocity, around->wall_normal) * around->per_wall_weight;
}
