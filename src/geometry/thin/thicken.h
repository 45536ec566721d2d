/* Gives the thin parts of walls the sites that keep the water on their two sides apart.
 *
 * A plate becomes a slab of `padded_layers` that holds it. The slab ends where the plate does, but is carried on into
 * a wall that the plate meets, and round a corner. It takes sites from fluid and from empty space, never from a wall.
 */
#pragma once

#include "geometry/lattice/sites.h"

/* Sets the `padding` of the shapes that need it. `shape_bodies` tells the solids apart: parts of one solid that touch
 * are as thick as both. The padding stays within `room`. False, with the shape that went over, if the thin parts have
 * more than MAX_THIN_POINTS. */
bool geometry_thicken(scene_geometry *geometry, const uint32_t *shape_bodies, const site_box *room, size_t *too_large);

/* Whether each shape has a thin part, which it leaves as it is. Release with free(). */
bool *geometry_find_thin(const scene_geometry *geometry, const uint32_t *shape_bodies);
