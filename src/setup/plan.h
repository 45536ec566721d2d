/* The split, and every rank's memory. `spume plan` prints this, and a run allocates exactly this. */
#pragma once

#include "grid/partition.h"
#include "memory/layout.h"
#include "setup/plan_split.h"
#include "setup/survey.h"

#include <jansson.h>

typedef struct {
  uint64_t owned, halo;
  uint64_t inflow_room;
  uint64_t work; /* estimated, in the units of the cuts */
  uint64_t free_bytes, safety_margin_bytes;
  memory_costs costs;
  uint64_t estimated_allocable; /* by the formula */
  uint64_t allocable;           /* the same, or --max-device-particles rounded down */
  memory_extents extents;       /* the share and its room to grow */
  uint64_t bytes_planned;       /* layout_make(&extents).bytes */
  int peers, bursts;
  int node_bursts; /* those to ranks on the same node of the running job */
  bool fits;
} rank_plan;

typedef struct {
  partition decomposition;
  uint32_t list_entries;
  bool has_sparse_cells;
  int ranks;
  rank_plan *per_rank;
  bool fits;
  bool is_on_host;     /* set by a run that has found no GPU, whatever --backend says */
  double inflow_share; /* the room for what inlets bring, over the particles that there are */
  split_choice split;  /* the chosen candidate's figures are those of `cuts` */
  bool streams_lists;  /* as in every rank's extents */
  bool cut_for_memory; /* the quickest cuts did not fit, so these differ from them */
  double blend;        /* of the weights behind the cuts: 0 is work alone, and 1 plain particle counts */
  /* Why `auto` streams: the tightest rank with stored lists, and the bytes that it would need. */
  int stored_rank;
  uint64_t stored_bytes;
} run_plan;

/* A count with its room to grow (a tenth, and at least 1024), as a multiple of PARTICLE_GRANULE. */
uint64_t plan_with_room(uint64_t particles);

/* --safety-margin in bytes, or the default. */
uint64_t plan_safety_margin(const spume_options *options, uint64_t free_bytes);

/* The formula: 0 when nothing is left, and at most MAX_RANK_PARTICLES. */
uint64_t plan_allocable(uint64_t free_bytes, uint64_t safety_margin_bytes, const memory_costs *costs);

/* `free_bytes` has one figure per rank. Not collective: each rank computes the whole plan. It fails only on a --split
 * that cannot be had; a plan that does not fit is still a plan, the one that came nearest.
 *
 * It takes the first of these that fits: the quickest split cut by work; the same with the weights blended towards
 * particle counts; the other splits, quickest first; then, with --neighbor-lists auto, all that with streamed lists.
 * Of the survey it reads only the grid and the counts per line, so those may be of a run in progress. */
spume_status plan_make(const simulation_case *setup, const spume_options *options, const case_survey *survey, int ranks,
                       const uint64_t *free_bytes, run_plan *plan);
void plan_release(run_plan *plan);

/* After survey_start(): fails with SPUME_DOES_NOT_FIT if the case would be slow to count and plan, and plainly could
 * not fit on `ranks` with `free_bytes` each. Not collective. */
spume_status plan_check_roughly(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                                int ranks, uint64_t free_bytes);

enum { MAX_SOUGHT_RANKS = 65536 };

/* What the plan would say if --neighbor-lists forced one kind. */
typedef struct {
  uint64_t bytes_per_particle;
  bool fits;
  int fewest_ranks, sought_ranks; /* as below */
} list_outlook;

typedef struct {
  list_outlook lists[2]; /* stored, streamed */
  /* A count that fits while one fewer does not, if every rank had the least free memory of the plan's ranks. It is 0 if
   * none was found up to `sought_ranks`, which is under MAX_SOUGHT_RANKS only where trials are slow. */
  int fewest_ranks, sought_ranks;
} plan_outlook;

/* Collective: the ranks share the trials, and find what one alone would. Nothing below is collective. */
plan_outlook plan_outlook_make(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                               const run_plan *plan);

/* Fails with SPUME_DOES_NOT_FIT: what is needed and available, the largest buffers, and remedies with numbers. */
spume_status plan_explain_misfit(const simulation_case *setup, const spume_options *options, const run_plan *plan,
                                 const plan_outlook *outlook);

/* A new object with all that `spume plan --json` prints. */
json_t *plan_to_json(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                     const run_plan *plan, const plan_outlook *outlook);

/* Logs a run's start-up lines: particles, split, lists, memory per particle and cell, what each rank can allocate, its
 * bursts, any warning about --max-device-particles or a poor split, and with --debug bursts the candidates. */
void plan_log(const simulation_case *setup, const spume_options *options, const case_survey *survey,
              const run_plan *plan);

/* The whole of `spume plan`. */
spume_status plan_command(const char *case_path, const spume_options *options);
