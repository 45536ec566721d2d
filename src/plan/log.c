#include "plan/log.h"

#include "base/log.h"
#include "base/text.h"
#include "physics/time_step.h"
#include "plan/estimates.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A forced split is poor when it loses this many times more than auto's, and slows the whole step by this factor. */
static const double POOR_LOSS = 1.5, POOR_STEP = 1.05;

/* Past this, counting a second linearization only to compare it would hold up the start. */
static const int64_t MAX_COMPARED_LINES = 1000000;

enum { BODIES_ON_SCREEN = 8 };

static void log_body(const simulation_case *setup, const body_spec *body) {
  const floating_spec *spec = &body->floating;
  const int dimensions = setup->geometry.dimensions;
  const double volume = spec->particle_count * pow(setup->geometry.deltap, dimensions);
  (body < setup->bodies + BODIES_ON_SCREEN ? log_info : log_to_file)(
      "Body %s: %.0f particles, %.6g m%d, %.6g kg%s (%.5g kg/m3), centre of mass (%.9g, %.9g, %.9g) m, inertia (%.5g, "
      "%.5g, %.5g) kg m%s",
      body->name, spec->particle_count, volume, dimensions, spec->mass, dimensions == 2 ? "/m" : "",
      spec->mass / volume, body->reference[0], body->reference[1], body->reference[2],
      dimensions == 2 ? 0 : spec->inertia.at[0][0], spec->inertia.at[1][1],
      dimensions == 2 ? 0 : spec->inertia.at[2][2], dimensions == 2 ? "" : "2");
}

void plan_log_bodies(const simulation_case *setup) {
  for (size_t b = 0; b < setup->body_count; b++)
    if (setup->bodies[b].is_floating) log_body(setup, &setup->bodies[b]);
  const physics_model *model = &setup->model;
  if (model->fixed_dt == 0 && time_step_cfl(model) < model->cfl)
    log_info("Note: a floating body is light for this spacing, so time.cfl is %.3g in effect.", time_step_cfl(model));
}

static void log_lists(const spume_options *options, const run_plan *plan) {
  if (!plan->streams_lists || options->neighbor_lists != LISTS_AUTO) {
    log_info("Neighbour lists: %s", plan_lists_name(plan->streams_lists));
    return;
  }
  const rank_plan *rank = &plan->per_rank[plan->stored_rank];
  log_info(
      "Neighbour lists: streamed, which is slower, because stored lists do not fit: rank %d would need %s, and has "
      "%s free, less a safety margin of %s",
      plan->stored_rank, text_bytes(plan->stored_bytes).text, text_bytes(rank->free_bytes).text,
      text_bytes(rank->safety_margin_bytes).text);
}

void plan_log_overview(const simulation_case *setup, const spume_options *options, const case_census *census,
                       const run_plan *plan) {
  const split_candidate *split = &plan->split.candidates[plan->split.chosen];
  log_info("Particles: %s (%s fluid, %s wall)", text_count(census->fluid + census->wall).text,
           text_count(census->fluid).text, text_count(census->wall).text);
  const run_length length = plan_length(setup, options, census);
  log_info("Spacing %g m, sound speed %.4g m/s; time step at most %.3g s, so at least %s steps to t = %g s",
           setup->model.deltap, model_sound_speed(&setup->model), length.max_dt, text_count(length.min_steps).text,
           setup->end_time);
  if (plan->ranks == 1)
    log_info("Split: none on 1 rank; linearization %s", grid_linearization(&census->grid).text);
  else
    log_info("Split: %s, %d ranks in %d band%s; linearization %s; halo up to %.1f%%, imbalance %.3f",
             split_name(&census->grid, plan->ranks, split->bands).text, plan->ranks, split->bands,
             split->bands == 1 ? "" : "s", grid_linearization(&census->grid).text, 100 * split->halo_share,
             split->imbalance);
  if (plan->cut_for_memory)
    log_info("The quickest cuts would overfill a rank. These follow work by %.0f%% and particle counts by %.0f%%",
             100 * (1 - plan->blend), 100 * plan->blend);
  log_lists(options, plan);
  log_info("Estimated memory consumption: %" PRIu64 "B/particle", plan->per_rank[0].costs.bytes_per_particle);
  log_info("Estimated memory consumption: %" PRIu64 "B/cell", plan->per_rank[0].costs.bytes_per_cell);
}

void plan_log_candidates(const case_census *census, const run_plan *plan) {
  log_info("Candidate splits, each by its worst rank (time lost to transfers and imbalance is a model's):\n"
           "  split   bands  bursts      halo  imbalance  time lost");
  for (int k = 0; k < plan->split.count; k++) {
    const split_candidate *split = &plan->split.candidates[k];
    log_info("  %-5s %7d %7d %8.1f%% %10.3f %9.1f%%%s", split_name(&census->grid, plan->ranks, split->bands).text,
             split->bands, split->bursts, 100 * split->halo_share, split->imbalance,
             100 * split->lost_seconds / plan->split.work_seconds, k == plan->split.chosen ? "  chosen" : "");
  }
}

