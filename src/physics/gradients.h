/* A particle's gradients, exact for linear fields, and what follows from them: its viscosity, its turbulent stress,
 * and whether it is on the free surface. */
#pragma once

#include "physics/profile.h"

/* A support whose moment has a smaller determinant is left uncorrected; a smaller eigenvalue marks the surface. */
#define MIN_DETERMINANT 0.15F
#define SURFACE_EIGENVALUE 0.7F

typedef struct {
  tensor moment;        /* the identity for a full, regular support */
  lanes velocity[3][3]; /* [component][along] */
  lanes density_deviation[3];
  lanes outward[3];
} gradient_sums;

SHARED_INLINE gradient_sums gradients_no_sums(void) {
  const lanes zero = lanes_splat(0);
  const gradient_sums sums = {tensor_diagonal(zero),
                              {{zero, zero, zero}, {zero, zero, zero}, {zero, zero, zero}},
                              {zero, zero, zero},
                              {zero, zero, zero}};
  return sums;
}

/* The velocity's gradient needs TERM_RHEOLOGY or TERM_SPS, the excess's TERM_ANTUONO. */
SHARED_INLINE void gradients_add(const physics_constants *constants, unsigned terms, const particle_profile *self,
                                 const particle_profile *other, gradient_sums *sums) {
  pair_geometry pair;
  pair_measure(constants, TERM_STRETCH, &self->state, &other->state, &pair);
  const lanes gradient = kernel_gradient_shape(terms, kernel_falloff(constants, pair.distance_squared));
  tensor_add_outer(&sums->moment, gradient, pair.offset);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    sums->outward[axis] = lanes_fma(gradient, pair.offset[axis], sums->outward[axis]);
  if (terms & TERM_ANTUONO) {
    const lanes step =
        lanes_select(profile_is_kin(self, other), self->state.density_deviation - other->state.density_deviation,
                     profile_hydrostatic_step(constants, terms, self, &pair));
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      sums->density_deviation[axis] = lanes_fma(gradient * step, pair.offset[axis], sums->density_deviation[axis]);
  }
  if (!(terms & (TERM_RHEOLOGY | TERM_SPS))) return;
  lanes shear[3];
  profile_shear(terms, self, other, shear);
  UNROLLED
  for (int part = 0; part < 9; part++) {
    lanes *sum = &sums->velocity[part / 3][part % 3];
    *sum = lanes_fma(gradient * shear[part / 3], pair.offset[part % 3], *sum);
  }
}

typedef struct {
  tensor correction;
  lanes velocity[3][3];       /* per second */
  lanes density_deviation[3]; /* per unit */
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
  tensor_apply(&per_unit, sums->density_deviation, found.density_deviation);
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

/* Herschel-Bulkley, with the regularisation of Papanastasiou (1987). */
SHARED_INLINE lanes gradients_viscosity(const physics_constants *constants, unsigned terms, const particle_lanes *item,
                                        lanes shear_rate) {
  const lanes delay = particle_property(constants, terms, item, constants->regularization);
  const lanes yielding = lanes_max(delay * shear_rate, lanes_splat(1e-3F));
  const lanes plastic = particle_property(constants, terms, item, constants->yield_stress) * delay *
                        lanes_divide(1 - lanes_exp2(yielding * -LOG2_OF_E), yielding);
  const lanes least_rate = lanes_divide(lanes_splat(1), delay);
  const lanes power = lanes_exp2(particle_property(constants, terms, item, constants->thickening) *
                                 lanes_log2(lanes_max(shear_rate, least_rate)));
  return lanes_min(lanes_fma(particle_property(constants, terms, item, constants->consistency), power, plastic),
                   particle_property(constants, terms, item, constants->most_viscosity));
}

/* The sub-particle stress of Dalrymple and Rogers (2006), times rho0 / rho^2. */
SHARED_INLINE tensor gradients_stress(const physics_constants *constants, const particle_lanes *item,
                                      const tensor *doubled_strain, lanes shear_rate) {
  const lanes eddy_viscosity = shear_rate * constants->eddy_length_squared;
  const lanes mean_strain = tensor_trace(doubled_strain) * (constants->is_2d ? 1.0F / 2 : 1.0F / 3);
  const lanes squeeze = shear_rate * shear_rate * (2.0F / 3 * constants->isotropic_length_squared);
  const tensor viscous = tensor_scaled(doubled_strain, eddy_viscosity);
  const tensor isotropic = tensor_diagonal(-eddy_viscosity * mean_strain - squeeze);
  const tensor stress = tensor_sum(&viscous, &isotropic);
  return tensor_scaled(&stress, lanes_divide(lanes_splat(1), item->density_deviation + 1));
}
