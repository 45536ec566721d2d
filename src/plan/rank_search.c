#include "plan/rank_search.h"

#include "base/heap.h"
#include "comm/comm.h"

#include <stdlib.h>

/* A trial takes time in proportion to the lines, so this many lines are the budget of each phase of the search. */
static const int64_t SINGLE_STEP_LINES = 200000, STRIDE_LINES = 10000000;

enum { UNTRIED, TOO_FEW, ENOUGH };

/* The trials with one kind of lists. */
typedef struct {
  spume_options options; /* they force the kind */
  run_plan model;        /* borrowed, with the kind changed */
  rank_plan idle;
  int lower_bound;   /* so many ranks are too few without a trial */
  uint8_t *verdicts; /* for 1 rank, 2 ranks, ... */
} rank_trials;

static bool trial_fits(const rank_trials *trials, int ranks) {
  if (ranks <= trials->lower_bound || ranks > MAX_SEARCHED_RANKS) return false;
  const run_plan *model = &trials->model;
  run_plan trial;
  const bool fits = plan_make_even(model->setup, &trials->options, model->census, ranks, trials->idle.free_bytes,
                                   &trial) == SPUME_OK &&
                    trial.fits;
  plan_release(&trial);
  return fits;
}

/* A job's ranks each try one count of a block, so a run that fits needs one round of trials however large it is. */
static bool ranks_fit(const rank_trials *trials, int ranks) {
  if (ranks <= trials->lower_bound) return false;
  if (trials->verdicts[ranks - 1] == UNTRIED) {
    const int block = (ranks - 1) / comm_size() * comm_size();
    const uint8_t mine = trial_fits(trials, block + comm_rank() + 1) ? ENOUGH : TOO_FEW;
    comm_gather_all(&mine, sizeof mine, trials->verdicts + block);
  }
  return trials->verdicts[ranks - 1] == ENOUGH;
}

/* The most particles on a line and those that touch it, leaving out any across a seam. */
static rank_share heaviest_neighborhood(const case_census *census) {
  const int64_t width = census->grid.cells[MIDDLE], planes = census->grid.cells[SLOW];
  rank_share heaviest = {0};
  for (int64_t slow = 0; slow < planes; slow++)
    for (int64_t middle = 0; middle < width; middle++) {
      rank_share block = {0};
      for (int64_t up = slow; up < MIN(slow + 3, planes); up++)
        for (int64_t across = middle; across < MIN(middle + 3, width); across++, block.owned_lines++)
          block.owned += census->line_fluid[up * width + across] + census->line_wall[up * width + across];
      if (block.owned > heaviest.owned) heaviest = block;
    }
  return heaviest;
}

/* The most ranks that could not hold the case even with no halo. Some rank has `heaviest`, however many there are. */
static int lower_bound_of(const rank_trials *trials, const rank_share *heaviest) {
  const case_census *census = trials->model.census;
  const rank_plan *idle = &trials->idle;
  if (!idle->fits || !plan_rank(&trials->model, heaviest, idle->free_bytes).fits) return MAX_SEARCHED_RANKS;
  const uint64_t particles = plan_with_room(census->fluid + census->wall) - PARTICLE_GRANULE;
  const uint64_t cells = (uint64_t)grid_line_count(&census->grid) * census->grid.cells[FAST];
  const uint64_t cell_bytes = trials->model.has_sparse_cells ? cells / 4 : cells * idle->costs.bytes_per_cell;
  const uint64_t displaced = trials->options.max_device_particles ? 0 : cell_bytes / idle->costs.bytes_per_particle;
  const uint64_t with_cells = (particles + displaced) / (idle->allocable + PARTICLE_GRANULE);
  return (int)MIN(MAX(particles / idle->allocable, with_cells), MAX_SEARCHED_RANKS);
}

