/* Rebuilding the neighbour lists: migration, the sort, the halo and the search. These grow the buffers if need be.
 * After SPUME_DOES_NOT_FIT the owned particles are still whole, if the buffers are. */
#pragma once

#include "domain/subdomain.h"

/* Collective, with no exchange under way. Sets each reference position `lead` seconds ahead of its particle, and sends
 * the particle to the rank that owns it. It ends in its only reduction.
 *
 * `next` is NULL, or the pass that comes next and changes no state. Rather than idle, the rank may begin it. */
spume_status rebuild_lists(subdomain *local, double lead, const kernel_call *next);

/* Collective, for a subdomain that has just been filled, less `outgoing` particles that are marked. The reference
 * positions stay, and so do the lists' contents. */
spume_status rebuild_after_import(subdomain *local, uint32_t outgoing);

/* These queue what brings one buffer up to date. Not collective. */
void rebuild_list_lengths(subdomain *local);
void rebuild_wet_spans(subdomain *local);
