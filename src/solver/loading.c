/* Planning a rank's buffers and filling them: from the geometry, from a checkpoint, or after the cuts have moved. */
#include "base/heap.h"
#include "base/log.h"
#include "setup/sensor_points.h"
#include "solver/simulation.h"

#include <stdlib.h>

void loading_count(simulation *run, const particle_array *particles, const uint16_t *list_lengths) {
  case_census *census = &run->census;
  const size_t lines = (size_t)grid_line_count(&census->grid);
  memset(census->line_fluid, 0, lines * sizeof *census->line_fluid);
  memset(census->line_wall, 0, lines * sizeof *census->line_wall);
  free(census->line_work);
  census->line_work = list_lengths ? heap_allocate(lines, sizeof *census->line_work) : NULL;
  for (size_t k = 0; k < particles->count; k++) {
    int32_t cell[3];
    if (!grid_locate(&census->grid, particles->items[k].reference, cell)) continue;
    if (routing_outlet(&run->local, &particles->items[k]) >= 0) continue;
    const int64_t line = grid_line_of(&census->grid, cell);
    (record_is_wall(&particles->items[k].state) ? census->line_wall : census->line_fluid)[line]++;
    if (list_lengths) census->line_work[line] += list_lengths[k] + WORK_PER_PARTICLE;
  }
  comm_sum(census->line_fluid, lines);
  comm_sum(census->line_wall, lines);
  if (!list_lengths) return;
  comm_sum(census->line_work, lines);
  /* The plan counts a fluid particle with a full list as WORK_FLUID. */
  const uint64_t full_list = run->plan.list_entries;
  for (size_t line = 0; line < lines; line++)
    census->line_work[line] = (census->line_work[line] * WORK_FLUID + full_list - 1) / full_list;
}

spume_status loading_plan(const simulation *run, run_plan *plan) {
  uint64_t *free_bytes = heap_allocate(comm_size(), sizeof *free_bytes);
  for (int rank = 0; rank < comm_size(); rank++) free_bytes[rank] = run->binding.ranks[rank].free_bytes;
  const spume_status status = plan_make(&run->setup, run->options, &run->census, comm_size(), free_bytes, plan);
  if (status == SPUME_OK) plan->is_on_host = run->binding.device->is_host;
  free(free_bytes);
  return status;
}

static memory_limits limits_of(const simulation *run, const rank_plan *mine) {
  memory_limits limits = {.budget = mine->free_bytes - MIN(mine->safety_margin_bytes, mine->free_bytes),
                          .list_entries = run->plan.list_entries,
                          .may_stream = run->options->neighbor_lists == LISTS_AUTO};
  for (int streams = 0; streams <= 1; streams++) {
    memory_extents extents = mine->extents;
    extents.streams_lists = streams;
    const memory_costs costs = layout_costs(&extents, limits.list_entries);
    limits.allocable[streams] = run->options->max_device_particles
                                    ? mine->allocable
                                    : plan_allocable(mine->free_bytes, mine->safety_margin_bytes, &costs);
  }
  /* An override above the estimate is taken at its word. */
  const uint64_t allocable_bytes =
      mine->allocable * mine->costs.bytes_per_particle + mine->costs.cell_bytes + mine->costs.fixed_bytes;
  limits.budget = MAX(limits.budget, allocable_bytes);
  return limits;
}

static spume_status take_buffers(simulation *run) {
  subdomain *local = &run->local;
  backend *device = local->space.device;
  const rank_plan *mine = &run->plan.per_rank[comm_rank()];
  memory_extents needs = mine->extents;
  needs.particles = mine->owned + mine->halo;
  needs.list_rows = 0;
  local->space.limits = limits_of(run, mine);
  run->has_particles = false;
  const spume_status status = subdomain_open(local, &run->plan.decomposition, comm_rank(), &mine->extents, &needs);
  comm_reduction short_ranks = {.total = {local->space.bytes_allocated < mine->bytes_planned}};
  TRY(subdomain_allreduce(local, status, &short_ranks));
  if (short_ranks.total[0])
    log_warning("memory",
                "the planned memory was refused on %d of %d ranks, which go on with less. Another process may have "
                "taken it since it was counted.",
                (int)short_ranks.total[0], comm_size());
  if (!run->first_bytes) run->first_bytes = local->space.bytes_allocated;
  if (run->options->debug & DEBUG_BUFFER_ALLOC) debug_log_buffers(run);

  size_t count;
  sensor_point *points = sensor_points_owned(&run->setup, &run->census.grid, &local->map, &count);
  device->upload(device, QUEUE_MAIN, local->space.data.buffers.sensor_points, points, count * sizeof *points);
  free(points);
  device->upload(device, QUEUE_MAIN, local->space.data.buffers.shape_bodies, run->setup.shape_bodies,
                 mine->extents.body_shapes * sizeof *run->setup.shape_bodies);
  device->upload(device, QUEUE_MAIN, local->space.data.buffers.zones, run->zones,
                 run->setup.zone_count * sizeof *run->zones);
  return SPUME_OK;
}

static void import_batch(void *context, const particle *batch, size_t count) {
  simulation *run = context;
  float speed_squared = 0;
  uint32_t off_reference = 0;
  for (const particle *item = batch; item < batch + count; item++) {
    const float *velocity = item->state.velocity;
    speed_squared =
        MAX(speed_squared, velocity[0] * velocity[0] + velocity[1] * velocity[1] + velocity[2] * velocity[2]);
    for (int axis = 0; axis < 3; axis++) off_reference |= item->state.position[axis] ^ (uint32_t)item->reference[axis];
  }
  run->progress.flow.speed = fmax(run->progress.flow.speed, sqrtf(speed_squared));
  if (off_reference)
    run->progress.flow.displacement = model_list_cutoff(&run->setup.model); /* which calls for a rebuild */
  subdomain_import(&run->local, batch, count);
}

static void agree_on_flow(flow_extremes *flow) {
  comm_reduction tally = {.greatest = {float_bits((float)flow->speed), float_bits((float)flow->displacement)}};
  comm_allreduce(SPUME_OK, &tally);
  flow->speed = bits_float((uint32_t)tally.greatest[0]);
  flow->displacement = bits_float((uint32_t)tally.greatest[1]);
}

spume_status loading_generate(simulation *run) {
  TRY(take_buffers(run));
  TRY(comm_reduce_status(callback_generate(run, import_batch)));
  agree_on_flow(&run->progress.flow);
  run->has_particles = true;
  return subdomain_index(&run->local);
}

spume_status loading_deliver(simulation *run, particle_array *particles) {
  departures departed = routing_take_departed(&run->local, particles);
  comm_allreduce(SPUME_OK, &departed.tally);
  routing_count_departed(&run->local, &departed);
  routing_release_departed(&departed);
  routing_deliver(&run->census.grid, &run->plan.decomposition, run->plan.per_rank[comm_rank()].owned, particles);
  TRY(take_buffers(run));
  subdomain_import(&run->local, particles->items, particles->count);
  free(particles->items);
  *particles = (particle_array){0};
  run->has_particles = true;
  return subdomain_index(&run->local);
}

bool loading_is_whole(const simulation *run) {
  const bool has_mine = run->has_particles ? run->local.space.layout.count > 0 : run->stranded.items != NULL;
  comm_reduction tally = {.total = {!has_mine}};
  comm_allreduce(SPUME_OK, &tally);
  return tally.total[0] == 0;
}
