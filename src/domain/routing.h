/* Sorting particles on the host by the rank that owns their anchors. */
#pragma once

#include "domain/subdomain.h"

/* The owner of a particle's anchor, or -1 outside the domain. */
int routing_owner(const cell_grid *grid, const partition *decomposition, const particle *item);

/* The number of the outlet that the particle has gone out by, or -1. */
int routing_outlet(const subdomain *local, const particle *item);

/* A rank's particles that are out of the run. */
typedef struct {
  particle_array lost;  /* outside the domain */
  uint64_t *left;       /* by each outlet */
  comm_reduction tally; /* its totals are the counts of both */
} departures;

/* Not collective: takes them out of `array`. */
departures routing_take_departed(const subdomain *local, particle_array *array);

/* Collective, once the ranks have agreed on the tally: adds them to part->lost and part->left, and logs the lost. */
void routing_count_departed(subdomain *local, departures *departed);
void routing_release_departed(departures *departed);

/* Collective: afterwards each rank's array has the `owned` particles that `cuts` gives it. Only ranks that have
 * something for each other talk. */
void routing_deliver(const cell_grid *grid, const partition *decomposition, uint64_t owned, particle_array *array);
