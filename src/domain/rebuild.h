/* Rebuilding the neighbour lists: migration, the sort, the halo and the search. These grow the buffers if need be.
 * After SPUME_DOES_NOT_FIT the owned particles are still whole, if the buffers are. */
#pragma once

#include "domain/departures.h"

/* Collective, with no exchange under way. Sets each reference position `lead` seconds ahead of its particle, and sends
 * the particle to the rank that owns it. It ends in its only reduction. */
spume_status rebuild_lists(subdomain *local, double lead);

/* The same in two parts, of which the second is the reduction. Between them a device can be given work. */
typedef struct {
  spume_status status;
  bool has_lists; /* on this rank */
  departures departed;
} rebuild_outcome;
rebuild_outcome rebuild_begin(subdomain *local, double lead);
spume_status rebuild_end(subdomain *local, rebuild_outcome *outcome);

/* Collective, for a subdomain that has just been filled, less `outgoing` particles that are marked. The reference
 * positions stay, and so do the lists' contents. */
spume_status rebuild_after_import(subdomain *local, uint32_t outgoing);

/* These queue what brings one buffer up to date. Not collective. */
void rebuild_list_lengths(subdomain *local);
void rebuild_wet_spans(subdomain *local);
