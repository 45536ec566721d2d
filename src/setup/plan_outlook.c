/* The fewest ranks that fit, with each kind of lists and with the one that the options ask for. */
#include "base/heap.h"
#include "comm/comm.h"
#include "setup/plan_parts.h"

#include <stdlib.h>

/* A trial takes time in proportion to the lines, so this many lines are the budget of each phase of the search. */
static const int64_t SINGLE_STEP_LINES = 200000, STRIDE_LINES = 10000000;

enum { UNTRIED, TOO_FEW, ENOUGH };

/* The trials with one kind of lists. */
typedef struct {
  const simulation_case *setup;
  const case_survey *survey;
  spume_options options; /* they force the kind */
  run_plan model;        /* borrowed, with the kind changed */
  rank_plan idle;
  int hopeless;      /* so many ranks are too few without a trial */
  uint8_t *verdicts; /* for 1 rank, 2 ranks, ... */
} rank_search;

static bool trial_fits(const rank_search *search, int ranks) {
  if (ranks <= search->hopeless || ranks > MAX_SOUGHT_RANKS) return false;
  run_plan trial;
  const spume_status status =
      plan_make_even(search->setup, &search->options, search->survey, ranks, search->idle.free_bytes, &trial);
  const bool fits = status == SPUME_OK && trial.fits;
  plan_release(&trial);
  return fits;
}

/* A job's ranks each try one count of a block, so a run that fits needs one round of trials however large it is. */
static bool ranks_fit(const rank_search *search, int ranks) {
  if (ranks <= search->hopeless) return false;
  if (search->verdicts[ranks - 1] == UNTRIED) {
    const int block = (ranks - 1) / comm_size() * comm_size();
    const uint8_t mine = trial_fits(search, block + comm_rank() + 1) ? ENOUGH : TOO_FEW;
    comm_gather_all(&mine, sizeof mine, search->verdicts + block);
  }
  return search->verdicts[ranks - 1] == ENOUGH;
}

/* The most particles on a line and those that touch it, leaving out any across a seam. */
static rank_share heaviest_surroundings(const case_survey *survey) {
  const int64_t width = survey->grid.cells[MIDDLE], planes = survey->grid.cells[SLOW];
  rank_share heaviest = {0};
  for (int64_t slow = 0; slow < planes; slow++)
    for (int64_t middle = 0; middle < width; middle++) {
      rank_share block = {0};
      for (int64_t up = slow; up < MIN(slow + 3, planes); up++)
        for (int64_t across = middle; across < MIN(middle + 3, width); across++, block.owned_lines++)
          block.owned += survey->line_fluid[up * width + across] + survey->line_wall[up * width + across];
      if (block.owned > heaviest.owned) heaviest = block;
    }
  return heaviest;
}

/* The most ranks that could not hold the case even with no halo. Some rank has `heaviest`, however many there are. */
static int count_hopeless(const rank_search *search, const rank_share *heaviest) {
  const case_survey *survey = search->survey;
  const rank_plan *idle = &search->idle;
  const int32_t line_cells = survey->grid.cells[FAST];
  if (!idle->fits ||
      !plan_rank(search->setup, &search->options, &search->model, heaviest, line_cells, idle->free_bytes).fits)
    return MAX_SOUGHT_RANKS;
  const uint64_t particles = plan_with_room(survey->fluid + survey->wall) - PARTICLE_GRANULE;
  const uint64_t cells = (uint64_t)grid_line_count(&survey->grid) * line_cells;
  const uint64_t cell_bytes = search->model.has_sparse_cells ? cells / 4 : cells * idle->costs.bytes_per_cell;
  const uint64_t displaced = search->options.max_device_particles ? 0 : cell_bytes / idle->costs.bytes_per_particle;
  const uint64_t with_cells = (particles + displaced) / (idle->allocable + PARTICLE_GRANULE);
  return (int)MIN(MAX(particles / idle->allocable, with_cells), MAX_SOUGHT_RANKS);
}

