/* Shapes with role = "floating": their parts, degrees of freedom, mass and start. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec FLOATING_KEYS[]; /* among a shape's */

/* Makes bodies of the floating shapes. */
spume_status resolve_floating(parsed_case *parsed);

/* Shortens the step for light bodies. Refuses those that do not suit a periodic domain or a fixed step. */
spume_status resolve_floating_limits(parsed_case *parsed);

void warn_of_unused_floating_keys(const shape_entry *entry);
