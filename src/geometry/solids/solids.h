/* The true surfaces of a case's walls and bodies, as against their particles. Lengths are in metres. */
#pragma once

#include "geometry/lattice/scene.h"

typedef struct solid_scene solid_scene;

#define FIXED_SOLID UINT32_MAX /* in place of a body's number: all the walls that do not move */

typedef struct {
  double reference[3]; /* the point that it turns about, at the start */
  bool floats;
} solid_body;

/* `shape_bodies` has each shape's body or FIXED_SOLID, and `period` is 0 along an axis that is not periodic. The
 * geometry must outlive the result. */
solid_scene *solids_make(const scene_geometry *geometry, const uint32_t *shape_bodies, const solid_body *bodies,
                         size_t body_count, const double period[3]);
void solids_release(solid_scene *solids);

/* Walls end at the periodic faces of the domain. Call this with its lowest corner, unless that is the default one. */
void solids_start_periods_at(solid_scene *solids, const double start[3]);

/* The signed distance from a point to the fixed walls, negative inside, and the unit normal out of them. Where they are
 * farther than `reach`, it may return any distance from `reach` up to the true one, and leave the normal unset. */
double solids_fixed_distance(solid_scene *solids, const double point[3], double reach, double normal[3]);
