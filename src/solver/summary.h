/* What a run reports at its end. */
#pragma once

#include "solver/simulation.h"

/* Closes the device, writes summary.json and closes the folder. Returns `outcome`, or a failure of its own. */
spume_status summary_close(simulation *run, spume_status outcome);

void summary_log_timing(const simulation *run); /* for --debug timing */
