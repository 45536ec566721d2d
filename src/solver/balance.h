/* Load balancing: moving the boundaries between subdomains to follow the water. Particles keep their reference
 * positions, so the lists and the result stay the same. */
#pragma once

#include "solver/distribution.h"

/* Starts zeroed, but for the first member. An imbalance is the busiest rank's work over the mean. */
typedef struct {
  particle_distribution *distribution; /* borrowed */
  double imbalance;                    /* at the last step */
  double best_imbalance;               /* since the last rebalance; 0 until it is known */
  double wasted_steps;                 /* lost to imbalance since then */
  uint64_t rebalances;
} load_balancer;

void balance_measure(load_balancer *balancer, uint64_t max_work, uint64_t total_work); /* local */

spume_status balance_if_due(load_balancer *balancer);

/* After a rebuild that did not fit: completes it with another decomposition, or keeps its failure. */
spume_status balance_for_room(load_balancer *balancer);
