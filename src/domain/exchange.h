/* Moves the device's send buffer to other ranks, and theirs to its receive buffer, while the device works on.
 *
 * A burst is all that goes to one rank. It travels in pieces, so that where it must pass through the host, the
 * download, the network and the upload overlap. Packing and unpacking are the caller's, on the edge queue.
 * A rank whose device has failed, or that has no room, still takes part: it sends empty pieces and drops what comes. */
#pragma once

#include "backend/workspace.h"
#include "comm/comm.h"

/* The device's events: the receive buffer and its staging are free again; a rebuild has the interior's lists; and one
 * for each piece that is ready to be sent. */
enum { EVENT_UNPACKED, EVENT_INTERIOR_LISTS, EVENT_FIRST_PIECE };

/* In either buffer the bursts lie one after another. Both ranks know the sizes. */
typedef struct {
  int rank;
  size_t bytes[2]; /* by SENT and RECEIVED */
} exchange_burst;

typedef struct exchange_piece exchange_piece;

/* Starts zeroed, but for the first member. */
typedef struct {
  bool is_direct; /* MPI reads and writes the device's memory itself */
  char *staging;  /* otherwise it uses this: one half for each direction */
  size_t staging_bytes;

  bool has_room, has_posted_receives;
  bool is_whole; /* all that was expected is in the receive buffer */
  exchange_piece *pieces[2];
  int counts[2], posted_sends, arrivals;
  comm_transfers transfers[2];
  char *sink;

  uint64_t messages, bytes; /* sent */
  double seconds;           /* that the host spent here */
} exchange_state;

/* Makes sure that `bytes` can be staged each way. After a failure the old size stays. */
spume_status exchange_reserve(exchange_state *exchange, workspace *space, size_t bytes);
void exchange_release(exchange_state *exchange, workspace *space);

/* Once the packing is queued, and the last exchange has ended. */
void exchange_start(exchange_state *exchange, workspace *space, const exchange_burst *bursts, int count, bool has_room);

/* Each of these moves the pieces on. The first returns at once, and is true when all have left and arrived. The second
 * returns once MPI has them all, so that a peer can go on while this rank blocks elsewhere. */
bool exchange_poll(exchange_state *exchange, workspace *space);
void exchange_flush(exchange_state *exchange, workspace *space);
void exchange_wait(exchange_state *exchange, workspace *space);

/* Once all have arrived, and any unpacking is queued. */
void exchange_end(exchange_state *exchange, workspace *space);

/* A blocking swap of `size` bytes of the host's with each of `ranks`. */
void exchange_headers(exchange_state *exchange, const int *ranks, int count, const void *outgoing, void *incoming,
                      size_t size);
