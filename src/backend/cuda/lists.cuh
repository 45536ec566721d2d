/* A warp writes a slice's lists. Its threads first test their candidates and keep the answers as bits, which tells the
 * slice's length; they then take rows from the pool and turn the bits into entries. */
#pragma once

#include "backend/cuda/thread_search.cuh"
#include "kernels/neighbors/walk.h"

/* The answers for 32 candidates make a word. A thread keeps this many words that have a hit, for lists of up to
 * FEW_WORDS_ENTRIES or for longer ones; it searches again for any further words. */
enum { FEW_WORDS = 24, FEW_WORDS_ENTRIES = 128, MANY_WORDS = 48 };
enum { WORD_CANDIDATES = 32, LOAD_CANDIDATES = 4 };

constexpr unsigned WHOLE_WARP = 0xffffffff;

/* The first candidate gets the highest bit. It is a multiple of LOAD_CANDIDATES, so reference positions come in 16-byte
 * loads. */
template <bool is_general>
SHARED_INLINE uint32_t lists_test_word(const kernel_context *context, const search_origin *origin, uint32_t first,
                                       uint32_t count) {
  const auto *fast = reinterpret_cast<const uint4 *>(context->buffers.reference_fast + first);
  const auto *middle = reinterpret_cast<const uint4 *>(context->buffers.reference_middle + first);
  const auto *slow = reinterpret_cast<const uint4 *>(context->buffers.reference_slow + first);
  uint32_t hits = 0, tested = 0;
  UNROLLED
  for (int load = 0; load < WORD_CANDIDATES / LOAD_CANDIDATES; load++) {
    const uint4 f = __ldg(fast + load), m = __ldg(middle + load), s = __ldg(slow + load);
    const lane_bits references[LOAD_CANDIDATES][3] = {
        {f.x, m.x, s.x}, {f.y, m.y, s.y}, {f.z, m.z, s.z}, {f.w, m.w, s.w}};
    UNROLLED
    for (const auto &reference : references)
      hits = __funnelshift_l(search_hits(origin, is_general, reference), hits, 1);
    tested += LOAD_CANDIDATES;
    if (tested >= count) break;
  }
  return hits >> (tested - count) << (WORD_CANDIDATES - count);
}

/* Each thread has a column. */
template <int words> struct kept_words {
  uint32_t hits[words][BLOCK_THREADS];
  uint16_t last_entry[words][BLOCK_THREADS]; /* the one that the lowest bit stands for */
};

struct search_count {
  uint32_t words, entries;
};

/* Keeps the words from number `from` on. */
template <bool is_general, int words>
SHARED_INLINE search_count lists_search(const kernel_context *context, const search_origin *origin, uint32_t index,
                                        uint32_t from, kept_words<words> &kept) {
  const uint32_t runs = is_general ? cell_run_count(context, &origin->location) : uint32_t{LINE_RUNS};
  search_count found{0, 0};
  NOT_UNROLLED
  for (uint32_t run = 0; run < runs; run++) {
    const int around = int(is_general ? run % LINE_RUNS : run), middle_side = around % 3 - 1,
              slow_side = around / 3 - 1;
    const search_chord chord = search_chord_of(origin, float(middle_side), float(slow_side));
    const search_range range = search_range_of(context, origin, index, run, chord);
    if (range.first == range.end) continue;
    uint32_t in_range = ~0U >> range.first % LOAD_CANDIDATES;
    NOT_UNROLLED
    for (uint32_t first = range.first / LOAD_CANDIDATES * LOAD_CANDIDATES; first < range.end;
         first += WORD_CANDIDATES) {
      const uint32_t count = MIN(range.end - first, uint32_t{WORD_CANDIDATES});
      uint32_t hits = lists_test_word<is_general>(context, origin, first, count) & in_range;
      in_range = ~0U;
      if (index - first < WORD_CANDIDATES) hits &= ~(0x80000000U >> (index - first));
      if (found.words - from < words) {
        kept.hits[found.words - from][threadIdx.x] = hits;
        kept.last_entry[found.words - from][threadIdx.x] = uint16_t(first + range.to_entry + WORD_CANDIDATES - 1);
      }
      found.words += hits != 0;
      found.entries += __popc(hits);
    }
  }
  return found;
}

SHARED_INLINE uint32_t lists_claim_rows(const kernel_context *context, uint32_t index, uint32_t length,
                                        uint32_t *rows) {
  uint32_t entries = length, first_row = 0;
  *rows = list_groups(length);
  UNROLLED
  for (int distance = 1; distance < SLICE_PARTICLES; distance *= 2) {
    const uint32_t other_rows = __shfl_xor_sync(WHOLE_WARP, *rows, distance);
    *rows = MAX(*rows, other_rows);
    entries += __shfl_xor_sync(WHOLE_WARP, entries, distance);
  }
  if (index % SLICE_PARTICLES == 0) first_row = search_claim_rows(context, index / SLICE_PARTICLES, *rows, entries);
  return __shfl_sync(WHOLE_WARP, first_row, 0);
}

/* All threads write their k-th entry together, whichever word it is in, so the warp stays in step. */
template <bool is_general, int words>
SHARED_INLINE void lists_write(const kernel_context *context, const search_origin *origin, uint32_t index,
                               search_count found, kept_words<words> &kept, list_row *row) {
  const uint32_t padding = search_own_entry(context, &origin->location, index);
  uint32_t from = 0, word = 0, hits = 0, last_entry = 0;
  for (uint32_t done = 0; done < found.entries; done += GROUP_ENTRIES) {
    if (found.words - from > words && word + GROUP_ENTRIES > words) {
      from += word;
      word = 0;
      lists_search<is_general>(context, origin, index, from, kept);
    }
    uint32_t entries[GROUP_ENTRIES];
    UNROLLED
    for (uint32_t k = 0; k < GROUP_ENTRIES; k++) {
      const bool is_listed = done + k < found.entries;
      if (hits == 0 && is_listed) {
        hits = kept.hits[word][threadIdx.x];
        last_entry = kept.last_entry[word++][threadIdx.x];
      }
      const uint32_t bit = 31 - __clz(int(hits));
      hits &= ~(1U << bit % 32);
      entries[k] = is_listed ? last_entry - bit : padding;
    }
    __stcs(reinterpret_cast<uint4 *>(&row++->group[index % SLICE_PARTICLES]),
           make_uint4(entries[0] + (entries[1] << 16), entries[2] + (entries[3] << 16), entries[4] + (entries[5] << 16),
                      entries[6] + (entries[7] << 16)));
  }
}

template <bool is_general, int words>
SHARED_INLINE void lists_build(const kernel_context *context, const list_arguments *arguments, uint32_t index,
                               uint32_t end) {
  __shared__ kept_words<words> kept;
  if (index / SLICE_PARTICLES * SLICE_PARTICLES >= end) return;
  const search_origin origin = search_begin(context, MIN(index, end - 1), is_general);
  search_count found{0, 0};
  if (index < end && search_is_wanted(context, arguments, &origin))
    found = lists_search<is_general>(context, &origin, index, 0, kept);
  if (found.entries > LIST_CAPACITY) {
    atomic_raise(&context->buffers.counters->crowded, index + 1);
    found.entries = 0;
  }
  if (index < end) context->buffers.list_lengths[index] = uint16_t(found.entries);
  uint32_t rows;
  const uint32_t first_row = lists_claim_rows(context, index, found.entries, &rows);
  if (found.entries > 0 && first_row + rows <= arguments->pool_rows)
    lists_write<is_general>(context, &origin, index, found, kept, context->buffers.list_pool + first_row);
}
