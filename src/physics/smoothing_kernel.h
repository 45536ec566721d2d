/* The smoothing kernels, without their constants, as functions of max(1 - q, 0), where q = r / support. */
#pragma once

#include "base/simd/lanes.h"
#include "physics/term_sets.h"

/* exp(-(r / h)^2) less `floor`, cut off at 3 h. */
SHARED_INLINE lanes kernel_gaussian(lanes one_minus_q, float floor) {
  const lanes bell = lanes_exp2((1 - one_minus_q) * (1 - one_minus_q) * (-9 * LOG2_OF_E));
  return lanes_only(lanes_less(lanes_splat(0), one_minus_q), lanes_max(bell - floor, lanes_splat(0)));
}

/* W */
SHARED_INLINE lanes kernel_value(term_set terms, lanes one_minus_q) {
  const lanes squared = one_minus_q * one_minus_q;
  if (!(terms & KERNEL_TERMS)) return squared * squared * lanes_fma(one_minus_q, lanes_splat(-4), lanes_splat(5));
  if (terms & TERM_QUADRATIC) return squared;
  if (terms & TERM_GAUSSIAN) return kernel_gaussian(one_minus_q, 1.2340980e-4F);
  const lanes inner = lanes_max(one_minus_q - 0.5F, lanes_splat(0));
  return squared * one_minus_q - 4 * inner * inner * inner;
}

/* F = -(dW/dr) / r, so that grad W = -F r. */
SHARED_INLINE lanes kernel_gradient(term_set terms, lanes one_minus_q) {
  if (!(terms & KERNEL_TERMS)) return one_minus_q * one_minus_q * one_minus_q;
  if (terms & TERM_GAUSSIAN) return kernel_gaussian(one_minus_q, 0);
  const lanes cone = lanes_divide(one_minus_q, lanes_max(1 - one_minus_q, lanes_splat(0.01F)));
  if (terms & TERM_QUADRATIC) return cone;
  return lanes_select(lanes_less(lanes_splat(0.5F), one_minus_q), 3 * one_minus_q - 1, cone * one_minus_q);
}
