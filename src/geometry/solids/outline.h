/* The features of a piece. Those of a mesh, a terrain or a cut are found a cell at a time, when a solid comes near. */
#pragma once

#include "geometry/solids/features.h"
#include "geometry/solids/pieces.h"

/* Adds to `found`, as they are placed, the features that may lie within `margin` of the other solid or inside it. */
void outline_add_near(const placed_piece *item, const solid_view *other, double margin, feature_list *found);

void outline_release(solid_piece *piece);
