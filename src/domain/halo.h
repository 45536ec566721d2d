/* The halo: copies of the peers' edge particles. An exchange takes any set of fields, in one message per peer.
 * Every rank takes part in these calls, even one whose device has failed. */
#pragma once

#include "domain/subdomain.h"

/* After a sort: learns what each peer sends, and makes room for it. */
spume_status halo_arrange(subdomain *local);

/* An exchange of fields whose edge particles must be queued by now, in steps between which other work can go:
 * halo_pack() only queues, halo_post() waits for that and starts the messages, and halo_finish() waits for any. */
void halo_pack(subdomain *local, field_set fields);
void halo_post(subdomain *local, field_set fields);
void halo_finish(subdomain *local);

/* All three, for those of the fields whose halo is out of date. */
void halo_update(subdomain *local, field_set fields);

/* For a field that an item kernel is about to change. */
void halo_outdate(subdomain *local, field_set fields);

/* Swaps the arrays of two fields of one type, with their halos, once any exchange has finished. */
void swap_fields(subdomain *local, field_id one, field_id other);

/* These move the messages under way on, without waiting or to their end, and count the time. */
bool halo_has_arrived(subdomain *local);
void halo_wait_for_peers(subdomain *local);
