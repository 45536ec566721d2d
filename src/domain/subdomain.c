#include "domain/subdomain.h"

#include "base/clock.h"
#include "base/heap.h"

#include <stdlib.h>

spume_status subdomain_open(subdomain *local, const partition *decomposition, int rank, const memory_extents *planned,
                            const memory_extents *needs) {
  workspace *space = &local->space;
  subdomain_map_release(&local->map);
  local->decomposition = decomposition;
  local->map = subdomain_map_make(decomposition, rank);
  local->halo.bursts = heap_resize(local->halo.bursts, local->map.peer_count, sizeof *local->halo.bursts);
  local->walls = local->halo.received = local->halo.sent = space->context.owned = 0;
  space->context.owned_lines = local->map.owned_lines;
  TRY(workspace_allocate(space, planned, needs));
  const device_buffers *buffers = &space->context.buffers;
  workspace_upload(space, buffers->lines, local->map.lines, local->map.line_count * sizeof(grid_line));
  workspace_upload(space, buffers->zones, local->zones, space->context.zone_starts[ZONE_KINDS] * sizeof(flow_zone));
  workspace_clear(space, buffers->cell_starts, layout_cell_slots(&space->extents) * sizeof *buffers->cell_starts);
  workspace_clear_counters(space);
  return SPUME_OK;
}

void subdomain_close(subdomain *local) {
  backend *device = local->space.device;
  comm_wait(&local->halo.transfers);
  for (queue_id queue = 0; queue < QUEUE_COUNT; queue++) device->wait(device, queue);
  device->release_staging(device, local->halo.staging);
  workspace_free(&local->space);
  subdomain_map_release(&local->map);
  comm_transfers_release(&local->halo.transfers);
  free(local->halo.bursts);
}

#define COPY_FIELD(NAME, member, ...) .member = item->member,

static incoming_particle incoming_particle_of(const subdomain *local, const particle *item) {
  const cell_grid *grid = &local->space.context.grid;
  int32_t cell[3] = {0};
  grid_locate(grid, item->reference, cell);
  return (incoming_particle){
      .state = item->state,

      .id = item->id,
      .reference = {(uint32_t)item->reference[0], (uint32_t)item->reference[1], (uint32_t)item->reference[2]},
      .cell = subdomain_map_owned_cell(&local->map, grid, cell),
      CONSERVED_FIELDS(COPY_FIELD)};
}

void subdomain_import(subdomain *local, const particle *particles, size_t count) {
  workspace *space = &local->space;
  backend *device = space->device;
  for (size_t first = 0; first < count; first += STAGING_PARTICLES) {
    const uint32_t batch = (uint32_t)MIN(count - first, (size_t)STAGING_PARTICLES);
    for (uint32_t k = 0; k < batch; k++) {
      space->staging[k].incoming = incoming_particle_of(local, &particles[first + k]);
      local->walls += record_is_wall(&particles[first + k].state);
    }
    workspace_upload(space, space->context.buffers.staging, space->staging, batch * sizeof *space->staging);
    workspace_run(space, CALL(import_particles, {space->context.owned}), 0, batch);
    device->wait(device, QUEUE_MAIN); /* before the staging is written again */
    space->context.owned += batch;
  }
}

spume_status subdomain_name_rank(const subdomain *local, spume_status status) {
  if (status == SPUME_OK) return status;
  return status_fail(status, "rank %d, step %llu: %s", comm_rank(), (unsigned long long)local->step, status_message());
}

static spume_status read_owned(void *context, uint64_t first, size_t count, const particle **batch) {
  subdomain *local = context;
  workspace *space = &local->space;
  workspace_run(space, CALL(export_particles, {(uint32_t)first}), 0, (uint32_t)count);
  *batch = &space->staging->outgoing;
  return subdomain_name_rank(
      local, workspace_read(space, space->staging, space->context.buffers.staging, count * sizeof(particle)));
}

particle_source subdomain_particles(subdomain *local) {
  return (particle_source){subdomain_owned(local), read_owned, local};
}

spume_status subdomain_allreduce(subdomain *local, spume_status status, uint64_t *values, size_t maxima, size_t sums) {
  const double start = clock_seconds();
  status = comm_allreduce(subdomain_name_rank(local, status), values, maxima, sums);
  local->seconds_reducing += clock_seconds() - start;
  return status;
}

spume_status subdomain_reduce_status(subdomain *local, spume_status status) {
  return subdomain_allreduce(local, status, NULL, 0, 0);
}

memory_extents subdomain_needs(const subdomain *local) {
  memory_extents needs = local->space.extents;
  needs.particles = (uint64_t)subdomain_owned(local) + local->halo.received;
  needs.sent = local->halo.sent;
  needs.list_rows = 0;
  return needs;
}
