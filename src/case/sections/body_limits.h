/* What floating bodies ask of the domain and the time step. */
#pragma once

#include "case/sections/parsed_case.h"

/* Shortens the step for light bodies. Refuses those that do not suit a periodic domain or the step. */
spume_status resolve_floating_limits(parsed_case *parsed);
