#include "domain/halo.h"

#include "base/clock.h"
#include "base/heap.h"

#include <stdlib.h>

void halo_wait_for_peers(subdomain *local) {
  const double start = clock_seconds();
  comm_wait(&local->transfers);
  local->seconds_on_halos += clock_seconds() - start;
}

bool halo_has_arrived(subdomain *local) {
  const double start = clock_seconds();
  const bool is_complete = comm_progress(&local->transfers);
  local->seconds_on_halos += clock_seconds() - start;
  return is_complete;
}

/* The host's copy of the cell tables that the ranks tell each other. */
typedef struct {
  size_t row, edge_cell, halo_cell, halo_cells;
  uint32_t *edge_starts;
  uint32_t *sent_ends, *halo_ends; /* each cell's end, counted from the start of its burst */
  send_strip *strips;
  uint32_t strip_count;
} halo_tables;

/* No cell of the edge or the halo is sparse. */
static uint32_t *starts_from(const workspace *space, size_t cell) {
  return space->data.buffers.cell_starts + stage_dense_slot(&space->data, (uint32_t)cell);
}

static void describe_bursts(subdomain *local, halo_tables *tables) {
  const subdomain_map *map = &local->map;
  uint32_t *ends = tables->sent_ends;
  local->sent = 0;
  for (int p = 0; p < map->peer_count; p++) {
    const subdomain_map_peer *peer = &map->peers[p];
    halo_burst *burst = &local->bursts[p];
    const uint32_t *message = ends;
    burst->send_first = local->sent;
    for (uint32_t k = 0; k < peer->send_line_count; k++) {
      const uint32_t *starts = &tables->edge_starts[peer->send_lines[k] * tables->row - tables->edge_cell];
      for (size_t cell = 1; cell <= tables->row; cell++)
        *ends++ = local->sent - burst->send_first + starts[cell] - starts[0];
      if (starts[tables->row] > starts[0]) tables->strips[tables->strip_count++] = (send_strip){starts[0], local->sent};
      local->sent += starts[tables->row] - starts[0];
    }
    burst->send_count = local->sent - burst->send_first;
    comm_receive(&local->transfers, peer->rank,
                 &tables->halo_ends[peer->first_halo_line * tables->row - tables->halo_cell],
                 peer->halo_line_count * tables->row, sizeof *ends);
    comm_send(&local->transfers, peer->rank, message, (size_t)(ends - message), sizeof *ends);
  }
  halo_wait_for_peers(local);
}

static void place_bursts(subdomain *local, halo_tables *tables) {
  local->halo = 0;
  for (int p = 0; p < local->map.peer_count; p++) {
    const subdomain_map_peer *peer = &local->map.peers[p];
    uint32_t *ends = &tables->halo_ends[peer->first_halo_line * tables->row - tables->halo_cell];
    const size_t cells = peer->halo_line_count * tables->row;
    local->bursts[p].receive_first = local->halo;
    local->bursts[p].receive_count = ends[cells - 1];
    for (size_t cell = 0; cell < cells; cell++) ends[cell] += local->space.data.owned + local->halo;
    local->halo += local->bursts[p].receive_count;
  }
}

static spume_status reserve_staging(subdomain *local) {
  backend *device = local->space.device;
  const size_t needed = (size_t)local->sent + local->halo;
  if (local->is_direct || (local->staging && needed <= local->staging_records)) return SPUME_OK;
  device->release_staging(device, local->staging);
  local->staging_records = needed + needed / 4;
  local->staging = device->allocate_staging(device, local->staging_records * sizeof(record));
  if (local->staging) return SPUME_OK;
  TRY(device->wait(device, QUEUE_MAIN));
  return status_fail(SPUME_DOES_NOT_FIT, "the host cannot pin memory for the halo. Ask for more memory per task.");
}

