/* Density filters: a kernel-weighted fit to the particle's own fluid around it, by a constant (Shepard) or a plane
 * (moving least squares). What is fitted is the departure from hydrostatic balance, so water at rest stays so. */
#pragma once

#include "physics/profile.h"

/* Offsets are in supports. */
typedef struct {
  lanes weight, contrast;
  lanes offset[3], product[3];
  tensor spread;
} filter_sums;

SHARED_INLINE filter_sums filter_own_sums(unsigned terms) {
  const lanes zero = lanes_splat(0);
  const filter_sums sums = {
      kernel_shape(terms, lanes_splat(1)), zero, {zero, zero, zero}, {zero, zero, zero}, tensor_diagonal(zero)};
  return sums;
}

SHARED_INLINE void filter_add(const physics_constants *constants, unsigned terms, const particle_profile *self,
                              const particle_profile *other, filter_sums *sums) {
  pair_geometry pair;
  pair_measure(constants, TERM_STRETCH, &self->state, &other->state, &pair);
  const lanes weight = lanes_only(profile_is_kin(self, other) & lanes_less(lanes_splat(0), pair.distance_squared),
                                  kernel_shape_at(constants, terms, pair.distance_squared));
  const lanes contrast = weight * (pair.other_density_deviation - self->state.density_deviation +
                                   profile_hydrostatic_step(constants, terms, self, &pair));
  sums->weight += weight;
  sums->contrast += contrast;
  lanes offset[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    offset[axis] = pair.offset[axis] * constants->minus_inverse_support;
    sums->offset[axis] = lanes_fma(weight, offset[axis], sums->offset[axis]);
    sums->product[axis] = lanes_fma(contrast, offset[axis], sums->product[axis]);
  }
  tensor_add_outer(&sums->spread, weight, offset);
}

/* The change of the excess. Neighbours that lie nearly in a sheet or a line fix no plane, and get the constant. */
SHARED_INLINE lanes filter_total(const physics_constants *constants, const filter_sums *sums) {
  const lanes per_weight = lanes_divide(lanes_splat(1), sums->weight), mean = sums->contrast * per_weight;
  if (!constants->filters_by_mls) return mean;
  tensor spread = sums->spread;
  tensor_add_outer(&spread, -per_weight, sums->offset);
  const lanes per_size = lanes_divide(lanes_splat(constants->is_2d ? 2 : 3), tensor_trace(&spread) + 1e-12F);
  spread = tensor_scaled(&spread, per_size);
  if (constants->is_2d) spread.part[1] = lanes_splat(1);
  const tensor inverse = tensor_inverse(&spread, 0.2F, 0);
  lanes covariance[3], slope[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) covariance[axis] = (sums->product[axis] - mean * sums->offset[axis]) * per_size;
  tensor_apply(&inverse, covariance, slope);
  return mean - lanes_dot(slope, sums->offset) * per_weight;
}
