/* Records to lanes and back. A vector loads each record whole and transposes in registers: gathers are slower. */
#pragma once

#include "particles/particle.h"
#include "physics/pair.h"

SHARED_INLINE particle_lanes record_splat(const record *from) {
  particle_lanes item;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    item.position[axis] = lanes_splat_bits(from->position[axis]);
    item.velocity[axis] = lanes_splat(from->velocity[axis]);
  }
  item.pressure_term = lanes_from_bits(lanes_splat_bits(float_bits(from->pressure_term)));
  item.density_deviation = lanes_splat(from->density_deviation);
  return item;
}

#if LANES == 1

SHARED_INLINE particle_lanes records_load(const record *from) {
  const record whole = *from; /* as two 16-byte loads */
  return record_splat(&whole);
}

SHARED_INLINE void records_store(record *to, const particle_lanes *item, lane_mask chosen) {
  const record whole = {{item->position[0], item->position[1], item->position[2]},
                        item->pressure_term,
                        {item->velocity[0], item->velocity[1], item->velocity[2]},
                        item->density_deviation};
  if (chosen) *to = whole;
}

/* Stores `rates`, and returns those that were there. */
SHARED_INLINE particle_rates rates_exchange(verlet_rates *kept, const particle_rates *rates) {
  const verlet_rates was = *kept;
  const verlet_rates now = {{rates->acceleration[0], rates->acceleration[1], rates->acceleration[2]},
                            rates->density_deviation};
  *kept = now;
  const particle_rates old = {{was.acceleration[0], was.acceleration[1], was.acceleration[2]}, was.density_deviation};
  return old;
}

#else

typedef float half_record __attribute__((vector_size(16), may_alias));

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

/* One half of the records of the lanes `row`, `row` + 4, ... */
SHARED_INLINE lanes quads_load(const record *const from[LANES], int row, int half) {
#define HALF(quad) (((const half_record *)from[4 * (quad) + row])[half])
#if LANES == 4
  return HALF(0);
#elif LANES == 8
  return _mm256_insertf128_ps(_mm256_castps128_ps256(HALF(0)), HALF(1), 1);
#else
  const __m512 two = _mm512_insertf32x4(_mm512_castps128_ps512(HALF(0)), HALF(1), 1);
  return _mm512_insertf32x4(_mm512_insertf32x4(two, HALF(2), 2), HALF(3), 3);
#endif
}

SHARED_INLINE particle_lanes records_gather(const record *const from[LANES]) {
  lanes fields[2][4];
  UNROLLED
  for (int half = 0; half < 2; half++) {
    UNROLLED
    for (int row = 0; row < 4; row++) fields[half][row] = quads_load(from, row, half);
    quads_transpose(fields[half]);
  }
  return (particle_lanes){{lanes_bits(fields[0][0]), lanes_bits(fields[0][1]), lanes_bits(fields[0][2])},
                          fields[0][3],
                          {fields[1][0], fields[1][1], fields[1][2]},
                          fields[1][3]};
}

SHARED_INLINE particle_lanes records_load(const record *from) {
  const record *each[LANES];
  EACH_LANE(lane) each[lane] = from + lane;
  return records_gather(each);
}

/* Four fields, which a transposition turns into four floats for each lane, and back. */
typedef union {
  lanes rows[4];
  half_record quads[4][LANES / 4];
} field_block;
#define QUAD_OF_LANE(block, lane) (block).quads[(lane) % 4][(lane) / 4]

SHARED_INLINE void records_store(record *to, const particle_lanes *item, lane_mask chosen) {
  field_block halves[2] = {{{lanes_from_bits(item->position[0]), lanes_from_bits(item->position[1]),
                             lanes_from_bits(item->position[2]), item->pressure_term}},
                           {{item->velocity[0], item->velocity[1], item->velocity[2], item->density_deviation}}};
  quads_transpose(halves[0].rows);
  quads_transpose(halves[1].rows);
  const uint32_t set = lanes_set(chosen);
  EACH_LANE(lane) if (set >> lane & 1) {
    ((half_record *)&to[lane])[0] = QUAD_OF_LANE(halves[0], lane);
    ((half_record *)&to[lane])[1] = QUAD_OF_LANE(halves[1], lane);
  }
}

SHARED_INLINE particle_rates rates_exchange(verlet_rates *kept, const particle_rates *rates) {
  field_block was,
      now = {{rates->acceleration[0], rates->acceleration[1], rates->acceleration[2], rates->density_deviation}};
  quads_transpose(now.rows);
  EACH_LANE(lane) {
    QUAD_OF_LANE(was, lane) = *(half_record *)&kept[lane];
    *(half_record *)&kept[lane] = QUAD_OF_LANE(now, lane);
  }
  quads_transpose(was.rows);
  return (particle_rates){{was.rows[0], was.rows[1], was.rows[2]}, was.rows[3]};
}

#endif
