/* The moments of mass of a wall's true shape, for a body whose particles are thicker than that. */
#pragma once

#include "geometry/lattice/mass.h"
#include "geometry/thin/chords.h"

/* Adds to the volume, the mass and its moments, with `weight` to a cube, what later shapes leave of the shape. False,
 * with nothing added, if it is not known as a solid. */
bool true_mass_add_shape(mass_moments *moments, chord_finder *finder, uint32_t shape, double weight);
