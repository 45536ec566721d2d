/* What the plan's own files share. */
#pragma once

#include "setup/plan.h"

/* Up to this many ranks are listed one by one; more are summarised. */
enum { MAX_LISTED_RANKS = 16 };

bool plan_takes_sparse_cells(const cell_grid *grid, double particles);

/* One rank's memory, with the lists of `plan`. */
rank_plan plan_rank(const simulation_case *setup, const spume_options *options, const run_plan *plan,
                    const rank_share *share, int32_t line_cells, uint64_t free_bytes);

/* As plan_make(), with the same free memory on every rank. */
spume_status plan_make_even(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                            int ranks, uint64_t free_bytes, run_plan *plan);

/* As plan_make(), with the ranks and the free memory of `model`. */
spume_status plan_make_like(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                            const run_plan *model, run_plan *plan);

/* The plan of a rank with no lines and the least free memory. If that does not fit, nothing will. */
rank_plan plan_idle_rank(const simulation_case *setup, const spume_options *options, const run_plan *plan);

/* The share of its limit that a rank asks for; over 1 if it does not fit. */
double plan_rank_load(const rank_plan *rank);

/* The rank with the greatest load, and that load. */
int plan_tightest_rank(const run_plan *plan);
double plan_load(const run_plan *plan);

/* A new object: what little is known of a case that plan_check_roughly() has refused. */
json_t *plan_rough_json(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                        int ranks, uint64_t free_bytes);

/* Adds a line to the last message. */
#define ADD_REMEDY(format, ...) status_fail(SPUME_DOES_NOT_FIT, "%s\n  - " format, status_message(), __VA_ARGS__)

static inline const char *plan_lists_name(bool streams) { return streams ? "streamed" : "stored"; }

/* What every rank holds of meshes, terrain, particle files and lakes, and the most that making them takes. */
memory_use plan_geometry_memory(const scene_geometry *geometry);

/* An estimate of the greatest rank's host memory at its peak, less what CUDA takes for itself. */
uint64_t plan_host_bytes(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                         const run_plan *plan);

uint64_t plan_frame_bytes(const simulation_case *setup, const case_survey *survey);

/* From t = 0 to the end time. The step is that of fluid at rest; any flow shortens it, unless it is fixed. */
typedef struct {
  double longest_dt;
  uint64_t fewest_steps, frames, checkpoint_bytes;
} run_length;

run_length plan_length(const simulation_case *setup, const spume_options *options, const case_survey *survey);

void plan_log_overview(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                       const run_plan *plan);
void plan_log_candidates(const case_survey *survey, const run_plan *plan);
void plan_log_warnings(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                       const run_plan *plan);
