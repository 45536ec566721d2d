/* The lakes that were too large to fill while the case loaded. */
#pragma once

#include "case/case.h"

/* Fills them, or refuses one that spills. Call it once the case is known not to be far too large, and before its
 * particles are counted. A second call does nothing. */
spume_status case_fill_lakes(const simulation_case *setup);
