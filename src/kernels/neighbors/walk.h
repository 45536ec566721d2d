/* Walking the neighbour lists of LANES consecutive particles:
 *
 *     neighbor_walk walk;
 *     walk_begin(&walk, context, first, chosen_lanes);
 *     WALK_ALL(walk, k) { ... walk_record(&walk, context, k) ... }
 *
 * A lane that is not chosen, or whose list has ended, meets its own particle. walk_index() gives a lane's neighbour,
 * for a field that is no block of eight floats. */
#pragma once

#ifdef __cplusplus /* the CUDA backend */
#include "kernels/neighbors/walk_thread.h"
#else
#include "kernels/neighbors/walk_vector.h"
#endif

/* Lists are decoded a batch at a time, and WALK_EACH goes through one. A GPU unrolls that.
 *
 * A long body is one chain of dependent operations, of which a CPU cannot keep several in flight. So it is cut into
 * stages: loops of WALK_STAGE, one after another inside WALK_IN_STAGES, that hand on an array of STAGE_ENTRIES.
 * WALK_PICKED is a stage for the entries whose bits are set. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define WALK_BATCHES(walk, count)                                                                                      \
  for (uint32_t walked = 0, count = 0; walked < (walk).length && (count = walk_fetch(&(walk), walked), true);          \
       walked += WALK_BATCH)
#define WALK_ALL(walk, k)                                                                                              \
  WALK_BATCHES(walk, fetched)                                                                                          \
  NOT_UNROLLED                                                                                                         \
  for (uint32_t k = 0; k < fetched; k++)
// NOLINTEND(bugprone-macro-parentheses)

SHARED_INLINE record_lanes walk_record(const neighbor_walk *walk, const kernel_context *context, uint32_t k) {
  return record_from_block(walk_block(walk, context->buffers.records, k));
}

/* As walk_block(), for a caller that uses only the first four floats. The compiler drops the loads of the others. */
SHARED_INLINE block_lanes walk_half_block(const neighbor_walk *walk, const void *field, uint32_t k) {
  const void *each[LANES];
  EACH_LANE(lane) each[lane] = (const float_block *)field + walk_index(walk, k, lane);
  return blocks_gather(each);
}

SHARED_INLINE void walk_quad(const neighbor_walk *walk, const void *field, uint32_t k, lanes values[4]) {
  const void *each[LANES];
  EACH_LANE(lane) each[lane] = (const float_quad *)field + walk_index(walk, k, lane);
  quads_gather(each, values);
}

SHARED_INLINE lane_mask owned_lanes(const kernel_context *context, uint32_t first) {
  return lanes_below(context->owned - first);
}

/* Reads no record, as most particles are not walls. */
SHARED_INLINE lane_mask wall_lanes(const kernel_context *context, uint32_t first) {
  return owned_lanes(context, first) & lanes_odd(lanes_load_bits(&context->buffers.reference_slow[first]));
}

SHARED_INLINE lane_mask fluid_lanes(const kernel_context *context, uint32_t first) {
  return owned_lanes(context, first) & lanes_not(wall_lanes(context, first));
}
