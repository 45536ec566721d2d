/* Finds the water that no walls hold. The count notes where each fluid shape is lowest, so that this needs no walk of
 * its own over the water. */
#pragma once

#include "case/case.h"
#include "geometry/lattice/walk.h"

/* `marks` has one for each shape, and starts as zeros. A mark stands for the shape's lowest site with no wall under it,
 * or else for its lowest site. Of marks from different patches, the greatest holds. */
void containment_mark(const scene_sites *scene, const column_patch *patch, uint64_t *marks);

/* Once all patches are marked. */
void containment_warn(const simulation_case *setup, const scene_sites *scene, const uint64_t *marks);
