/* Writes a slice's lists. A table packs the hits that the search has left as bits. */
#pragma once

#include "backend/cpu/cluster_search.h"

typedef uint16_t entry_vector __attribute__((vector_size(2 * GROUP_ENTRIES)));

/* For each set of 8 bits, the places of those that are set. */
extern entry_vector lists_bit_places[256];
void lists_fill_bit_places(void);

/* A list's length is checked after each run. The rest keeps the lists apart in the cache. */
enum { LIST_SPACE = LIST_CAPACITY + RUN_CAPACITY + 160 };

typedef struct {
  _Alignas(list_group) uint16_t entries[SLICE_PARTICLES][LIST_SPACE];
} slice_lists;

SHARED_INLINE void lists_append(const run_hits *run, const vector_hits *hits, uint16_t *ends[CLUSTER_PARTICLES]) {
  entry_vector entries[CLUSTER_PARTICLES];
  EACH_MEMBER(member) entries[member] = (entry_vector){0} + run->first_entry[member];
  for (const vector_hits *end = hits + run->vectors; hits < end; hits++) {
    const vector_hits bits = *hits;
    UNROLLED
    for (uint32_t lane = 0; lane < LANES; lane += GROUP_ENTRIES) {
      EACH_MEMBER(member) {
        const size_t eight = bits.of[member] >> lane & 0xff;
        const entry_vector packed = lists_bit_places[eight] + entries[member];
        memcpy(ends[member], &packed, sizeof packed);
        ends[member] += __builtin_popcountl(eight);
        entries[member] += MIN(LANES, GROUP_ENTRIES);
      }
    }
  }
}

/* Writes the lists with their padding, and their lengths. Returns false if one cannot be encoded. */
SHARED_INLINE bool lists_write(const kernel_context *context, const particle_cluster *cluster, const cluster_hits *hits,
                               slice_lists *found) {
  uint16_t *starts[CLUSTER_PARTICLES], *ends[CLUSTER_PARTICLES];
  EACH_MEMBER(member) ends[member] = starts[member] = found->entries[cluster->index[member] % SLICE_PARTICLES];
  NOT_UNROLLED
  for (uint32_t run = 0, done = 0; run < hits->run_count; done += hits->runs[run++].vectors) {
    if (hits->runs[run].vectors == 0) continue;
    lists_append(&hits->runs[run], &hits->vectors[done], ends);
    bool fits = true;
    EACH_MEMBER(member) fits &= ends[member] <= starts[member] + LIST_CAPACITY;
    if (!fits) return false;
  }
  EACH_MEMBER(member) {
    const uint32_t index = cluster->index[member];
    const entry_vector padding =
        (entry_vector){0} + (uint16_t)search_own_entry(context, &cluster->location[member], index);
    memcpy(ends[member], &padding, sizeof padding);
    context->buffers.list_lengths[index] = (uint16_t)(ends[member] - starts[member]);
  }
  return true;
}

/* For the particles from `first` whose bits are set in `chosen`, which are all fluid or all walls. */
SHARED_INLINE void lists_find(const kernel_context *context, uint32_t first, uint32_t chosen, bool is_general,
                              slice_lists *found) {
  while (chosen) {
    particle_cluster cluster;
    for (cluster.count = 0; chosen; chosen &= chosen - 1) {
      const uint32_t index = first + (uint32_t)__builtin_ctz(chosen);
      const cell_location location = cell_decode(context, context->buffers.cells[index]);
      if (reference_is_wall(context, index) && !search_may_be_wet(context, &location)) continue;
      if (!cluster_admits(context, &cluster, &location, is_general)) break;
      cluster.index[cluster.count] = index;
      cluster.location[cluster.count++] = location;
    }
    if (cluster.count == 0) return;
    cluster_fill(&cluster, is_general);
    /* All tests come first: a load may wait for the address of an earlier store, which here follows from a test. */
    cluster_hits hits;
    if (!cluster_search(context, &cluster, is_general, &hits) || !lists_write(context, &cluster, &hits, found))
      atomic_raise(&context->buffers.counters->crowded, cluster.index[0] + 1);
  }
}

SHARED_INLINE void lists_build_slice(const kernel_context *context, const list_arguments *arguments, uint32_t first,
                                     bool is_general) {
  uint16_t *lengths = &context->buffers.list_lengths[first];
  memset(lengths, 0, SLICE_PARTICLES * sizeof *lengths);
  uint32_t walls = 0;
  for (uint32_t member = 0; member < SLICE_PARTICLES; member += LANES)
    walls |= lanes_mask_bits(lanes_odd(lanes_load_bits(&context->buffers.reference_slow[first + member]))) << member;
  const uint32_t owned = UINT32_MAX >> (SLICE_PARTICLES - MIN(context->owned - first, (uint32_t)SLICE_PARTICLES));
  const uint32_t kinds[2] = {arguments->of_fluid ? owned & ~walls : 0, arguments->of_walls ? owned & walls : 0};
  slice_lists found;
  NOT_UNROLLED
  for (int kind = 0; kind < 2; kind++) lists_find(context, first, kinds[kind], is_general, &found);

  uint32_t longest = 0, entries = 0;
  for (uint32_t member = 0; member < SLICE_PARTICLES; member++) {
    longest = MAX(longest, lengths[member]);
    entries += lengths[member];
  }
  const uint32_t rows = list_groups(longest);
  const uint32_t first_row = search_claim_rows(context, first / SLICE_PARTICLES, rows, entries);
  if (first_row + rows > arguments->pool_rows) return;
  /* Whole rows are quickest, though no walk uses a group past its list's end. */
  for (size_t row = 0; row < rows; row++)
    for (uint32_t member = 0; member < SLICE_PARTICLES; member++)
      memcpy(&context->buffers.list_pool[first_row + row].group[member], &found.entries[member][row * GROUP_ENTRIES],
             sizeof(list_group));
}
