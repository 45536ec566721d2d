/* Particles on the host that may belong to any rank, as those of a checkpoint do. */
#pragma once

#include "domain/subdomain.h"

/* The rank that owns the particle's reference position, or -1 outside the domain. */
int redistribution_owner(const cell_grid *grid, const partition *decomposition, const particle *item);

/* Collective. Counts and drops those that have left the run. Afterwards each rank's array has the `owned` particles
 * that `decomposition` gives it. Only ranks that have something for each other talk. */
void redistribute(subdomain *local, const partition *decomposition, uint64_t owned, particle_array *array);
