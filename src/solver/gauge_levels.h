/* From what each point of a gauge's wire is in, to the level of the water. docs/sensors.md has the rules. */
#pragma once

#include "backend/workspace.h"
#include "setup/sensor_points.h"

/* Collective, after read_sensor_points() has run on this rank's `points`. A device's failure shows at the next wait. */
void gauge_levels_find(const simulation_case *setup, const gauge_site *sites, workspace *space, uint32_t points,
                       double *levels);
