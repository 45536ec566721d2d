/* What floating bodies ask of the domain and the time step. */
#pragma once

#include "case/sections/parsed_case.h"

/* Shortens the step for light bodies and stiff springs, and suits the lines with mass to it. Refuses those that do not
 * suit a periodic domain or the step. */
spume_status resolve_floating_limits(parsed_case *parsed);
