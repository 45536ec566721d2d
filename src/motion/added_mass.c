#include "motion/added_mass.h"

static bool is_free(const body_mass *body, int freedom) {
  return freedom < 3 ? body->can_translate[freedom] : body->can_rotate[freedom - 3];
}

/* In place. The matrix is positive definite, so it needs no pivoting. */
static void invert(double matrix[FREEDOMS][FREEDOMS]) {
  for (int pivot = 0; pivot < FREEDOMS; pivot++) {
    const double inverse = 1 / matrix[pivot][pivot];
    matrix[pivot][pivot] = 1;
    for (int column = 0; column < FREEDOMS; column++) matrix[pivot][column] *= inverse;
    for (int row = 0; row < FREEDOMS; row++) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot];
      matrix[row][pivot] = 0;
      for (int column = 0; column < FREEDOMS; column++) matrix[row][column] -= factor * matrix[pivot][column];
    }
  }
}

void added_mass_invert(const body_mass *body, const body_step *step, double mobility[FREEDOMS][FREEDOMS]) {
  memcpy(mobility, step->added_mass, sizeof step->added_mass);
  for (int axis = 0; axis < 3; axis++) {
    mobility[axis][axis] += body->mass;
    for (int column = 0; column < 3; column++) mobility[3 + axis][3 + column] += body->inertia.at[axis][column];
  }
  for (int held = 0; held < FREEDOMS; held++)
    for (int other = 0; other < FREEDOMS && !is_free(body, held); other++)
      mobility[held][other] = mobility[other][held] = held == other;
  invert(mobility);
  for (int freedom = 0; freedom < FREEDOMS; freedom++) mobility[freedom][freedom] *= is_free(body, freedom);
}

void added_mass_correct(const body_mass *body, const body_step *step, const rigid_state *state, double force[3],
                        double moment[3]) {
  double momentum[3], gyroscopic[3], last_moment[3], surplus[FREEDOMS], mobility[FREEDOMS][FREEDOMS];
  inertia_momentum(&body->inertia, state->spin, momentum);
  inertia_momentum(&body->inertia, state->spin_rate, last_moment);
  vector_cross(state->spin, momentum, gyroscopic);
  for (int axis = 0; axis < 3; axis++) {
    surplus[axis] = force[axis] + body->mass * (step->gravity[axis] - state->acceleration[axis]);
    surplus[3 + axis] = moment[axis] - gyroscopic[axis] - last_moment[axis];
  }
  added_mass_invert(body, step, mobility);
  for (int freedom = 0; freedom < FREEDOMS; freedom++) {
    const double change = freedoms_dot(mobility[freedom], surplus);
    for (int axis = 0; axis < 3; axis++) {
      force[axis] -= step->added_mass[axis][freedom] * change;
      moment[axis] -= step->added_mass[3 + axis][freedom] * change;
    }
  }
}
