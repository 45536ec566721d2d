/* A CPU vector's walk. Include kernels/neighbors/walk.h instead. */
#pragma once

#include "kernels/neighbors/cells.h"
#include "kernels/neighbors/record_lanes.h"

enum { WALK_BATCH = 4 * GROUP_ENTRIES };
#define WALK_EACH(k, count)                                                                                            \
  NOT_UNROLLED                                                                                                         \
  for (uint32_t k = 0; (k) < (count); (k)++)
enum { STAGE_ENTRIES = WALK_BATCH };
#define WALK_IN_STAGES WALK_BATCHES
#define WALK_STAGE WALK_EACH
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define WALK_PICKED(k, picked)                                                                                         \
  for (uint32_t left = (picked), k; left && (k = (uint32_t)__builtin_ctz(left), true); left &= left - 1)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
  uint32_t length; /* of the longest list */
  uint32_t first;
  bool crosses_seam;
  const list_row *rows;
  _Alignas(64) uint32_t lengths[LANES];
  _Alignas(32) uint32_t bases[LANES][3 * GROUP_ENTRIES];
  _Alignas(32) uint32_t neighbors[LANES][WALK_BATCH];
} neighbor_walk;

/* For any grid. */
SHARED_INLINE void walk_find_bases(neighbor_walk *walk, const kernel_context *context) {
  NOT_UNROLLED
  for (int lane = 0; lane < LANES; lane++) {
    const uint32_t *cell = &context->buffers.cells[walk->first + lane];
    if (walk->lengths[lane] == 0) continue;
    if (lane > 0 && walk->lengths[lane - 1] > 0 && cell[0] == cell[-1]) {
      memcpy(walk->bases[lane], walk->bases[lane - 1], sizeof walk->bases[lane]);
      continue;
    }
    const cell_location location = cell_decode(context, *cell);
    cell_run_bases(context, &location, walk->bases[lane], 1);
    walk->crosses_seam |= cell_run_count(context, &location) > LINE_RUNS;
  }
}

/* The same where a line's cells all have slots and no seam, without a branch that depends on the cell. */
SHARED_INLINE void walk_find_plain_bases(neighbor_walk *walk, const kernel_context *context, uint32_t run_step) {
  const uint32_t row = (uint32_t)context->grid.cells[FAST], *cells = &context->buffers.cells[walk->first];
  const uint32_t count = MIN(context->owned - walk->first, (uint32_t)LANES);
  for (uint32_t lane = 0; lane < count;) {
    const uint32_t line = cells[lane] / row, *starts[LINE_RUNS];
    UNROLLED
    for (uint32_t run = OWN_RUN % run_step; run < LINE_RUNS; run += run_step) {
      const uint32_t around = context->buffers.lines[line].around[run];
      starts[run] = &context->buffers.cell_starts[(size_t)(around == NO_LINE ? line : around) * row];
    }
    for (; lane < count && cells[lane] - line * row < row; lane++) {
      const uint32_t low = MAX(cells[lane] - line * row, FAST_CELLS_PER_CUTOFF) - FAST_CELLS_PER_CUTOFF;
      UNROLLED
      for (uint32_t run = OWN_RUN % run_step; run < LINE_RUNS; run += run_step)
        walk->bases[lane][run] = starts[run][low] - entry_make(run, 0);
    }
  }
}

SHARED_INLINE void walk_begin(neighbor_walk *walk, const kernel_context *context, uint32_t first, lane_mask chosen) {
  walk->first = first;
  walk->crosses_seam = false;
  walk->rows = context->buffers.list_pool + context->buffers.slice_rows[first / SLICE_PARTICLES];
  EACH_LANE(lane) walk->lengths[lane] = context->buffers.list_lengths[first + lane];
  const lane_bits lengths = lanes_bits(lanes_only(chosen, lanes_from_bits(lanes_load_bits(walk->lengths))));
  memcpy(walk->lengths, &lengths, sizeof lengths);
  walk->length = lanes_max_bits(lengths);
  if (walk->length == 0) return;
  if (context->is_sparse || context->grid.periodic[FAST])
    walk_find_bases(walk, context);
  else if (context->physics.is_2d)
    walk_find_plain_bases(walk, context, 3); /* the middle axis has one cell */
  else
    walk_find_plain_bases(walk, context, 1);
}

