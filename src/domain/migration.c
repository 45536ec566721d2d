#include "domain/migration.h"

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "domain/halo.h"

#include <stdlib.h>

int migration_owner(const cell_grid *grid, const partition *decomposition, const particle *item) {
  int32_t cell[3];
  return grid_locate(grid, item->reference, cell) ? partition_owner(decomposition, cell[MIDDLE], cell[SLOW]) : -1;
}

int migration_outlet(const subdomain *local, const particle *item) {
  const kernel_context *context = &local->space.context;
  const uint32_t first = context->zone_starts[ZONE_OUTLET], end = context->zone_starts[ZONE_OUTLET + 1];
  if (first == end || record_is_wall(&item->state)) return -1;
  int64_t reference[3];
  for (int axis = 0; axis < 3; axis++) reference[axis] = grid_wrap(&context->grid, axis, item->reference[axis]);
  for (uint32_t outlet = first; outlet < end; outlet++)
    if (zone_lets_out(&local->zones[outlet], reference)) return (int)outlet;
  return -1;
}

/* One maximum, then sums: the particles lost, and those gone by each zone. */
enum { ESCAPED_SHAPE, LOST, FIRST_ZONE };

/* A rank's particles that are out of the run. */
typedef struct {
  particle first_lost;
  uint64_t lost; /* on this rank */
  uint64_t *counts;
  size_t sums;
} departures;

static departures remove_departed(const subdomain *local, particle_array *array) {
  const uint32_t zones = local->space.context.zone_starts[ZONE_OUTLET + 1];
  departures departed = {.counts = heap_allocate(FIRST_ZONE + zones, sizeof(uint64_t)), .sums = 1 + zones};
  for (size_t k = array->count; k-- > 0;) {
    const particle *item = &array->items[k];
    int32_t cell[3];
    const int outlet = migration_outlet(local, item);
    if (outlet < 0 && grid_locate(&local->space.context.grid, item->reference, cell)) continue;
    departed.counts[outlet < 0 ? LOST : FIRST_ZONE + outlet]++;
    if (outlet < 0 && departed.lost++ == 0) departed.first_lost = *item;
    /* Only a body's walls move, and a body cannot go on without them. */
    if (record_is_wall(&item->state))
      departed.counts[ESCAPED_SHAPE] = MAX(departed.counts[ESCAPED_SHAPE], 1 + id_shape(item->id));
    array->items[k] = array->items[--array->count];
  }
  return departed;
}

static void log_lost(subdomain *local, const departures *departed) {
  const uint64_t total = departed->counts[LOST];
  if (total == 0) return;
  char *mine = departed->lost == 0
                   ? heap_copy_text("")
                   : heap_format("\n  %s%s", particle_describe(&local->space.context.grid, &departed->first_lost).text,
                                 departed->lost > 1 ? ", and others" : "");
  char *all = comm_gather_text(mine);
  local->departures.lost += total;
  if (all && local->departures.lost == total)
    (local->departures.logs_quietly ? log_quiet_warning : log_warning)(
        "lost_particles",
        "step %s: %s left the domain, %s in all. To keep them, widen `domain` or close the walls; log.txt lists later "
        "losses.%s",
        text_count(local->step).text, text_count(total).text, text_count(total).text, all);
  else if (all)
    log_to_file("step %s: %s left the domain, %s in all.%s", text_count(local->step).text, text_count(total).text,
                text_count(local->departures.lost).text, all);
  free(mine);
  free(all);
}

/* Once the counts are those of all ranks. */
static void count_departed(subdomain *local, const departures *departed) {
  log_lost(local, departed);
  for (size_t zone = 0; zone + 1 < departed->sums; zone++)
    local->departures.by_zone[zone] += departed->counts[FIRST_ZONE + zone];
}

static spume_status download_outgoing(workspace *space, particle_array *outgoing) {
  TRY(workspace_read_counters(space));
  const uint32_t count = space->counters->outgoing;
  outgoing->items = heap_allocate(count, sizeof(particle));
  for (uint32_t first = 0; first < count; first += STAGING_PARTICLES) {
    const uint32_t batch = MIN(count - first, (uint32_t)STAGING_PARTICLES);
    workspace_run(space, CALL(export_outgoing, {first}), 0, batch);
    TRY(workspace_read(space, outgoing->items + first, space->context.buffers.staging, batch * sizeof(particle)));
  }
  outgoing->count = count;
  return SPUME_OK;
}

/* Puts the outgoing in the order of the peers, and counts them for each. */
static spume_status sort_by_peer(const subdomain *local, particle_array *outgoing, uint64_t *counts) {
  const cell_grid *grid = &local->space.context.grid;
  size_t placed = 0;
  for (int p = 0; p < local->map.peer_count; p++)
    for (size_t k = placed; k < outgoing->count; k++) {
      const particle item = outgoing->items[k];
      if (migration_owner(grid, local->decomposition, &item) != local->map.peers[p].rank) continue;
      outgoing->items[k] = outgoing->items[placed];
      outgoing->items[placed++] = item;
      counts[p]++;
    }
  if (placed == outgoing->count) return SPUME_OK;
  return status_fail(SPUME_UNSTABLE, "%s crossed more than a cell in one step. Lower the time step.",
                     particle_describe(grid, &outgoing->items[placed]).text);
}

