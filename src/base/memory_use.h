/* A tally of large blocks of host memory, from which the plan tells a peak that is the same on any machine. */
#pragma once

#include <stdint.h>

typedef struct {
  uint64_t held, peak; /* bytes */
} memory_use;

/* Scratch that is taken and given back. */
static inline void memory_borrow(memory_use *use, uint64_t bytes) {
  if (use->held + bytes > use->peak) use->peak = use->held + bytes;
}

static inline void memory_take(memory_use *use, uint64_t bytes) {
  memory_borrow(use, bytes);
  use->held += bytes;
}

static inline void memory_give(memory_use *use, uint64_t bytes) { use->held -= bytes; }
