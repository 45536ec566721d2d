/* Walking the neighbour lists of LANES consecutive particles, a batch of entries at a time:
 *
 *     walk_begin(&walk, data, first, chosen_lanes);
 *     for (uint32_t done = 0; done < walk.length; done += WALK_BATCH) {
 *       const uint32_t count = walk_fetch(&walk, done);
 *       WALK_EACH(k, count) ... walk_neighbor(&walk, records, k) ...
 *     }
 *
 * A lane that is not chosen, or whose list has ended, meets its own particle. */
#pragma once

#include "base/simd/lanes.h"

#if LANES == 1
#include "kernels/walk_thread.h"
#else
#include "kernels/walk_vector.h"
#endif

/* Both loops in one, not unrolled: for bodies that are long. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define WALK_ALL(walk, k)                                                                                              \
  for (uint32_t walked = 0; walked < (walk).length; walked += WALK_BATCH) NOT_UNROLLED                                 \
  for (uint32_t k = 0, fetched = walk_fetch(&(walk), walked); k < fetched; k++)
// NOLINTEND(bugprone-macro-parentheses)

SHARED_INLINE lane_mask owned_lanes(const stage_data *data, uint32_t first) { return lanes_below(data->owned - first); }

/* Reads no record, as most particles are not walls. */
SHARED_INLINE lane_mask wall_lanes(const stage_data *data, uint32_t first) {
  return owned_lanes(data, first) & lanes_odd(lanes_load_bits(&data->buffers.references[SLOW][first]));
}

SHARED_INLINE lane_mask fluid_lanes(const stage_data *data, uint32_t first) {
  return owned_lanes(data, first) & lanes_not(wall_lanes(data, first));
}
