/* 4 lanes (any processor), 8 (AVX2) or 16 (AVX-512). Include base/simd/lanes.h instead. */
#pragma once

#include "base/portable.h"

#include <math.h>

typedef float lanes __attribute__((vector_size(4 * LANES)));
typedef uint32_t lane_bits __attribute__((vector_size(4 * LANES)));
typedef int32_t lane_mask __attribute__((vector_size(4 * LANES)));

#ifdef __x86_64__
#include <immintrin.h>
#if LANES == 16
#define X86(name) _mm512_##name
#elif LANES == 8
#define X86(name) _mm256_##name
#else
#define X86(name) _mm_##name
#endif
#endif

#define LANE(value, lane) (value)[lane]

SHARED_INLINE lanes lanes_splat(float value) { return value - (lanes){0}; }
SHARED_INLINE lane_bits lanes_splat_bits(uint32_t value) { return value + (lane_bits){0}; }
SHARED_INLINE float lanes_first(lanes value) { return value[0]; }
SHARED_INLINE lane_bits lanes_bits(lanes value) { return (lane_bits)value; }
SHARED_INLINE lanes lanes_from_bits(lane_bits bits) { return (lanes)bits; }
SHARED_INLINE lanes lanes_from_signed(lane_bits bits) { return __builtin_convertvector((lane_mask)bits, lanes); }
SHARED_INLINE lanes lanes_divide(lanes a, lanes b) { return a / b; }

SHARED_INLINE lane_bits lanes_load_bits(const uint32_t *from) {
  lane_bits bits;
  memcpy(&bits, from, sizeof bits);
  return bits;
}

SHARED_INLINE uint32_t lanes_max_bits(lane_bits bits) {
  uint32_t greatest = 0;
  EACH_LANE(lane) greatest = MAX(greatest, bits[lane]);
  return greatest;
}

SHARED_INLINE lane_mask lanes_all(bool value) { return (lane_mask){0} - (int32_t)value; }
SHARED_INLINE lane_mask lanes_less(lanes a, lanes b) { return a < b; }
SHARED_INLINE lane_mask lanes_odd(lane_bits bits) { return (lane_mask)(bits << 31) >> 31; }
SHARED_INLINE lane_mask lanes_not(lane_mask mask) { return ~mask; }
SHARED_INLINE lanes lanes_only(lane_mask mask, lanes value) { return (lanes)(mask & (lane_mask)value); }
SHARED_INLINE lanes lanes_unless(lane_mask mask, lanes value) { return (lanes)(~mask & (lane_mask)value); }

SHARED_INLINE lanes lanes_select(lane_mask mask, lanes yes, lanes no) {
  return (lanes)((mask & (lane_mask)yes) | (~mask & (lane_mask)no));
}

SHARED_INLINE lane_mask lanes_same(lane_bits a, lane_bits b) { return a == b; }

/* table[index], in a table of `size` floats, a multiple of 16. Shuffles are far quicker than a gather. */
SHARED_INLINE lanes lanes_pick(const float *table, int size, lane_bits index) {
#if LANES == 4
  (void)size;
  return (lanes){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#else
  lanes picked = {0};
  UNROLLED
  for (int first = 0; first < size; first += LANES) {
#if LANES == 16
    const lanes found = _mm512_permutexvar_ps((__m512i)index, _mm512_loadu_ps(table + first));
#else
    const lanes found = _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + first), (__m256i)index);
#endif
    picked = first == 0 ? found : lanes_select((lane_mask)index >= first, found, picked);
  }
  return picked;
#endif
}

/* The first `count` lanes. */
SHARED_INLINE lane_mask lanes_below(uint32_t count) {
  static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return (lane_mask)lanes_load_bits(numbers) < (int32_t)count;
}

#ifdef __x86_64__

#if LANES == 4
SHARED_INLINE lanes lanes_fma(lanes a, lanes b, lanes c) { return a * b + c; }
#else
SHARED_INLINE lanes lanes_fma(lanes a, lanes b, lanes c) { return X86(fmadd_ps)(a, b, c); }
#endif
SHARED_INLINE lanes lanes_min(lanes a, lanes b) { return X86(min_ps)(a, b); }
SHARED_INLINE lanes lanes_max(lanes a, lanes b) { return X86(max_ps)(a, b); }
SHARED_INLINE lanes lanes_sqrt(lanes value) { return X86(sqrt_ps)(value); }
SHARED_INLINE lane_bits lanes_round(lanes value) { return (lane_bits)X86(cvtps_epi32)(value); }

/* The sign bit of each lane. */
#if LANES == 16
SHARED_INLINE uint32_t lanes_mask_bits(lane_mask mask) { return _mm512_movepi32_mask((__m512i)mask); }
#else
SHARED_INLINE uint32_t lanes_mask_bits(lane_mask mask) { return (uint32_t)X86(movemask_ps)((lanes)mask); }
#endif

#else

SHARED_INLINE lanes lanes_fma(lanes a, lanes b, lanes c) { return a * b + c; }
SHARED_INLINE lanes lanes_min(lanes a, lanes b) { return lanes_select(a < b, a, b); }
SHARED_INLINE lanes lanes_max(lanes a, lanes b) { return lanes_select(a > b, a, b); }

SHARED_INLINE lanes lanes_sqrt(lanes value) {
  EACH_LANE(lane) value[lane] = sqrtf(value[lane]);
  return value;
}

SHARED_INLINE lane_bits lanes_round(lanes value) {
  lane_bits bits = {0};
  EACH_LANE(lane) bits[lane] = (uint32_t)lrintf(value[lane]);
  return bits;
}

SHARED_INLINE uint32_t lanes_mask_bits(lane_mask mask) {
  uint32_t bits = 0;
  EACH_LANE(lane) bits |= (uint32_t)mask[lane] >> 31 << lane;
  return bits;
}

#endif
