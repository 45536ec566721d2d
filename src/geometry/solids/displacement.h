/* The water that a body's true solid displaces under a level surface, for hydrostatics.
 *
 * A hold is a space that the body closes in from below and on every side as it lies at the start. It counts as
 * displaced where a void keeps the water out of it. */
#pragma once

#include "geometry/solids/contacts.h"

/* The body as a bundle of chords, each of which stands for a thin rod. */
typedef struct {
  double height;  /* of its reference at the start */
  double section; /* of a rod */
  size_t count, capacity;
  double (*chords)[2][3]; /* their ends, from the reference at the start. Release with free() */
} displacing_body;

/* `keeps_dry` says for each shape whether it is such a void. `flooded` is set, more coarsely, to the rest of the holds.
 */
displacing_body displacing_body_make(solid_scene *solids, uint32_t body, const bool *keeps_dry,
                                     displacing_body *flooded);

/* The volume under z = `level`, for each metre of width in 2D. `arm` is to its centroid, from where the reference is.
 */
double displaced_volume(const displacing_body *body, const solid_pose *pose, double level, double arm[3]);
