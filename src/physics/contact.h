/* A floating body's particle as a ball, against the cube of another solid's particle. Cubes make a flat wall flat,
 * where balls would make it a washboard. Lengths are in metres. docs/bodies.md has the equations. */
#pragma once

#include "base/vector.h"

#include <math.h>

/* In spacings. The ball is a little small, so that a body slides freely in a slot of its own width. */
#define CONTACT_RADIUS 0.495
#define CONTACT_APPROACH 0.1 /* more than a step can close */
#define CONTACT_BURIED 0.01
#define CONTACT_START_UNIT 0.25 /* what contact_start_term() divides an overlap by */

/* The spring and the dashpot of a contact are these rates over the mobility of all that touches its two bodies. */
typedef struct {
  double spacing;            /* m */
  double stiffness, damping; /* 1/s^2 and 1/s */
} contact_law;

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
} contact_point;

/* On the ball. It only pushes, and holds sideways up to Coulomb's limit. Leaves in `slip` what still holds. */
SHARED_INLINE void contact_force(const contact_law *law, contact_point *point, double force[3]) {
  const double normal_speed = vector_dot(point->velocity, point->normal),
               normal_slip = vector_dot(point->slip, point->normal);
  const double normal_force = fmax(law->stiffness * point->overlap - law->damping * normal_speed, 0.0);
  double tangential_force[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    point->slip[axis] -= normal_slip * point->normal[axis];
    tangential_force[axis] = law->stiffness * point->slip[axis] +
                             law->damping * (point->velocity[axis] - normal_speed * point->normal[axis]);
  }
  const double needed = sqrt(vector_dot(tangential_force, tangential_force));
  const double share = needed > point->friction * normal_force ? point->friction * normal_force / needed : 1;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    force[axis] = (normal_force * point->normal[axis] - share * tangential_force[axis]) / point->mobility;
    point->slip[axis] *= share;
  }
}
