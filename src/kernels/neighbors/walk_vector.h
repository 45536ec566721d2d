/* A CPU vector's walk. Include kernels/neighbors/walk.h instead. */
#pragma once

#include "kernels/neighbors/cells.h"
#include "kernels/neighbors/record_lanes.h"

enum { WALK_BATCH = 4 * GROUP_ENTRIES };
#define WALK_EACH(k, count)                                                                                            \
  NOT_UNROLLED                                                                                                         \
  for (uint32_t k = 0; (k) < (count); (k)++)

typedef struct {
  uint32_t length; /* of the longest list */
  uint32_t first;
  bool crosses_seam;
  const list_row *rows;
  uint32_t lengths[LANES];
  _Alignas(32) uint32_t bases[LANES][3 * GROUP_ENTRIES];
  _Alignas(32) uint32_t neighbors[LANES][WALK_BATCH];
} neighbor_walk;

SHARED_INLINE void walk_begin(neighbor_walk *walk, const kernel_context *context, uint32_t first, lane_mask chosen) {
  walk->length = 0;
  walk->first = first;
  walk->crosses_seam = false;
  walk->rows = context->buffers.list_pool + context->buffers.slice_rows[first / SLICE_PARTICLES];
  const uint32_t set = lanes_mask_bits(chosen);
  EACH_LANE(lane) {
    walk->lengths[lane] = set >> lane & 1 ? context->buffers.list_lengths[first + lane] : 0;
    walk->length = MAX(walk->length, walk->lengths[lane]);
  }
  if (walk->length == 0) return;
  for (int lane = 0; lane < LANES; lane++) {
    const uint32_t *cell = &context->buffers.cells[first + lane];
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

SHARED_INLINE void walk_decode(const neighbor_walk *walk, const uint32_t *bases, const list_group *group,
                               uint32_t *neighbors) {
#if defined(__AVX2__) && LANES > 1
  if (!walk->crosses_seam) {
    const __m256i entries = _mm256_cvtepu16_epi32(_mm_load_si128((const __m128i *)group));
    const __m256i runs = _mm256_srli_epi32(entries, ENTRY_OFFSET_BITS);
    const __m256 first_eight = _mm256_permutevar8x32_ps(_mm256_load_ps((const float *)bases), runs);
    const __m256 is_ninth = _mm256_castsi256_ps(_mm256_slli_epi32(runs, 28));
    const __m256 base = _mm256_blendv_ps(first_eight, _mm256_castsi256_ps(_mm256_set1_epi32((int)bases[8])), is_ninth);
    _mm256_store_si256((__m256i *)neighbors, _mm256_add_epi32(_mm256_castps_si256(base), entries));
    return;
  }
#endif
  (void)walk;
  for (int k = 0; k < GROUP_ENTRIES; k++) neighbors[k] = bases[entry_run(group->entry[k])] + group->entry[k];
}

SHARED_INLINE uint32_t walk_fetch(neighbor_walk *walk, uint32_t done) {
  const uint32_t count = MIN(walk->length - done, (uint32_t)WALK_BATCH);
  const list_row *row = walk->rows + done / GROUP_ENTRIES;
  for (uint32_t k = 0; k < count; k += GROUP_ENTRIES, row++) {
    const list_group *groups = &row->group[walk->first % SLICE_PARTICLES];
    for (int lane = 0; lane < LANES; lane += 4) __builtin_prefetch(groups + lane + (size_t)SLICE_PARTICLES * 4);
    EACH_LANE(lane) {
      uint32_t *neighbors = &walk->neighbors[lane][k];
      if (done + k < walk->lengths[lane])
        walk_decode(walk, walk->bases[lane], &groups[lane], neighbors);
      else
        for (int entry = 0; entry < GROUP_ENTRIES; entry++) neighbors[entry] = walk->first + (uint32_t)lane;
    }
  }
  return count;
}

SHARED_INLINE uint32_t walk_index(const neighbor_walk *walk, uint32_t k, int lane) { return walk->neighbors[lane][k]; }

SHARED_INLINE block_lanes walk_block(const neighbor_walk *walk, const void *field, uint32_t k) {
  const void *each[LANES];
  EACH_LANE(lane) each[lane] = (const float_block *)field + walk_index(walk, k, lane);
  return blocks_gather(each);
}