static rank_search search_make(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                               const run_plan *plan, const rank_share *heaviest, bool streams) {
  rank_search search = {.setup = setup, .survey = survey, .options = *options, .model = *plan};
  search.options.neighbor_lists = streams ? LISTS_STREAMED : LISTS_STORED;
  search.model.streams_lists = streams;
  search.idle = plan_idle_rank(setup, options, &search.model);
  search.hopeless = count_hopeless(&search, heaviest);
  search.verdicts = heap_allocate(MAX_SOUGHT_RANKS + comm_size(), sizeof *search.verdicts);
  return search;
}

/* Whether the plan's own ranks would do. `auto` has tried stored lists first, and both kinds before giving up. */
static bool kind_fits(const rank_search *search, const spume_options *options, const run_plan *plan) {
  if (search->model.streams_lists == plan->streams_lists) return plan->fits;
  if (options->neighbor_lists == LISTS_AUTO && (plan->streams_lists || !plan->fits)) return false;
  run_plan trial;
  const bool fits =
      plan_make_like(search->setup, &search->options, search->survey, plan, &trial) == SPUME_OK && trial.fits;
  plan_release(&trial);
  return fits;
}

static void search_ranks(const rank_search *search, list_outlook *outlook) {
  const int64_t lines = grid_line_count(&search->survey->grid);
  /* Whole lines can make one more rank fit worse, so a small grid tries each count before the stride grows. */
  int single_steps = (int)MIN(SINGLE_STEP_LINES / lines, 64);
  int64_t trials = single_steps + MAX(STRIDE_LINES / lines, 3);
  int too_few = search->hopeless, enough = 0;
  for (int stride = single_steps ? 1 : 1 + too_few / 8; !enough; stride *= single_steps-- > 0 ? 1 : 2) {
    outlook->sought_ranks = too_few;
    const bool knows_enough = outlook->fits && too_few < search->model.ranks;
    if (too_few == MAX_SOUGHT_RANKS || (trials-- <= 0 && !knows_enough)) return;
    int ranks = MIN(too_few + stride, MAX_SOUGHT_RANKS);
    if (knows_enough) ranks = MIN(ranks, search->model.ranks);
    *(ranks_fit(search, ranks) ? &enough : &too_few) = ranks;
  }
  while (enough - too_few > 1) {
    const int ranks = (enough + too_few) / 2;
    *(ranks_fit(search, ranks) ? &enough : &too_few) = ranks;
  }
  outlook->fewest_ranks = enough;
}

/* The lesser of the two counts fits. One fewer may still fit with the other kind, whose search never tried it. */
static int fewest_of_either(const rank_search searches[2], const list_outlook lists[2]) {
  const int stored = lists[0].fewest_ranks, streamed = lists[1].fewest_ranks;
  int ranks = stored && streamed ? MIN(stored, streamed) : MAX(stored, streamed);
  while (ranks > 1 && (ranks_fit(&searches[0], ranks - 1) || ranks_fit(&searches[1], ranks - 1))) ranks--;
  return ranks;
}

plan_outlook plan_outlook_make(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                               const run_plan *plan) {
  const rank_share heaviest = heaviest_surroundings(survey);
  plan_outlook outlook = {0};
  rank_search searches[2];
  for (int streams = 0; streams <= 1; streams++) {
    rank_search *search = &searches[streams];
    *search = search_make(setup, options, survey, plan, &heaviest, streams);
    outlook.lists[streams] = (list_outlook){.bytes_per_particle = search->idle.costs.bytes_per_particle,
                                            .fits = kind_fits(search, options, plan)};
    search_ranks(search, &outlook.lists[streams]);
  }
  const list_outlook *leanest = &outlook.lists[options->neighbor_lists != LISTS_STORED];
  outlook.sought_ranks = leanest->sought_ranks;
  outlook.fewest_ranks =
      options->neighbor_lists == LISTS_AUTO ? fewest_of_either(searches, outlook.lists) : leanest->fewest_ranks;
  for (int streams = 0; streams <= 1; streams++) free(searches[streams].verdicts);
  return outlook;
}
