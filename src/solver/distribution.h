/* Which rank has which particles: the plan, and the filling of a rank's buffers by it, from the geometry, from a
 * checkpoint, or after a rebalance. */
#pragma once

#include "domain/subdomain.h"
#include "physics/time_step.h"
#include "plan/plan.h"
#include "solver/binding.h"
#include "solver/callbacks.h"
#include "solver/probe_history.h"

typedef struct {
  const simulation_case *setup; /* these six are borrowed */
  const spume_options *options;
  const job_binding *binding;
  case_census *census;
  subdomain *local;
  probe_history *history;
  run_plan plan;
  uint64_t first_bytes;    /* that were allocated */
  bool is_on_device;       /* the rank's particles */
  particle_array stranded; /* otherwise they are here, if a device refused their buffers in a rebalance */
} particle_distribution;

void distribution_release(particle_distribution *distribution); /* local */

/* These refill the census's lines: from particles on the host, or with their measured work from those on the devices.
 */
void distribution_count(particle_distribution *distribution, const particle_array *particles);
spume_status distribution_measure(particle_distribution *distribution);

/* Local. A new plan for the census's lines, with that number of `bands` unless it is 0. */
spume_status distribution_plan(const particle_distribution *distribution, int bands, run_plan *plan);

/* These allocate as the plan says, and leave the lists built. The first sets the flow's speed and displacement. The
 * second takes any rank's particles, and frees them once they are on the devices. */
spume_status distribution_generate(particle_distribution *distribution, const case_callbacks *callbacks,
                                   flow_extremes *flow, double mean_deviations[MAX_FLUIDS]);
spume_status distribution_deliver(particle_distribution *distribution, particle_array *particles);

/* After distribution_measure(). Takes `plan` over, hands over the lines that change owner, and leaves the lists built.
 * If some rank has no room for its incoming particles beside its present ones, it does nothing. */
spume_status distribution_hand_over(particle_distribution *distribution, const run_plan *plan, bool *is_taken);

/* After a failure: whether every particle is still on a device, or stranded. */
bool distribution_is_whole(const particle_distribution *distribution);

/* Local. The rank's particles, in either place. */
particle_source distribution_particles(particle_distribution *distribution);
