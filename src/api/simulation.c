/* Opening, stepping and closing for spume/simulation.h. */
#include "api/handles.h"
#include "base/clock.h"
#include "base/heap.h"
#include "base/log.h"
#include "comm/world.h"
#include "solver/start.h"
#include "solver/summary.h"
#include "spume/communicator.h"

#include <stdlib.h>

/* The ranks and the log are the process's own. Knowing this also lets a rank with a wrong handle tell the others. */
static spume_simulation *current;
static bool is_working; /* so any call comes from a callback */

static spume_status check_not_in_callback(void) {
  return is_working ? status_fail(SPUME_BAD_INPUT, "a callback cannot call the functions of a simulation") : SPUME_OK;
}

spume_status api_check_none_open(void) {
  if (!current) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "a simulation is open, and a process has one at a time. Close it first");
}

spume_status api_keep(spume_simulation *handle, spume_status status) {
  if (status != SPUME_OK) handle->failure = status_save(status);
  return status;
}

static spume_status refuse_handle(void) {
  return status_fail(SPUME_BAD_INPUT, "the simulation is NULL or closed. Pass the one that spume_open() gave");
}

spume_status api_check_usable(const spume_simulation *handle) {
  TRY(check_not_in_callback());
  if (!handle || handle != current) return refuse_handle();
  return status_restore(&handle->failure);
}

spume_status api_begin_call(const spume_simulation *handle, api_call call, spume_status arguments) {
  if (!current || is_working || current->failure.status != SPUME_OK) return api_check_usable(current);
  if (handle != current) arguments = refuse_handle();
  if (arguments == SPUME_OK && call != CALL_CLOSE) arguments = api_check_locale();
  bool is_alike;
  const spume_status status = comm_reduce_and_compare(arguments, call, &is_alike);
  if (is_alike) return status;
  return api_keep(current,
                  status_fail(SPUME_BAD_INPUT, "the ranks called different functions of the simulation. All of "
                                               "them must step, read sensors and close together"));
}

static spume_status release(spume_simulation *handle, spume_status outcome) {
  outcome = summary_close(&handle->run, outcome);
  simulation_release(&handle->run);
  sample_release(&handle->sample);
  free(handle->chunk);
  spume_case_destroy(handle->source);
  free(handle);
  current = NULL;
  return outcome;
}

static spume_status compare_cases(const spume_case *loaded, bool has_place) {
  spume_status status = loaded ? api_check_locale() : api_explain_missing_case();
  if (!has_place) status = status_fail(SPUME_BAD_INPUT, "the place for the simulation's handle is NULL");
  bool is_alike;
  TRY(comm_reduce_and_compare(status, loaded ? api_case_hash(loaded) : 0, &is_alike));
  if (is_alike && loaded) return api_compare_options(loaded->options);
  return status_fail(SPUME_BAD_INPUT, "the ranks have different cases. Give each the same file, options and callbacks");
}

static spume_status start(spume_case *loaded, const stop_watch *watch) {
  current = heap_allocate(1, sizeof *current);
  current->source = loaded;
  loaded->holders++;
  simulation *run = &current->run;
  *run = (simulation){
      .options = loaded->options, .setup = loaded->setup, .callbacks = &loaded->callbacks, .watch = *watch};
  log_reset();
  const double began = clock_seconds();
  is_working = true;
  stopping_enter_setup(&run->watch, loaded->load_seconds);
  const spume_status status = simulation_start(run);
  stopping_leave_setup(&run->watch);
  is_working = false;
  run->seconds.setup = loaded->load_seconds + clock_seconds() - began;
  return status == SPUME_OK ? SPUME_OK : release(current, status);
}

static spume_status open_joined(spume_case *loaded, const stop_watch *watch, spume_simulation **opened) {
  spume_status status = compare_cases(loaded, opened != NULL);
  if (status == SPUME_OK) status = start(loaded, watch);
  if (opened) *opened = current;
  if (status != SPUME_OK) comm_leave();
  return status;
}

static stop_watch watch_for(const spume_case *loaded) {
  return loaded ? stopping_start(loaded->options, loaded->load_seconds) : (stop_watch){0};
}

