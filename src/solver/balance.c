#include "solver/balance.h"

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "domain/rebuild.h"

#include <stdlib.h>

/* A rebalance is due when the imbalance is this far over what the last one achieved, and has by then wasted about as
 * many steps as a rebalance costs. That is far more on a GPU, whose particles go by way of the host: about 150 ns each,
 * against 0.6 ns for a step. */
static const double TOLERATED = 1.02, CPU_COST_IN_STEPS = 3, GPU_COST_IN_STEPS = 250;

/* A plan must promise this much less imbalance to be worth the move. */
static const double MIN_GAIN = 1.01;

static double imbalance_of(const run_plan *plan) { return plan->split.candidates[plan->split.chosen].imbalance; }

/* With `list_lengths`, takes a new plan if it evens out the work; without, if it fits. */
static spume_status rebalance(load_balancer *balancer, const uint16_t *list_lengths, bool *moved) {
  particle_distribution *distribution = balancer->distribution;
  const particle_source source = subdomain_particles(distribution->local);
  particle_array particles;
  run_plan plan = {0};
  spume_status status = comm_reduce_status(particle_array_read(&source, &particles));
  if (status == SPUME_OK) {
    distribution_count(distribution, &particles, list_lengths);
    status = distribution_plan(distribution, &plan);
  }
  *moved = status == SPUME_OK && plan.fits && (!list_lengths || MIN_GAIN * imbalance_of(&plan) < balancer->imbalance);
  balancer->best_imbalance = *moved ? imbalance_of(&plan) : balancer->imbalance;
  balancer->wasted_steps = 0;
  plan_release(*moved ? &distribution->plan : &plan);
  if (*moved) {
    distribution->plan = plan;
    balancer->rebalances++;
    log_to_file("step %s: moving the cuts, from an imbalance of %.3f to %.3f",
                text_count(distribution->local->step).text, balancer->imbalance, balancer->best_imbalance);
    status = distribution_deliver(distribution, &particles);
  }
  if (distribution->is_on_device)
    free(particles.items);
  else
    distribution->stranded = particles;
  return status;
}

/* On the CPU the travelling particles, two copies at worst, need the same memory as the buffers. */
static bool has_room_to_move(const particle_distribution *distribution) {
  const workspace *space = &distribution->local->space;
  const uint64_t travelling = 2 * sizeof(particle) * space->context.owned;
  const bool is_short = space->device->is_host && !distribution->options->device_memory &&
                        space->bytes_allocated + travelling > space->limits.budget;
  uint64_t short_ranks = is_short;
  comm_sum(&short_ranks, 1);
  return short_ranks == 0;
}

void balance_measure(load_balancer *balancer, uint64_t max_work, uint64_t total_work) {
  balancer->imbalance = total_work ? (double)max_work * comm_size() / (double)total_work : 1;
}

spume_status balance_if_due(load_balancer *balancer) {
  particle_distribution *distribution = balancer->distribution;
  if (distribution->options->never_balances || comm_size() == 1) return SPUME_OK;
  balancer->best_imbalance = MIN(balancer->best_imbalance, balancer->imbalance);
  /* The first decomposition rests on an estimate, and one held back by memory may be freed by the flow. */
  const double achievable = balancer->best_imbalance == 0 ? 1 : 1 + 0.9 * (balancer->best_imbalance - 1);
  const double excess = balancer->imbalance / achievable;
  if (excess > TOLERATED) balancer->wasted_steps += excess - 1;
  workspace *space = &distribution->local->space;
  if (balancer->wasted_steps < (space->device->is_host ? CPU_COST_IN_STEPS : GPU_COST_IN_STEPS)) return SPUME_OK;
  if (!has_room_to_move(distribution)) {
    log_to_file("step %s: no host memory to spare for moving the cuts", text_count(distribution->local->step).text);
    balancer->best_imbalance = balancer->imbalance;
    balancer->wasted_steps = 0;
    return SPUME_OK;
  }

  uint16_t *lengths = heap_allocate(space->context.owned, sizeof *lengths);
  spume_status status =
      subdomain_reduce_status(distribution->local, rebuild_read_list_lengths(distribution->local, lengths));
  bool moved;
  if (status == SPUME_OK) status = rebalance(balancer, lengths, &moved);
  free(lengths);
  return status;
}

spume_status balance_for_room(load_balancer *balancer) {
  particle_distribution *distribution = balancer->distribution;
  if (distribution->options->never_balances || comm_size() == 1 || !distribution_is_whole(distribution))
    return SPUME_DOES_NOT_FIT;
  const saved_status failure = status_save(SPUME_DOES_NOT_FIT);
  bool moved;
  TRY(rebalance(balancer, NULL, &moved));
  return moved ? SPUME_OK : status_restore(&failure);
}