static rank_trials trials_make(const run_plan *plan, const rank_share *heaviest, bool streams) {
  rank_trials trials = {.options = *plan->options, .model = *plan};
  trials.options.neighbor_lists = streams ? LISTS_STREAMED : LISTS_STORED;
  trials.model.streams_lists = streams;
  trials.idle = plan_idle_rank(&trials.model);
  trials.lower_bound = lower_bound_of(&trials, heaviest);
  trials.verdicts = heap_allocate(MAX_SEARCHED_RANKS + comm_size(), sizeof *trials.verdicts);
  return trials;
}

/* Whether the plan's own ranks would do. `auto` has tried stored lists first, and both kinds before giving up. */
static bool kind_fits(const rank_trials *trials, const run_plan *plan) {
  if (trials->model.streams_lists == plan->streams_lists) return plan->fits;
  if (plan->options->neighbor_lists == LISTS_AUTO && (plan->streams_lists || !plan->fits)) return false;
  run_plan trial;
  const bool fits = plan_make_like(plan->setup, &trials->options, plan->census, plan, &trial) == SPUME_OK && trial.fits;
  plan_release(&trial);
  return fits;
}

static void search_ranks(const rank_trials *trials, list_search *search) {
  const int64_t lines = grid_line_count(&trials->model.census->grid);
  /* Whole lines can make one more rank fit worse, so a small grid tries each count before the stride grows. */
  int single_steps = (int)MIN(SINGLE_STEP_LINES / lines, 64);
  int64_t budget = single_steps + MAX(STRIDE_LINES / lines, 3);
  int too_few = trials->lower_bound, enough = 0;
  for (int stride = single_steps ? 1 : 1 + too_few / 8; !enough; stride *= single_steps-- > 0 ? 1 : 2) {
    search->searched_ranks = too_few;
    const bool knows_enough = search->fits && too_few < trials->model.ranks;
    if (too_few == MAX_SEARCHED_RANKS || (budget-- <= 0 && !knows_enough)) return;
    int ranks = MIN(too_few + stride, MAX_SEARCHED_RANKS);
    if (knows_enough) ranks = MIN(ranks, trials->model.ranks);
    *(ranks_fit(trials, ranks) ? &enough : &too_few) = ranks;
  }
  while (enough - too_few > 1) {
    const int ranks = (enough + too_few) / 2;
    *(ranks_fit(trials, ranks) ? &enough : &too_few) = ranks;
  }
  search->min_ranks = enough;
}

/* The lesser of the two counts fits. One fewer may still fit with the other kind, whose search never tried it. */
static int fewest_of_either(const rank_trials kinds[2], const list_search lists[2]) {
  const int stored = lists[0].min_ranks, streamed = lists[1].min_ranks;
  int ranks = stored && streamed ? MIN(stored, streamed) : MAX(stored, streamed);
  while (ranks > 1 && (ranks_fit(&kinds[0], ranks - 1) || ranks_fit(&kinds[1], ranks - 1))) ranks--;
  return ranks;
}

rank_search rank_search_make(const run_plan *plan) {
  const rank_share heaviest = heaviest_neighborhood(plan->census);
  rank_search search = {0};
  rank_trials kinds[2];
  for (int streams = 0; streams <= 1; streams++) {
    rank_trials *trials = &kinds[streams];
    *trials = trials_make(plan, &heaviest, streams);
    search.lists[streams] =
        (list_search){.bytes_per_particle = trials->idle.costs.bytes_per_particle, .fits = kind_fits(trials, plan)};
    search_ranks(trials, &search.lists[streams]);
  }
  const list_search *leanest = &search.lists[plan->options->neighbor_lists != LISTS_STORED];
  search.searched_ranks = leanest->searched_ranks;
  search.min_ranks =
      plan->options->neighbor_lists == LISTS_AUTO ? fewest_of_either(kinds, search.lists) : leanest->min_ranks;
  for (int streams = 0; streams <= 1; streams++) free(kinds[streams].verdicts);
  return search;
}
