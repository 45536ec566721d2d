/* Refuses a case that is far too large before it is counted, which could take minutes. */
#include "base/text.h"
#include "setup/plan_parts.h"

#include <inttypes.h>
#include <math.h>

/* With fewer lines, and too few sites to be estimated, the exact plan is quick and its advice better. */
static const int64_t SLOW_LINES = 500000;

/* Where counting is quick, the exact plan's advice is worth having for a case of up to 4 times what fits. */
static const double QUICK_SHARE = 0.25;

/* With no halo, no inflow and the leanest lists allowed. Some rank of any real plan needs at least this. */
static rank_plan mean_rank(const simulation_case *setup, const spume_options *options, const cell_grid *grid,
                           double particles, int ranks, uint64_t free_bytes) {
  const run_plan plan = {.list_entries = model_list_entries(&setup->model),
                         .has_sparse_cells = plan_takes_sparse_cells(grid, particles),
                         .streams_lists = options->neighbor_lists != LISTS_STORED};
  const rank_share share = {.owned = (uint64_t)(particles / ranks),
                            .owned_lines = (uint64_t)(grid_line_count(grid) / ranks)};
  return plan_rank(setup, options, &plan, &share, grid->cells[FAST], free_bytes);
}

/* The fewest ranks whose mean one fits, or 0. */
static int least_ranks(const simulation_case *setup, const spume_options *options, const case_survey *survey, int ranks,
                       uint64_t free_bytes) {
  int too_few = ranks, enough = MAX_SOUGHT_RANKS + 1;
  while (enough - too_few > 1) {
    const int tried = (too_few + enough) / 2;
    *(mean_rank(setup, options, &survey->grid, survey->estimate, tried, free_bytes).fits ? &enough : &too_few) = tried;
  }
  return enough > MAX_SOUGHT_RANKS ? 0 : enough;
}

static void state_shortage(const case_survey *survey, const rank_plan *mean, int ranks) {
  status_fail(SPUME_DOES_NOT_FIT, "the case does not fit on %d rank%s. It has %.2g cells", ranks, ranks == 1 ? "" : "s",
              (double)grid_line_count(&survey->grid) * survey->grid.cells[FAST]);
  if (survey->estimate > 0)
    status_fail(SPUME_DOES_NOT_FIT, "%s and about %.2g particles", status_message(), survey->estimate);
  status_fail(SPUME_DOES_NOT_FIT,
              "%s, which need %s or more on a rank. One has %s free, less a safety margin of %s, and can allocate %s "
              "particles and index %s cells.",
              status_message(), text_bytes(mean->bytes_planned).text, text_bytes(mean->free_bytes).text,
              text_bytes(mean->safety_margin_bytes).text, text_count(mean->allocable).text,
              text_count(MAX_RANK_CELLS).text);
}

spume_status plan_check_roughly(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                                int ranks, uint64_t free_bytes) {
  const cell_grid *grid = &survey->grid;
  if (survey->estimate == 0 && grid_line_count(grid) < SLOW_LINES) return SPUME_OK;
  const double particles = survey->is_slow_to_count ? survey->sure_estimate : QUICK_SHARE * survey->estimate;
  if (mean_rank(setup, options, grid, particles, ranks, free_bytes).fits) return SPUME_OK;
  const rank_plan mean = mean_rank(setup, options, grid, survey->estimate, ranks, free_bytes);
  const int least = least_ranks(setup, options, survey, ranks, free_bytes);
  state_shortage(survey, &mean, ranks);
  status_fail(SPUME_DOES_NOT_FIT, "%s\nRemedies:", status_message());
  if (least) ADD_REMEDY("run on at least %d ranks, each with this much memory; halos will need more", least);
  const double spacing = setup->model.deltap * pow(plan_rank_load(&mean), 1.0 / setup->model.dimensions);
  ADD_REMEDY("use a coarser deltap than %g (about %.2g or more)%s, and check that lengths are in metres",
             setup->model.deltap, spacing,
             mean.costs.cell_bytes > mean.bytes_planned / 2 ? " or a smaller domain" : "");
  if (survey->is_slow_to_count) return SPUME_DOES_NOT_FIT;
  return ADD_REMEDY(
      "for exact figures, give the same case and options to spume plan --ranks %d --device-memory %" PRIu64, ranks,
      free_bytes);
}

json_t *plan_rough_json(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                        int ranks, uint64_t free_bytes) {
  const int least = least_ranks(setup, options, survey, ranks, free_bytes);
  return json_pack("{sf si sb sI so}", "deltap", setup->model.deltap, "ranks", ranks, "fits", false,
                   "estimated_particles", (json_int_t)survey->estimate, "estimated_min_ranks",
                   least ? json_integer(least) : json_null());
}
