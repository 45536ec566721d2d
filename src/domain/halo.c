#include "domain/halo.h"

#include "base/heap.h"

#include <stdlib.h>

static uint32_t particle_words(const halo_message *message, int kind) {
  return message->leading_words[kind] + words_count(&message->words.kinds[kind]);
}

/* Packs or unpacks each kind that has anything in the message. */
static void run_on_kinds(subdomain *local, const halo_message *message, int side) {
  const halo_burst *first = local->halo.bursts, *end = first + local->map.peer_count;
  halo_arguments arguments = {.sets_references = message->sets_references, .references = message->references};
  for (int kind = 0; kind < HALO_KINDS; kind++) arguments.lengths[kind] = particle_words(message, kind);
  for (int kind = 0; kind < HALO_KINDS; kind++) {
    if (arguments.lengths[kind] == 0) continue;
    arguments.kind = (uint32_t)kind;
    arguments.leading_words = message->leading_words[kind];
    arguments.masks = message->words.kinds[kind];
    workspace_run_on(&local->space, QUEUE_EDGE,
                     side == SENT ? CALL(pack_halo, arguments) : CALL(unpack_halo, arguments), first->first[side][kind],
                     end->first[side][kind]);
  }
}

static size_t burst_bytes(const halo_message *message, const halo_burst *burst, int side) {
  size_t words = 0;
  for (int kind = 0; kind < HALO_KINDS; kind++)
    words += (size_t)particle_words(message, kind) * (burst[1].first[side][kind] - burst[0].first[side][kind]);
  return words * sizeof(message_word);
}

void halo_send(subdomain *local, const halo_message *message, bool has_room) {
  halo_state *halo = &local->halo;
  if (has_room) run_on_kinds(local, message, SENT);
  exchange_burst *bursts = heap_allocate(local->map.peer_count, sizeof *bursts);
  for (int p = 0; p < local->map.peer_count; p++) {
    bursts[p].rank = local->peer_ranks[p];
    for (int side = SENT; side <= RECEIVED; side++)
      bursts[p].bytes[side] = burst_bytes(message, &halo->bursts[p], side);
    halo->bursts_sent += bursts[p].bytes[SENT] > 0;
    halo->bytes_sent += bursts[p].bytes[SENT];
  }
  exchange_start(&local->exchange, &local->space, bursts, local->map.peer_count, has_room);
  free(bursts);
  halo->exchanges++;
  halo->is_in_flight = true;
  halo->in_flight = *message;
  memcpy(halo->destinations, local->space.context.buffers.fields, sizeof halo->destinations);
}

void halo_request(subdomain *local, field_set fields) {
  halo_message message = {0};
  uint32_t words = 0;
  for (int kind = 0; kind < HALO_KINDS; kind++) {
    uint8_t *stale = local->halo.stale.kinds[kind].of;
    for (field_id field = 0; field < FIELD_COUNT; field++) {
      if (!field_set_has(fields, field)) continue;
      message.words.kinds[kind].of[field] = stale[field];
      stale[field] = 0;
    }
    words += particle_words(&message, kind);
  }
  if (words == 0 || local->map.peer_count == 0) return;
  halo_wait(local);
  halo_send(local, &message, true);
}

/* Into the arrays that the fields had when they were packed, whatever has been swapped since. */
static void unpack(subdomain *local) {
  halo_state *halo = &local->halo;
  device_buffers *buffers = &local->space.context.buffers;
  const device_buffers present = *buffers;
  memcpy(buffers->fields, halo->destinations, sizeof halo->destinations);
  if (local->exchange.is_whole) run_on_kinds(local, &halo->in_flight, RECEIVED);
  *buffers = present;
  exchange_end(&local->exchange, &local->space);
  halo->is_in_flight = false;
}

bool halo_poll(subdomain *local) {
  if (local->halo.is_in_flight && exchange_poll(&local->exchange, &local->space)) unpack(local);
  return !local->halo.is_in_flight;
}

void halo_flush(subdomain *local) {
  if (local->halo.is_in_flight) exchange_flush(&local->exchange, &local->space);
}

void halo_wait(subdomain *local) {
  if (!local->halo.is_in_flight) return;
  exchange_wait(&local->exchange, &local->space);
  unpack(local);
}

void halo_finish(subdomain *local) {
  if (local->map.peer_count == 0) return;
  halo_wait(local);
  workspace_order(&local->space, QUEUE_MAIN, QUEUE_EDGE);
}

static bool holds_any(const halo_words *words, field_set fields) {
  for (int kind = 0; kind < HALO_KINDS; kind++)
    for (field_id field = 0; field < FIELD_COUNT; field++)
      if (field_set_has(fields, field) && words->kinds[kind].of[field]) return true;
  return false;
}

void halo_update(subdomain *local, field_set fields) {
  const halo_state *halo = &local->halo;
  if (local->map.peer_count == 0) return;
  /* Records may be travelling as the spare ones. */
  const field_set travelling = field_set_has(fields, FIELD_RECORDS) ? fields | FIELD(SPARE_RECORDS) : fields;
  if (halo->is_in_flight && !holds_any(&halo->stale, fields) && !holds_any(&halo->in_flight.words, travelling)) return;
  workspace_order(&local->space, QUEUE_EDGE, QUEUE_MAIN);
  halo_request(local, fields);
  halo_finish(local);
}

void halo_outdate(subdomain *local, const halo_words *changed) {
  for (int kind = 0; kind < HALO_KINDS; kind++)
    for (field_id field = 0; field < FIELD_COUNT; field++)
      local->halo.stale.kinds[kind].of[field] |= changed->kinds[kind].of[field];
}

void halo_outdate_field(subdomain *local, field_id field) {
  halo_finish(local);
  for (int kind = 0; kind < HALO_KINDS; kind++)
    local->halo.stale.kinds[kind].of[field] |= words_that_change(local->space.context.physics.terms, field, kind);
}

void swap_fields(subdomain *local, field_id one, field_id other) {
  void **fields = local->space.context.buffers.fields, *former = fields[one];
  fields[one] = fields[other];
  fields[other] = former;
  for (int kind = 0; kind < HALO_KINDS; kind++) {
    uint8_t *stale = local->halo.stale.kinds[kind].of, words = stale[one];
    stale[one] = stale[other];
    stale[other] = words;
  }
}
