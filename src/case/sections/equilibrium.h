/* Bodies with `equilibrium = true`. The case is first resolved as it is typed, which gives their masses, their water
 * and their lines. The typed keys are then moved, so that the resolved text states each body where it floats. */
#pragma once

#include "case/sections/parsed_case.h"

bool case_seeks_equilibrium(const parsed_case *parsed);

/* Before the trial is resolved. It makes the bodies' masses those that they will have off the lattice. */
void equilibrium_prepare_trial(parsed_case *trial);

/* `parsed` is the same case as the resolved `trial`, and is not yet resolved. */
spume_status equilibrium_place(const parsed_case *trial, parsed_case *parsed);