static particle_array exchange_with_peers(subdomain *local, const particle *outgoing, const uint64_t *counts) {
  const subdomain_map *map = &local->map;
  uint64_t *incoming = heap_allocate(map->peer_count, sizeof *incoming);
  for (int p = 0; p < map->peer_count; p++) {
    comm_receive(&local->halo.transfers, map->peers[p].rank, &incoming[p], 1, sizeof *incoming);
    comm_send(&local->halo.transfers, map->peers[p].rank, &counts[p], 1, sizeof *counts);
  }
  halo_wait_for_peers(local);
  particle_array arrived = {0};
  for (int p = 0; p < map->peer_count; p++) arrived.count += incoming[p];
  particle *next = arrived.items = heap_allocate(arrived.count, sizeof(particle));
  for (int p = 0; p < map->peer_count; p++) {
    if (incoming[p]) comm_receive(&local->halo.transfers, map->peers[p].rank, next, incoming[p], sizeof(particle));
    if (counts[p]) comm_send(&local->halo.transfers, map->peers[p].rank, outgoing, counts[p], sizeof(particle));
    next += incoming[p];
    if (counts[p]) outgoing += counts[p];
  }
  halo_wait_for_peers(local);
  free(incoming);
  return arrived;
}

spume_status migration_exchange(subdomain *local, uint32_t *outgoing_count) {
  workspace *space = &local->space;
  particle_array outgoing = {0};
  uint64_t *counts = heap_allocate(local->map.peer_count, sizeof *counts);
  spume_status status = download_outgoing(space, &outgoing);
  *outgoing_count = (uint32_t)outgoing.count;
  uint32_t outgoing_walls = 0;
  for (size_t k = 0; k < outgoing.count; k++) outgoing_walls += record_is_wall(&outgoing.items[k].state);
  const departures departed = remove_departed(local, &outgoing);
  if (status == SPUME_OK) status = sort_by_peer(local, &outgoing, counts);
  const particle_array incoming = exchange_with_peers(local, outgoing.items, counts);

  /* The incoming overwrite the halo, which is out of date. Until all ranks have room for theirs, nothing is changed. */
  memory_extents needs = subdomain_needs(local);
  needs.particles = MAX(needs.particles, subdomain_owned(local) + incoming.count);
  if (status == SPUME_OK) status = workspace_reserve(space, &needs);
  status = subdomain_allreduce(local, status, departed.counts, 1, departed.sums);
  local->departures.escaped_shape = (uint32_t)departed.counts[ESCAPED_SHAPE];
  if (local->departures.escaped_shape) status = status_fail(SPUME_UNSTABLE, "a wall has left the domain.");
  if (status == SPUME_OK) {
    count_departed(local, &departed);
    local->walls -= outgoing_walls;
    subdomain_import(local, incoming.items, incoming.count);
  }
  free(incoming.items);
  free(departed.counts);
  free(outgoing.items);
  free(counts);
  return status;
}

static void deliver_to_owners(const cell_grid *grid, const partition *decomposition, uint64_t owned,
                              particle_array *array) {
  const int me = comm_rank();
  size_t *starts = heap_allocate((size_t)decomposition->ranks + 2, sizeof *starts);
  int *owners = heap_allocate(array->count, sizeof *owners);
  for (size_t k = 0; k < array->count; k++) {
    owners[k] = migration_owner(grid, decomposition, &array->items[k]);
    if (owners[k] != me) starts[owners[k] + 2]++;
  }
  for (int rank = 2; rank < decomposition->ranks + 2; rank++) starts[rank] += starts[rank - 1];
  particle *outgoing = heap_resize(NULL, starts[decomposition->ranks + 1], sizeof *outgoing);
  size_t kept = 0;
  for (size_t k = 0; k < array->count; k++)
    *(owners[k] == me ? &array->items[kept++] : &outgoing[starts[owners[k] + 1]++]) = array->items[k];
  free(owners);

  comm_transfers transfers = {0};
  for (int rank = 0; rank < decomposition->ranks; rank++)
    if (starts[rank + 1] > starts[rank])
      comm_send_unannounced(&transfers, rank, outgoing + starts[rank], starts[rank + 1] - starts[rank],
                            sizeof(particle));
  *array = (particle_array){heap_resize(array->items, owned, sizeof(particle)), owned};
  while (kept < owned) kept += comm_receive_unannounced(array->items + kept, owned - kept, sizeof(particle));
  comm_wait(&transfers);
  comm_transfers_release(&transfers);
  free(outgoing);
  free(starts);
}

void migration_redistribute(subdomain *local, const partition *decomposition, uint64_t owned, particle_array *array) {
  const departures departed = remove_departed(local, array);
  comm_allreduce(SPUME_OK, departed.counts, 1, departed.sums);
  count_departed(local, &departed);
  free(departed.counts);
  deliver_to_owners(&local->space.context.grid, decomposition, owned, array);
}
