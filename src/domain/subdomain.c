#include "domain/subdomain.h"

#include "base/clock.h"
#include "base/heap.h"

#include <stdlib.h>

spume_status subdomain_open(subdomain *local, const partition *decomposition, int rank, const memory_extents *planned,
                            const memory_extents *needs) {
  workspace *space = &local->space;
  backend *device = space->device;
  subdomain_map_release(&local->map);
  local->decomposition = decomposition;
  local->map = subdomain_map_make(decomposition, rank);
  local->bursts = heap_resize(local->bursts, local->map.peer_count, sizeof *local->bursts);
  local->walls = local->halo = local->sent = space->data.owned = 0;
  space->data.owned_lines = local->map.owned_lines;
  TRY(workspace_allocate(space, planned, needs));
  const device_buffers *buffers = &space->data.buffers;
  device->upload(device, QUEUE_MAIN, buffers->lines, local->map.lines, local->map.line_count * sizeof(grid_line));
  device->fill(device, buffers->cell_starts, 0, layout_cell_slots(&space->extents) * sizeof *buffers->cell_starts);
  workspace_clear_counters(space);
  return SPUME_OK;
}

void subdomain_close(subdomain *local) {
  backend *device = local->space.device;
  comm_wait(&local->transfers);
  for (queue_id queue = 0; queue < QUEUE_COUNT; queue++) device->wait(device, queue);
  device->release_staging(device, local->staging);
  workspace_free(&local->space);
  subdomain_map_release(&local->map);
  comm_transfers_release(&local->transfers);
  free(local->bursts);
}

static incoming_particle incoming_particle_of(const subdomain *local, const particle *item) {
  const cell_grid *grid = &local->space.data.grid;
  int32_t cell[3] = {0};
  grid_locate(grid, item->reference, cell);
  return (incoming_particle){
      .state = item->state,
      .rates = item->rates,
      .id = item->id,
      .reference = {(uint32_t)item->reference[0], (uint32_t)item->reference[1], (uint32_t)item->reference[2]},
      .cell = subdomain_map_owned_cell(&local->map, grid, cell)};
}

void subdomain_import(subdomain *local, const particle *particles, size_t count) {
  workspace *space = &local->space;
  backend *device = space->device;
  for (size_t first = 0; first < count; first += STAGING_PARTICLES) {
    const uint32_t batch = (uint32_t)MIN(count - first, (size_t)STAGING_PARTICLES);
    incoming_particle *arrivals = (incoming_particle *)space->staging;
    for (uint32_t k = 0; k < batch; k++) {
      arrivals[k] = incoming_particle_of(local, &particles[first + k]);
      local->walls += record_is_wall(&arrivals[k].state);
    }
    device->upload(device, QUEUE_MAIN, space->data.buffers.staging, arrivals, batch * sizeof *arrivals);
    space->data.staging_first = space->data.owned;
    workspace_run(space, QUEUE_MAIN, STAGE_IMPORT, 0, batch);
    device->wait(device, QUEUE_MAIN); /* before the staging is written again */
    space->data.owned += batch;
  }
}

static spume_status name_rank(const subdomain *local, spume_status status) {
  if (status == SPUME_OK) return status;
  return status_fail(status, "rank %d, step %llu: %s", comm_rank(), (unsigned long long)local->step, status_message());
}

static spume_status read_owned(void *context, uint64_t first, size_t count, const particle **batch) {
  subdomain *local = context;
  workspace *space = &local->space;
  space->data.staging_first = (uint32_t)first;
  workspace_run(space, QUEUE_MAIN, STAGE_EXPORT, 0, (uint32_t)count);
  *batch = space->staging;
  return name_rank(local, workspace_read(space, space->staging, space->data.buffers.staging, count * sizeof(particle)));
}

particle_source subdomain_particles(subdomain *local) {
  return (particle_source){local->space.data.owned, read_owned, local};
}

spume_status subdomain_allreduce(subdomain *local, spume_status status, comm_reduction *tally) {
  const double start = clock_seconds();
  status = comm_allreduce(name_rank(local, status), tally ? tally : &(comm_reduction){0});
  local->seconds_agreeing += clock_seconds() - start;
  return status;
}

memory_extents subdomain_needs(const subdomain *local) {
  memory_extents needs = local->space.extents;
  needs.particles = (uint64_t)local->space.data.owned + local->halo;
  needs.sent = local->sent;
  needs.list_rows = 0;
  return needs;
}