SHARED_INLINE void walk_tune(neighbor_walk *walk, term_set terms) { (void)walk, (void)terms; }

/* One group of a lane's list. If that has ended, the group may hold anything. */
SHARED_INLINE void walk_decode(const neighbor_walk *walk, int lane, const list_group *group, uint32_t done,
                               uint32_t *neighbors) {
  const uint32_t *bases = walk->bases[lane], own = walk->first + (uint32_t)lane;
  NOT_UNROLLED
  for (int k = 0; k < GROUP_ENTRIES; k++)
    neighbors[k] = done < walk->lengths[lane] ? bases[entry_run(group->entry[k])] + group->entry[k] : own;
}

#if defined(__AVX2__) && LANES > 1
/* The same for the first nine runs, with no branch. */
SHARED_INLINE void walk_decode_at_once(const neighbor_walk *walk, int lane, const list_group *group, uint32_t done,
                                       uint32_t *neighbors) {
  const uint32_t *bases = walk->bases[lane];
  const __m256i entries = _mm256_cvtepu16_epi32(_mm_load_si128((const __m128i *)group));
  const __m256i runs = _mm256_srli_epi32(entries, ENTRY_OFFSET_BITS);
  const __m256 first_eight = _mm256_permutevar8x32_ps(_mm256_load_ps((const float *)bases), runs);
  const __m256 is_ninth = _mm256_castsi256_ps(_mm256_slli_epi32(runs, 28));
  const __m256 base = _mm256_blendv_ps(first_eight, _mm256_castsi256_ps(_mm256_set1_epi32((int)bases[8])), is_ninth);
  const __m256i goes_on = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)walk->lengths[lane]), _mm256_set1_epi32((int)done));
  const __m256i own = _mm256_add_epi32(_mm256_set1_epi32((int)walk->first), _mm256_set1_epi32(lane));
  _mm256_store_si256((__m256i *)neighbors,
                     _mm256_blendv_epi8(own, _mm256_add_epi32(_mm256_castps_si256(base), entries), goes_on));
}
#endif

SHARED_INLINE uint32_t walk_fetch(neighbor_walk *walk, uint32_t done) {
  const uint32_t count = MIN(walk->length - done, (uint32_t)WALK_BATCH);
  const list_row *row = walk->rows + done / GROUP_ENTRIES;
  for (uint32_t k = 0; k < count; k += GROUP_ENTRIES, row++) {
    const list_group *groups = &row->group[walk->first % SLICE_PARTICLES];
    for (int lane = 0; lane < LANES; lane += 4) __builtin_prefetch(groups + lane + (size_t)SLICE_PARTICLES * 4);
#if defined(__AVX2__) && LANES > 1
    if (!walk->crosses_seam) {
      EACH_LANE(lane) walk_decode_at_once(walk, lane, &groups[lane], done + k, &walk->neighbors[lane][k]);
      continue;
    }
#endif
    NOT_UNROLLED
    for (int lane = 0; lane < LANES; lane++)
      walk_decode(walk, lane, &groups[lane], done + k, &walk->neighbors[lane][k]);
  }
  return count;
}

SHARED_INLINE uint32_t walk_index(const neighbor_walk *walk, uint32_t k, int lane) { return walk->neighbors[lane][k]; }

SHARED_INLINE block_lanes walk_block(const neighbor_walk *walk, const void *field, uint32_t k) {
  const void *each[LANES];
  EACH_LANE(lane) each[lane] = (const float_block *)field + walk_index(walk, k, lane);
  return blocks_gather(each);
}
