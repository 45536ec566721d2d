/* A GPU thread's walk. Include kernels/neighbors/walk.h instead. */
#pragma once

#include "kernels/neighbors/cells.h"
#include "kernels/neighbors/record_lanes.h"

enum { WALK_BATCH = GROUP_ENTRIES, BLOCK_THREADS = 128 };
#define WALK_EACH(k, count)                                                                                            \
  UNROLLED                                                                                                             \
  for (uint32_t k = 0; (k) < (count); (k)++)

/* A GPU hides latency among its warps, so by default a stage is one entry. */
enum { STAGE_ENTRIES = 4 };
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define WALK_IN_STAGES(walk, count)                                                                                    \
  WALK_BATCHES(walk, fetched)                                                                                          \
  NOT_UNROLLED                                                                                                         \
  for (uint32_t count = ((walk).staged = 0, (walk).depth); (walk).staged < fetched; (walk).staged += count)
#define WALK_STAGE(k, count)                                                                                           \
  UNROLLED                                                                                                             \
  for (uint32_t k = 0; k < STAGE_ENTRIES; k++)                                                                         \
    if (k < (count))
#define WALK_PICKED(k, picked)                                                                                         \
  UNROLLED                                                                                                             \
  for (uint32_t k = 0; k < STAGE_ENTRIES; k++)                                                                         \
    if ((picked) >> k & 1)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
  uint32_t length;
  uint32_t depth, staged; /* the entries of a stage, and those of the group before it */
  bool swaps_halves;
  const uint32_t *bases; /* in shared memory, as registers cannot be indexed */
  const list_row *rows;
  uint32_t member;
  uint4 group, next_group;
} neighbor_walk;

/* Lists are read once a pass, so they should not push the records out of the cache. */
SHARED_INLINE uint4 walk_load_group(const neighbor_walk *walk, uint32_t done) {
  return __ldcs((const uint4 *)&walk->rows[done / GROUP_ENTRIES].group[walk->member]);
}

SHARED_INLINE void walk_begin(neighbor_walk *walk, const kernel_context *context, uint32_t index, lane_mask chosen) {
  __shared__ uint32_t bases[MAX_RUNS][BLOCK_THREADS];
  walk->length = chosen ? context->buffers.list_lengths[index] : 0;
  walk->depth = 1;
  walk->staged = 0;
  walk->swaps_halves = true;
  walk->bases = &bases[0][threadIdx.x];
  walk->rows = context->buffers.list_pool + context->buffers.slice_rows[index / SLICE_PARTICLES];
  walk->member = index % SLICE_PARTICLES;
  walk->next_group = make_uint4(0, 0, 0, 0);
  if (walk->length == 0) return;
  walk->next_group = walk_load_group(walk, 0);
  const cell_location location = cell_decode(context, context->buffers.cells[index]);
  cell_run_bases(context, &location, &bases[0][threadIdx.x], BLOCK_THREADS);
}

/* For a loop that is compiled for one of GPU_VARIANTS. */
SHARED_INLINE void walk_tune(neighbor_walk *walk, term_set terms) {
  walk->depth = terms & VARIANT_FOUR_DEEP ? 4 : terms & VARIANT_TWO_DEEP ? 2 : 1;
  walk->swaps_halves = !(terms & VARIANT_UNSWAPPED);
}

SHARED_INLINE uint32_t walk_fetch(neighbor_walk *walk, uint32_t done) {
  walk->group = walk->next_group;
  if (done + WALK_BATCH < walk->length) walk->next_group = walk_load_group(walk, done + WALK_BATCH);
  return WALK_BATCH;
}

SHARED_INLINE uint32_t walk_index(const neighbor_walk *walk, uint32_t k, int lane) {
  (void)lane;
  k += walk->staged;
  const uint32_t early = k & 2 ? walk->group.y : walk->group.x, late = k & 2 ? walk->group.w : walk->group.z;
  const uint32_t word = k & 4 ? late : early, entry = k % 2 ? word >> 16 : word & 0xffff;
  return walk->bases[(size_t)entry_run(entry) * BLOCK_THREADS] + entry;
}

SHARED_INLINE block_lanes walk_block(const neighbor_walk *walk, const void *field, uint32_t k) {
  /* If all threads read first halves they would use half of the cache's banks, so every other one starts at the second.
   */
  const bool swaps = walk->swaps_halves && threadIdx.x & 1;
  const float4 *halves = (const float4 *)((const float_block *)field + walk_index(walk, k, 0));
  const float4 one = halves[swaps], other = halves[!swaps];
  const float4 low = swaps ? other : one, high = swaps ? one : other;
  const block_lanes block = {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  return block;
}
