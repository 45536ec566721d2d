/* Load balancing: moving the boundaries between subdomains to follow the water. Particles keep their reference
 * positions, so the lists and the result stay the same. */
#pragma once

#include "solver/distribution.h"

/* An imbalance is the longest time that a rank's work takes, over the
 * time that it would take if it were shared by speed. */
typedef struct {
  particle_distribution *distribution; /* borrowed */
  double relative_speed;               /* this rank's over the mean */
  double imbalance;                    /* at the last step */
  double best_imbalance;               /* since the last rebalance; 0 until it is known */
  double wasted_steps;                 /* lost to imbalance since then */
  uint64_t attempts, rebalances;
} load_balancer;

load_balancer balance_make(particle_distribution *distribution); /* local */

/* These three are local. `max_work` is the greatest over the ranks of balance_weigh(). Ask once a step. */
uint64_t balance_weigh(const load_balancer *balancer, uint64_t work);
void balance_measure(load_balancer *balancer, uint64_t max_work, uint64_t total_work);
bool balance_is_due(load_balancer *balancer);

/* Moves the cuts if that evens out the work. */
spume_status balance_now(load_balancer *balancer);

/* After a rebuild that did not fit: completes it with another decomposition, or keeps its failure. */
spume_status balance_for_room(load_balancer *balancer);
