/* Chooses the side of each thin plate that its padding goes to. */
#pragma once

#include "geometry/lattice/lookup.h"
#include "geometry/thin/nearest_surface.h"

/* Sets every point's `side` and `way`, from what the scene has beside it without padding. All of a plate that has no
 * sharp bend takes one side, so that its faces have no steps. A side is taken if a wall lies on it, or the end of
 * `room`. */
void thin_points_choose_sides(chord_finder *finder, site_lookup *sites, const site_box *room,
                              const nearest_points *nearest);
