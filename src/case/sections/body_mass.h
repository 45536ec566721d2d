/* The mass, centre of mass and inertia of floating bodies. */
#pragma once

#include "case/sections/parsed_case.h"

spume_status resolve_masses(parsed_case *parsed);
