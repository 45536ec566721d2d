/* A particle as the neighbour loops read it, and as it travels between the device, the host and other ranks. */
#pragma once

#include "particles/fields.h"

/* All that a neighbour contributes, in half a cache line. */
typedef struct __attribute__((aligned(16))) {
  uint32_t position[3]; /* x, y, z in grid units, wrapped to 32 bits: a difference is still exact */
  float pressure_term;  /* p / (rho0 (1 + excess)^2), with the tag in its lowest bits */
  float velocity[3];
  float density_deviation; /* rho / rho0 - 1 */
} record;

/* Bit 0 marks a wall. The next three are a fluid's number, or a wall's flags. */
enum { TAG_FLUID = 0, TAG_WALL = 1, TAG_NO_SLIP = 2, TAG_FREE_SLIP = 4, TAG_MOVES = 8, TAG_MASK = 15 };

SHARED_INLINE uint32_t tag_of_fluid(int fluid) { return (uint32_t)fluid << 1; }

#define FIELD_MEMBER(NAME, member, type, ...) type member;

/* A particle's whole state, valid on any rank. */
typedef struct {
  record state;
  CONSERVED_FIELDS(FIELD_MEMBER)
  uint64_t id;
  int64_t reference[3]; /* x, y, z in grid units where the lists take it to be; restores the position's high bits */
} particle;

/* Particles travel in batches of at most this many. */
enum { STAGING_PARTICLES = 1 << 15 };

/* An id is (generation, source shape, index in the shape), from the highest bits down. */
enum { ID_INDEX_BITS = 40, ID_SHAPE_BITS = 12 };

SHARED_INLINE uint64_t id_make(uint32_t shape, uint64_t index) { return (uint64_t)shape << ID_INDEX_BITS | index; }

SHARED_INLINE uint32_t id_shape(uint64_t id) { return (uint32_t)(id >> ID_INDEX_BITS) & ((1U << ID_SHAPE_BITS) - 1); }

SHARED_INLINE bool record_is_wall(const record *state) { return float_bits(state->pressure_term) & TAG_WALL; }

SHARED_INLINE bool record_moves(const record *state) {
  return (float_bits(state->pressure_term) & (TAG_WALL | TAG_MOVES)) == (TAG_WALL | TAG_MOVES);
}

/* The full coordinate that has the low bits `wrapped` and lies within 2^31 units of `near`. */
SHARED_INLINE int64_t position_unwrap(uint32_t wrapped, int64_t near) {
  return near + (int32_t)(wrapped - (uint32_t)near);
}

SHARED_INLINE int64_t particle_position(const particle *item, int axis) {
  return position_unwrap(item->state.position[axis], item->reference[axis]);
}
