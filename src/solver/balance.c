#include "solver/balance.h"

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "domain/halo.h"
#include "plan/efficiency.h"

#include <stdlib.h>

/* A rebalance is due when the imbalance is this far over what the last one achieved, and has by then wasted about as
 * many steps as a rebalance costs. */
static const double TOLERATED = 1.01;

/* A plan must promise this much less imbalance to be worth the move. */
static const double MIN_GAIN = 1.01;

/* Another number of bands moves most particles, and takes long to search for. So it is considered only in one attempt
 * of several, and must save this share of a step. */
enum { ATTEMPTS_PER_SEARCH = 8 };
static const double MIN_BANDS_GAIN = 0.05;

static const split_candidate *split_of(const run_plan *plan) { return &plan->split.candidates[plan->split.chosen]; }

static spume_status plan_next(load_balancer *balancer, run_plan *plan) {
  const particle_distribution *distribution = balancer->distribution;
  TRY(distribution_plan(distribution, distribution->plan.decomposition.bands, plan));
  const bool is_cramped =
      !plan->fits || plan->cut_for_memory || plan->streams_lists != distribution->plan.streams_lists;
  if (++balancer->attempts % ATTEMPTS_PER_SEARCH != 0 && !is_cramped) return SPUME_OK;
  run_plan other;
  TRY(distribution_plan(distribution, 0, &other));
  const bool is_better = is_cramped || (other.streams_lists == plan->streams_lists &&
                                        split_of(&other)->lost_seconds + MIN_BANDS_GAIN * plan->split.work_seconds <
                                            split_of(plan)->lost_seconds);
  plan_release(is_better ? plan : &other);
  if (is_better) *plan = other;
  return SPUME_OK;
}

static void count_move(load_balancer *balancer, const run_plan *plan) {
  balancer->best_imbalance = split_of(plan)->imbalance;
  balancer->rebalances++;
  log_to_file("step %s: moving the cuts, from an imbalance of %.3f to %.3f",
              text_count(balancer->distribution->local->step).text, balancer->imbalance, balancer->best_imbalance);
}

/* For ranks that are too full for a handover: all particles go by way of the host into new buffers, if any plan fits.
 */
static spume_status refill(load_balancer *balancer, run_plan *measured, bool *has_moved) {
  particle_distribution *distribution = balancer->distribution;
  const particle_source source = subdomain_particles(distribution->local);
  particle_array particles;
  run_plan plan = measured ? *measured : (run_plan){0};
  spume_status status = comm_reduce_status(particle_array_read(&source, &particles));
  if (status == SPUME_OK && !measured) {
    distribution_count(distribution, &particles);
    status = distribution_plan(distribution, 0, &plan);
  }
  *has_moved = status == SPUME_OK && plan.fits;
  plan_release(*has_moved ? &distribution->plan : &plan);
  if (*has_moved) {
    distribution->plan = plan;
    count_move(balancer, &plan);
    status = distribution_deliver(distribution, &particles);
  }
  if (distribution->is_on_device)
    free(particles.items);
  else
    distribution->stranded = particles;
  return status;
}

/* On the CPU the travelling particles, two copies at worst, need the same memory as the buffers. */
static bool has_room_to_refill(const particle_distribution *distribution) {
  const workspace *space = &distribution->local->space;
  const uint64_t travelling = 2 * sizeof(particle) * space->context.owned;
  uint64_t short_ranks = space->device->is_host && !distribution->options->device_memory &&
                         space->bytes_allocated + travelling > space->limits.budget;
  comm_sum(&short_ranks, 1);
  if (short_ranks)
    log_to_file("step %s: no host memory to spare for moving the cuts", text_count(distribution->local->step).text);
  return short_ranks == 0;
}

spume_status balance_now(load_balancer *balancer) {
  particle_distribution *distribution = balancer->distribution;
  run_plan plan = {0};
  bool has_moved = false;
  balancer->best_imbalance = balancer->imbalance;
  halo_finish(distribution->local);
  spume_status status = distribution_measure(distribution);
  if (status == SPUME_OK) status = plan_next(balancer, &plan);
  if (status == SPUME_OK && plan.fits && MIN_GAIN * split_of(&plan)->imbalance < balancer->imbalance) {
    status = distribution_hand_over(distribution, &plan, &has_moved);
    if (has_moved) count_move(balancer, &plan);
    if (!has_moved && has_room_to_refill(distribution)) return refill(balancer, &plan, &has_moved);
  }
  if (!has_moved) plan_release(&plan);
  return status;
}

load_balancer balance_make(particle_distribution *distribution) {
  const rank_binding *ranks = distribution->binding->ranks;
  double total_speed = 0;
  for (int rank = 0; rank < comm_size(); rank++) total_speed += ranks[rank].speed;
  return (load_balancer){.distribution = distribution,
                         .relative_speed = (double)ranks[comm_rank()].speed * comm_size() / total_speed};
}

uint64_t balance_weigh(const load_balancer *balancer, uint64_t work) {
  return (uint64_t)((double)work / balancer->relative_speed);
}

void balance_measure(load_balancer *balancer, uint64_t max_work, uint64_t total_work) {
  balancer->imbalance = total_work ? (double)max_work * comm_size() / (double)total_work : 1;
}

static bool may_balance(const load_balancer *balancer) {
  return !balancer->distribution->options->never_balances && comm_size() > 1;
}

bool balance_is_due(load_balancer *balancer) {
  if (!may_balance(balancer)) return false;
  balancer->best_imbalance = MIN(balancer->best_imbalance, balancer->imbalance);
  /* The first decomposition rests on an estimate, and one held back by memory may be freed by the flow. */
  const double achievable = balancer->best_imbalance == 0 ? 1 : 1 + 0.9 * (balancer->best_imbalance - 1);
  const double excess = balancer->imbalance / achievable;
  if (excess > TOLERATED) balancer->wasted_steps += excess - 1;
  if (balancer->wasted_steps < efficiency_rebalance_steps(&balancer->distribution->plan)) return false;
  balancer->wasted_steps = 0;
  return true;
}

spume_status balance_for_room(load_balancer *balancer) {
  if (!may_balance(balancer) || !distribution_is_whole(balancer->distribution)) return SPUME_DOES_NOT_FIT;
  const saved_status failure = status_save(SPUME_DOES_NOT_FIT);
  bool has_moved;
  balancer->wasted_steps = 0;
  TRY(refill(balancer, NULL, &has_moved));
  return has_moved ? SPUME_OK : status_restore(&failure);
}
