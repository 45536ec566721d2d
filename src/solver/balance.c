/* Moving the cuts to follow the water. Particles keep their anchors, so the lists and the result stay the same. */
#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "solver/simulation.h"

#include <stdlib.h>

/* Cuts move when the imbalance is this far over what the last cuts achieved, and has by then wasted about as many
 * steps as moving them costs. That is far more on a GPU, whose particles go by way of the host:
 * about 150 ns each, against 0.6 ns for a step. */
static const double TOLERATED = 1.02, CPU_COST_IN_STEPS = 3, GPU_COST_IN_STEPS = 250;

/* A plan must promise this much less imbalance to be worth the move. */
static const double MIN_GAIN = 1.01;

static double imbalance_of(const run_plan *plan) { return plan->split.candidates[plan->split.chosen].imbalance; }

/* With `list_lengths`, moves the cuts if that evens out the work; without, if any cuts fit. */
static spume_status recut(simulation *run, const uint16_t *list_lengths, bool *moved) {
  const particle_source source = subdomain_particles(&run->local);
  particle_array particles;
  run_plan plan = {0};
  spume_status status = comm_reduce_status(particle_array_read(&source, &particles));
  if (status == SPUME_OK) {
    loading_count(run, &particles, list_lengths);
    status = loading_plan(run, &plan);
  }
  *moved = status == SPUME_OK && plan.fits && (!list_lengths || MIN_GAIN * imbalance_of(&plan) < run->imbalance);
  run->even_imbalance = *moved ? imbalance_of(&plan) : run->imbalance;
  run->wasted_steps = 0;
  plan_release(*moved ? &run->plan : &plan);
  if (*moved) {
    run->plan = plan;
    run->rebalances++;
    log_to_file("step %s: moving the cuts, from an imbalance of %.3f to %.3f", text_count(run->progress.step).text,
                run->imbalance, run->even_imbalance);
    status = loading_deliver(run, &particles);
  }
  if (run->has_particles)
    free(particles.items);
  else
    run->stranded = particles;
  return status;
}

/* On the CPU the travelling particles, two copies at worst, need the same memory as the buffers. */
static bool has_room_to_move(const simulation *run) {
  const workspace *space = &run->local.space;
  const uint64_t travelling = 2 * sizeof(particle) * space->data.owned;
  const bool is_short = space->device->is_host && !run->options->device_memory &&
                        space->bytes_allocated + travelling > space->limits.budget;
  comm_reduction short_ranks = {.total = {is_short}};
  comm_allreduce(SPUME_OK, &short_ranks);
  return short_ranks.total[0] == 0;
}

spume_status balance_if_due(simulation *run) {
  if (run->options->never_balances || comm_size() == 1) return SPUME_OK;
  run->even_imbalance = MIN(run->even_imbalance, run->imbalance);
  /* The first cuts rest on an estimate, and cuts held back by memory may be freed by the flow. */
  const double achievable = run->even_imbalance == 0 ? 1 : 1 + 0.9 * (run->even_imbalance - 1);
  const double density_deviation = run->imbalance / achievable;
  if (density_deviation > TOLERATED) run->wasted_steps += density_deviation - 1;
  workspace *space = &run->local.space;
  if (run->wasted_steps < (space->device->is_host ? CPU_COST_IN_STEPS : GPU_COST_IN_STEPS)) return SPUME_OK;
  if (!has_room_to_move(run)) {
    log_to_file("step %s: no host memory to spare for moving the cuts", text_count(run->progress.step).text);
    run->even_imbalance = run->imbalance;
    run->wasted_steps = 0;
    return SPUME_OK;
  }

  uint16_t *lengths = heap_allocate(space->data.owned, sizeof *lengths);
  spume_status status = subdomain_allreduce(&run->local, subdomain_read_list_lengths(&run->local, lengths), NULL);
  bool moved;
  if (status == SPUME_OK) status = recut(run, lengths, &moved);
  free(lengths);
  return status;
}

spume_status balance_for_room(simulation *run) {
  if (run->options->never_balances || comm_size() == 1 || !loading_is_whole(run)) return SPUME_DOES_NOT_FIT;
  char *message = heap_copy_text(status_message());
  bool moved;
  spume_status status = recut(run, NULL, &moved);
  if (status == SPUME_OK && !moved) status = status_fail(SPUME_DOES_NOT_FIT, "%s", message);
  free(message);
  return status;
}
