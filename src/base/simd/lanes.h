/* The number type of the physics: one float in a GPU thread, a vector of LANES floats on the CPU.
 * A lane is a particle. Both kinds take the arithmetic operators, with plain numbers on either side. */
#pragma once

#include "base/portable.h"

#ifndef LANES
#define LANES 1
#endif

/* A loop over the lanes, in which LANE(value, lane) is one element. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH_LANE(lane)                                                                                                \
  UNROLLED                                                                                                             \
  for (int lane = 0; lane < LANES; lane++)
// NOLINTEND(bugprone-macro-parentheses)

#if LANES == 1
#include "base/simd/lanes_scalar.h"
#else
#include "base/simd/lanes_vector.h"
#endif

SHARED_INLINE lanes lanes_dot(const lanes a[3], const lanes b[3]) {
  return lanes_fma(a[2], b[2], lanes_fma(a[1], b[1], a[0] * b[0]));
}

/* Magnitudes, as integers that order like the floats and put NaN on top. */
SHARED_INLINE lane_bits lanes_magnitude(lanes value) { return lanes_bits(value) & 0x7fffffffU; }

/* sum += factor * vector */
SHARED_INLINE void lanes_add_scaled(lanes sum[3], lanes factor, const lanes vector[3]) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) sum[axis] = lanes_fma(factor, vector[axis], sum[axis]);
}

#define LOG2_OF_E 1.44269504F

SHARED_INLINE lanes lanes_abs(lanes value) { return lanes_from_bits(lanes_magnitude(value)); }

SHARED_INLINE bool lanes_any(lane_mask mask) { return lanes_mask_bits(mask) != 0; }

SHARED_INLINE lanes lanes_clamp(lanes value, lanes low, lanes high) { return lanes_min(lanes_max(value, low), high); }

/* 0 at `from` and 1 at `to`, linear between them and constant beyond. */
SHARED_INLINE lanes lanes_ramp(lanes value, float from, float to) {
  return lanes_clamp((value - from) * (1 / (to - from)), lanes_splat(0), lanes_splat(1));
}

/* A "short" is the upper half of a float (bfloat16), and two of them travel in one word. */
SHARED_INLINE lanes lanes_high_short(lanes word) { return lanes_from_bits(lanes_bits(word) & 0xffff0000U); }
SHARED_INLINE lanes lanes_low_short(lanes word) { return lanes_from_bits(lanes_bits(word) << 16); }
SHARED_INLINE lanes lanes_round_to_short(lanes value) {
  return lanes_high_short(lanes_from_bits(lanes_bits(value) + 0x8000U));
}
SHARED_INLINE lanes lanes_pack_shorts(lanes low, lanes high) {
  return lanes_from_bits(lanes_bits(low) >> 16 | lanes_bits(high));
}

/* Powers and logarithms are from the lanes' own arithmetic, and good to a few units in the last place.
 * 2^power is held within 2^-100 and 2^100. */
SHARED_INLINE lanes lanes_exp2(lanes power) {
  power = lanes_min(lanes_max(power, lanes_splat(-100)), lanes_splat(100));
  const lane_bits whole = lanes_round(power);
  const lanes rest = (power - lanes_from_signed(whole)) * (1 / LOG2_OF_E);
  lanes series = lanes_splat(1);
  UNROLLED
  for (int order = 7; order > 0; order--) series = lanes_fma(series, rest * (1.0F / (float)order), lanes_splat(1));
  return series * lanes_from_bits((whole + 127) << 23);
}

/* Of a positive, normal number. */
SHARED_INLINE lanes lanes_log2(lanes value) {
  const uint32_t one = 0x3f800000, root_half = 0x3f3504f3;
  const lane_bits shifted = lanes_bits(value) + (one - root_half);
  const lanes near_one = lanes_from_bits((shifted & 0x7fffff) + root_half);
  const lanes ratio = lanes_divide(near_one - 1, near_one + 1), squared = ratio * ratio;
  lanes series = lanes_splat(1.0F / 9);
  UNROLLED
  for (int order = 7; order > 0; order -= 2) series = lanes_fma(series, squared, lanes_splat(1.0F / (float)order));
  return lanes_fma(series * ratio, lanes_splat(2 * LOG2_OF_E), lanes_from_signed((shifted >> 23) - 127));
}
