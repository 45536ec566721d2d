/* Powers and logarithms from the lanes' own arithmetic, good to a few units in the last place. */
#pragma once

#include "base/simd/lanes.h"

#define LOG2_OF_E 1.44269504F

SHARED_INLINE lanes lanes_abs(lanes value) { return lanes_from_bits(lanes_magnitude(value)); }

/* 2^power, held within 2^-100 and 2^100. */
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