spume_status api_join_world(void) {
  TRY(api_check_none_open());
  if (comm_mpi_phase() == COMM_ENDED)
    return status_fail(SPUME_BAD_INPUT, "MPI has been finalised, and cannot start again. Call spume_finish() last");
  TRY(comm_join_world());
  log_set_enabled(comm_rank() == 0);
  return SPUME_OK;
}

spume_status spume_open(spume_case *loaded, spume_simulation **opened) {
  if (opened) *opened = NULL;
  const stop_watch watch = watch_for(loaded);
  binding_prepare(loaded ? loaded->options : NULL);
  TRY(api_join_world());
  return open_joined(loaded, &watch, opened);
}

spume_status spume_open_on(spume_case *loaded, MPI_Comm communicator, spume_simulation **opened) {
  if (opened) *opened = NULL;
  TRY(api_check_none_open());
  TRY(comm_start_on(communicator));
  log_set_enabled(comm_rank() == 0);
  const stop_watch watch = watch_for(loaded);
  return open_joined(loaded, &watch, opened);
}

spume_status spume_case_load_on(const char *path, const spume_options *options, MPI_Comm communicator,
                                spume_case **loaded) {
  if (loaded) *loaded = NULL;
  TRY(api_check_none_open());
  TRY(comm_start_on(communicator));
  spume_case *made;
  spume_status status = api_case_begin(path, options, &made);
  status = api_case_finish(path, true, status, made, loaded);
  comm_leave();
  return status;
}

spume_status api_load_and_open(const char *path, const spume_options *options, spume_simulation **opened) {
  *opened = NULL;
  spume_case *made, *loaded;
  const saved_status begun = status_save(api_case_begin(path, options, &made));
  const stop_watch watch = watch_for(made); /* it may start a process, which some MPIs forbid once they run */
  binding_prepare(options);
  spume_status status = api_join_world();
  if (status != SPUME_OK) {
    spume_case_destroy(made);
    return status;
  }
  api_case_finish(path, true, status_restore(&begun), made, &loaded); /* opening reports its failure */
  status = open_joined(loaded, &watch, opened);
  spume_case_destroy(loaded);
  return status;
}

static spume_status work(spume_simulation *handle, api_call call, spume_status arguments,
                         spume_status (*body)(simulation *, loop_state *)) {
  TRY(api_begin_call(handle, call, arguments));
  sample_release(&current->sample);
  current->has_sample = false;
  is_working = true;
  const spume_status status = body(&current->run, &current->loop);
  is_working = false;
  return api_keep(current, status);
}

spume_status spume_step(spume_simulation *handle) {
  spume_status status = SPUME_OK;
  if (current && spume_is_finished(current))
    status = status_fail(SPUME_BAD_INPUT, "the simulation has finished. To go further, load it with a later end");
  return work(handle, CALL_STEP, status, loop_step);
}

spume_status spume_run_to_end(spume_simulation *handle) { return work(handle, CALL_RUN, SPUME_OK, loop_run); }

spume_status spume_write_preview(spume_simulation *handle) {
  spume_status status = SPUME_OK;
  if (current && (current->loop.phase != LOOP_NEW || current->run.progress.is_recorded))
    status = status_fail(SPUME_BAD_INPUT, "a preview is of a simulation that has neither stepped nor resumed");
  return work(handle, CALL_PREVIEW, status, loop_preview);
}

bool spume_is_finished(const spume_simulation *handle) {
  return !handle || handle != current || loop_is_finished(&handle->run, &handle->loop);
}

double spume_time(const spume_simulation *handle) {
  return handle && handle == current ? handle->run.progress.time : NAN;
}

uint64_t spume_step_number(const spume_simulation *handle) {
  return handle && handle == current ? handle->run.progress.step : 0;
}

spume_status spume_close(spume_simulation *handle) {
  TRY(check_not_in_callback());
  if (!current) return handle ? refuse_handle() : SPUME_OK;
  spume_status status = work(handle, CALL_CLOSE, SPUME_OK, loop_finish);
  if (status != SPUME_OK && current->failure.status == SPUME_OK) return status;
  loop_leave(&current->run, &current->loop);
  if (status == SPUME_OK && current->run.options->debug & DEBUG_TIMING) summary_log_timing(&current->run);
  status = release(current, status);
  comm_leave();
  return status;
}

void api_close_any(void) { spume_close(current); }
