/* A particle's gradients, exact for linear fields, and whether it is on the free surface. */
#pragma once

#include "physics/pair.h"

/* A support whose moment has a smaller determinant is left uncorrected; a smaller eigenvalue marks the surface. */
#define MIN_DETERMINANT 0.15F
#define SURFACE_EIGENVALUE 0.7F

typedef struct {
  tensor moment;        /* the identity for a full, regular support */
  lanes velocity[3][3]; /* [component][along] */
  lanes density[3];
  lanes outward[3]; /* down the gradient of the particles' concentration */
} gradient_sums;

SHARED_INLINE void gradients_add(sph_context sph, bool of_velocity, const particle_view *a, const particle_view *b,
                                 const pair_geometry *pair, gradient_sums *sums) {
  const lanes gradient = kernel_gradient(sph.terms, pair_one_minus_q(sph, pair));
  tensor_add_outer(&sums->moment, gradient, pair->r);
  lanes_add_scaled(sums->outward, gradient, pair->r);
  if (sph.terms & TERM_ANTUONO) {
    const lanes difference = lanes_select(view_is_same_phase(a, b), a->density_deviation - b->density_deviation,
                                          pair_add_hydrostatic_density(sph, a, pair, lanes_splat(0)));
    lanes_add_scaled(sums->density, gradient * difference, pair->r);
  }
  if (!of_velocity) return;
  lanes shear[3];
  pair_shear_velocity(sph, b, pair, shear);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) lanes_add_scaled(sums->velocity[axis], gradient * shear[axis], pair->r);
}

typedef struct {
  tensor correction;
  lanes velocity[3][3]; /* per second */
  lanes density[3];     /* of the density deviation, per unit */
  lane_mask is_surface;
} flow_gradients;

SHARED_INLINE flow_gradients gradients_total(const physics_constants *constants, const gradient_sums *sums) {
  tensor moment = tensor_scaled(&sums->moment, lanes_splat(constants->moment_scale));
  if (constants->is_2d) moment.part[1] = lanes_splat(1);
  flow_gradients found;
  found.correction = tensor_inverse(&moment, MIN_DETERMINANT, 1);
  found.is_surface = lanes_not(tensor_exceeds(&moment, SURFACE_EIGENVALUE));
  const tensor per_metre = tensor_scaled(&found.correction, lanes_splat(constants->gradient_scale));
  const tensor per_unit = tensor_scaled(&found.correction, lanes_splat(constants->moment_scale));
  UNROLLED
  for (int axis = 0; axis < 3; axis++) tensor_apply(&per_metre, sums->velocity[axis], found.velocity[axis]);
  tensor_apply(&per_unit, sums->density, found.density);
  return found;
}

/* Twice the rate of strain. Returns the shear rate, sqrt(2 S : S). */
SHARED_INLINE lanes gradients_strain(const flow_gradients *flow, tensor *doubled) {
  lanes squares = lanes_splat(0);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3;
    const lanes along = flow->velocity[axis][axis], across = flow->velocity[axis][next] + flow->velocity[next][axis];
    doubled->part[axis] = 2 * along;
    doubled->part[tensor_index(axis, next)] = across;
    squares += 2 * along * along + across * across;
  }
  return lanes_sqrt(squares);
}
