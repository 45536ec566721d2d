/* subdomain_rebuild(): particles that have crossed a cut go to the peer beyond it. */
#include "base/heap.h"
#include "domain/halo.h"
#include "domain/indexing.h"
#include "domain/routing.h"

#include <stdlib.h>

static spume_status fetch_outgoing(subdomain *local, particle_array *leavers) {
  workspace *space = &local->space;
  stage_data *data = &space->data;
  indexing_begin(space);
  workspace_clear_counters(space);
  workspace_run(space, QUEUE_MAIN, STAGE_LOCATE, 0, data->owned);
  TRY(workspace_read_counters(space));
  const uint32_t count = space->counters->leavers;
  leavers->items = heap_allocate(count, sizeof(particle));
  for (uint32_t first = 0; first < count; first += STAGING_PARTICLES) {
    const uint32_t batch = MIN(count - first, (uint32_t)STAGING_PARTICLES);
    data->staging_first = first;
    workspace_run(space, QUEUE_MAIN, STAGE_EXPORT_LEAVERS, 0, batch);
    TRY(workspace_read(space, leavers->items + first, data->buffers.staging, batch * sizeof(particle)));
  }
  leavers->count = count;
  return SPUME_OK;
}

/* Puts the leavers in the order of the peers, and counts them for each. */
static spume_status sort_by_peer(const subdomain *local, particle_array *leavers, uint64_t *counts) {
  const cell_grid *grid = &local->space.data.grid;
  size_t placed = 0;
  for (int p = 0; p < local->map.peer_count; p++)
    for (size_t k = placed; k < leavers->count; k++) {
      const particle item = leavers->items[k];
      if (routing_owner(grid, local->decomposition, &item) != local->map.peers[p].rank) continue;
      leavers->items[k] = leavers->items[placed];
      leavers->items[placed++] = item;
      counts[p]++;
    }
  if (placed == leavers->count) return SPUME_OK;
  return status_fail(SPUME_UNSTABLE, "%s crossed more than a cell in one step. Lower the time step.",
                     particle_describe(grid, &leavers->items[placed]).text);
}

static particle_array swap_with_peers(subdomain *local, const particle *outgoing, const uint64_t *counts) {
  const subdomain_map *map = &local->map;
  uint64_t *incoming = heap_allocate(map->peer_count, sizeof *incoming);
  for (int p = 0; p < map->peer_count; p++) {
    comm_receive(&local->transfers, map->peers[p].rank, &incoming[p], 1, sizeof *incoming);
    comm_send(&local->transfers, map->peers[p].rank, &counts[p], 1, sizeof *counts);
  }
  halo_wait_for_peers(local);
  particle_array arrivals = {0};
  for (int p = 0; p < map->peer_count; p++) arrivals.count += incoming[p];
  particle *next = arrivals.items = heap_allocate(arrivals.count, sizeof(particle));
  for (int p = 0; p < map->peer_count; p++) {
    if (incoming[p]) comm_receive(&local->transfers, map->peers[p].rank, next, incoming[p], sizeof(particle));
    if (counts[p]) comm_send(&local->transfers, map->peers[p].rank, outgoing, counts[p], sizeof(particle));
    next += incoming[p];
    if (counts[p]) outgoing += counts[p];
  }
  halo_wait_for_peers(local);
  free(incoming);
  return arrivals;
}

/* Only a body's walls move, and a body cannot go on without them. */
static uint64_t last_lost_wall(const particle_array *lost) {
  uint64_t shape = 0;
  for (const particle *item = lost->items; item < lost->items + lost->count; item++)
    if (record_is_wall(&item->state)) shape = MAX(shape, 1 + id_shape(item->id));
  return shape;
}

static uint32_t walls_among(const particle_array *array) {
  uint32_t walls = 0;
  for (size_t k = 0; k < array->count; k++) walls += record_is_wall(&array->items[k].state);
  return walls;
}

spume_status subdomain_rebuild(subdomain *local, double lead) {
  workspace *space = &local->space;
  space->data.reference_lead = (float)lead;
  particle_array leavers = {0};
  uint64_t *counts = heap_allocate(local->map.peer_count, sizeof *counts);
  spume_status status = fetch_outgoing(local, &leavers);
  const uint32_t dropped = (uint32_t)leavers.count, dropped_walls = walls_among(&leavers);
  departures departed = routing_take_departed(local, &leavers);
  if (status == SPUME_OK) status = sort_by_peer(local, &leavers, counts);
  const particle_array arrivals = swap_with_peers(local, leavers.items, counts);

  /* Arrivals overwrite the halo, which is out of date. Until all ranks have room for theirs, nothing is changed. */
  memory_extents needs = subdomain_needs(local);
  needs.particles = MAX(needs.particles, space->data.owned + arrivals.count);
  if (status == SPUME_OK) status = workspace_reserve(space, &needs);
  departed.tally.greatest[0] = last_lost_wall(&departed.lost);
  status = subdomain_allreduce(local, status, &departed.tally);
  local->escaped_shape = (uint32_t)departed.tally.greatest[0];
  if (local->escaped_shape) status = status_fail(SPUME_UNSTABLE, "a wall has left the domain.");
  if (status == SPUME_OK) {
    routing_count_departed(local, &departed);
    local->walls -= dropped_walls;
    subdomain_import(local, arrivals.items, arrivals.count);
  }
  free(arrivals.items);
  routing_release_departed(&departed);
  free(leavers.items);
  free(counts);
  return status == SPUME_OK ? indexing_run(local, dropped, false) : status;
}
