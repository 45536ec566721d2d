/* The halo: copies of the peers' edge particles, one message per peer and exchange. */
#pragma once

#include "domain/subdomain.h"

/* After a sort: learns what each peer sends, and makes room for it. Every rank takes part, even one that has failed. */
spume_status halo_arrange(subdomain *local);

/* An exchange of `records`, whose edge particles must be queued by now, in steps between which other work can go:
 * halo_pack() only queues, halo_post() waits for that and starts the messages, and halo_finish() waits for any. */
void halo_pack(subdomain *local, record *records);
void halo_post(subdomain *local, record *records);
void halo_finish(subdomain *local);

/* All three. */
void halo_exchange(subdomain *local, record *records);

/* These move the messages under way on, without waiting or to their end, and count the time. */
bool halo_has_arrived(subdomain *local);
void halo_wait_for_peers(subdomain *local);
