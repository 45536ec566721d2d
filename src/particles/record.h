/* A particle as the neighbour loops read it. */
#pragma once

#include "particles/materials.h"

/* All that a neighbour contributes to the default physics, in half a cache line. */
typedef struct __attribute__((aligned(16))) {
  uint32_t position[3]; /* x, y, z in grid units, wrapped to 32 bits: a difference is still exact */
  float pressure_term;  /* p rho0 / rho^2, with the material's tag in its lowest bits */
  float velocity[3];
  float density_deviation; /* rho / rho0 - 1 */
} record;

/* The standard scheme keeps more above the tag. A fluid particle has a bit for being on the free surface. A wall has no
 * pressure, so it has the number of its shape there, and its volume over deltap^d, less 1, as its density deviation. */
enum { SURFACE_BIT = TAG_BITS, WALL_SHAPE_SHIFT = TAG_BITS + 1 };

/* A wall's padding code is 0, or if the wall was thickened there, 1 more than the depth of the water that it carries
 * under its face, in steps of a spacing. It is the generation in the wall's id, and the standard scheme adds it to the
 * pressure term above the shape. */
enum { PADDING_STEPS = 128, MAX_PADDING_CODE = 1023 };

SHARED_INLINE uint32_t record_tag(const record *state) { return float_bits(state->pressure_term) & TAG_MASK; }

SHARED_INLINE bool record_is_wall(const record *state) { return float_bits(state->pressure_term) & TAG_WALL; }

/* The full coordinate that has the low bits `wrapped` and lies within 2^31 units of `near`. */
SHARED_INLINE int64_t position_unwrap(uint32_t wrapped, int64_t near) {
  return near + (int32_t)(wrapped - (uint32_t)near);
}
