/* One lane. Include base/simd/lanes.h instead. */
#pragma once

#include "base/portable.h"

#include <math.h>

/* Masks combine with & and |, as a vector's must. Clang takes that for a slip where they are bool. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif

typedef float lanes;
typedef uint32_t lane_bits;
typedef bool lane_mask;

#define LANE(value, lane) (value)

SHARED_INLINE lanes lanes_splat(float value) { return value; }
SHARED_INLINE lane_bits lanes_splat_bits(uint32_t value) { return value; }
SHARED_INLINE float lanes_first(lanes value) { return value; }
SHARED_INLINE lane_bits lanes_bits(lanes value) { return float_bits(value); }
SHARED_INLINE lanes lanes_from_bits(lane_bits bits) { return bits_float(bits); }
SHARED_INLINE lanes lanes_from_signed(lane_bits bits) { return (float)(int32_t)bits; }
SHARED_INLINE lane_bits lanes_load_bits(const uint32_t *from) { return *from; }
SHARED_INLINE uint32_t lanes_max_bits(lane_bits bits) { return bits; }

SHARED_INLINE lanes lanes_fma(lanes a, lanes b, lanes c) { return fmaf(a, b, c); }
SHARED_INLINE lanes lanes_min(lanes a, lanes b) { return fminf(a, b); }
SHARED_INLINE lanes lanes_max(lanes a, lanes b) { return fmaxf(a, b); }

#ifdef __CUDACC__
/* Within two units in the last place, in one instruction instead of a routine with a branch. */
SHARED_INLINE lanes lanes_sqrt(lanes value) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}
SHARED_INLINE lanes lanes_divide(lanes a, lanes b) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(b));
  return a * b;
}
SHARED_INLINE lane_bits lanes_round(lanes value) { return (uint32_t)__float2int_rn(value); }
#else
SHARED_INLINE lanes lanes_sqrt(lanes value) { return sqrtf(value); }
SHARED_INLINE lanes lanes_divide(lanes a, lanes b) { return a / b; }
SHARED_INLINE lane_bits lanes_round(lanes value) { return (uint32_t)lrintf(value); }
#endif

SHARED_INLINE lane_mask lanes_all(bool value) { return value; }
SHARED_INLINE lane_mask lanes_less(lanes a, lanes b) { return a < b; }
SHARED_INLINE lane_mask lanes_odd(lane_bits bits) { return bits & 1; }
SHARED_INLINE lane_mask lanes_not(lane_mask mask) { return !mask; }
SHARED_INLINE lane_mask lanes_below(uint32_t count) { return count > 0; }
SHARED_INLINE uint32_t lanes_mask_bits(lane_mask mask) { return mask; }
SHARED_INLINE lanes lanes_select(lane_mask mask, lanes yes, lanes no) { return mask ? yes : no; }
SHARED_INLINE lanes lanes_only(lane_mask mask, lanes value) { return mask ? value : 0; }
SHARED_INLINE lanes lanes_unless(lane_mask mask, lanes value) { return mask ? 0 : value; }
SHARED_INLINE lane_mask lanes_same(lane_bits a, lane_bits b) { return a == b; }
SHARED_INLINE lanes lanes_pick(const float *table, int size, lane_bits index) {
  (void)size;
  return table[index];
}
