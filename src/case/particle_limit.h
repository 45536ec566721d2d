/* The most particles that a case may have. */
#pragma once

#include "case/case.h"

#define MAX_PARTICLES (UINT64_C(1) << 34) /* the terms that an exact sum holds */

#define COARSER_ADVICE "Use a coarser deltap or a smaller geometry, and check that lengths are in metres."

spume_status case_refuse_particles(const simulation_case *setup, double particles);
