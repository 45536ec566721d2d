/* A run from its first record to its last. None of the steps may follow a failure. */
#pragma once

#include "solver/progress_line.h"

/* Starts zeroed. */
typedef struct {
  enum { LOOP_NEW, LOOP_STEPPING, LOOP_OVER } phase;
  progress_line line;
  bool runs_to_end; /* else a program takes the steps, and may read the probes and the frames after any of them */
} loop_state;

bool loop_is_finished(const simulation *run, const loop_state *loop); /* not collective */

spume_status loop_step(simulation *run, loop_state *loop); /* of a run that is not finished */
spume_status loop_run(simulation *run, loop_state *loop);
spume_status loop_preview(simulation *run, loop_state *loop);

/* Makes the present step the last, unless the run is over. */
spume_status loop_finish(simulation *run, loop_state *loop);

/* Ends the progress line, and writes nothing else. */
void loop_leave(const simulation *run, loop_state *loop);
