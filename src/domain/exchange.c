#include "domain/exchange.h"

#include "base/clock.h"
#include "base/heap.h"

#include <stdlib.h>

/* A host's piece is under the size from which MPI over TCP asks the receiver first, as the answer would queue behind
 * the halo that goes the other way. */
enum { HOST_PIECE_BYTES = 60 << 10, DIRECT_PIECE_BYTES = 1 << 30 };

struct exchange_piece {
  int rank, previous; /* the piece before it in its burst, or -1 */
  size_t offset, bytes;
  bool has_arrived;
};

spume_status exchange_reserve(exchange_state *exchange, workspace *space, size_t bytes) {
  backend *device = space->device;
  if (exchange->is_direct || 2 * bytes <= exchange->staging_bytes) return SPUME_OK;
  const size_t half = (bytes + bytes / 4 + BUFFER_ALIGNMENT) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
  char *staging = device->allocate_staging(device, 2 * half);
  if (!staging) {
    TRY(workspace_wait(space, QUEUE_MAIN));
    return status_fail(SPUME_DOES_NOT_FIT, "the host cannot pin memory for the halo. Ask for more memory per task.");
  }
  if (exchange->staging) workspace_wait(space, QUEUE_UPLOAD);
  device->release_staging(device, exchange->staging);
  exchange->staging = staging;
  exchange->staging_bytes = 2 * half;
  return SPUME_OK;
}

void exchange_release(exchange_state *exchange, workspace *space) {
  space->device->release_staging(space->device, exchange->staging);
  for (int side = SENT; side <= RECEIVED; side++) {
    comm_transfers_release(&exchange->transfers[side]);
    free(exchange->pieces[side]);
  }
}

/* The bursts take turns, so that no peer waits for all the others. */
static void cut_into_pieces(exchange_state *exchange, int side, const exchange_burst *bursts, int count, size_t size) {
  size_t total = 0;
  for (int b = 0; b < count; b++) total += (bursts[b].bytes[side] + size - 1) / size;
  exchange_piece *pieces = exchange->pieces[side] = heap_resize(exchange->pieces[side], total, sizeof *pieces);
  int *last = heap_allocate(count, sizeof *last), made = 0;
  for (size_t done = 0; (size_t)made < total; done += size) {
    size_t start = 0;
    for (int b = 0; b < count; start += bursts[b++].bytes[side]) {
      if (done >= bursts[b].bytes[side]) continue;
      pieces[made] = (exchange_piece){.rank = bursts[b].rank,
                                      .previous = done ? last[b] : -1,
                                      .offset = start + done,
                                      .bytes = MIN(size, bursts[b].bytes[side] - done)};
      last[b] = made++;
    }
  }
  exchange->counts[side] = made;
  free(last);
}

static char *device_buffer(const workspace *space, int side) {
  return (char *)(side == SENT ? space->context.buffers.send_buffer : space->context.buffers.receive_buffer);
}

/* What MPI is given. */
static char *message_buffer(const exchange_state *exchange, const workspace *space, int side) {
  if (exchange->is_direct) return device_buffer(space, side);
  return exchange->staging + (side == SENT ? 0 : exchange->staging_bytes / 2);
}

void exchange_start(exchange_state *exchange, workspace *space, const exchange_burst *bursts, int count,
                    bool has_room) {
  backend *device = space->device;
  const size_t size = device->is_host       ? HOST_PIECE_BYTES
                      : exchange->is_direct ? DIRECT_PIECE_BYTES
                                            : STAGED_PIECE_BYTES;
  for (int side = SENT; side <= RECEIVED; side++) cut_into_pieces(exchange, side, bursts, count, size);
  exchange->has_room = exchange->is_whole = has_room;
  exchange->has_posted_receives = false;
  exchange->posted_sends = exchange->arrivals = 0;
  for (int k = 0; k < exchange->counts[SENT] && has_room; k++) {
    const exchange_piece *piece = &exchange->pieces[SENT][k];
    if (!exchange->is_direct)
      device->download(device, QUEUE_EDGE, exchange->staging + piece->offset,
                       device_buffer(space, SENT) + piece->offset, piece->bytes);
    device->record(device, QUEUE_EDGE, EVENT_FIRST_PIECE + (uint32_t)k);
  }
}

