#include "domain/halo.h"

#include "base/clock.h"
#include "base/heap.h"

#include <stdlib.h>

void halo_wait_for_peers(subdomain *local) {
  const double start = clock_seconds();
  comm_wait(&local->halo.transfers);
  local->halo.seconds += clock_seconds() - start;
}

bool halo_has_arrived(subdomain *local) {
  const double start = clock_seconds();
  const bool is_complete = comm_progress(&local->halo.transfers);
  local->halo.seconds += clock_seconds() - start;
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
  return space->context.buffers.cell_starts + context_dense_slot(&space->context, (uint32_t)cell);
}

static void describe_bursts(subdomain *local, halo_tables *tables) {
  const subdomain_map *map = &local->map;
  uint32_t *ends = tables->sent_ends;
  local->halo.sent = 0;
  for (int p = 0; p < map->peer_count; p++) {
    const subdomain_map_peer *peer = &map->peers[p];
    halo_burst *burst = &local->halo.bursts[p];
    const uint32_t *message = ends;
    burst->send_first = local->halo.sent;
    for (uint32_t k = 0; k < peer->send_line_count; k++) {
      const uint32_t *starts = &tables->edge_starts[peer->send_lines[k] * tables->row - tables->edge_cell];
      for (size_t cell = 1; cell <= tables->row; cell++)
        *ends++ = local->halo.sent - burst->send_first + starts[cell] - starts[0];
      if (starts[tables->row] > starts[0])
        tables->strips[tables->strip_count++] = (send_strip){starts[0], local->halo.sent};
      local->halo.sent += starts[tables->row] - starts[0];
    }
    burst->send_count = local->halo.sent - burst->send_first;
    comm_receive(&local->halo.transfers, peer->rank,
                 &tables->halo_ends[peer->first_halo_line * tables->row - tables->halo_cell],
                 peer->halo_line_count * tables->row, sizeof *ends);
    comm_send(&local->halo.transfers, peer->rank, message, (size_t)(ends - message), sizeof *ends);
  }
  halo_wait_for_peers(local);
}

static void place_bursts(subdomain *local, halo_tables *tables) {
  local->halo.received = 0;
  for (int p = 0; p < local->map.peer_count; p++) {
    const subdomain_map_peer *peer = &local->map.peers[p];
    uint32_t *ends = &tables->halo_ends[peer->first_halo_line * tables->row - tables->halo_cell];
    const size_t cells = peer->halo_line_count * tables->row;
    local->halo.bursts[p].receive_first = local->halo.received;
    local->halo.bursts[p].receive_count = ends[cells - 1];
    for (size_t cell = 0; cell < cells; cell++) ends[cell] += subdomain_owned(local) + local->halo.received;
    local->halo.received += local->halo.bursts[p].receive_count;
  }
}

static spume_status reserve_staging(subdomain *local) {
  backend *device = local->space.device;
  halo_state *halo = &local->halo;
  const size_t needed = (layout_section_length(halo->sent) + layout_section_length(halo->received)) *
                        fields_halo_bytes(local->space.extents.fields);
  if (halo->is_direct || (halo->staging && needed <= halo->staging_bytes)) return SPUME_OK;
  device->release_staging(device, halo->staging);
  halo->staging_bytes = needed + needed / 4;
  halo->staging = device->allocate_staging(device, halo->staging_bytes);
  if (halo->staging) return SPUME_OK;
  TRY(device->wait(device, QUEUE_MAIN));
  return status_fail(SPUME_DOES_NOT_FIT, "the host cannot pin memory for the halo. Ask for more memory per task.");
}

static spume_status install_tables(subdomain *local, const halo_tables *tables) {
  workspace *space = &local->space;
  const memory_extents needs = subdomain_needs(local);
  TRY(workspace_reserve(space, &needs));
  TRY(reserve_staging(local));
  workspace_upload(space, starts_from(space, tables->halo_cell + 1), tables->halo_ends,
                   tables->halo_cells * sizeof *tables->halo_ends);
  workspace_upload(space, space->context.buffers.strips, tables->strips, tables->strip_count * sizeof *tables->strips);
  local->halo.strip_count = tables->strip_count;
  local->halo.edge_first = tables->edge_starts[0] / SLICE_PARTICLES * SLICE_PARTICLES;
  return SPUME_OK;
}

