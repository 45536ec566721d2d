/* Making the halo anew after a sort. The device lists what each peer gets, and makes the halo's cell table from the
 * particles that come, so no empty cell costs a byte. In turn: count, send, halo_wait() and complete. */
#pragma once

#include "domain/subdomain.h"

/* Waits for the sort, and finds where the edge starts. A failure of the device shows later. A rank that
 * `has_failed` only keeps its peers from waiting. */
void new_halo_count(subdomain *local, bool has_failed);

/* Collective among peers. Makes room, which may grow the buffers and drop the lists, and starts the exchange. With no
 * `references` the reference positions are sent too. */
spume_status new_halo_send(subdomain *local, const reference_arguments *references);

/* Queues the cell table on the edge queue. False if there is no halo, because this rank or a peer has failed. */
bool new_halo_complete(subdomain *local);

/* Clears what no pass sends of the walls. For the main queue, once the buffers have stopped growing. */
void new_halo_clear_walls(subdomain *local);
