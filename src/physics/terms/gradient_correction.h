/* The kernel gradient correction of Bonet and Lok (1999): each particle's pressure acts along its own matrix times r.
 */
#pragma once

#include "physics/pair.h"

/* (L_a + L_b) r / 2 and (L_a - L_b) r / 2 */
typedef struct {
  lanes mean[3], half_difference[3];
} corrected_gradient;

/* A wall has no matrix: as `b` it takes the fluid's, and as `a` it needs none, for it never accelerates. */
SHARED_INLINE corrected_gradient correction_apply(const sph_pair *pair) {
  lanes by_a[3], by_b[3];
  tensor_apply(&pair->a.half_correction, pair->geometry.r, by_a);
  tensor_apply(&pair->b.half_correction, pair->geometry.r, by_b);
  corrected_gradient corrected;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const lanes other = lanes_select(pair->b.is_wall, by_a[axis], by_b[axis]);
    corrected.mean[axis] = lanes_unless(pair->a.is_wall, by_a[axis] + other);
    corrected.half_difference[axis] = lanes_unless(pair->a.is_wall, by_a[axis] - other);
  }
  return corrected;
}

/* `pressure` is pressure_force(), which would act along r without the correction. */
SHARED_INLINE void correction_add_pressure(const sph_pair *pair, const corrected_gradient *corrected, lanes pressure,
                                           lanes force[3]) {
  const lanes difference = pair->a.pressure_term - pair->geometry.pressure_term_b;
  lanes_add_scaled(force, pressure, corrected->mean);
  lanes_add_scaled(force, difference * pair->grad_kernel * pair->phase_weight, corrected->half_difference);
}
