/* The search for cuts, and a kind of lists, that fit in every rank's memory. */
#include "base/heap.h"
#include "comm/comm.h"
#include "setup/inflow.h"
#include "setup/plan_parts.h"

#include <stdlib.h>

typedef struct {
  const simulation_case *setup;
  const spume_options *options;
  const case_survey *survey;
  const uint64_t *free_bytes;
  const uint64_t *line_work;
  bool is_mostly_empty;
  run_plan blank; /* what the attempts share */
  run_plan kept;  /* the last attempt that fitted, or else the nearest */
} fit_search;

static int peers_on_node(const rank_share *share, int rank) {
  int count = 0;
  for (int k = 0; k < share->peer_count; k++) count += comm_node_of(share->peers[k]) == comm_node_of(rank);
  return count;
}

/* The search for the fewest ranks can try far more ranks than there are lines, so idle ones share `idle`. */
static const rank_plan *idle_rank(const fit_search *search, int rank, rank_plan *idle) {
  if (!idle->extents.particles || idle->free_bytes != search->free_bytes[rank])
    *idle = plan_rank(search->setup, search->options, &search->blank, &(rank_share){0}, 0, search->free_bytes[rank]);
  return idle;
}

static run_plan plan_decomposition(const fit_search *search, int candidate, int blend) {
  const case_survey *survey = search->survey;
  run_plan plan = search->blank;
  plan.cut_for_memory = blend || candidate != plan.split.chosen;
  plan.blend = (double)blend / FULL_BLEND;
  plan.split.chosen = candidate;
  plan.decomposition = split_cut(survey, search->line_work, plan.ranks, plan.split.candidates[candidate].bands, blend);
  plan.per_rank = heap_allocate(plan.ranks, sizeof *plan.per_rank);
  plan.fits = true;
  rank_share *shares = split_shares(survey, search->line_work, &plan.decomposition);
  split_assess(&plan.split.candidates[candidate], shares, plan.ranks);
  rank_plan idle = {0};
  for (int rank = 0; rank < plan.ranks; rank++) {
    rank_plan *planned = &plan.per_rank[rank];
    *planned = !shares[rank].owned_lines ? *idle_rank(search, rank, &idle)
                                         : plan_rank(search->setup, search->options, &plan, &shares[rank],
                                                     survey->grid.cells[FAST], search->free_bytes[rank]);
    if (plan.ranks == comm_size()) planned->node_bursts = peers_on_node(&shares[rank], rank);
    plan.fits &= planned->fits;
  }
  shares_release(shares, plan.ranks);
  return plan;
}

static bool try_decomposition(fit_search *search, int candidate, int blend) {
  run_plan plan = plan_decomposition(search, candidate, blend);
  if (plan.fits || !search->kept.ranks || plan_load(&plan) < plan_load(&search->kept)) {
    plan_release(&search->kept);
    search->kept = plan;
    return plan.fits;
  }
  plan_release(&plan);
  return false;
}

static bool is_mostly_empty(const case_survey *survey) {
  const int64_t lines = grid_line_count(&survey->grid);
  int64_t occupied = 0;
  for (int64_t line = 0; line < lines; line++) occupied += survey->line_fluid[line] || survey->line_wall[line];
  return occupied < lines / 100;
}

/* Whether empty lines alone overfill a rank. They have no weight in any blend, so none is worth its long trial. */
static bool is_swamped(const fit_search *search, int candidate) {
  if (!search->is_mostly_empty) return false;
  uint64_t most_free = 0;
  for (int rank = 0; rank < search->blank.ranks; rank++) most_free = MAX(most_free, search->free_bytes[rank]);
  const rank_share bare = {.owned_lines = search->blank.split.candidates[candidate].lines};
  return !plan_rank(search->setup, search->options, &search->blank, &bare, search->survey->grid.cells[FAST], most_free)
              .fits;
}

/* Keeps the least blend that fits. One between two ends that do not fit seldom does, so only `is_thorough` looks. */
static bool try_blends(fit_search *search, int candidate, bool is_thorough) {
  static const int between[] = {1, 2, 4, 8, 12};
  if (is_swamped(search, candidate))
    return candidate == search->blank.split.chosen && try_decomposition(search, candidate, 0);
  if (try_decomposition(search, candidate, 0)) return true;
  if (search->blank.ranks == 1) return false;
  const bool counts_fit = try_decomposition(search, candidate, FULL_BLEND);
  for (size_t k = 0; k < COUNT_OF(between) && (counts_fit || is_thorough); k++)
    if (try_decomposition(search, candidate, between[k])) return true;
  return counts_fit;
}

/* Whether the ranks could hold the particles if they had no halo and no cells. */
static bool has_hope(const fit_search *search) {
  const case_survey *survey = search->survey;
  uint64_t particles = 0, allocable = 0;
  for (int64_t line = 0, lines = grid_line_count(&survey->grid); line < lines; line++)
    particles += survey->line_fluid[line] + survey->line_wall[line];
  rank_plan idle = {0};
  for (int rank = 0; rank < search->blank.ranks; rank++) allocable += idle_rank(search, rank, &idle)->allocable;
  return plan_with_room(particles) <= allocable;
}

/* The quickest candidate that --split leaves and whose bit is not in `tried`, or -1. */
static int next_candidate(const split_choice *split, unsigned tried) {
  const split_candidate *all = split->candidates;
  int next = -1;
  for (int k = 0; k < split->count; k++)
    if (!(tried >> k & 1) && all[k].is_allowed == all[split->chosen].is_allowed &&
        (next < 0 || all[k].lost_seconds < all[next].lost_seconds))
      next = k;
  return next;
}

static bool try_splits(fit_search *search) {
  const split_choice *split = &search->blank.split;
  const bool is_hopeful = has_hope(search);
  if (try_blends(search, split->chosen, is_hopeful)) return true;
  unsigned tried = 1U << split->chosen;
  for (int next; is_hopeful && (next = next_candidate(split, tried)) >= 0; tried |= 1U << next)
    if (try_blends(search, next, false)) return true;
  return false;
}

spume_status plan_make(const simulation_case *setup, const spume_options *options, const case_survey *survey, int ranks,
                       const uint64_t *free_bytes, run_plan *plan) {
  *plan = (run_plan){0};
  TRY(split_check(setup, options, &survey->grid));
  uint64_t *line_work = split_line_work(survey);
  fit_search search = {.setup = setup,
                       .options = options,
                       .survey = survey,
                       .free_bytes = free_bytes,
                       .line_work = line_work,
                       .is_mostly_empty = is_mostly_empty(survey)};
  search.blank =
      (run_plan){.list_entries = model_list_entries(&setup->model),
                 .has_sparse_cells = plan_takes_sparse_cells(&survey->grid, (double)(survey->fluid + survey->wall)),
                 .inflow_share = inflow_share(setup, survey),
                 .ranks = ranks,
                 .split = split_choose(survey, line_work, ranks, options->split_axes),
                 .streams_lists = options->neighbor_lists == LISTS_STREAMED};
  if (!try_splits(&search) && options->neighbor_lists == LISTS_AUTO) {
    search.blank.streams_lists = true;
    search.blank.stored_rank = plan_tightest_rank(&search.kept);
    search.blank.stored_bytes = search.kept.per_rank[search.blank.stored_rank].bytes_planned;
    try_splits(&search);
  }
  free(line_work);
  *plan = search.kept;
  return SPUME_OK;
}
