/* The time step. */
#pragma once

#include "solver/simulation.h"

/* Gets ready for a step: rebuilds the lists if they would not last through it, and runs the passes before its forces.
 * Every step ends with this, so sensors and frames find the walls' pressure up to date. */
spume_status step_prepare(simulation *run);

/* `*request` is the most urgent of the ranks' requests to save or stop. */
spume_status step_advance(simulation *run, stop_request *request);

/* A step with the clock, the bodies and the open boundaries stopped, which takes away the share `damping` of the
 * fluid's velocity. */
spume_status step_repack(simulation *run, double dt, float damping, stop_request *request);
