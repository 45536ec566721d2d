/* What would make a case fit: more ranks or a coarser spacing. Both are found by planning them. */
#include "base/heap.h"
#include "base/text.h"
#include "setup/plan_parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SPACING_TRIALS = 12, NAMED_BUFFERS = 3 };

typedef struct {
  short_text typed;
  double deltap;
  uint64_t particles;
  double load; /* of the tightest rank; 0 if the spacing is too coarse for the case */
} spacing_trial;

static void plan_trial(const simulation_case *setup, const spume_options *options, const run_plan *plan,
                       spacing_trial *trial) {
  case_survey survey;
  if (survey_make_alone(setup, options, &survey) != SPUME_OK) return;
  run_plan coarser;
  if (plan_make_like(setup, options, &survey, plan, &coarser) == SPUME_OK) trial->load = plan_load(&coarser);
  trial->particles = survey.fluid + survey.wall;
  plan_release(&coarser);
  survey_release(&survey);
}

/* Plans the case as it would be with --deltap, rounded as the message will print it. */
static spacing_trial try_spacing(const simulation_case *setup, const spume_options *options, const run_plan *plan,
                                 double deltap) {
  spacing_trial trial = {0};
  snprintf(trial.typed.text, sizeof trial.typed.text, "%.3g", deltap);
  trial.deltap = strtod(trial.typed.text, NULL);
  spume_options changed = *options;
  changed.particles_per_height = 0;
  changed.overrides = heap_allocate(options->override_count + 1, sizeof *changed.overrides);
  for (size_t k = 0; k < options->override_count; k++) changed.overrides[k] = options->overrides[k];
  changed.overrides[changed.override_count++] = (case_override){"deltap", trial.typed.text, "--deltap", false};
  simulation_case coarser;
  if (case_load(setup->path, &changed, &coarser) == SPUME_OK) {
    plan_trial(&coarser, &changed, plan, &trial);
    case_release(&coarser);
  }
  free(changed.overrides);
  return trial;
}

/* To about 2%. Its `deltap` is 0 if none was found. */
static spacing_trial finest_spacing(const simulation_case *setup, const spume_options *options, const run_plan *plan) {
  spacing_trial finest = {0};
  spacing_trial last = {.deltap = setup->model.deltap, .load = plan_load(plan)};
  double too_fine = last.deltap, coarse = INFINITY;
  for (int k = 0; k < MAX_SPACING_TRIALS && coarse > 1.02 * too_fine; k++) {
    /* Aiming a little past the limit closes the bracket from both sides. */
    double guess = last.deltap * pow(last.load, 1.0 / setup->model.dimensions) * (last.load > 1 ? 1.01 : 0.99);
    if (guess <= too_fine || guess >= coarse) guess = sqrt(too_fine * coarse);
    last = try_spacing(setup, options, plan, guess);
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
    status_fail(SPUME_DOES_NOT_FIT, "%s%s %s %s%s", status_message(),
                k ? "," : "\nLargest buffers:", layout.buffers[k].name, text_bytes(layout.buffers[k].bytes).text,
                k + 1 < NAMED_BUFFERS ? "" : ".");
}

static void state_shortage(const spume_options *options, const run_plan *plan, int tightest) {
  const rank_plan *rank = &plan->per_rank[tightest];
  status_fail(
      SPUME_DOES_NOT_FIT,
      "the case does not fit on %d rank%s%s. Rank %d needs %s for %s particles (%s owned, %s halo, and room to "
      "grow); %s is available (%s free, less a safety margin of %s), and it can allocate %s particles%s.",
      plan->ranks, plan->ranks == 1 ? "" : "s", plan->streams_lists ? ", even with streamed neighbour lists" : "",
      tightest, text_bytes(rank->bytes_planned).text, text_count(rank->extents.particles).text,
      text_count(rank->owned).text, text_count(rank->halo).text,
      text_bytes(rank->free_bytes - MIN(rank->safety_margin_bytes, rank->free_bytes)).text,
      text_bytes(rank->free_bytes).text, text_bytes(rank->safety_margin_bytes).text, text_count(rank->allocable).text,
      rank->allocable == MAX_RANK_PARTICLES ? ", the most that a rank can index"
      : options->max_device_particles       ? ", as set by --max-device-particles"
                                            : "");
  if (rank->extents.cells > MAX_RANK_CELLS)
    status_fail(SPUME_DOES_NOT_FIT, "%s It also has %s cells, and a rank can index %s.", status_message(),
                text_count(rank->extents.cells).text, text_count(MAX_RANK_CELLS).text);
  add_largest_buffers(rank);
}

static void add_rank_remedies(const spume_options *options, const run_plan *plan, const plan_outlook *outlook) {
  const int ranks = outlook->fewest_ranks, stored = outlook->lists[0].fewest_ranks;
  const list_outlook *other = &outlook->lists[!plan->streams_lists];
  if (other->fits)
    ADD_REMEDY("use --neighbor-lists %s, which takes %s a particle and fits", plan_lists_name(!plan->streams_lists),
               text_bytes(other->bytes_per_particle).text);
  if (options->neighbor_lists == LISTS_AUTO && stored > ranks)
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

spume_status plan_explain_misfit(const simulation_case *setup, const spume_options *options, const run_plan *plan,
                                 const plan_outlook *outlook) {
  /* The trials come first, as a failed one replaces the message. */
  const int ranks = outlook->fewest_ranks, tightest = plan_tightest_rank(plan);
  const bool anything_fits = plan_idle_rank(setup, options, plan).fits;
  const spacing_trial spacing = anything_fits ? finest_spacing(setup, options, plan) : (spacing_trial){0};
  state_shortage(options, plan, tightest);
  if (!ranks)
    status_fail(SPUME_DOES_NOT_FIT, "%s\nNo number of ranks up to %s was found to fit.", status_message(),
                text_count(outlook->sought_ranks).text);
  status_fail(SPUME_DOES_NOT_FIT, "%s\nRemedies:", status_message());
  add_rank_remedies(options, plan, outlook);
  if (spacing.deltap > 0)
    ADD_REMEDY("use --deltap %s%s, the finest spacing that fits on %s (%s particles)", spacing.typed.text,
               options->particles_per_height > 0 ? " in place of --ppH" : "",
               plan->ranks == 1 ? "this rank" : "these ranks", text_count(spacing.particles).text);
  add_memory_remedies(options, &plan->per_rank[tightest]);
  return SPUME_DOES_NOT_FIT;
}
