/* The standard scheme's fields to lanes and back. particles/fields.h says what they hold. */
#pragma once

#include "kernels/neighbors/walk.h"
#include "physics/standard/density.h"
#include "physics/standard/stress.h"

SHARED_INLINE void stress_from_block(block_lanes block, stress_lanes *stress) {
  UNROLLED
  for (int k = 0; k < TENSOR_PARTS; k++) stress->symmetric.part[k] = block.at[k];
  stress->skew[0] = lanes_low_short(block.at[6]);
  stress->skew[1] = lanes_high_short(block.at[6]);
  stress->skew[2] = lanes_low_short(block.at[7]);
  stress->viscosity = lanes_high_short(block.at[7]);
}

/* Walls get zeros, so that the force pass need not tell them apart to read them. */
SHARED_INLINE void stress_store(packed_stress *to, const stress_lanes *stress, lane_mask fluid, lane_mask owned) {
  block_lanes block;
  UNROLLED
  for (int k = 0; k < TENSOR_PARTS; k++) block.at[k] = stress->symmetric.part[k];
  block.at[6] = lanes_pack_shorts(stress->skew[0], stress->skew[1]);
  block.at[7] = lanes_pack_shorts(stress->skew[2], stress->viscosity);
  UNROLLED
  for (int k = 0; k < 8; k++) block.at[k] = lanes_only(fluid, block.at[k]);
  blocks_store(to, &block, owned);
}

/* Member by member as in a step_term_block. */
typedef struct {
  lanes wall_force[3], shifting, wall_gain, density_deviation, pressure_term;
  kernel_sum_lanes sums;
} step_term_lanes;

SHARED_INLINE void step_terms_store(step_term_block *to, const step_term_lanes *terms, lane_mask chosen) {
  const block_lanes block = {{terms->wall_force[0], terms->wall_force[1], terms->wall_force[2],
                              lanes_pack_shorts(terms->shifting, terms->wall_gain), terms->density_deviation,
                              terms->pressure_term, terms->sums.fluid, terms->sums.wall}};
  blocks_store(to, &block, chosen);
}

/* Zeros but for the `chosen` lanes. */
SHARED_INLINE step_term_lanes step_terms_load(const step_term_block *from, lane_mask chosen) {
  block_lanes block = blocks_load(from);
  UNROLLED
  for (int k = 0; k < 8; k++) block.at[k] = lanes_only(chosen, block.at[k]);
  const lanes *at = block.at;
  const step_term_lanes terms = {{at[0], at[1], at[2]}, lanes_low_short(at[3]), lanes_high_short(at[3]), at[4], at[5],
                                 {at[6], at[7]}};
  return terms;
}

SHARED_INLINE kernel_sum_lanes kernel_sums_load(const kernel_sum_pair *from) {
  kernel_sum_lanes sums = ZEROED;
  EACH_LANE(lane) {
    LANE(sums.fluid, lane) = from[lane].fluid;
    LANE(sums.wall, lane) = from[lane].wall;
  }
  return sums;
}

SHARED_INLINE void kernel_sums_store(kernel_sum_pair *to, const kernel_sum_lanes *sums) {
  EACH_LANE(lane) {
    const kernel_sum_pair one = {LANE(sums->fluid, lane), LANE(sums->wall, lane)};
    to[lane] = one;
  }
}

SHARED_INLINE void surroundings_store(surroundings_note *to, lanes submergence, lane_mask is_near_body) {
  const lane_bits steps = lanes_round(submergence * UINT8_MAX);
  const uint32_t near_body = lanes_mask_bits(is_near_body);
  EACH_LANE(lane) {
    const surroundings_note note = {(uint8_t)LANE(steps, lane), (uint8_t)(near_body >> lane & 1)};
    to[lane] = note;
  }
}

SHARED_INLINE lanes skin_shares_load(const float *from) {
  lanes shares = lanes_splat(0);
  EACH_LANE(lane) LANE(shares, lane) = from[lane];
  return shares;
}

SHARED_INLINE void skin_shares_store(float *to, const surroundings_note *notes, lane_mask fluid) {
  lanes submergence = lanes_splat(0);
  EACH_LANE(lane) LANE(submergence, lane) = notes[lane].submergence;
  const lanes shares = lanes_only(fluid, (UINT8_MAX - submergence) * (1.0F / UINT8_MAX));
  EACH_LANE(lane) to[lane] = LANE(shares, lane);
}
