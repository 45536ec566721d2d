/* The lines that moor bodies. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec MOORING_KEYS[];

/* Once the bodies are known. */
spume_status resolve_moorings(parsed_case *parsed);

/* Gives the lines with mass their beds, their water and their segments. Needs the fluids, the domain and the lakes. */
spume_status resolve_mooring_sites(parsed_case *parsed);
