/* Density filters: a kernel-weighted fit to the particle's own fluid around it, by a constant (Shepard) or a plane
 * (moving least squares). What is fitted is the departure from hydrostatic balance, so water at rest stays so. */
#pragma once

#include "physics/pair.h"

/* Offsets are in supports. The particle itself is not in the sums. */
typedef struct {
  lanes weight, departure;
  lanes offset[3], product[3];
  tensor second_moment;
} filter_sums;

SHARED_INLINE void filter_add(sph_context sph, const particle_view *a, const particle_view *b,
                              const pair_geometry *pair, filter_sums *sums) {
  const lane_mask counts = view_is_same_phase(a, b) & lanes_less(lanes_splat(0), pair->r_squared);
  const lanes weight = lanes_only(counts, pair_kernel_value(sph, pair));
  const lanes departure =
      weight * pair_add_hydrostatic_density(sph, a, pair, b->density_deviation - a->density_deviation);
  lanes offset[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) offset[axis] = pair->r[axis] * sph.constants->minus_inverse_support;
  sums->weight += weight;
  sums->departure += departure;
  lanes_add_scaled(sums->offset, weight, offset);
  lanes_add_scaled(sums->product, departure, offset);
  tensor_add_outer(&sums->second_moment, weight, offset);
}

/* The change of the density deviation. Neighbours that lie nearly in a sheet or a line fix no plane, and get the
 * constant. */
SHARED_INLINE lanes filter_total(sph_context sph, const filter_sums *sums) {
  const lanes per_weight = lanes_divide(lanes_splat(1), sums->weight + kernel_value(sph.terms, lanes_splat(1)));
  const lanes mean = sums->departure * per_weight;
  if (!sph.constants->filters_by_mls) return mean;
  tensor spread = sums->second_moment;
  tensor_add_outer(&spread, -per_weight, sums->offset);
  const lanes per_size = lanes_divide(lanes_splat(sph.constants->is_2d ? 2 : 3), tensor_trace(&spread) + 1e-12F);
  spread = tensor_scaled(&spread, per_size);
  if (sph.constants->is_2d) spread.part[1] = lanes_splat(1);
  const tensor inverse = tensor_inverse(&spread, 0.2F, 0);
  lanes covariance[3], slope[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) covariance[axis] = (sums->product[axis] - mean * sums->offset[axis]) * per_size;
  tensor_apply(&inverse, covariance, slope);
  return mean - lanes_dot(slope, sums->offset) * per_weight;
}
