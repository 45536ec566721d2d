/* The halo: copies of the peers' edge particles, and keeping them up to date. An exchange sends each peer one burst,
 * with the words that have changed and are now needed. Every rank takes part, even one whose device has failed.
 *
 * Packing and unpacking run on the edge queue. */
#pragma once

#include "domain/subdomain.h"

/* Starts an exchange of what is out of date of `fields`, if anything is, once any earlier one has ended. The edge queue
 * must by now follow the work that wrote them. */
void halo_request(subdomain *local, field_set fields);

/* Starts an exchange of a given message. */
void halo_send(subdomain *local, const halo_message *message, bool has_room);

/* These move an exchange on, as those of domain/exchange.h do, and queue its unpacking once it has arrived. */
bool halo_poll(subdomain *local);
void halo_flush(subdomain *local);
void halo_wait(subdomain *local);

/* halo_wait(), after which work on the main queue may read the halo and change the edge. */
void halo_finish(subdomain *local);

/* For work on the main queue that reads the halo of `fields`. An exchange of other fields stays under way. */
void halo_update(subdomain *local, field_set fields);

void halo_outdate(subdomain *local, const halo_words *changed);

/* For a field that an item kernel is about to change. */
void halo_outdate_field(subdomain *local, field_id field);

/* Swaps the arrays of two fields of one type, with their halos. */
void swap_fields(subdomain *local, field_id one, field_id other);
