#include "plan/refusal.h"

#include "base/heap.h"
#include "base/text.h"
#include "case/load.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* These add to the last message. */
#define ADD_TEXT(format, ...) status_fail(SPUME_DOES_NOT_FIT, "%s" format, status_message(), __VA_ARGS__)
#define ADD_REMEDY(format, ...) ADD_TEXT("\n  - " format, __VA_ARGS__)

enum { MAX_SPACING_TRIALS = 12, NAMED_BUFFERS = 3 };

typedef struct {
  short_text typed;
  double deltap;
  uint64_t particles;
  double load; /* of the fullest rank; 0 if the spacing is too coarse for the case */
} spacing_trial;

static void plan_trial(const simulation_case *setup, const spume_options *options, const run_plan *plan,
                       spacing_trial *trial) {
  case_census census;
  if (census_make_alone(setup, options, &census) != SPUME_OK) return;
  run_plan coarser;
  if (plan_make_like(setup, options, &census, plan, &coarser) == SPUME_OK) trial->load = plan_load(&coarser);
  trial->particles = census.fluid + census.wall;
  plan_release(&coarser);
  census_release(&census);
}

/* Plans the case as it would be with --deltap, rounded as the message will print it. */
static spacing_trial try_spacing(const run_plan *plan, double deltap) {
  spacing_trial trial = {0};
  snprintf(trial.typed.text, sizeof trial.typed.text, "%.3g", deltap);
  trial.deltap = strtod(trial.typed.text, NULL);
  spume_options changed = *plan->options;
  changed.particles_per_height = 0;
  changed.overrides = heap_allocate(plan->options->override_count + 1, sizeof *changed.overrides);
  for (size_t k = 0; k < plan->options->override_count; k++) changed.overrides[k] = plan->options->overrides[k];
  changed.overrides[changed.override_count++] = (case_override){"deltap", trial.typed.text, "--deltap", false};
  simulation_case coarser;
  if (case_load(plan->setup->path, &changed, &coarser) == SPUME_OK) {
    plan_trial(&coarser, &changed, plan, &trial);
    case_release(&coarser);
  }
  free(changed.overrides);
  return trial;
}

/* To about 2%. Its `deltap` is 0 if none was found. */
static spacing_trial finest_spacing(const run_plan *plan) {
  spacing_trial finest = {0};
  spacing_trial last = {.deltap = plan->setup->model.deltap, .load = plan_load(plan)};
  double too_fine = last.deltap, coarse = INFINITY;
  for (int k = 0; k < MAX_SPACING_TRIALS && coarse > 1.02 * too_fine; k++) {
    /* Aiming a little past the limit closes the bracket from both sides. */
    double guess = last.deltap * pow(last.load, 1.0 / plan->setup->model.dimensions) * (last.load > 1 ? 1.01 : 0.99);
    if (guess <= too_fine || guess >= coarse) guess = sqrt(too_fine * coarse);
    last = try_spacing(plan, guess);
    *(last.load > 1 ? &too_fine : &coarse) = last.deltap;
    if (last.load > 0 && last.load <= 1) finest = last;
  }
  return finest;
}

