/* The split, and every rank's memory. `spume plan` prints this, and a run allocates exactly this. */
#pragma once

#include "grid/partition.h"
#include "memory/layout.h"
#include "plan/census.h"
#include "plan/split.h"

typedef struct {
  uint64_t owned, halo;
  uint64_t fluid, travelling; /* the owned fluid; and that in a halo exchange, the more of sent and received */
  uint64_t inflow_room;
  uint64_t work; /* estimated, in the units of WORK_FLUID */
  uint64_t free_bytes, safety_margin_bytes;
  memory_costs costs;
  uint64_t estimated_allocable; /* by the formula */
  uint64_t allocable;           /* the same, or --max-device-particles rounded down */
  memory_extents needs;         /* the share alone */
  memory_extents extents;       /* the share and its room to grow */
  uint64_t bytes_planned;       /* layout_make(&extents).bytes */
  int bursts;                   /* one to each peer */
  int node_bursts;              /* those to ranks on the same node of the running job */
  bool fits;
} rank_plan;

typedef struct {
  const simulation_case *setup; /* these three are borrowed */
  const spume_options *options;
  const case_census *census;
  partition decomposition;
  uint32_t list_entries;
  bool has_sparse_cells;
  int ranks;
  rank_plan *per_rank;
  bool fits;
  bool is_on_host;     /* set by a run that has found no GPU, whatever --backend says */
  double inflow_share; /* the room for what inlets bring, over the particles that there are */
  split_choice split;  /* the chosen candidate's figures are those of `decomposition` */
  bool streams_lists;  /* as in every rank's extents */
  bool cut_for_memory; /* the quickest decomposition did not fit, so this is another */
  double blend;        /* of the lines' weights: 0 is work alone, and 1 plain particle counts */
  /* Why `auto` streams: the fullest rank with stored lists, and the bytes that it would need. */
  int stored_rank;
  uint64_t stored_bytes;
} run_plan;

/* A count with its room to grow (a tenth, and at least 1024), as a multiple of PARTICLE_GRANULE. */
uint64_t plan_with_room(uint64_t particles);

/* --safety-margin in bytes, or the default. */
uint64_t plan_safety_margin(const spume_options *options, uint64_t free_bytes);

/* The formula: 0 when nothing is left, and at most MAX_RANK_PARTICLES. */
uint64_t plan_allocable(uint64_t free_bytes, uint64_t safety_margin_bytes, const memory_costs *costs);

/* `ranks` must have `free_bytes`. Not collective: each rank computes the whole plan. It fails only on a --split
 * that cannot be had; a plan that does not fit is still a plan, the one that came nearest.
 *
 * It takes the first of these that fits: the quickest split cut by work; the same with the weights blended towards
 * particle counts and memory; the other splits, quickest first; then, with --neighbor-lists auto, all that with
 * streamed lists. Of the census it reads only the grid and the counts per line, so those may be of a run in progress.
 */
spume_status plan_make(const simulation_case *setup, const spume_options *options, const case_census *census,
                       const rank_set *ranks, run_plan *plan);
void plan_release(run_plan *plan);

/* As plan_make(), with the same free memory on every rank. */
spume_status plan_make_even(const simulation_case *setup, const spume_options *options, const case_census *census,
                            int ranks, uint64_t free_bytes, run_plan *plan);

/* As plan_make(), with the ranks and the free memory of `model`. */
spume_status plan_make_like(const simulation_case *setup, const spume_options *options, const case_census *census,
                            const run_plan *model, run_plan *plan);

/* The plan of a rank with no lines and the least free memory. If that does not fit, nothing will. */
rank_plan plan_idle_rank(const run_plan *plan);

/* The share of its limit that a rank asks for; over 1 if it does not fit. */
double plan_rank_load(const rank_plan *rank);

/* The rank with the greatest load, and that load. */
int plan_fullest_rank(const run_plan *plan);
double plan_load(const run_plan *plan);

/* Whether only the occupied cells get a slot. */
bool plan_takes_sparse_cells(const cell_grid *grid, double particles);

/* One rank's memory, with the lists of `plan`. */
rank_plan plan_rank(const run_plan *plan, const rank_share *share, uint64_t free_bytes);

static inline const char *plan_lists_name(bool streams) { return streams ? "streamed" : "stored"; }
