/* Lets the water settle against its walls before the clock starts: ordinary steps, with the velocities damped. */
#include "base/log.h"
#include "base/vector.h"
#include "domain/pass.h"
#include "solver/simulation.h"

/* Over all the steps, a velocity that nothing drives decays by this many e-folds. Most of that comes late, so that
 * particles are first free to find their places. */
static const double DECAY = 10, MAX_DAMPING = 0.1;

static void report(const simulation *run, const flow_extremes *flow, double damping, double dt) {
  /* The extremes are taken before the fluid in inlets and outlets is held, which by then has gained a step's speed. */
  const double held_speed = run->local.space.data.zone_starts[ZONE_OUTLET + 1] > 0 ? flow->acceleration * dt : 0;
  const double falling_speed = vector_length(run->setup.model.gravity) * dt / damping;
  log_info("Repacked in %d steps; the fastest particle still moved at %.2g m/s.", (int)run->progress.repack_steps,
           flow->speed);
  if (flow->speed - held_speed > 0.5 * falling_speed && falling_speed > 0)
    log_warning("repacking",
                "some water was still running when the repacking ended. Repacking is for water that its walls hold at "
                "rest: a column that is free to collapse slumps in it.");
}

/* A preview has nothing to go on to, and half a repacking is not worth the run that --overwrite would remove for it. */
static spume_status answer(simulation *run, stop_request request) {
  const bool would_replace =
      run->options->overwrite && output_holds_earlier_run(run->output) && !output_continues(run->output);
  if (!run->options->is_preview && !would_replace) return saving_answer(run, request);
  if (request < REQUEST_STOP_FOR_TIME) return SPUME_OK;
  return status_fail(SPUME_STOPPED, "stopped %s during the set-up, in its repacking, with nothing saved",
                     stopping_cause(request));
}

spume_status repack_run(simulation *run) {
  run_progress *progress = &run->progress;
  if (progress->repack_step == progress->repack_steps) return SPUME_OK;
  if (progress->repack_step == 0 && progress->flow.speed > 0)
    return status_fail(SPUME_BAD_INPUT,
                       "%s: time.repack_steps: repacking brings the water to rest, but a shape of this case has a "
                       "velocity at the start. Remove that, give a motion or an inlet a ramp, or leave out --repack.",
                       run->setup.path);
  stage_data *data = &run->local.space.data;
  const uint64_t steps = progress->repack_steps;
  const double damping = fmin(4 * DECAY / (double)steps, MAX_DAMPING);
  const bool steers = data->steers;
  flow_extremes flow = {0};
  double dt = 0;
  data->steers = true;
  for (uint64_t step = progress->repack_step + 1; step <= steps; step++) {
    flow = progress->flow;
    dt = time_step_choose(&run->setup.model, &progress->flow);
    data->settling = step < steps ? (float)(damping * pow((double)step / (double)steps, 3)) : 1;
    stop_request request = REQUEST_NONE;
    TRY(step_settle(run, dt, &request));
    if (step < steps) TRY(answer(run, request)); /* else it stays pending until the first real step */
  }
  data->steers = steers;
  data->settling = 0;
  progress->last_dt = 0;
  report(run, &flow, damping, dt);
  pass_finish(&run->local); /* a rebuild may follow */
  return step_prepare(run);
}
