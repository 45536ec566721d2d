/* Particles that change rank or leave the run. They go by way of the host, to the rank that owns their reference
 * position. */
#pragma once

#include "domain/subdomain.h"

/* That rank, or -1 outside the domain. */
int migration_owner(const cell_grid *grid, const partition *decomposition, const particle *item);

/* The number among the zones of the outlet that the particle has gone out by, or -1. */
int migration_outlet(const subdomain *local, const particle *item);

/* Collective, after sort_locate(). Sends the particles that it has marked to the peers, counts those that have left the
 * run, and appends the incoming ones. The marked ones stay, `*outgoing_count` in all, until the sort drops them.
 * After a failure no rank's particles have changed. */
spume_status migration_exchange(subdomain *local, uint32_t *outgoing_count);

/* Collective, for particles that may belong to any rank. Counts and drops those that have left the run. Afterwards each
 * rank's array has the `owned` particles that `decomposition` gives it. Only ranks that have something for each other
 * talk. */
void migration_redistribute(subdomain *local, const partition *decomposition, uint64_t owned, particle_array *array);