static void warn_of_override(const run_plan *plan) {
  int smallest = 0;
  for (int rank = 1; rank < plan->ranks; rank++)
    if (plan->per_rank[rank].estimated_allocable < plan->per_rank[smallest].estimated_allocable) smallest = rank;
  const rank_plan *rank = &plan->per_rank[smallest];
  if (rank->allocable > rank->estimated_allocable)
    log_warning("memory",
                "--max-device-particles allows %s particles, which exceeds the estimate of %s for rank %d. "
                "An allocation may fail.",
                text_count(rank->allocable).text, text_count(rank->estimated_allocable).text, smallest);
}

/* The split that no flag would give; failing that, the best of this linearization. */
static split_candidate unforced_split(const simulation_case *setup, const spume_options *options,
                                      const case_census *census, const run_plan *plan, cell_grid *grid) {
  split_choice choice = plan->split;
  *grid = census->grid;
  spume_options unforced = *options;
  unforced.has_linearization = false;
  unforced.split_axes = 0;
  case_census other;
  if (grid_line_count(grid) <= MAX_COMPARED_LINES && census_make_alone(setup, &unforced, &other) == SPUME_OK) {
    uint64_t *line_work = split_line_work(&other);
    const split_choice theirs = split_choose(&other, line_work, plan->ranks, 0);
    if (theirs.candidates[theirs.best].lost_seconds <= choice.candidates[choice.best].lost_seconds) {
      choice = theirs;
      *grid = other.grid;
    }
    free(line_work);
    census_release(&other);
  }
  return choice.candidates[choice.best];
}

static void warn_of_poor_split(const simulation_case *setup, const spume_options *options, const case_census *census,
                               const run_plan *plan) {
  const split_candidate *forced = &plan->split.candidates[plan->split.chosen];
  const double work = plan->split.work_seconds;
  if (plan->cut_for_memory || forced->lost_seconds <= (POOR_STEP - 1) * work) return;
  cell_grid grid;
  const split_candidate better = unforced_split(setup, options, census, plan, &grid);
  const double slowdown = (work + forced->lost_seconds) / (work + better.lost_seconds);
  if (forced->lost_seconds <= POOR_LOSS * better.lost_seconds || slowdown <= POOR_STEP) return;
  log_warning("poor_split",
              "linearization %s with split %s is a poor choice for %d ranks: halo up to %.1f%%, %d bursts, imbalance "
              "%.2f. --linearization %s --split %s has %.1f%%, %d and %.2f, and an estimated %.0f%% shorter step.",
              grid_linearization(&census->grid).text, split_name(&census->grid, plan->ranks, forced->bands).text,
              plan->ranks, 100 * forced->halo_share, forced->bursts, forced->imbalance, grid_linearization(&grid).text,
              split_name(&grid, plan->ranks, better.bands).text, 100 * better.halo_share, better.bursts,
              better.imbalance, 100 * (1 - 1 / slowdown));
}

void plan_log_warnings(const simulation_case *setup, const spume_options *options, const case_census *census,
                       const run_plan *plan) {
  warn_of_override(plan);
  if (options->has_linearization || options->split_axes) warn_of_poor_split(setup, options, census, plan);
}

static void log_rank(const run_plan *plan, int number) {
  const rank_plan *rank = &plan->per_rank[number];
  log_info("device %d can allocate %" PRIu64 " particles; it has %s and a halo of %s, and takes %s of %s free", number,
           rank->allocable, text_count(rank->owned).text, text_count(rank->halo).text,
           text_bytes(rank->bytes_planned).text, text_bytes(rank->free_bytes).text);
  log_info("D%d: data transfers compacted in %d bursts [%d node + %d network]", number, rank->bursts, rank->node_bursts,
           rank->bursts - rank->node_bursts);
}

void plan_log(const simulation_case *setup, const spume_options *options, const case_census *census,
              const run_plan *plan) {
  plan_log_bodies(setup);
  plan_log_overview(setup, options, census, plan);
  const bool lists_all = plan->ranks <= MAX_LISTED_RANKS || options->debug & DEBUG_BURSTS;
  const int fullest = plan_fullest_rank(plan);
  int busiest = 0;
  for (int rank = 1; rank < plan->ranks; rank++)
    if (plan->per_rank[rank].bursts > plan->per_rank[busiest].bursts) busiest = rank;
  if (!lists_all)
    log_info("Of %d ranks, the first, the fullest (%d) and that with the most bursts (%d); --debug bursts lists all:",
             plan->ranks, fullest, busiest);
  for (int rank = 0; rank < plan->ranks; rank++)
    if (lists_all || rank == 0 || rank == fullest || rank == busiest) log_rank(plan, rank);
  if (options->debug & DEBUG_BURSTS) plan_log_candidates(census, plan);
  plan_log_warnings(setup, options, census, plan);
}
