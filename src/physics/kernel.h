/* The kernels, in terms of the falloff max(1 - r / support, 0) and without their constants. */
#pragma once

#include "base/simd/lanes_math.h"
#include "physics/constants.h"

SHARED_INLINE lanes kernel_falloff(const physics_constants *constants, lanes distance_squared) {
  const lanes falloff =
      lanes_fma(lanes_sqrt(distance_squared), lanes_splat(constants->minus_inverse_support), lanes_splat(1));
  return lanes_max(falloff, lanes_splat(0));
}

/* exp(-(r / h)^2) less `floor`, cut off at 3 h. */
SHARED_INLINE lanes kernel_bell(lanes falloff, float floor) {
  const lanes bell = lanes_exp2((1 - falloff) * (1 - falloff) * (-9 * LOG2_OF_E));
  return lanes_only(lanes_less(lanes_splat(0), falloff), lanes_max(bell - floor, lanes_splat(0)));
}

SHARED_INLINE lanes kernel_shape(unsigned terms, lanes falloff) {
  const lanes squared = falloff * falloff;
  if (!(terms & KERNEL_TERMS)) return squared * squared * lanes_fma(falloff, lanes_splat(-4), lanes_splat(5));
  if (terms & TERM_QUADRATIC) return squared;
  if (terms & TERM_GAUSSIAN) return kernel_bell(falloff, 1.2340980e-4F);
  const lanes inner = lanes_max(falloff - 0.5F, lanes_splat(0));
  return squared * falloff - 4 * inner * inner * inner;
}

SHARED_INLINE lanes kernel_shape_at(const physics_constants *constants, unsigned terms, lanes distance_squared) {
  return kernel_shape(terms, kernel_falloff(constants, distance_squared));
}

/* -(dW/dr) / r */
SHARED_INLINE lanes kernel_gradient_shape(unsigned terms, lanes falloff) {
  if (!(terms & KERNEL_TERMS)) return falloff * falloff * falloff;
  if (terms & TERM_GAUSSIAN) return kernel_bell(falloff, 0);
  const lanes cone = lanes_divide(falloff, lanes_max(1 - falloff, lanes_splat(0.01F)));
  if (terms & TERM_QUADRATIC) return cone;
  return lanes_select(lanes_less(lanes_splat(0.5F), falloff), 3 * falloff - 1, cone * falloff);
}
