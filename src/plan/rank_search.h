/* The search for the fewest ranks that a case fits on, with each kind of neighbour lists. */
#pragma once

#include "plan/plan.h"

enum { MAX_SEARCHED_RANKS = 65536 };

/* What the plan would say if --neighbor-lists forced one kind. */
typedef struct {
  uint64_t bytes_per_particle;
  bool fits;
  int min_ranks, searched_ranks; /* as below */
} list_search;

typedef struct {
  list_search lists[2]; /* stored, streamed */
  /* A count that fits while one fewer does not, if every rank had the least free memory of the plan's ranks. It is 0 if
   * none was found up to `searched_ranks`, which is under MAX_SEARCHED_RANKS only where trials are slow. */
  int min_ranks, searched_ranks;
} rank_search;

/* Collective: the ranks share the trials, and find what one alone would. */
rank_search rank_search_make(const run_plan *plan);
