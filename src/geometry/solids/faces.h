/* Distances to a face, and the points where faces meet. All take and give points as the face is placed. */
#pragma once

#include "geometry/solids/forms.h"

static inline bool face_is_flat(const solid_face *face) { return face->kind <= FACE_FACET; }

/* Signed, with the unit normal out of the solid. NaN where a formula or a terrain gives no surface. */
double face_distance(const solid_face *face, vec at, vec *normal);

/* A facet and a cell of a terrain have borders. This is how far a point lies beyond one of them. */
int face_border_count(const solid_face *face);
double face_beyond_border(const solid_face *face, int border, vec at);

/* False if a point of the face lies over `slack` beyond a border, or within the rest of its sheet. */
bool face_reaches(const solid_face *face, vec foot, double slack);

/* The nearest point within its borders, and the normal there. `within` is that point moved clear of them. */
vec face_nearest(const solid_face *face, vec at, vec *normal, vec *within);

/* Moves a point to the nearest one on two or three faces, and gives their normals. False if they do not meet. */
bool faces_meet(const solid_face *const *faces, int count, vec *point, vec *normals);
