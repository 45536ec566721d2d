/* The sizes that a rank may take when its buffers no longer hold what it needs. */
#pragma once

#include "memory/layout.h"

typedef struct {
  uint64_t budget;       /* free memory less the margin */
  uint64_t allocable[2]; /* particles, with stored and with streamed lists */
  uint32_t list_entries;
  bool may_stream;
} memory_limits;

enum { MAX_GROWTH_CHOICES = 8 };

/* The sizes within the limits that hold `needs`, best first: stored lists before streamed, more room before less.
 * needs->list_rows is what stored lists are known to need, or 0. */
size_t growth_choices(const memory_extents *needs, const memory_limits *limits,
                      memory_extents choices[MAX_GROWTH_CHOICES]);
