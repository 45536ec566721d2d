/* The list `geometry`: the shapes, their places on the lattice and the state that their fluid starts in. */
#pragma once

#include "case/sections/parsed_case.h"

extern const key_spec SHAPE_KEYS[];

/* Needs the spacing and gravity. */
spume_status resolve_geometry(parsed_case *parsed);

/* Refuses shapes that hold more sites than ids can number, or than could be visited. Call it before any step that walks
 * the lattice, so that an absurd spacing is refused at once. */
spume_status check_lattice(const parsed_case *parsed);

/* Gives the fluid shapes their velocities and pressures. */
spume_status resolve_initial_state(parsed_case *parsed);

void warn_of_unused_shape_keys(const parsed_case *parsed);
