/* Shapes with role = "floating": their parts, degrees of freedom and start. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec FLOATING_KEYS[]; /* among a shape's */
extern const char *const FREEDOM_NAMES[FREEDOMS + 1];

void floating_take_velocities(const floating_entry *typed, int dimensions, floating_spec *body);

/* Makes bodies of the floating shapes. */
spume_status resolve_floating(parsed_case *parsed);

void warn_of_unused_floating_keys(const shape_entry *entry);
