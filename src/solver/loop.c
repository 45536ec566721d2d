/* Steps, and between them the output and the checkpoints that are due. None of these changes the result. */
#include "solver/loop.h"

#include "base/clock.h"

#include "base/log.h"
#include "case/load.h"
#include "domain/halo.h"
#include "plan/report.h"
#include "solver/saving.h"
#include "solver/stability.h"
#include "solver/step.h"

#include <math.h>

/* Sums of steps are rounded, so a time counts as reached a hair before it. */
static double reached(double time) { return time * (1 + 1e-10); }

static bool passed_multiple(const run_progress *progress, double interval) {
  return floor(reached(progress->time) / interval) > floor(reached(progress->last_time) / interval);
}

static bool frame_is_due(const simulation *run) {
  if (run->options->last_frame_only) return false;
  return run->progress.step == 0 ||
         (run->setup.frames_every > 0 && passed_multiple(&run->progress, run->setup.frames_every));
}

static spume_status save_due_output(simulation *run, bool steps_follow) {
  run_progress *progress = &run->progress;
  if (progress->is_recorded) return SPUME_OK;
  if (progress->step == 0 || run->setup.series_every == 0 || passed_multiple(progress, run->setup.series_every))
    TRY(save_series_row(run));
  if (frame_is_due(run) && simulation_writes_particles(run))
    TRY((steps_follow ? save_frame_in_background : save_frame)(run));
  progress->is_recorded = true;
  return SPUME_OK;
}

static bool is_finished(const simulation *run) {
  return run->progress.step >= run->options->last_step || reached(run->progress.time) >= run->setup.end_time;
}

/* Whether a resumed run that takes no step leaves its folder alone. It does unless the earlier run broke off at its
 * very end, and its last frame or summary is still to be written. */
static bool has_nothing_to_add(const simulation *run) {
  const earlier_run *earlier = &run->options->earlier;
  if (!output_continues(run->output) || !output_is_pending(run->output) || run->progress.step > run->first_step)
    return false;
  if (earlier->has_finished) return true;
  if (run->progress.step == 0 && !run->progress.is_recorded) return false; /* it has just finished a repacking */
  const double end = earlier->text ? case_text_end_time(earlier->text) : run->setup.end_time;
  return run->progress.step < earlier->last_step && reached(run->progress.time) < end;
}

/* The checkpoint comes first, so that a run that goes on from it drops a last frame that is off the schedule. */
static spume_status finish(simulation *run) {
  if (has_nothing_to_add(run)) return SPUME_OK;
  TRY(output_begin(run->output));
  if (!simulation_writes_particles(run)) return SPUME_OK;
  TRY(save_checkpoint(run));
  return output_has_frame_at(run->output, run->progress.time) ? SPUME_OK : save_frame(run);
}

static spume_status answer(simulation *run, stop_request request) {
  const bool is_due = run->options->checkpoint_clock == CHECKPOINT_SIMULATED && run->progress.step > run->first_step &&
                      passed_multiple(&run->progress, run->options->checkpoint_every);
  return save_on_request(run, is_due && request < REQUEST_CHECKPOINT ? REQUEST_CHECKPOINT : request);
}

/* Until its first step, a run that fails has nothing that is worth an earlier run's files. */
static bool spares_earlier_run(const simulation *run) {
  return run->progress.step == run->first_step && output_holds_earlier_run(run->output);
}

/* As if the run ended here, so that the last frame shows what went wrong and a resume may go on. */
static spume_status stop_if_spoiled(simulation *run) {
  if (spoilage_check(run) == SPUME_OK) return SPUME_OK;
  if (spares_earlier_run(run)) return SPUME_UNSTABLE;
  TRY(save_due_output(run, false));
  TRY(finish(run));
  const spume_status status = spoilage_check(run);
  if (!simulation_writes_particles(run)) return status;
  return status_fail(status, "%s, and go on from the checkpoint with --resume %s", status_message(),
                     output_directory(run->output));
}

/* A full rank or a failed callback leaves a checkpoint, and an unstable run a frame, unless particles have gone with a
 * device's buffers. */
static spume_status salvage(simulation *run, spume_status failure) {
  const bool can_go_on = failure == SPUME_DOES_NOT_FIT || run->callback_has_failed;
  if ((!can_go_on && failure != SPUME_UNSTABLE) || spares_earlier_run(run)) return failure;
  const saved_status saved = status_save(failure);
  if (!distribution_is_whole(&run->distribution)) return status_restore(&saved);
  if ((can_go_on ? save_checkpoint(run) : save_frame(run)) != SPUME_OK)
    return status_fail(failure, "%s The %s failed too: %s", saved.message, can_go_on ? "checkpoint" : "last frame",
                       status_message());
  return status_fail(failure,
                     can_go_on ? "%s A checkpoint is written: go on with --resume %s" : "%s The last frame is in %s",
                     saved.message, output_directory(run->output));
}

