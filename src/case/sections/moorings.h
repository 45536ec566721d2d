/* What holds a floating body back: its mooring lines and its damping. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec MOORING_KEYS[];

/* Needs the floating bodies. */
spume_status resolve_moorings(parsed_case *parsed);

/* Refuses a stiffness or a damping that the final time step cannot follow. */
spume_status check_restraints(const parsed_case *parsed);
