/* The lines that moor bodies. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec MOORING_KEYS[];

spume_status resolve_moorings(parsed_case *parsed);
