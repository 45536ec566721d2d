#include "setup/plan.h"

#include "base/heap.h"
#include "physics/constants.h"
#include "setup/carried_points.h"
#include "setup/plan_parts.h"
#include "setup/sensor_points.h"

#include <math.h>
#include <stdlib.h>

enum { ROOM_DIVISOR = 10, MIN_ROOM = 1024 };
enum { DEFAULT_MARGIN_BYTES = 128 << 20, DEFAULT_MARGIN_DIVISOR = 200 };

static uint64_t whole_granules(uint64_t particles) { return particles / PARTICLE_GRANULE * PARTICLE_GRANULE; }

uint64_t plan_with_room(uint64_t particles) {
  const uint64_t room = MAX((particles + ROOM_DIVISOR - 1) / ROOM_DIVISOR, MIN_ROOM);
  return whole_granules(particles + room + PARTICLE_GRANULE - 1);
}

uint64_t plan_safety_margin(const spume_options *options, uint64_t free_bytes) {
  if (options->margin_kind == MARGIN_DEFAULT) return DEFAULT_MARGIN_BYTES + free_bytes / DEFAULT_MARGIN_DIVISOR;
  if (options->margin_kind == MARGIN_BYTES) return options->margin_bytes;
  return options->margin_share < 1 ? (uint64_t)round(options->margin_share * (double)free_bytes) : free_bytes;
}

static uint64_t left_after(uint64_t bytes, uint64_t taken) { return bytes > taken ? bytes - taken : 0; }

uint64_t plan_allocable(uint64_t free_bytes, uint64_t safety_margin_bytes, const memory_costs *costs) {
  const uint64_t left =
      left_after(left_after(left_after(free_bytes, costs->cell_bytes), costs->fixed_bytes), safety_margin_bytes);
  return whole_granules(MIN(left / costs->bytes_per_particle, MAX_RANK_PARTICLES));
}

/* From here on, a slot for each particle takes far less than one for each cell. */
bool plan_takes_sparse_cells(const cell_grid *grid, double particles) {
  return (double)grid_line_count(grid) * grid->cells[FAST] > 1e6 + 4 * particles;
}

rank_plan plan_rank(const simulation_case *setup, const spume_options *options, const run_plan *plan,
                    const rank_share *share, int32_t line_cells, uint64_t free_bytes) {
  const uint32_t list_entries = plan->list_entries;
  const uint64_t inflow_room = (uint64_t)fmin(ceil(plan->inflow_share * (double)share->owned), 0x1p40);
  const uint64_t particles = plan_with_room(share->owned + share->halo + inflow_room);
  const uint64_t lines = share->owned_lines + share->halo_lines;
  /* Lines that travel between ranks keep all their cells. */
  const uint64_t sparse_lines = plan->has_sparse_cells ? left_after(share->owned_lines, share->sent_lines) : 0;
  rank_plan rank = {
      .owned = share->owned,
      .halo = share->halo,
      .inflow_room = inflow_room,
      .work = share->work,
      .free_bytes = free_bytes,
      .safety_margin_bytes = plan_safety_margin(options, free_bytes),
      .extents = {.particles = particles,
                  .list_rows = (plan->streams_lists ? layout_streamed_rows : layout_list_rows)(particles, list_entries),
                  .cells = lines * (uint64_t)line_cells,
                  .lines = lines,
                  .sparse_cells = sparse_lines * (uint64_t)line_cells,
                  .is_sparse = plan->has_sparse_cells,
                  .sent = share->peer_count ? plan_with_room(share->sent) : 0,
                  .sent_lines = share->sent_lines,
                  .sensor_points = share->sensor_points,
                  .sensor_sums = sensor_sum_starts(setup).end,
                  .carried_points = carried_point_room(setup),
                  .bodies = setup->body_count,
                  .body_shapes = setup->body_count ? setup->geometry.shape_count : 0,
                  .zones = setup->zone_count,
                  .notes = constants_notes(constants_terms(&setup->model)),
                  .keeps_rates = setup->model.integrator == INTEGRATOR_VERLET,
                  .streams_lists = plan->streams_lists},
      .peers = share->peer_count,
      .bursts = share->peer_count};
  rank.costs = layout_costs(&rank.extents, list_entries);
  rank.estimated_allocable = plan_allocable(free_bytes, rank.safety_margin_bytes, &rank.costs);
  rank.allocable = options->max_device_particles
                       ? whole_granules(MIN(options->max_device_particles, MAX_RANK_PARTICLES))
                       : rank.estimated_allocable;
  rank.bytes_planned = layout_make(&rank.extents).bytes;
  rank.fits = particles <= rank.allocable && rank.extents.cells <= MAX_RANK_CELLS;
  return rank;
}

spume_status plan_make_even(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                            int ranks, uint64_t free_bytes, run_plan *plan) {
  uint64_t *each = heap_allocate(ranks, sizeof *each);
  for (int rank = 0; rank < ranks; rank++) each[rank] = free_bytes;
  const spume_status status = plan_make(setup, options, survey, ranks, each, plan);
  free(each);
  return status;
}

spume_status plan_make_like(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                            const run_plan *model, run_plan *plan) {
  uint64_t *each = heap_allocate(model->ranks, sizeof *each);
  for (int rank = 0; rank < model->ranks; rank++) each[rank] = model->per_rank[rank].free_bytes;
  const spume_status status = plan_make(setup, options, survey, model->ranks, each, plan);
  free(each);
  return status;
}

void plan_release(run_plan *plan) {
  partition_release(&plan->decomposition);
  free(plan->per_rank);
  *plan = (run_plan){0};
}

rank_plan plan_idle_rank(const simulation_case *setup, const spume_options *options, const run_plan *plan) {
  uint64_t least_free = UINT64_MAX;
  for (int rank = 0; rank < plan->ranks; rank++) least_free = MIN(least_free, plan->per_rank[rank].free_bytes);
  return plan_rank(setup, options, plan, &(rank_share){0}, 0, least_free);
}

double plan_rank_load(const rank_plan *rank) {
  const double usable = (double)left_after(rank->free_bytes, rank->safety_margin_bytes);
  const double of_memory = rank->allocable ? (double)rank->extents.particles / (double)rank->allocable
                                           : fmax((double)rank->bytes_planned / fmax(usable, 1), 2);
  return fmax(of_memory, (double)rank->extents.cells / (double)MAX_RANK_CELLS);
}

int plan_tightest_rank(const run_plan *plan) {
  int tightest = 0;
  double greatest = 0;
  for (int rank = 0; rank < plan->ranks; rank++) {
    const double load = plan_rank_load(&plan->per_rank[rank]);
    if (load > greatest) tightest = rank, greatest = load;
  }
  return tightest;
}

double plan_load(const run_plan *plan) { return plan_rank_load(&plan->per_rank[plan_tightest_rank(plan)]); }
