/* Shapes with role = "floating": their parts, degrees of freedom, mass and start, and the lines that moor them. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec FLOATING_KEYS[]; /* among a shape's */
extern const key_spec MOORING_KEYS[];

/* Makes bodies of the floating shapes, and moors them. */
spume_status resolve_floating(parsed_case *parsed);

/* Shortens the step for light bodies. Refuses those that do not suit a periodic domain or the step. */
spume_status resolve_floating_limits(parsed_case *parsed);

void warn_of_unused_floating_keys(const shape_entry *entry);
