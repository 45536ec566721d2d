/* The encoding of neighbour lists.
 *
 * A particle's neighbours lie in runs of contiguous cells, one run per line around it. An entry is the run's number
 * and the neighbour's offset from the start of the run. Particles are taken in slices of 32. A slice owns consecutive
 * rows of the pool, as many as its longest list needs, and a row holds one group of 8 entries for each particle.
 * A list's last group is padded with the particle itself, which adds nothing to any sum.
 * A wall particle's list holds only fluid. */
#pragma once

#include "base/portable.h"

enum { ENTRY_OFFSET_BITS = 11, RUN_CAPACITY = 1 << ENTRY_OFFSET_BITS, GROUP_ENTRIES = 8, SLICE_PARTICLES = 32 };

/* A list longer than this stops the run: the widest kernel allowed needs less than half of it. */
enum { LIST_CAPACITY = 4096 };

typedef struct __attribute__((aligned(16))) {
  uint16_t entry[GROUP_ENTRIES];
} list_group;

typedef struct {
  list_group group[SLICE_PARTICLES];
} list_row;

SHARED_INLINE uint32_t entry_make(uint32_t run, uint32_t offset) { return (run << ENTRY_OFFSET_BITS) + offset; }

SHARED_INLINE uint32_t entry_run(uint32_t entry) { return entry >> ENTRY_OFFSET_BITS; }

SHARED_INLINE uint32_t list_groups(uint32_t entries) { return (entries + GROUP_ENTRIES - 1) / GROUP_ENTRIES; }
