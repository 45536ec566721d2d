/* The convex edges and corners that a mesh, a terrain or a file's cubes have in one cell of space. */
#pragma once

#include "geometry/solids/features.h"
#include "geometry/solids/pieces.h"

/* `sign` is -1 for a form of a shape that carves the piece. Returns false, with the list in no set state, if the cell
 * has more than about `limit` facets or the like. A limit of 0 is none. */
bool creases_add(feature_list *list, const solid_piece *piece, const solid_form *form, int sign, const extent *cell,
                 size_t limit);
