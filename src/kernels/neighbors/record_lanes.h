/* Records and auxiliary fields to lanes and back. Each is a block of eight floats. A vector loads its blocks whole and
 * transposes them in registers, as gathers are slower. */
#pragma once

#include "particles/fields.h"
#include "physics/particle_view.h"

typedef struct {
  lanes at[8];
} block_lanes;

#if LANES == 1

typedef struct __attribute__((aligned(16), may_alias)) {
  float at[8];
} float_block;

SHARED_INLINE block_lanes blocks_gather(const void *const from[LANES]) {
  const float_block whole = *(const float_block *)from[0]; /* as two 16-byte loads */
  block_lanes block;
  UNROLLED
  for (int k = 0; k < 8; k++) block.at[k] = whole.at[k];
  return block;
}

SHARED_INLINE void blocks_store(void *to, const block_lanes *block, lane_mask chosen) {
  float_block whole;
  UNROLLED
  for (int k = 0; k < 8; k++) whole.at[k] = block->at[k];
  if (chosen) *(float_block *)to = whole;
}

typedef struct __attribute__((aligned(16), may_alias)) {
  float at[4];
} float_quad;

SHARED_INLINE void quads_gather(const void *const from[LANES], lanes values[4]) {
  const float_quad whole = *(const float_quad *)from[0];
  UNROLLED
  for (int k = 0; k < 4; k++) values[k] = whole.at[k];
}

SHARED_INLINE void quads_store(void *to, const lanes values[4], lane_mask chosen) {
  const float_quad whole = {{values[0], values[1], values[2], values[3]}};
  if (chosen) *(float_quad *)to = whole;
}

#else

typedef float float_quad __attribute__((vector_size(16), may_alias));
typedef struct __attribute__((may_alias)) {
  float_quad half[2];
} float_block;

/* The same shuffle in each group of four lanes; 4 to 7 stand for the second vector. */
#define QUAD_INDEX(quad, index) (4 * (quad) + (index) % 4 + (index) / 4 * LANES)
#define QUAD(quad, a, b, c, d) QUAD_INDEX(quad, a), QUAD_INDEX(quad, b), QUAD_INDEX(quad, c), QUAD_INDEX(quad, d)
#if LANES == 4
#define EACH_QUAD(...) QUAD(0, __VA_ARGS__)
#elif LANES == 8
#define EACH_QUAD(...) QUAD(0, __VA_ARGS__), QUAD(1, __VA_ARGS__)
#else
#define EACH_QUAD(...) QUAD(0, __VA_ARGS__), QUAD(1, __VA_ARGS__), QUAD(2, __VA_ARGS__), QUAD(3, __VA_ARGS__)
#endif
#ifdef __clang__
#define SHUFFLE_QUADS(a, b, ...) __builtin_shufflevector(a, b, EACH_QUAD(__VA_ARGS__))
#else
#define SHUFFLE_QUADS(a, b, ...) __builtin_shuffle(a, b, (lane_mask){EACH_QUAD(__VA_ARGS__)})
#endif

SHARED_INLINE void quads_transpose(lanes rows[4]) {
  const lanes low01 = SHUFFLE_QUADS(rows[0], rows[1], 0, 1, 4, 5), high01 = SHUFFLE_QUADS(rows[0], rows[1], 2, 3, 6, 7);
  const lanes low23 = SHUFFLE_QUADS(rows[2], rows[3], 0, 1, 4, 5), high23 = SHUFFLE_QUADS(rows[2], rows[3], 2, 3, 6, 7);
  rows[0] = SHUFFLE_QUADS(low01, low23, 0, 2, 4, 6);
  rows[1] = SHUFFLE_QUADS(low01, low23, 1, 3, 5, 7);
  rows[2] = SHUFFLE_QUADS(high01, high23, 0, 2, 4, 6);
  rows[3] = SHUFFLE_QUADS(high01, high23, 1, 3, 5, 7);
}

/* The first or the second four floats of the lanes `row`, `row` + 4, ... */
SHARED_INLINE lanes quads_of_row(const void *const from[LANES], int row, int half) {
#define HALF(quad) (((const float_quad *)from[4 * (quad) + row])[half])
#if LANES == 4
  return HALF(0);
#elif LANES == 8
  return _mm256_insertf128_ps(_mm256_castps128_ps256(HALF(0)), HALF(1), 1);
#else
  const __m512 two = _mm512_insertf32x4(_mm512_castps128_ps512(HALF(0)), HALF(1), 1);
  return _mm512_insertf32x4(_mm512_insertf32x4(two, HALF(2), 2), HALF(3), 3);
#endif
}

