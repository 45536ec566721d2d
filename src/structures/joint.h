/* A joint's geometry. It has three axes, which turn with its other body, and six coordinates: the slides along those,
 * and the turns about them. Its type locks some of them at zero. Angles are in radians. */
#pragma once

#include "structures/constraint.h"

typedef enum { JOINT_HINGE, JOINT_SLIDER, JOINT_BALL, JOINT_FIXED } joint_type;

typedef struct {
  char *name;
  joint_type type;
  uint32_t body, other;        /* the first floats; the other may also be a moving wall, or FIXED_SOLID */
  double arm[3], other_arm[3]; /* to the joint's point, from each body's reference at the start */
  double axes[3][3];           /* at the start; the first is the hinge's or the slider's */
  double stiffness, rest_position, damping, friction;
  double limits[2]; /* infinite if there are none */
  double clearance; /* within this distance of the axis, the body does not touch the wall that it is joined to */
} joint_spec;

/* The coordinates that are not locked are consecutive. */
typedef struct {
  int first, count;
} joint_freedoms;

joint_freedoms joint_freedoms_of(const joint_spec *joint);

static inline bool joint_locks(const joint_spec *joint, int coordinate) {
  const joint_freedoms unlocked = joint_freedoms_of(joint);
  return coordinate < unlocked.first || coordinate >= unlocked.first + unlocked.count;
}

/* What a joint carries from step to step. A checkpoint stores it as a row of doubles. */
typedef struct {
  double position;       /* of a hinge, with its whole turns; of a slider; or the angle that a ball has turned by */
  double rates[3];       /* the last step's mean of each freedom */
  double load[FREEDOMS]; /* on the body at the last step's start: the force, and the moment about the joint's point */
  double friction[3];    /* the part of that which the Coulomb damper gave each freedom... */
  double limit_loads[2]; /* ...and that which the limits gave */
  double absorbed;       /* by the dampers since the start, J */
} joint_state;

/* The two bodies at one time. */
typedef struct {
  const rigid_state *body, *other;
} joint_pose;

/* A hinge's angle is within a turn either way. */
void joint_coordinates(const joint_spec *joint, joint_pose pose, double coordinates[FREEDOMS]);

/* How far each freedom moves between two poses that are close together. */
void joint_moves(const joint_spec *joint, joint_pose from, joint_pose to, double moves[3]);

/* Whose rates are those of the coordinates, or for a ball the parts of its spin. */
void joint_rows(const joint_spec *joint, joint_pose pose, constraint_row rows[FREEDOMS]);

/* The present rate of each row. */
void joint_rates(const joint_spec *joint, joint_pose pose, double rates[FREEDOMS]);

/* A ball's velocity is the size of its spin. */
typedef struct {
  double position, velocity, power;
} joint_reading;

joint_reading joint_read(const joint_spec *joint, const joint_state *state, joint_pose pose);