static int compare_larger_first(const void *left, const void *right) {
  const buffer_layout *a = left, *b = right;
  if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

static void add_largest_buffers(const rank_plan *rank) {
  memory_layout layout = layout_make(&rank->extents);
  qsort(layout.buffers, layout.count, sizeof *layout.buffers, compare_larger_first);
  for (int k = 0; k < NAMED_BUFFERS; k++)
    ADD_TEXT("%s %s %s%s", k ? "," : "\nLargest buffers:", layout.buffers[k].name,
             text_bytes(layout.buffers[k].bytes).text, k + 1 < NAMED_BUFFERS ? "" : ".");
}

static void state_shortage(const run_plan *plan, int fullest) {
  const rank_plan *rank = &plan->per_rank[fullest];
  status_fail(
      SPUME_DOES_NOT_FIT,
      "the case does not fit on %d rank%s%s. Rank %d needs %s for %s particles (%s owned, %s halo, and room to "
      "grow); %s is available (%s free, less a safety margin of %s), and it can allocate %s particles%s.",
      plan->ranks, plan->ranks == 1 ? "" : "s", plan->streams_lists ? ", even with streamed neighbour lists" : "",
      fullest, text_bytes(rank->bytes_planned).text, text_count(rank->extents.particles).text,
      text_count(rank->owned).text, text_count(rank->halo).text,
      text_bytes(rank->free_bytes - MIN(rank->safety_margin_bytes, rank->free_bytes)).text,
      text_bytes(rank->free_bytes).text, text_bytes(rank->safety_margin_bytes).text, text_count(rank->allocable).text,
      rank->allocable == MAX_RANK_PARTICLES ? ", the most that a rank can index"
      : plan->options->max_device_particles ? ", as set by --max-device-particles"
                                            : "");
  if (rank->extents.cells > MAX_RANK_CELLS)
    ADD_TEXT(" It also has %s cells, and a rank can index %s.", text_count(rank->extents.cells).text,
             text_count(MAX_RANK_CELLS).text);
  add_largest_buffers(rank);
}

static void add_rank_remedies(const run_plan *plan, const rank_search *search) {
  const int ranks = search->min_ranks, stored = search->lists[0].min_ranks;
  const list_search *other = &search->lists[!plan->streams_lists];
  if (other->fits)
    ADD_REMEDY("use --neighbor-lists %s, which takes %s a particle and fits", plan_lists_name(!plan->streams_lists),
               text_bytes(other->bytes_per_particle).text);
  if (plan->options->neighbor_lists == LISTS_AUTO && stored > ranks)
    ADD_REMEDY("run on %d ranks, each with this much memory, or on %d to store the neighbour lists, which is quicker",
               ranks, stored);
  else if (ranks)
    ADD_REMEDY("run on %d ranks, each with this much memory", ranks);
}

static void add_memory_remedies(const spume_options *options, const rank_plan *rank) {
  const memory_costs *costs = &rank->costs;
  const uint64_t particle_bytes = rank->extents.particles * costs->bytes_per_particle;
  const uint64_t needed = particle_bytes + costs->cell_bytes + costs->fixed_bytes;
  if (costs->cell_bytes > particle_bytes)
    ADD_REMEDY("shrink the domain or bring its parts closer: cells take %s, more than the particles do",
               text_bytes(costs->cell_bytes).text);
  if (rank->extents.particles > MAX_RANK_PARTICLES || rank->extents.cells > MAX_RANK_CELLS) return;
  if (options->max_device_particles)
    ADD_REMEDY("raise --max-device-particles to %s, or leave it out (the estimate is %s)",
               text_count(rank->extents.particles).text, text_count(rank->estimated_allocable).text);
  else if (needed <= rank->free_bytes)
    ADD_REMEDY("lower --safety-margin to under %s", text_bytes(rank->free_bytes - needed).text);
  else
    ADD_REMEDY("give each rank more than %s beyond its safety margin", text_bytes(needed).text);
}

spume_status plan_refuse(const run_plan *plan, const rank_search *search) {
  /* The trials come first, as a failed one replaces the message. */
  const int ranks = search->min_ranks, fullest = plan_fullest_rank(plan);
  const bool anything_fits = plan_idle_rank(plan).fits;
  const spacing_trial spacing = anything_fits ? finest_spacing(plan) : (spacing_trial){0};
  state_shortage(plan, fullest);
  if (!ranks) ADD_TEXT("\nNo number of ranks up to %s was found to fit.", text_count(search->searched_ranks).text);
  status_fail(SPUME_DOES_NOT_FIT, "%s\nRemedies:", status_message());
  add_rank_remedies(plan, search);
  if (spacing.deltap > 0)
    ADD_REMEDY("use --deltap %s%s, the finest spacing that fits on %s (%s particles)", spacing.typed.text,
               plan->options->particles_per_height > 0 ? " in place of --ppH" : "",
               plan->ranks == 1 ? "this rank" : "these ranks", text_count(spacing.particles).text);
  add_memory_remedies(plan->options, &plan->per_rank[fullest]);
  return SPUME_DOES_NOT_FIT;
}

/* With fewer lines, and too few sites to be estimated, the exact plan is quick and its advice better. */
static const int64_t SLOW_LINES = 500000;

/* Where counting is quick, the exact plan's advice is worth having for a case of up to 4 times what fits. */
static const double QUICK_SHARE = 0.25;

/* With no halo, no inflow and the leanest lists allowed. Some rank of any real plan needs at least this. */
static rank_plan mean_rank(run_plan plan, double particles, int ranks, uint64_t free_bytes) {
  const cell_grid *grid = &plan.census->grid;
  plan.list_entries = model_list_entries(&plan.setup->model);
  plan.has_sparse_cells = plan_takes_sparse_cells(grid, particles);
  plan.streams_lists = plan.options->neighbor_lists != LISTS_STORED;
  const rank_share share = {.owned = (uint64_t)(particles / ranks),
                            .owned_lines = (uint64_t)(grid_line_count(grid) / ranks)};
  return plan_rank(&plan, &share, free_bytes);
}

/* The fewest ranks whose mean one fits, or 0. */
static int min_ranks(run_plan blank, int ranks, uint64_t free_bytes) {
  int too_few = ranks, enough = MAX_SEARCHED_RANKS + 1;
  while (enough - too_few > 1) {
    const int tried = (too_few + enough) / 2;
    *(mean_rank(blank, blank.census->estimate, tried, free_bytes).fits ? &enough : &too_few) = tried;
  }
  return enough > MAX_SEARCHED_RANKS ? 0 : enough;
}

static void state_estimated_shortage(const case_census *census, const rank_plan *mean, int ranks) {
  status_fail(SPUME_DOES_NOT_FIT, "the case does not fit on %d rank%s. It has %.2g cells", ranks, ranks == 1 ? "" : "s",
              (double)grid_line_count(&census->grid) * census->grid.cells[FAST]);
  if (census->estimate > 0) ADD_TEXT(" and about %.2g particles", census->estimate);
  ADD_TEXT(", which need %s or more on a rank. One has %s free, less a safety margin of %s, and can allocate %s "
           "particles and index %s cells.",
           text_bytes(mean->bytes_planned).text, text_bytes(mean->free_bytes).text,
           text_bytes(mean->safety_margin_bytes).text, text_count(mean->allocable).text,
           text_count(MAX_RANK_CELLS).text);
}

spume_status plan_check_roughly(const simulation_case *setup, const spume_options *options, const case_census *census,
                                int ranks, uint64_t free_bytes, int *least) {
  if (census->estimate == 0 && grid_line_count(&census->grid) < SLOW_LINES) return SPUME_OK;
  const run_plan blank = {.setup = setup, .options = options, .census = census};
  const double particles = census->is_slow_to_count ? census->sure_estimate : QUICK_SHARE * census->estimate;
  if (mean_rank(blank, particles, ranks, free_bytes).fits) return SPUME_OK;
  const rank_plan mean = mean_rank(blank, census->estimate, ranks, free_bytes);
  *least = min_ranks(blank, ranks, free_bytes);
  state_estimated_shortage(census, &mean, ranks);
  status_fail(SPUME_DOES_NOT_FIT, "%s\nRemedies:", status_message());
  if (*least) ADD_REMEDY("run on at least %d ranks, each with this much memory; halos will need more", *least);
  const double spacing = setup->model.deltap * pow(plan_rank_load(&mean), 1.0 / setup->model.dimensions);
  ADD_REMEDY("use a coarser deltap than %g (about %.2g or more)%s, and check that lengths are in metres",
             setup->model.deltap, spacing,
             mean.costs.cell_bytes > mean.bytes_planned / 2 ? " or a smaller domain" : "");
  if (census->is_slow_to_count) return SPUME_DOES_NOT_FIT;
  return ADD_REMEDY(
      "for exact figures, give the same case and options to spume plan --ranks %d --device-memory %" PRIu64, ranks,
      free_bytes);
}
