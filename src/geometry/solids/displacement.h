/* The water that a body's true solid displaces under a level surface, for hydrostatics.
 *
 * A hold counts as displaced: a space that the body closes in from below and on every side as it lies at the start,
 * less the fluid that starts in it. */
#pragma once

#include "geometry/solids/contacts.h"

/* The body as a bundle of chords, each of which stands for a thin rod. */
typedef struct {
  double height;  /* of its reference at the start */
  double section; /* of a rod */
  size_t count, capacity;
  double (*chords)[2][3]; /* their ends, from the reference at the start. Release with free() */
} displacing_body;

displacing_body displacing_body_make(solid_scene *solids, uint32_t body);

/* The volume under z = `level`, for each metre of width in 2D. `arm` is to its centroid, from where the reference is.
 */
double displaced_volume(const displacing_body *body, const solid_pose *pose, double level, double arm[3]);
