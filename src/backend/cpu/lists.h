/* Writes a slice's lists: a vector tests LANES candidates at once, and a table packs the hits. */
#pragma once

#include "kernels/neighbors/search.h"

typedef uint16_t entry_vector __attribute__((vector_size(2 * GROUP_ENTRIES)));

/* For each set of 8 bits, the places of those that are set. */
extern entry_vector lists_bit_places[256];
void lists_fill_bit_places(void);

/* The longest that a list can get before its length is checked. */
enum { LIST_SPACE = MAX_RUNS * RUN_CAPACITY + 2 * LANES };

SHARED_INLINE uint16_t *lists_append(uint16_t *end, uint32_t hits, uint32_t first_entry) {
  UNROLLED
  for (uint32_t lane = 0; lane < LANES; lane += GROUP_ENTRIES) {
    const uint32_t eight = hits >> lane & 0xff;
    const entry_vector entries = lists_bit_places[eight] + (uint16_t)(first_entry + lane);
    memcpy(end, &entries, sizeof entries);
    end += __builtin_popcount(eight);
  }
  return end;
}

/* A particle's candidates as one flat list of vectors, so that the loop over them ends once and not once a run. */
typedef uint32_t block_vector __attribute__((vector_size(32)));
enum { MAX_BLOCKS = MAX_RUNS * RUN_CAPACITY / LANES + 8 };
typedef struct {
  uint32_t first[MAX_BLOCKS], first_entry[MAX_BLOCKS];
  uint32_t in_range[MAX_BLOCKS]; /* a bit per lane */
} candidate_blocks;

SHARED_INLINE uint32_t lists_add_blocks(candidate_blocks *blocks, uint32_t count, search_range range) {
  const uint32_t candidates = range.end - range.first, added = (candidates + LANES - 1) / LANES;
  const block_vector whole = (block_vector){0} + ((1U << LANES) - 1);
  uint32_t done = 0;
  do {
    const block_vector first = ((block_vector){0, 1, 2, 3, 4, 5, 6, 7} + done) * LANES + range.first;
    const block_vector first_entry = first + range.to_entry;
    memcpy(&blocks->first[count + done], &first, sizeof first);
    memcpy(&blocks->first_entry[count + done], &first_entry, sizeof first);
    memcpy(&blocks->in_range[count + done], &whole, sizeof whole);
  } while ((done += 8) < added);
  blocks->in_range[count + candidates / LANES] = (1U << candidates % LANES) - 1;
  return count + added;
}

SHARED_INLINE uint32_t lists_find_blocks(const kernel_context *context, const search_origin *origin, uint32_t index,
                                         uint32_t runs, candidate_blocks *blocks) {
  /* The eight other lines fill one vector. */
  static const float middle_sides[8] = {-1, 0, 1, -1, 1, -1, 0, 1}, slow_sides[8] = {-1, -1, -1, 0, 0, 1, 1, 1};
  int32_t firsts[8], ends[8];
#pragma omp simd
  for (int k = 0; k < 8; k++) {
    const search_chord chord = search_chord_of(origin, middle_sides[k], slow_sides[k]);
    firsts[k] = chord.first;
    ends[k] = chord.end;
  }
  uint32_t count = 0;
  for (uint32_t first_run = 0; first_run < runs; first_run += LINE_RUNS) {
    UNROLLED
    for (uint32_t around = 0; around < LINE_RUNS; around++) {
      const uint32_t k = around - (around >= OWN_RUN), run = first_run + around;
      const search_chord chord = around == OWN_RUN ? (search_chord){-FAST_CELLS_PER_CUTOFF, FAST_CELLS_PER_CUTOFF + 1}
                                                   : (search_chord){firsts[k], ends[k]};
      const search_range range = search_range_of(context, origin, index, run, chord);
      const uint32_t before = count, own = index - range.first;
      count = lists_add_blocks(blocks, count, range);
      if (run == OWN_RUN && count > before) blocks->in_range[before + own / LANES] &= ~(1U << own % LANES);
    }
  }
  return count;
}

/* Writes the list with its padding, and returns its length. */
SHARED_INLINE uint32_t lists_find(const kernel_context *context, const list_arguments *arguments, uint32_t index,
                                  bool is_general, uint16_t *list) {
  const search_origin origin = search_begin(context, index, is_general);
  if (!search_is_wanted(context, arguments, &origin)) return 0;
  candidate_blocks blocks;
  const uint32_t runs = is_general ? cell_run_count(context, &origin.location) : LINE_RUNS;
  const uint32_t count = lists_find_blocks(context, &origin, index, runs, &blocks);
  const uint32_t *fast = context->buffers.reference_fast, *middle = context->buffers.reference_middle;
  const uint32_t *slow = context->buffers.reference_slow;
  for (uint32_t block = 0; block < count; block++) {
    const size_t first = blocks.first[block];
    const lane_bits references[3] = {lanes_load_bits(fast + first), lanes_load_bits(middle + first),
                                     lanes_load_bits(slow + first)};
    blocks.in_range[block] &= lanes_mask_bits((lane_mask)search_hits(&origin, is_general, references));
  }
  uint16_t *end = list;
  for (uint32_t block = 0; block < count; block++) {
    end = lists_append(end, blocks.in_range[block], blocks.first_entry[block]);
  }
  if (end - list > LIST_CAPACITY) {
    atomic_raise(&context->buffers.counters->crowded, index + 1);
    return 0;
  }
  const entry_vector padding = (entry_vector){0} + (uint16_t)search_own_entry(context, &origin, index);
  memcpy(end, &padding, sizeof padding);
  return (uint32_t)(end - list);
}

SHARED_INLINE void lists_build_slice(const kernel_context *context, const list_arguments *arguments, uint32_t first,
                                     bool is_general) {
  /* One list after another, so that only as much of this is touched as the lists need. */
  list_group found[(SLICE_PARTICLES * LIST_CAPACITY + LIST_SPACE) / GROUP_ENTRIES];
  const uint32_t members = MIN(context->owned - first, (uint32_t)SLICE_PARTICLES);
  uint16_t *lengths = &context->buffers.list_lengths[first];
  uint32_t rows = 0, entries = 0, groups = 0;
  for (uint32_t member = 0; member < members; member++) {
    const uint32_t length = lists_find(context, arguments, first + member, is_general, (uint16_t *)&found[groups]);
    lengths[member] = (uint16_t)length;
    rows = MAX(rows, list_groups(length));
    entries += length;
    groups += list_groups(length);
  }
  const uint32_t first_row = search_claim_rows(context, first / SLICE_PARTICLES, rows, entries);
  if (first_row + rows > arguments->pool_rows) return;
  const list_group *from = found;
  for (uint32_t member = 0; member < members; member++)
    for (uint32_t row = 0; row < list_groups(lengths[member]); row++)
      context->buffers.list_pool[first_row + row].group[member] = *from++;
}