spume_status halo_arrange(subdomain *local) {
  const subdomain_map *map = &local->map;
  workspace *space = &local->space;
  local->halo.current = 0;
  if (map->peer_count == 0) return SPUME_OK;
  const size_t row = (size_t)space->context.grid.cells[FAST];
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

static size_t message_bytes(field_set fields, uint64_t particles) {
  size_t bytes = 0;
  for (field_id field = 0; field < FIELD_COUNT; field++)
    if (field_set_has(fields, field)) bytes += particles * field_bytes(field);
  return bytes;
}

/* Where a field starts in a buffer that holds a section of `particles` for each of `fields`. */
static char *section_in(char *buffer, field_set fields, field_id field, uint32_t particles) {
  return buffer + message_bytes(fields & (((field_set)1 << field) - 1), layout_section_length(particles));
}

static char *halo_on_device(const subdomain *local, field_id field) {
  return (char *)local->space.context.buffers.fields[field] + subdomain_owned(local) * field_bytes(field);
}

static char *halo_in_staging(const halo_state *halo, field_set fields, field_id field) {
  char *after_sent = halo->staging + message_bytes(fields, layout_section_length(halo->sent));
  return section_in(after_sent, fields, field, halo->received);
}

void halo_pack(subdomain *local, field_set fields) {
  workspace *space = &local->space;
  const halo_state *halo = &local->halo;
  const uint32_t section = (uint32_t)layout_section_length(halo->sent);
  space->device->order(space->device, QUEUE_EDGE, QUEUE_MAIN);
  workspace_run_on(space, QUEUE_EDGE, CALL(pack_halo, {fields, section, halo->strip_count}), 0, halo->sent);
  if (!halo->is_direct)
    space->device->download(space->device, QUEUE_EDGE, halo->staging, space->context.buffers.send_buffer,
                            message_bytes(fields, section));
}

static void post_to_peer(subdomain *local, field_set fields, const halo_burst *burst, int peer) {
  halo_state *halo = &local->halo;
  char *packed = halo->is_direct ? local->space.context.buffers.send_buffer : halo->staging;
  comm_section outgoing[FIELD_COUNT], incoming[FIELD_COUNT];
  int count = 0;
  for (field_id field = 0; field < FIELD_COUNT; field++) {
    if (!field_set_has(fields, field)) continue;
    const size_t bytes = field_bytes(field);
    char *from = section_in(packed, fields, field, halo->sent);
    char *to = halo->is_direct ? halo_on_device(local, field) : halo_in_staging(halo, fields, field);
    outgoing[count] = (comm_section){from + burst->send_first * bytes, burst->send_count, bytes};
    incoming[count++] = (comm_section){to + burst->receive_first * bytes, burst->receive_count, bytes};
  }
  comm_receive_sections(&halo->transfers, peer, incoming, count);
  comm_send_sections(&halo->transfers, peer, outgoing, count);
  halo->messages++;
}

void halo_post(subdomain *local, field_set fields) {
  halo_state *halo = &local->halo;
  /* The wait also covers the last upload from the staging, which the receives are about to overwrite. */
  local->space.device->wait(local->space.device, QUEUE_EDGE);
  const double start = clock_seconds();
  for (int p = 0; p < local->map.peer_count; p++)
    post_to_peer(local, fields, &halo->bursts[p], local->map.peers[p].rank);
  halo->seconds += clock_seconds() - start;
  halo->in_flight = fields;
  halo->current |= fields;
  halo->exchanges++;
  halo->bytes_sent += message_bytes(fields, halo->sent);
}

void halo_finish(subdomain *local) {
  backend *device = local->space.device;
  halo_state *halo = &local->halo;
  const field_set fields = halo->in_flight;
  if (!fields) return;
  halo->in_flight = 0;
  halo_wait_for_peers(local);
  if (halo->is_direct) return;
  for (field_id field = 0; field < FIELD_COUNT; field++)
    if (field_set_has(fields, field))
      device->upload(device, QUEUE_EDGE, halo_on_device(local, field), halo_in_staging(halo, fields, field),
                     halo->received * field_bytes(field));
  device->order(device, QUEUE_MAIN, QUEUE_EDGE);
}

void halo_update(subdomain *local, field_set fields) {
  const field_set stale = fields & ~local->halo.current;
  if (!stale || local->map.peer_count == 0) return;
  halo_finish(local);
  halo_pack(local, stale);
  halo_post(local, stale);
  halo_finish(local);
}

void halo_outdate(subdomain *local, field_set fields) {
  halo_finish(local);
  local->halo.current &= ~fields;
}

void swap_fields(subdomain *local, field_id one, field_id other) {
  halo_finish(local);
  void **fields = local->space.context.buffers.fields, *former = fields[one];
  fields[one] = fields[other];
  fields[other] = former;
  if (field_set_has(local->halo.current, one) != field_set_has(local->halo.current, other))
    local->halo.current ^= (field_set)1 << one | (field_set)1 << other;
}
