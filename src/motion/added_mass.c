#include "motion/added_mass.h"

enum { FREEDOMS = 6 };

/* In place. The matrix is positive definite, so it needs no pivoting. */
static void solve(double matrix[FREEDOMS][FREEDOMS], double vector[FREEDOMS]) {
  for (int pivot = 0; pivot < FREEDOMS; pivot++)
    for (int row = 0; row < FREEDOMS; row++) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (int column = pivot; column < FREEDOMS; column++) matrix[row][column] -= factor * matrix[pivot][column];
      vector[row] -= factor * vector[pivot];
    }
  for (int row = 0; row < FREEDOMS; row++) vector[row] /= matrix[row][row];
}

static bool is_free(const body_mass *body, int freedom) {
  return freedom < 3 ? body->can_translate[freedom] : body->can_rotate[freedom - 3];
}

void added_mass_correct(const body_mass *body, const body_step *step, const rigid_state *state, double force[3],
                        double moment[3]) {
  double momentum[3], gyroscopic[3], last_moment[3], change[FREEDOMS], matrix[FREEDOMS][FREEDOMS];
  inertia_momentum(&body->inertia, state->spin, momentum);
  inertia_momentum(&body->inertia, state->spin_rate, last_moment);
  vector_cross(state->spin, momentum, gyroscopic);
  memcpy(matrix, step->added_mass, sizeof matrix);
  for (int axis = 0; axis < 3; axis++) {
    change[axis] = force[axis] + body->mass * (step->gravity[axis] - state->acceleration[axis]);
    change[3 + axis] = moment[axis] - gyroscopic[axis] - last_moment[axis];
    matrix[axis][axis] += body->mass;
    for (int column = 0; column < 3; column++) matrix[3 + axis][3 + column] += body->inertia.at[axis][column];
  }
  for (int held = 0; held < FREEDOMS; held++) {
    if (is_free(body, held)) continue;
    for (int other = 0; other < FREEDOMS; other++) matrix[held][other] = matrix[other][held] = held == other;
    change[held] = 0;
  }
  solve(matrix, change);
  for (int axis = 0; axis < 3; axis++)
    for (int freedom = 0; freedom < FREEDOMS; freedom++) {
      force[axis] -= step->added_mass[axis][freedom] * change[freedom];
      moment[axis] -= step->added_mass[3 + axis][freedom] * change[freedom];
    }
}
