/* A floating body's particle as a ball, against the cube of another solid's particle. Cubes make a flat wall flat,
 * where balls would make it a washboard. Lengths are in metres. docs/bodies.md has the equations. */
#pragma once

#include "base/vector.h"
#include "physics/contact_law.h"

#include <math.h>

/* In spacings. The ball is a little small, so that a body slides freely in a slot of its own width. */
#define CONTACT_RADIUS 0.495
#define CONTACT_APPROACH 0.1 /* more than a step can close */
#define CONTACT_BURIED 0.01

/* From the nearest point of a cube to the point `offset` from its centre. `axes` is the cube's rotation, or NULL. */
SHARED_INLINE void contact_clearance(const contact_law *law, const double (*axes)[3], const double offset[3],
                                     double clearance[3]) {
  double local[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const double along =
        axes ? axes[0][axis] * offset[0] + axes[1][axis] * offset[1] + axes[2][axis] * offset[2] : offset[axis];
    local[axis] = along - fmin(fmax(along, -law->spacing / 2), law->spacing / 2);
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++) clearance[axis] = axes ? vector_dot(axes[axis], local) : local[axis];
}

/* What a ball counts for among its body's contacts: all of 1 a step before it can touch. */
SHARED_INLINE double contact_weight(const contact_law *law, double overlap) {
  return fmin(fmax(2 + overlap / (CONTACT_APPROACH * law->spacing), 0.0), 1.0);
}

/* An eighth power, so that the root of a sum of these is no less than the greatest overlap. */
SHARED_INLINE double contact_start_term(const contact_law *law, double overlap) {
  const double share = overlap / (CONTACT_START_UNIT * law->spacing), fourth = share * share * share * share;
  return fourth * fourth;
}

typedef struct {
  double normal[3], overlap; /* the normal points to the ball */
  double velocity[3];        /* the ball's, less the cube's */
  double slip[3];            /* how far the ball has crept since it gripped */
  double mobility, friction;
} contact_touch;

/* On the ball. It only pushes, and holds sideways up to Coulomb's limit. Leaves in `slip` what still holds. */
SHARED_INLINE void contact_force(const contact_law *law, contact_touch *touch, double force[3]) {
  const double parting = vector_dot(touch->velocity, touch->normal), lift = vector_dot(touch->slip, touch->normal);
  const double push = fmax(law->stiffness * touch->overlap - law->damping * parting, 0.0);
  double hold[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    touch->slip[axis] -= lift * touch->normal[axis];
    hold[axis] =
        law->stiffness * touch->slip[axis] + law->damping * (touch->velocity[axis] - parting * touch->normal[axis]);
  }
  const double needed = sqrt(vector_dot(hold, hold));
  const double share = needed > touch->friction * push ? touch->friction * push / needed : 1;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    force[axis] = (push * touch->normal[axis] - share * hold[axis]) / touch->mobility;
    touch->slip[axis] *= share;
  }
}