static spume_status install_tables(subdomain *local, const halo_tables *tables) {
  workspace *space = &local->space;
  backend *device = space->device;
  const memory_extents needs = subdomain_needs(local);
  TRY(workspace_reserve(space, &needs));
  TRY(reserve_staging(local));
  device->upload(device, QUEUE_MAIN, starts_from(space, tables->halo_cell + 1), tables->halo_ends,
                 tables->halo_cells * sizeof *tables->halo_ends);
  device->upload(device, QUEUE_MAIN, space->data.buffers.strips, tables->strips,
                 tables->strip_count * sizeof *tables->strips);
  space->data.strip_count = tables->strip_count;
  local->edge_first = tables->edge_starts[0] / SLICE_PARTICLES * SLICE_PARTICLES;
  return SPUME_OK;
}

spume_status halo_arrange(subdomain *local) {
  const subdomain_map *map = &local->map;
  workspace *space = &local->space;
  if (map->peer_count == 0) return SPUME_OK;
  const size_t row = (size_t)space->data.grid.cells[FAST];
  halo_tables tables = {.row = row,
                        .edge_cell = map->interior_lines * row,
                        .halo_cell = map->owned_lines * row,
                        .halo_cells = (map->line_count - map->owned_lines) * row};
  const size_t edge_starts = tables.halo_cell - tables.edge_cell + 1;
  tables.edge_starts = heap_allocate(edge_starts, sizeof *tables.edge_starts);
  tables.sent_ends = heap_allocate(space->extents.sent_lines * row, sizeof *tables.sent_ends);
  tables.halo_ends = heap_allocate(tables.halo_cells, sizeof *tables.halo_ends);
  tables.strips = heap_allocate(space->extents.sent_lines, sizeof *tables.strips);

  spume_status status = workspace_read(space, tables.edge_starts, starts_from(space, tables.edge_cell),
                                       edge_starts * sizeof *tables.edge_starts);
  describe_bursts(local, &tables);
  place_bursts(local, &tables);
  if (status == SPUME_OK) status = install_tables(local, &tables);
  free(tables.edge_starts);
  free(tables.sent_ends);
  free(tables.halo_ends);
  free(tables.strips);
  return status;
}

void halo_pack(subdomain *local, record *records) {
  workspace *space = &local->space;
  backend *device = space->device;
  record *read_by_pass = space->data.records;
  device->order(device, QUEUE_EDGE, QUEUE_MAIN);
  space->data.records = records;
  workspace_run(space, QUEUE_EDGE, STAGE_PACK, 0, local->sent);
  space->data.records = read_by_pass;
  if (!local->is_direct)
    device->download(device, QUEUE_EDGE, local->staging, space->data.buffers.send_records,
                     local->sent * sizeof(record));
}

void halo_post(subdomain *local, record *records) {
  workspace *space = &local->space;
  /* The wait also covers the last upload from the staging, which the receives are about to overwrite. */
  space->device->wait(space->device, QUEUE_EDGE);
  const double start = clock_seconds();
  const record *outgoing = local->is_direct ? space->data.buffers.send_records : local->staging;
  record *incoming = local->is_direct ? records + space->data.owned : local->staging + local->sent;
  for (int p = 0; p < local->map.peer_count; p++) {
    const halo_burst *burst = &local->bursts[p];
    const int peer = local->map.peers[p].rank;
    comm_receive(&local->transfers, peer, incoming + burst->receive_first, burst->receive_count, sizeof(record));
    comm_send(&local->transfers, peer, outgoing + burst->send_first, burst->send_count, sizeof(record));
    local->messages++;
  }
  local->seconds_on_halos += clock_seconds() - start;
  local->awaited = records;
  local->exchanges++;
  local->bytes_sent += local->sent * sizeof(record);
}

void halo_finish(subdomain *local) {
  backend *device = local->space.device;
  record *records = local->awaited;
  if (!records) return;
  local->awaited = NULL;
  halo_wait_for_peers(local);
  if (local->is_direct) return;
  device->upload(device, QUEUE_EDGE, records + local->space.data.owned, local->staging + local->sent,
                 local->halo * sizeof(record));
  device->order(device, QUEUE_MAIN, QUEUE_EDGE);
}

void halo_exchange(subdomain *local, record *records) {
  if (local->map.peer_count == 0) return;
  halo_pack(local, records);
  halo_post(local, records);
  halo_finish(local);
}
