#include "motion/rigid.h"

#include "base/vector.h"

#include <math.h>

void rigid_matrix(const double orientation[4], double matrix[3][3]) {
  const double w = orientation[0], *v = orientation + 1;
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    matrix[axis][axis] = 1 - 2 * (v[next] * v[next] + v[last] * v[last]);
    matrix[axis][next] = 2 * (v[axis] * v[next] - w * v[last]);
    matrix[next][axis] = 2 * (v[axis] * v[next] + w * v[last]);
  }
}

void rigid_rotate(double orientation[4], const double rotation[3]) {
  const double angle = hypot(hypot(rotation[0], rotation[1]), rotation[2]);
  if (angle == 0) return;
  const double cosine = cos(angle / 2), sine_over_angle = sin(angle / 2) / angle, *v = orientation + 1;
  double across[3], rotated[4] = {cosine * orientation[0]};
  vector_cross(rotation, v, across);
  for (int axis = 0; axis < 3; axis++) {
    rotated[0] -= sine_over_angle * rotation[axis] * v[axis];
    rotated[1 + axis] = cosine * v[axis] + sine_over_angle * (orientation[0] * rotation[axis] + across[axis]);
  }
  const double length = hypot(hypot(rotated[0], rotated[1]), hypot(rotated[2], rotated[3]));
  for (int k = 0; k < 4; k++) orientation[k] = rotated[k] / length;
}

void rigid_turn_vector(const double orientation[4], const double vector[3], double turned[3]) {
  double matrix[3][3];
  rigid_matrix(orientation, matrix);
  for (int row = 0; row < 3; row++) turned[row] = vector_dot(matrix[row], vector);
}

void quaternion_invert(const double orientation[4], double inverse[4]) {
  for (int k = 0; k < 4; k++) inverse[k] = k ? -orientation[k] : orientation[k];
}

void quaternion_multiply(const double second[4], const double first[4], double product[4]) {
  product[0] = second[0] * first[0] - vector_dot(second + 1, first + 1);
  vector_cross(second + 1, first + 1, product + 1);
  for (int k = 1; k < 4; k++) product[k] += second[0] * first[k] + first[0] * second[k];
}

void quaternion_rotation(const double orientation[4], double rotation[3]) {
  const double sine = vector_length(orientation + 1), angle = 2 * atan2(sine, fabs(orientation[0]));
  for (int axis = 0; axis < 3; axis++)
    rotation[axis] = sine > 0 ? copysign(angle / sine, orientation[0]) * orientation[1 + axis] : 0;
}

void rigid_rotation_between(const double from[4], const double to[4], double rotation[3]) {
  double inverse[4], between[4];
  quaternion_invert(from, inverse);
  quaternion_multiply(to, inverse, between);
  quaternion_rotation(between, rotation);
}

void rigid_angles(const double orientation[4], double angles[3]) {
  double matrix[3][3];
  rigid_matrix(orientation, matrix);
  const double sign = matrix[0][0] + matrix[2][2] < 0 ? -1 : 1;
  angles[0] = atan2(sign * matrix[2][1], sign * matrix[2][2]);
  angles[1] = atan2(-matrix[2][0], sign * hypot(matrix[0][0], matrix[1][0]));
  angles[2] = atan2(sign * matrix[1][0], sign * matrix[0][0]);
}

void rigid_velocity_before(const rigid_state *state, double dt, double velocity[FREEDOMS]) {
  for (int axis = 0; axis < 3; axis++) {
    velocity[axis] = state->velocity[axis] - dt * state->acceleration[axis];
    velocity[3 + axis] = state->spin[axis] - dt * state->spin_rate[axis];
  }
}

void rigid_point_displacement(const rigid_state *state, const double arm[3], double displacement[3]) {
  double turned[3];
  rigid_turn_vector(state->orientation, arm, turned);
  for (int axis = 0; axis < 3; axis++) displacement[axis] = state->displacement[axis] + (turned[axis] - arm[axis]);
}

rigid_state rigid_extrapolate(const rigid_state *state, double dt) {
  rigid_state later = *state;
  double rotation[3];
  for (int axis = 0; axis < 3; axis++) {
    later.velocity[axis] += dt * state->acceleration[axis];
    later.spin[axis] += dt * state->spin_rate[axis];
    later.displacement[axis] += dt * (state->velocity[axis] + later.velocity[axis]) / 2;
    rotation[axis] = dt * (state->spin[axis] + later.spin[axis]) / 2;
  }
  rigid_rotate(later.orientation, rotation);
  return later;
}

static const double TYPED_ROUNDING = 0.01;

inertia_tensor inertia_rotated(const inertia_tensor *inertia, const double orientation[4]) {
  double matrix[3][3];
  rigid_matrix(orientation, matrix);
  inertia_tensor rotated;
  for (int row = 0; row < 3; row++) {
    double image[3];
    inertia_momentum(inertia, matrix[row], image);
    for (int column = 0; column < 3; column++) rotated.at[row][column] = vector_dot(image, matrix[column]);
  }
  return rotated;
}

void inertia_momentum(const inertia_tensor *inertia, const double spin[3], double momentum[3]) {
  for (int axis = 0; axis < 3; axis++) momentum[axis] = vector_dot(inertia->at[axis], spin);
}

/* Returns the determinant. */
static double find_cofactors(const inertia_tensor *matrix, double cofactors[3][3]) {
  for (int row = 0; row < 3; row++) vector_cross(matrix->at[(row + 1) % 3], matrix->at[(row + 2) % 3], cofactors[row]);
  return vector_dot(matrix->at[0], cofactors[0]);
}

void inertia_spin(const inertia_tensor *inertia, const bool is_free[3], const double momentum[3], double spin[3]) {
  inertia_tensor kept;
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      kept.at[row][column] = is_free[row] && is_free[column] ? inertia->at[row][column] : row == column;
  double cofactors[3][3];
  const double determinant = find_cofactors(&kept, cofactors);
  for (int axis = 0; axis < 3; axis++)
    spin[axis] = is_free[axis] ? vector_dot(cofactors[axis], momentum) / determinant : 0;
}

static bool is_positive_definite(const inertia_tensor *matrix) {
  double cofactors[3][3];
  return find_cofactors(matrix, cofactors) > 0 && cofactors[2][2] > 0 && matrix->at[0][0] > 0;
}

bool inertia_is_possible(const inertia_tensor *inertia) {
  const double half_trace = (inertia->at[0][0] + inertia->at[1][1] + inertia->at[2][2]) / 2;
  inertia_tensor second_moments;
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      second_moments.at[row][column] = (row == column) * half_trace * (1 + TYPED_ROUNDING) - inertia->at[row][column];
  return is_positive_definite(inertia) && is_positive_definite(&second_moments);
}
