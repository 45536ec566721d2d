/* All that comes before a run's first step: its devices, plan, folder and particles, and any repacking. */
#pragma once

#include "solver/simulation.h"

/* Needs the options, the case, the callbacks and the stop watch. Follow it with summary_close(), even if it fails. */
spume_status simulation_start(simulation *run);
void simulation_release(simulation *run); /* local */
