/* Where a shape's true surface lies between the sites. */
#pragma once

#include "geometry/shapes/shape_sites.h"

typedef struct {
  double distance;  /* in spacings along the axis; negative if the surface lies down it */
  double normal[3]; /* of unit length, out of the shape: into the hollow of a tank or of an outside fill */
} surface_hit;

/* The nearest crossing of the surface within `max_distance` spacings either way along a lattice axis, from a point in
 * lattice coordinates; false if there is none. A cut made by `where` is surface. The far side of a shell's, a plane's,
 * a terrain's or an outside fill's layers is not, and nor are the bounds of a plane or a terrain. A lake's surface is
 * its level, and a file's particles have none. Other shapes are not looked at.
 *
 * A solid mesh with no formula is exact. Any other part that is thinner than 1/8 along the axis may be missed. */
bool shape_surface_along(const shape_sites *shape, const double at[3], int axis, double max_distance, surface_hit *hit);
