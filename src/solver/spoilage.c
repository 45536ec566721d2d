/* A run that is stable, but whose results can no longer be trusted. Both tests give the same answer on any number of
 * ranks and across a checkpoint. */
#include "base/text.h"
#include "base/vector.h"
#include "solver/simulation.h"

#include <math.h>

/* Splashes over a tank's rim stay well under the first. Spray and the jets of an impact stay under the second, or over
 * it only briefly. */
static const double MAX_LOST_SHARE = 0.1, MAX_FAST_SHARE = 0.01;

/* Counting brings every particle to the host, so it is rare. */
enum { COUNT_EVERY_STEPS = 250, MIN_SPOILING_STEPS = 1000 };

static double min_sound_speed(const physics_model *model) {
  double speed = INFINITY;
  for (int fluid = 0; fluid < model->fluid_count; fluid++) speed = fmin(speed, model->fluids[fluid].sound_speed);
  return speed;
}

static spume_status find_fast_share(simulation *run, double *share) {
  enum { FLUID, FAST_FLUID };
  comm_reduction tally = {0};
  particle_batch batch = {.source = subdomain_particles(&run->local)};
  while (particle_batch_next(&batch))
    for (const particle *item = batch.items; item < batch.items + batch.count; item++) {
      if (record_is_wall(&item->state)) continue;
      const float *velocity = item->state.velocity;
      const double sound_speed = run->setup.model.fluids[simulation_fluid_of(run, &item->state)].sound_speed;
      tally.total[FLUID]++;
      tally.total[FAST_FLUID] +=
          vector_length((double[]){velocity[0], velocity[1], velocity[2]}) > MAX_MACH * sound_speed;
    }
  TRY(comm_allreduce(batch.status, &tally));
  *share = (double)tally.total[FAST_FLUID] / fmax((double)tally.total[FLUID], 1);
  return SPUME_OK;
}

spume_status spoilage_measure(simulation *run) {
  run_progress *progress = &run->progress;
  if (run->setup.allows_fast_flow || progress->step % COUNT_EVERY_STEPS != 0) return SPUME_OK;
  double share = 0;
  if (progress->flow.speed > MAX_MACH * min_sound_speed(&run->setup.model)) TRY(find_fast_share(run, &share));
  if (share > MAX_FAST_SHARE)
    progress->fast_steps += COUNT_EVERY_STEPS;
  else if (progress->fast_steps > 0)
    progress->fast_steps -= COUNT_EVERY_STEPS;
  return SPUME_OK;
}

static spume_status check_water(const simulation *run) {
  const uint64_t all = run->census.fluid + zones_passed(run, ZONE_INLET);
  if (run->setup.allows_water_loss || (double)run->local.lost <= MAX_LOST_SHARE * (double)all) return SPUME_OK;
  return status_fail(SPUME_UNSTABLE,
                     "the run is spoiled at t = %.6g s: %.0f%% of the water (%s of %s particles) has left the domain "
                     "through no outlet. Close the walls, widen `domain` or add an outlet; `spume preview` and log.txt "
                     "show where it goes. If it is meant to run off, add --set allow.water_loss=true",
                     run->progress.time, 100 * (double)run->local.lost / (double)all, text_count(run->local.lost).text,
                     text_count(all).text);
}

/* A step is shorter at a finer spacing, so a count of steps alone would make an impact long. */
static spume_status check_speed(const simulation *run) {
  const simulation_case *setup = &run->setup;
  const run_progress *progress = &run->progress;
  if (setup->allows_fast_flow || progress->fast_steps < MIN_SPOILING_STEPS) return SPUME_OK;
  double diagonal[3];
  vector_between(setup->domain_min, setup->domain_max, diagonal);
  const double sound_speed = min_sound_speed(&setup->model);
  if ((double)progress->fast_steps * progress->last_dt < vector_length(diagonal) / sound_speed) return SPUME_OK;
  return status_fail(
      SPUME_UNSTABLE,
      "the run is spoiled at t = %.6g s: for %s steps the flow has been faster than %g of the sound speed, "
      "so it is compressed as water is not. It reaches %.3g m/s, and the fluid's sound_speed is %.3g m/s. "
      "Start again with that at ten times the greatest speed to come, and at least %.3g m/s. To accept "
      "the error, add --set allow.fast_flow=true",
      progress->time, text_count(progress->fast_steps).text, MAX_MACH, progress->flow.speed, sound_speed,
      10 * progress->flow.speed);
}

spume_status spoilage_check(const simulation *run) {
  TRY(check_water(run));
  return check_speed(run);
}