/* The same of whole blocks. */
SHARED_INLINE lanes halves_of_row(const void *const from[LANES], int row, int half) {
#if LANES == 16 /* both halves share these loads, so there are 16 and not 32 */
#define BLOCK(lane) _mm256_loadu_ps(from[lane])
#define PAIR(lane) _mm512_insertf32x8(_mm512_castps256_ps512(BLOCK(lane)), BLOCK((lane) + 4), 1)
  const lanes low = PAIR(row), high = PAIR(8 + row);
  return half ? _mm512_shuffle_f32x4(low, high, 0xdd) : _mm512_shuffle_f32x4(low, high, 0x88);
#elif LANES == 8 /* AMD's processors blend twice as fast as they insert, and not on the pipes that shuffle */
  const lanes both = _mm256_broadcast_ps((const __m128 *)&HALF(1 - half));
  return half ? _mm256_blend_ps(both, _mm256_loadu_ps(from[4 + row]), 0xf0)
              : _mm256_blend_ps(both, _mm256_loadu_ps(from[row]), 0x0f);
#else
  return quads_of_row(from, row, half);
#endif
}

SHARED_INLINE block_lanes blocks_gather(const void *const from[LANES]) {
  lanes halves[2][4];
  UNROLLED
  for (int half = 0; half < 2; half++) {
    UNROLLED
    for (int row = 0; row < 4; row++) halves[half][row] = halves_of_row(from, row, half);
    quads_transpose(halves[half]);
  }
  const lanes *low = halves[0], *high = halves[1];
  return (block_lanes){{low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]}};
}

/* Four members, which a transposition turns into four floats for each lane, and back. */
typedef union {
  lanes rows[4];
  float_quad quads[4][LANES / 4];
} quad_block;
#define QUAD_OF_LANE(block, lane) (block).quads[(lane) % 4][(lane) / 4]

SHARED_INLINE void blocks_store(void *to, const block_lanes *block, lane_mask chosen) {
  const lanes *at = block->at;
  quad_block halves[2] = {{{at[0], at[1], at[2], at[3]}}, {{at[4], at[5], at[6], at[7]}}};
  quads_transpose(halves[0].rows);
  quads_transpose(halves[1].rows);
  const uint32_t set = lanes_mask_bits(chosen);
  EACH_LANE(lane) if (set >> lane & 1) {
    ((float_block *)to)[lane].half[0] = QUAD_OF_LANE(halves[0], lane);
    ((float_block *)to)[lane].half[1] = QUAD_OF_LANE(halves[1], lane);
  }
}

SHARED_INLINE void quads_gather(const void *const from[LANES], lanes values[4]) {
  UNROLLED
  for (int row = 0; row < 4; row++) values[row] = quads_of_row(from, row, 0);
  quads_transpose(values);
}

SHARED_INLINE void quads_store(void *to, const lanes values[4], lane_mask chosen) {
  quad_block block = {{values[0], values[1], values[2], values[3]}};
  quads_transpose(block.rows);
  const uint32_t set = lanes_mask_bits(chosen);
  EACH_LANE(lane) if (set >> lane & 1)((float_quad *)to)[lane] = QUAD_OF_LANE(block, lane);
}

#endif

/* LANES consecutive blocks. */
SHARED_INLINE block_lanes blocks_load(const void *from) {
  const void *each[LANES];
  EACH_LANE(lane) each[lane] = (const float_block *)from + lane;
  return blocks_gather(each);
}

SHARED_INLINE void quads_load(const void *from, lanes values[4]) {
  const void *each[LANES];
  EACH_LANE(lane) each[lane] = (const float_quad *)from + lane;
  quads_gather(each, values);
}

SHARED_INLINE void blocks_copy(void *to, const void *from, lane_mask chosen) {
  const uint32_t set = lanes_mask_bits(chosen);
  if (set == 0) return;
  EACH_LANE(lane) if (set >> lane & 1)((float_block *)to)[lane] = ((const float_block *)from)[lane];
}

SHARED_INLINE record_lanes record_from_block(block_lanes block) {
  const lanes *at = block.at;
  const record_lanes item = {
      {lanes_bits(at[0]), lanes_bits(at[1]), lanes_bits(at[2])}, at[3], {at[4], at[5], at[6]}, at[7]};
  return item;
}

SHARED_INLINE record_lanes records_load(const record *from) { return record_from_block(blocks_load(from)); }

SHARED_INLINE void records_store(record *to, const record_lanes *item, lane_mask chosen) {
  const block_lanes block = {{lanes_from_bits(item->position[0]), lanes_from_bits(item->position[1]),
                              lanes_from_bits(item->position[2]), item->pressure_term, item->velocity[0],
                              item->velocity[1], item->velocity[2], item->density_deviation}};
  blocks_store(to, &block, chosen);
}

/* One record in every lane, for a kernel that takes one particle at a time. */
SHARED_INLINE record_lanes record_splat(const record *from) {
  record_lanes item;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    item.position[axis] = lanes_splat_bits(from->position[axis]);
    item.velocity[axis] = lanes_splat(from->velocity[axis]);
  }
  item.pressure_term = lanes_from_bits(lanes_splat_bits(float_bits(from->pressure_term)));
  item.density_deviation = lanes_splat(from->density_deviation);
  return item;
}
