/* The places where two solids may touch: a corner against a face, an edge against a curved face or an arc against any,
 * and an edge across another. */
#pragma once

#include "geometry/solids/pair.h"

/* Sets `touches` to all with a gap under the reach. Faces and edges go on past their solids, so some are not real. */
void touches_find(solid_pair *pair);

void pair_release(solid_pair *pair);
