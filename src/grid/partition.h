/* Which rank owns which line of cells. Pure functions: every rank computes the same cuts from the same work.
 *
 * Lines, taken in the order slow * cells[MIDDLE] + middle, are cut into bands. The lines of a band, taken in the order
 * middle * cells[SLOW] + slow, are cut between the band's ranks. One rank per band gives slabs. A cut may fall
 * mid-plane, and a rank may own nothing. */
#pragma once

#include "grid/grid.h"

typedef struct {
  int32_t middle_lines, slow_lines;
  bool middle_wraps, slow_wraps; /* the axis is periodic, and has at least 3 lines */
  int ranks, bands;
  int64_t *band_start;  /* bands + 1 */
  int *band_first_rank; /* bands + 1 */
  int64_t *rank_start;  /* per rank, in its band's order */
} partition;

/* Cuts so that the ranks' sums of `line_work` follow `weights` as nearly as possible. That is NULL for equal sums, or
 * has one from 1 to MAX_RANK_WEIGHT for each rank. Needs 1 <= bands <= ranks. Lines without work go to the nearest rank
 * that has some, so a rank without work has no lines and no peers. */
enum { MAX_RANK_WEIGHT = 1024 };
partition partition_make(const cell_grid *grid, const uint64_t *line_work, int ranks, int bands,
                         const uint32_t *weights);
void partition_release(partition *decomposition);

int partition_owner(const partition *decomposition, int32_t middle, int32_t slow);

/* The owners of `count` lines of one plane, from `first_middle` on: much quicker than asking for each. */
void partition_owners(const partition *decomposition, int32_t first_middle, int32_t slow, int32_t count, int *owners);

/* A rectangle of lines, ends excluded. */
typedef struct {
  int32_t first_middle, end_middle, first_slow, end_slow;
} line_rectangle;

/* Holds all the lines of `rank`, and few others. It has no area if the rank owns nothing. */
line_rectangle partition_bounds(const partition *decomposition, int rank);
