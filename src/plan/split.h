/* The candidate splits and their speed, which follow from the case and the rank count, never from the memory. */
#pragma once

#include "grid/shares.h"
#include "plan/census.h"

enum { MAX_SPLIT_CANDIDATES = 12 };

/* The work of one particle in a force evaluation. A wall is wet if its line, or one around it, has fluid. */
enum { WORK_FLUID = 20, WORK_WET_WALL = 10, WORK_DRY_WALL = 1 };

/* Every figure is that of the rank for which it is worst. Times are a model's, for one force evaluation. */
typedef struct {
  int bands;
  int bursts;
  uint64_t lines;      /* owned and halo */
  double halo_share;   /* halo over owned particles */
  double imbalance;    /* work over its due, which is the mean for ranks of one speed */
  double lost_seconds; /* in transfers, and in work over the mean */
} split_candidate;

typedef struct {
  int count;
  split_candidate candidates[MAX_SPLIT_CANDIDATES]; /* by falling bands */
  int chosen;                                       /* the quickest of those allowed */
  unsigned excluded;                                /* a bit for each candidate that --split rules out */
  double work_seconds;                              /* of the mean rank */
} split_choice;

/* The ranks that a case is divided among. Either array may be NULL, for ranks that are alike. */
typedef struct {
  int count;
  const uint64_t *free_bytes;
  const uint32_t *speeds; /* relative */
  int bands;              /* the only number to try, or 0 */
} rank_set;

/* Refuses a --split that the census's linearization cannot give. */
spume_status split_check(const simulation_case *setup, const spume_options *options, const cell_grid *grid);

/* A new array with the work of each line of the grid. */
uint64_t *split_line_work(const case_census *census);

/* `axes` are those of --split, and have passed split_check(). A number of bands that is given is not assessed. */
split_choice split_choose(const case_census *census, const uint64_t *line_work, const rank_set *ranks, unsigned axes);

/* The quickest candidate whose bit is not in `excluded`, or -1. */
int split_quickest(const split_choice *choice, unsigned excluded);

/* Sets the figures of candidate `number`, and the mean work, from the shares of its decomposition. */
void split_assess(split_choice *choice, int number, const rank_share *shares, const rank_set *ranks);

/* At a `blend` of 0, shares the work by the ranks' speeds. At FULL_BLEND, shares the particles by their memory. */
enum { FULL_BLEND = 16 };
partition split_cut(const case_census *census, const uint64_t *line_work, const rank_set *ranks, int bands, int blend);

rank_share *split_shares(const case_census *census, const uint64_t *line_work, const partition *decomposition);

/* The axes that are cut, as --split names them. */
axes_text split_name(const cell_grid *grid, int ranks, int bands);
