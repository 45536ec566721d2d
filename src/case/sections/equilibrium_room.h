/* Which shapes move with the bodies that seek their equilibrium, and whether there is room for them there. */
#pragma once

#include "case/sections/parsed_case.h"
#include "geometry/solids/overlaps.h"

/* Sets, for each shape, the body that it belongs to, or FIXED_SOLID. A void belongs only to a body that is to move. */
spume_status equilibrium_find_carriers(const parsed_case *trial, const solid_scene *solids, uint32_t *carriers);

/* For the body that starts with the shape `first`, once all are placed. */
spume_status equilibrium_check_room(const parsed_case *trial, const solid_scene *solids, shape_places places,
                                    size_t first);
