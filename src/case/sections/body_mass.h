/* The mass, centre of mass and inertia of floating bodies. */
#pragma once

#include "case/sections/parsed_case.h"

spume_status resolve_masses(parsed_case *parsed);

/* Whether the body that a shape starts has a part that was too thin for the lattice. */
bool body_is_thickened(const simulation_case *setup, size_t first);
