/* Initial velocities that the joints allow. */
#pragma once

#include "structures/structure.h"

/* Changes the floating bodies' `velocities` as little as it can, and those that are `stated` far less than the others.
 * Both are by body, and `stated` is of the slides and of the turns. */
void start_velocities_fit(const structure_spec *spec, bool (*stated)[2], double (*velocities)[FREEDOMS]);
