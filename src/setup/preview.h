/* What `spume preview` says of a case, and a run too. Only the first rank need call these. */
#pragma once

#include "base/log.h"
#include "case/case.h"

/* Each shape's particles and volume, and each gauge's bed. */
void preview_describe(const simulation_case *setup, const uint64_t *shape_particles, log_function *log);

/* Of a feature thinner than the spacing, and of a sensor inside a wall. */
void preview_warn(const simulation_case *setup);
