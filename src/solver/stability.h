/* Whether a run's results can still be trusted. Every test gives the same answer on any number of ranks and across a
 * checkpoint. */
#pragma once

#include "solver/simulation.h"

/* SPUME_UNSTABLE, with the worst particle and advice, if the flow has blown up. */
spume_status stability_check(simulation *run);

/* A spoiled run is stable, but has lost its water or outrun its sound speed. Measure once after each step. The check
 * gives SPUME_UNSTABLE with the remedy, and is local. */
spume_status spoilage_measure(simulation *run);
spume_status spoilage_check(const simulation *run);
