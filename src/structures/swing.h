/* Where bodies can go that joints tie to the ground or to a wall. */
#pragma once

#include "structures/structure.h"

/* Widens the bounds to hold their centres of mass, but not along a periodic axis. */
void swing_add_bounds(const structure_spec *spec, const bool is_periodic[3], double min[3], double max[3]);
