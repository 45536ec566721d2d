/* Fluid that fills a rigid vessel has a fixed volume, and so a fixed mean density. The kernel sums do not know that:
 * they gain a little as the particles leave their lattice, and with no free surface to give way, the pressure would
 * gain rho0 c^2 times as much. So each step takes off the uniform pressure that restores the mean. All is local. */
#pragma once

#include "solver/simulation.h"

/* Queues the sums for the step that has just been integrated, if it needs them. */
void sealing_sum(simulation *run, const step_conditions *conditions);

/* From those sums over all ranks, which are zero if there were none. */
void sealing_update(run_progress *progress, const sealing_sums *sums);
