/* A wall's `motion`: constant, sinusoidal, from a table, a wavemaker's or a callback's. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec MOTION_KEYS[];

/* Makes a body of each wall that has a motion. */
spume_status resolve_motion(parsed_case *parsed);

/* What moving walls ask of the domain, the sound speed and the output. */
spume_status check_motion(const parsed_case *parsed);

void warn_of_unused_motion_keys(const motion_entry *motion);
