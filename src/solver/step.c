/* The order of a step. Between steps the lists are valid, the passes before the forces have run, and the halo
 * is fresh after pass_finish(). */
#include "base/log.h"
#include "base/text.h"
#include "solver/simulation.h"

#include <math.h>

enum { TALLY_SPEED, TALLY_ACCELERATION, TALLY_DRIFT, TALLY_EXCESS, TALLY_WORK, TALLY_REQUEST };

static double root_of(uint64_t bits) { return sqrt((double)bits_float((uint32_t)bits)); }

/* The one wait and the one reduction of a step. */
static spume_status take_stock(simulation *run, stop_request *request) {
  subdomain *local = &run->local;
  const spume_status status = workspace_read_counters(&local->space);
  const device_counters *counters = local->space.counters;
  comm_reduction tally = {.greatest = {[TALLY_SPEED] = counters->speed_squared,
                                       [TALLY_ACCELERATION] = counters->acceleration_squared,
                                       [TALLY_DRIFT] = counters->displacement_squared,
                                       [TALLY_EXCESS] = counters->density_deviation,
                                       [TALLY_WORK] = local->work,
                                       [TALLY_REQUEST] = stopping_ask(&run->watch)},
                          .total = {local->work, local->space.extents.streams_lists}};
  TRY(subdomain_allreduce(local, status, &tally));
  run->progress.flow = (flow_extremes){.speed = root_of(tally.greatest[TALLY_SPEED]),
                                       .acceleration = root_of(tally.greatest[TALLY_ACCELERATION]),
                                       .displacement = root_of(tally.greatest[TALLY_DRIFT]) * run->census.grid.unit,
                                       .density_deviation = bits_float((uint32_t)tally.greatest[TALLY_EXCESS])};
  run->imbalance = tally.total[0] ? (double)tally.greatest[TALLY_WORK] * comm_size() / (double)tally.total[0] : 1;
  *request = (stop_request)tally.greatest[TALLY_REQUEST];
  if (tally.total[1] > run->streaming_ranks)
    log_info(
        "step %s: stored lists no longer fit on %s rank%s, so they are streamed there: the same result, but slower.",
        text_count(local->step).text, text_count(tally.total[1]).text, tally.total[1] == 1 ? "" : "s");
  run->streaming_ranks = tally.total[1];
  return SPUME_OK;
}

/* Until this succeeds the rebuild stays due, so a run that stops here does it all again from its checkpoint. */
static spume_status let_in(simulation *run) {
  const spume_status status = zones_emit(run);
  if (status != SPUME_DOES_NOT_FIT) return status;
  TRY(balance_for_room(run));
  return zones_emit(run);
}

static spume_status refresh_lists(simulation *run) {
  TRY(let_in(run));
  run->progress.flow.displacement = 0;
  run->rebuilds++;
  const spume_status status =
      subdomain_rebuild(&run->local, time_step_reference_lead(&run->setup.model, &run->progress.flow));
  if (run->local.escaped_shape) return bodies_explain_escape(run);
  return status == SPUME_DOES_NOT_FIT ? balance_for_room(run) : status;
}

spume_status step_prepare(simulation *run) {
  const physics_model *model = &run->setup.model;
  const flow_extremes *flow = &run->progress.flow;
  /* Fluid that starts past an outlet goes at once, or it would go whenever the cuts first moved. */
  const bool clears_outlets = run->progress.last_dt == 0 && run->local.outlet_count > 0;
  if (clears_outlets || (flow->displacement > 0 && !time_step_keeps_lists(model, flow, run->progress.last_dt)))
    TRY(refresh_lists(run));
  passes_prepare(run, run->local.space.data.buffers.records, run->progress.time);
  run->is_prepared = true;
  return SPUME_OK;
}

spume_status step_settle(simulation *run, double dt, stop_request *request) {
  passes_integrate(run, dt);
  TRY(take_stock(run, request));
  run->progress.last_dt = dt;
  run->progress.repack_step++;
  TRY(instability_check(run));
  return step_prepare(run);
}

spume_status step_advance(simulation *run, stop_request *request) {
  const physics_model *model = &run->setup.model;
  run_progress *progress = &run->progress;
  const double dt = time_step_choose(model, &progress->flow);
  TRY(callback_step_motions(run, dt));
  run->local.step = progress->step + 1;
  passes_integrate(run, dt);
  TRY(take_stock(run, request));
  progress->step++;
  progress->last_time = progress->time;
  progress->time += dt;
  progress->last_dt = dt;
  progress->is_recorded = false;
  progress->imbalance_sum += run->imbalance;
  run->particle_steps += (double)simulation_particles(run);

  TRY(instability_check(run));
  run->is_prepared = false;
  TRY(balance_if_due(run));
  return step_prepare(run);
}
