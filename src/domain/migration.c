#include "domain/migration.h"

#include "base/heap.h"

#include <stdlib.h>

migrant_arguments migration_format(const subdomain *local) {
  const field_set in_use = local->space.extents.fields;
  return (migrant_arguments){.masks = words_of_fields(fields_that_migrate(in_use)),
                             .length = (uint32_t)(migrant_bytes(in_use) / sizeof(message_word)),
                             .first = subdomain_owned(local)};
}

void migration_transfer(subdomain *local, const exchange_burst *bursts, int count) {
  workspace *space = &local->space;
  size_t particles[2] = {0};
  for (int b = 0; b < count; b++)
    for (int side = SENT; side <= RECEIVED; side++)
      particles[side] += bursts[b].bytes[side] / migrant_bytes(space->extents.fields);
  local->migrants_sent += particles[SENT];
  exchange_start(&local->exchange, space, bursts, count, true);
  exchange_wait(&local->exchange, space);
  const uint32_t incoming = local->exchange.is_whole ? (uint32_t)particles[RECEIVED] : 0;
  workspace_run_on(space, QUEUE_EDGE, CALL(unpack_migrant, migration_format(local)), 0, incoming);
  exchange_end(&local->exchange, space);
  space->context.owned += incoming;
}

/* Returns how many leave. */
static uint32_t exchange_with_peers(subdomain *local, const migrant_counts *outgoing) {
  const int peers = local->map.peer_count;
  const size_t bytes = migrant_bytes(local->space.extents.fields);
  migrant_counts *incoming = heap_allocate(peers, sizeof *incoming);
  exchange_burst *bursts = heap_allocate(peers, sizeof *bursts);
  exchange_headers(&local->exchange, local->peer_ranks, peers, outgoing, incoming, sizeof *incoming);
  uint32_t leaving = 0;
  for (int p = 0; p < peers; p++) {
    bursts[p] = (exchange_burst){local->peer_ranks[p], {outgoing[p].count * bytes, incoming[p].count * bytes}};
    leaving += outgoing[p].count;
    local->walls += incoming[p].walls - outgoing[p].walls;
  }
  migration_transfer(local, bursts, peers);
  workspace_order(&local->space, QUEUE_MAIN, QUEUE_EDGE);
  free(bursts);
  free(incoming);
  return leaving;
}

outgoing_counts migration_exchange(subdomain *local) {
  workspace *space = &local->space;
  const size_t bytes = space->context.peers * sizeof(migrant_counts);
  migrant_counts *outgoing = (migrant_counts *)space->staging;
  if (bytes) {
    workspace_run(space, CALL(pack_migrant, migration_format(local)), local->halo.edge_first, subdomain_owned(local));
    space->device->download(space->device, QUEUE_MAIN, outgoing, space->context.buffers.migrants, bytes);
  }
  if (workspace_read_counters(space) != SPUME_OK) memset(outgoing, 0, bytes);
  return (outgoing_counts){bytes ? exchange_with_peers(local, outgoing) : 0, space->counters->departing};
}
