/* Rebuilding the neighbour lists: migration, the sort, the halo and the search. These grow the buffers if need be.
 * After SPUME_DOES_NOT_FIT the owned particles are still whole, if the buffers are. */
#pragma once

#include "domain/subdomain.h"

/* Collective. Sets each reference position `lead` seconds ahead of its particle, and sends the particle to the rank
 * that owns it. */
spume_status rebuild_lists(subdomain *local, double lead);

/* Collective, for a subdomain that has just been filled. The reference positions stay, and so do the lists' contents.
 */
spume_status rebuild_after_import(subdomain *local);

/* The length of each owned particle's list. Not collective. */
spume_status rebuild_read_list_lengths(subdomain *local, uint16_t *lengths);
