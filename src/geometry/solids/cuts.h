/* The convex edges and corners that arise where the faces of different forms meet, as at the rim of a tank or a hole.
 */
#pragma once

#include "geometry/solids/features.h"
#include "geometry/solids/pieces.h"

/* The longest side that a cell with these faces may have, for their cuts to be traced. */
double cuts_longest_cell(const face_list *faces, const zone *cell);

/* Whether any of the faces can make a cut. */
bool cuts_are_possible(const face_list *faces);

/* `faces` are all those of the piece that pass through the cell. */
void cuts_add(feature_list *list, const solid_piece *piece, const face_list *faces, const extent *cell);