void loop_leave(const simulation *run, loop_state *loop) {
  if (loop->phase == LOOP_STEPPING) progress_line_finish(&loop->line, run);
  loop->phase = LOOP_OVER;
}

/* Writes what is due after a step, or the start, that ended with `status`. */
static spume_status conclude(simulation *run, loop_state *loop, spume_status status, stop_request request) {
  if (status != SPUME_OK) {
    status = salvage(run, status);
  } else {
    const double start = clock_seconds();
    if (request == REQUEST_NONE) status = output_advance_frame(run->output);
    if (status == SPUME_OK) status = stop_if_spoiled(run);
    if (status == SPUME_OK) status = save_due_output(run, loop->runs_to_end && !is_finished(run));
    if (status == SPUME_OK) status = is_finished(run) ? finish(run) : answer(run, request);
    run->seconds.output += clock_seconds() - start;
  }
  if (status != SPUME_OK || is_finished(run)) loop_leave(run, loop);
  return status;
}

/* Whether the step just taken may be in the probes' window at the next row, or at the end. */
static bool probes_are_due(const simulation *run) {
  const run_progress *progress = &run->progress;
  const double horizon = reached(progress->time + probe_window(&run->setup.model)), interval = run->setup.series_every;
  const double steps_left = (double)(run->options->last_step - progress->step);
  const double soonest_end = progress->time + steps_left * progress->last_dt / 4; /* as steps may get shorter */
  return interval == 0 || floor(horizon / interval) > floor(reached(progress->last_time) / interval) ||
         horizon >= fmin(run->setup.end_time, soonest_end);
}

static void record_probes(simulation *run, bool may_be_read) {
  if (run->setup.probe_count == 0 || !(may_be_read || probes_are_due(run))) return;
  const step_conditions now = simulation_conditions_now(run);
  sensors_record_probes(&run->sensors, &now);
}

static spume_status begin(simulation *run, loop_state *loop) {
  if (loop->phase != LOOP_NEW) return SPUME_OK;
  if (run->first_step > 0 && is_finished(run))
    log_info("Note: the checkpoint is already at the end. To go further, give a later --tend or --maxiter.");
  if (is_finished(run) && has_nothing_to_add(run)) {
    loop->phase = LOOP_OVER;
    return spoilage_check(run);
  }
  /* A rank that became full left its checkpoint before that step's probes were read. */
  const run_progress *progress = &run->progress;
  if (progress->probes_to != progress->time) record_probes(run, progress->probes_to == progress->last_time);
  stopping_log(&run->watch);
  loop->phase = LOOP_STEPPING;
  loop->line = progress_line_start(run);
  return conclude(run, loop, stability_check(run), REQUEST_NONE);
}

bool loop_is_finished(const simulation *run, const loop_state *loop) {
  return loop->phase == LOOP_OVER || is_finished(run);
}

spume_status loop_step(simulation *run, loop_state *loop) {
  TRY(begin(run, loop));
  stop_request request = REQUEST_NONE;
  const double start = clock_seconds();
  spume_status status = step_advance(run, &request);
  if (status == SPUME_OK) record_probes(run, !loop->runs_to_end);
  if (status == SPUME_OK) status = spoilage_measure(run);
  /* A program that takes the steps may read one rank's particles while the others block in calls of its own. */
  if (!loop->runs_to_end) halo_flush(&run->local);
  run->seconds.stepping += clock_seconds() - start;
  if (status == SPUME_OK) status = output_begin(run->output);
  progress_line_update(&loop->line, run);
  return conclude(run, loop, status, request);
}

/* The frames before a failure are worth keeping, but it is the first failure that the user must hear of. */
static spume_status keep_pending_frame(simulation *run, spume_status failure) {
  const saved_status saved = status_save(failure);
  if (output_complete_frame(run->output) != SPUME_OK) log_to_file("The newest frame is lost: %s", status_message());
  return status_restore(&saved);
}

/* A run that succeeds ends with a checkpoint, so with no frame pending. */
spume_status loop_run(simulation *run, loop_state *loop) {
  loop->runs_to_end = true;
  spume_status status = begin(run, loop);
  while (status == SPUME_OK && loop->phase == LOOP_STEPPING) status = loop_step(run, loop);
  return status == SPUME_OK ? SPUME_OK : keep_pending_frame(run, status);
}

spume_status loop_finish(simulation *run, loop_state *loop) {
  TRY(begin(run, loop));
  return loop->phase == LOOP_OVER ? SPUME_OK : finish(run);
}

spume_status loop_preview(simulation *run, loop_state *loop) {
  loop_leave(run, loop);
  if (comm_rank() == 0) plan_log_shapes(&run->setup, &run->census, log_info);
  TRY(save_series_row(run));
  return save_frame(run);
}
