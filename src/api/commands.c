/* The commands of spume/spume.h. */
#include "api/handles.h"
#include "io/checkpoint/resume_settings.h"
#include "plan/report.h"

#include <limits.h>

const char *spume_message(void) { return status_message(); }
bool spume_is_first_process(void) { return comm_is_first_process(); }

/* A rank that exits with an error makes the launcher end the others, so none may before the first has printed. */
void spume_finish(void) {
  if (comm_is_launched() && comm_mpi_phase() == COMM_NOT_STARTED) comm_start();
  api_close_any();
  comm_stop();
}

static spume_status simulate(const char *case_path, const spume_options *options,
                             spume_status (*body)(spume_simulation *)) {
  spume_simulation *handle;
  spume_catch_signals();
  spume_status status = api_load_and_open(case_path, options, &handle);
  if (status == SPUME_OK) {
    const spume_status outcome = body(handle);
    status = spume_close(handle);
    if (status == SPUME_OK) status = outcome;
  }
  spume_release_signals();
  return status;
}

spume_status spume_run(const char *case_path, const spume_options *options) {
  return simulate(case_path, options, spume_run_to_end);
}

spume_status spume_preview(const char *case_path, const spume_options *options) {
  spume_options *copy = options_copy(options);
  copy->is_preview = true;
  const spume_status status = simulate(case_path, copy, spume_write_preview);
  spume_options_destroy(copy);
  return status;
}

static spume_status list_devices(const spume_options *options) {
  job_binding binding;
  TRY(binding_make(options, &binding));
  binding_log(&binding, options, INT_MAX);
  return comm_reduce_status(binding_release(&binding));
}

spume_status spume_devices(const spume_options *options) {
  binding_prepare(options);
  TRY(api_join_world());
  spume_options *copy = options_copy(options);
  const spume_status status = list_devices(copy);
  spume_options_destroy(copy);
  comm_leave();
  return status;
}

spume_status spume_plan(const char *case_path, const spume_options *options) {
  TRY(api_check_none_open());
  TRY(api_check_locale());
  spume_options *copy = options_copy(options);
  spume_status status = resume_settings_load(copy, case_path != NULL);
  if (status == SPUME_OK && comm_is_first_process()) status = plan_command(case_path, copy);
  spume_options_destroy(copy);
  return status;
}