static void post_receives(exchange_state *exchange, workspace *space) {
  const event_state unpacked = space->device->query(space->device, EVENT_UNPACKED);
  if (unpacked == EVENT_PENDING) return;
  const exchange_piece *pieces = exchange->pieces[RECEIVED], *end = pieces + exchange->counts[RECEIVED];
  if (unpacked == EVENT_DEVICE_FAILED || !exchange->has_room) {
    size_t bytes = 0;
    for (const exchange_piece *piece = pieces; piece < end; piece++) bytes += piece->bytes;
    exchange->sink = heap_resize(NULL, bytes, 1);
    exchange->is_whole = false;
  }
  for (const exchange_piece *piece = pieces; piece < end; piece++)
    comm_receive_piece(&exchange->transfers[RECEIVED], piece->rank,
                       (exchange->sink ? exchange->sink : message_buffer(exchange, space, RECEIVED)) + piece->offset,
                       piece->bytes);
  exchange->has_posted_receives = true;
}

static void post_sends(exchange_state *exchange, workspace *space) {
  for (; exchange->posted_sends < exchange->counts[SENT]; exchange->posted_sends++) {
    const exchange_piece *piece = &exchange->pieces[SENT][exchange->posted_sends];
    const event_state ready = space->device->query(space->device, EVENT_FIRST_PIECE + (uint32_t)exchange->posted_sends);
    if (ready == EVENT_PENDING) return;
    if (ready == EVENT_PASSED && exchange->has_room)
      comm_send_piece(&exchange->transfers[SENT], piece->rank, message_buffer(exchange, space, SENT) + piece->offset,
                      piece->bytes);
    else
      comm_send_piece(&exchange->transfers[SENT], piece->rank, NULL, 0);
    exchange->messages++;
    exchange->bytes += piece->bytes;
  }
}

static void take_arrivals(exchange_state *exchange, workspace *space) {
  exchange_piece *pieces = exchange->pieces[RECEIVED];
  for (int k = 0; k < exchange->counts[RECEIVED]; k++) {
    exchange_piece *piece = &pieces[k];
    size_t bytes;
    if (piece->has_arrived || (piece->previous >= 0 && !pieces[piece->previous].has_arrived)) continue;
    if (!comm_piece_has_arrived(&exchange->transfers[RECEIVED], k, &bytes)) continue;
    piece->has_arrived = true;
    exchange->arrivals++;
    exchange->is_whole &= bytes == piece->bytes;
    if (exchange->is_direct || !exchange->is_whole) continue;
    space->device->upload_staging(space->device, QUEUE_UPLOAD, device_buffer(space, RECEIVED) + piece->offset,
                                  message_buffer(exchange, space, RECEIVED) + piece->offset, bytes);
    if (exchange->arrivals == exchange->counts[RECEIVED]) workspace_order(space, QUEUE_EDGE, QUEUE_UPLOAD);
  }
}

static bool all_are_posted(const exchange_state *exchange) {
  return exchange->has_posted_receives && exchange->posted_sends == exchange->counts[SENT];
}

bool exchange_poll(exchange_state *exchange, workspace *space) {
  const double start = clock_seconds();
  if (!exchange->has_posted_receives) post_receives(exchange, space);
  post_sends(exchange, space);
  if (exchange->has_posted_receives) take_arrivals(exchange, space);
  const bool has_sent = comm_progress(&exchange->transfers[SENT]);
  exchange->seconds += clock_seconds() - start;
  return has_sent && all_are_posted(exchange) && exchange->arrivals == exchange->counts[RECEIVED];
}

void exchange_flush(exchange_state *exchange, workspace *space) {
  while (!all_are_posted(exchange)) exchange_poll(exchange, space);
}

void exchange_wait(exchange_state *exchange, workspace *space) {
  const double before = exchange->seconds, start = clock_seconds();
  while (!exchange_poll(exchange, space)) continue;
  exchange->seconds = before + clock_seconds() - start;
}

void exchange_end(exchange_state *exchange, workspace *space) {
  space->device->record(space->device, QUEUE_EDGE, EVENT_UNPACKED);
  exchange->transfers[RECEIVED].count = 0;
  free(exchange->sink);
  exchange->sink = NULL;
}

void exchange_headers(exchange_state *exchange, const int *ranks, int count, const void *outgoing, void *incoming,
                      size_t size) {
  const double start = clock_seconds();
  comm_transfers *transfers = &exchange->transfers[SENT];
  for (int k = 0; k < count; k++) {
    comm_receive(transfers, ranks[k], (char *)incoming + k * size, 1, size);
    comm_send(transfers, ranks[k], (const char *)outgoing + k * size, 1, size);
  }
  comm_wait(transfers);
  exchange->messages += (uint64_t)count;
  exchange->bytes += (uint64_t)count * size;
  exchange->seconds += clock_seconds() - start;
}
