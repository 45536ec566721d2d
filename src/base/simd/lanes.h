/* The number type of the physics: one float in a GPU thread, a vector of LANES floats on the CPU.
 * A lane is a particle. Both kinds take the arithmetic operators, with plain numbers on either side. */
#pragma once

#include "base/portable.h"

#ifndef LANES
#define LANES 1
#endif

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
