#include "structures/joint.h"

joint_freedoms joint_freedoms_of(const joint_spec *joint) {
  static const joint_freedoms by_type[] = {
      [JOINT_HINGE] = {3, 1}, [JOINT_SLIDER] = {0, 1}, [JOINT_BALL] = {3, 3}, [JOINT_FIXED] = {0, 0}};
  return by_type[joint->type];
}

/* From the joint's point on the other body to that on the body. */
static void find_opening(const joint_spec *joint, joint_pose pose, double opening[3]) {
  double moved[3], other_moved[3];
  rigid_point_displacement(pose.body, joint->arm, moved);
  rigid_point_displacement(pose.other, joint->other_arm, other_moved);
  vector_between(other_moved, moved, opening);
}

/* The body's orientation as the other sees it. */
static void find_relative(joint_pose pose, double relative[4]) {
  double inverse[4];
  quaternion_invert(pose.other->orientation, inverse);
  quaternion_multiply(inverse, pose.body->orientation, relative);
}

void joint_coordinates(const joint_spec *joint, joint_pose pose, double coordinates[FREEDOMS]) {
  double opening[3], relative[4], rotation[3], axis[3];
  find_opening(joint, pose, opening);
  find_relative(pose, relative);
  if (joint->type == JOINT_HINGE) {
    rigid_turn_vector(relative, joint->axes[0], axis);
    vector_cross(joint->axes[0], axis, rotation);
  } else {
    quaternion_rotation(relative, rotation);
  }
  for (int k = 0; k < 3; k++) {
    rigid_turn_vector(pose.other->orientation, joint->axes[k], axis);
    coordinates[k] = vector_dot(opening, axis);
    coordinates[3 + k] = vector_dot(rotation, joint->axes[k]);
  }
  if (joint->type == JOINT_HINGE) coordinates[3] = 2 * atan2(vector_dot(relative + 1, joint->axes[0]), relative[0]);
}

void joint_moves(const joint_spec *joint, joint_pose from, joint_pose to, double moves[3]) {
  if (joint->type == JOINT_SLIDER) {
    double before[FREEDOMS], after[FREEDOMS];
    joint_coordinates(joint, from, before);
    joint_coordinates(joint, to, after);
    moves[0] = after[0] - before[0];
    return;
  }
  double before[4], after[4], rotation[3];
  find_relative(from, before);
  find_relative(to, after);
  rigid_rotation_between(before, after, rotation);
  for (int k = 0; k < 3; k++) moves[k] = vector_dot(rotation, joint->axes[k]);
}

void joint_rows(const joint_spec *joint, joint_pose pose, constraint_row rows[FREEDOMS]) {
  double opening[3], arm[3], other_arm[3], axis[3];
  find_opening(joint, pose, opening);
  rigid_turn_vector(pose.body->orientation, joint->arm, arm);
  rigid_turn_vector(pose.other->orientation, joint->other_arm, other_arm);
  for (int k = 0; k < 3; k++) other_arm[k] += opening[k];
  for (int k = 0; k < 3; k++) {
    rigid_turn_vector(pose.other->orientation, joint->axes[k], axis);
    rows[k] = row_along(joint->body, joint->other, axis, arm, other_arm);
    rows[3 + k] = row_about(joint->body, joint->other, axis);
  }
}

void joint_rates(const joint_spec *joint, joint_pose pose, double rates[FREEDOMS]) {
  constraint_row rows[FREEDOMS];
  double velocities[2][FREEDOMS];
  joint_rows(joint, pose, rows);
  rigid_velocity_before(pose.body, 0, velocities[0]);
  rigid_velocity_before(pose.other, 0, velocities[1]);
  for (int k = 0; k < FREEDOMS; k++)
    rates[k] = freedoms_dot(rows[k].jacobian[0], velocities[0]) + freedoms_dot(rows[k].jacobian[1], velocities[1]);
}

joint_reading joint_read(const joint_spec *joint, const joint_state *state, joint_pose pose) {
  const joint_freedoms unlocked = joint_freedoms_of(joint);
  double rates[FREEDOMS];
  joint_rates(joint, pose, rates);
  const double velocity = unlocked.count == 3 ? vector_length(rates + 3) : unlocked.count * rates[unlocked.first];
  return (joint_reading){state->position, velocity,
                         joint->damping * velocity * velocity + joint->friction * fabs(velocity)};
}
