/* The probes' recent pressures, as integrals over fixed bins of time. Each rank adds up those of the probes that it
 * holds, in integers: on its device, and on the host whatever it has collected from there. */
#pragma once

#include "backend/workspace.h"
#include "io/checkpoint/format.h"

typedef struct {
  size_t probes;
  double bin_seconds;
  run_progress *progress; /* these three are borrowed */
  int64_t *bins;
  workspace *space;
} probe_history;

/* The longest time that a pressure is averaged over, s. Local, as all are but the last two. */
double probe_window(const physics_model *model);

probe_history probe_history_make(const simulation_case *setup, run_progress *progress, int64_t *bins, workspace *space);

/* Makes room for the step that was just taken, which record_probe_history() must then add. */
probe_history_arguments probe_history_advance(probe_history *history, const step_conditions *conditions);

/* Moves the device's sums to the host, before they are used or the buffers are replaced. */
spume_status probe_history_collect(probe_history *history);
void probe_history_clear_device(probe_history *history); /* in new buffers */

/* After collecting: a new array of the means of p / (rho0 c0^2), or NULL if the last step was not recorded. */
double *probe_history_means(const probe_history *history);

/* Moves all sums to rank 0's host, for a checkpoint. */
spume_status probe_history_gather(probe_history *history);
