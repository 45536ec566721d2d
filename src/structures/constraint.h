/* One direction in which a joint or a contact acts between two bodies. */
#pragma once

#include "geometry/solids/solids.h"
#include "motion/rigid.h"

typedef struct {
  uint32_t body[2];             /* the second may be FIXED_SOLID */
  double jacobian[2][FREEDOMS]; /* the load on each per unit of the row's, and the row's rate per unit of theirs */
} constraint_row;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH_SIDE(row, side) for (int side = 0; side < 2 && (row)->body[side] != FIXED_SOLID; side++)
// NOLINTEND(bugprone-macro-parentheses)

/* A force on the first body, at the point that lies at these arms from the two references. */
static inline constraint_row row_along(uint32_t body, uint32_t other, const double direction[3], const double arm[3],
                                       const double other_arm[3]) {
  constraint_row row = {.body = {body, other}};
  for (int axis = 0; axis < 3; axis++)
    row.jacobian[0][axis] = direction[axis], row.jacobian[1][axis] = -direction[axis];
  vector_cross(arm, row.jacobian[0], row.jacobian[0] + 3);
  vector_cross(other_arm, row.jacobian[1], row.jacobian[1] + 3);
  return row;
}

/* A moment on the first body. */
static inline constraint_row row_about(uint32_t body, uint32_t other, const double direction[3]) {
  constraint_row row = {.body = {body, other}};
  for (int axis = 0; axis < 3; axis++)
    row.jacobian[0][3 + axis] = direction[axis], row.jacobian[1][3 + axis] = -direction[axis];
  return row;
}

/* `velocities` are by body. */
static inline double row_rate(const constraint_row *row, double (*velocities)[FREEDOMS]) {
  double rate = 0;
  EACH_SIDE(row, side) rate += freedoms_dot(row->jacobian[side], velocities[row->body[side]]);
  return rate;
}

/* Completes the unit vector `axes[0]` to right-handed axes. If it lies in the x-z plane, so does the second. */
static inline void axes_complete(double axes[3][3]) {
  const bool is_along_y = fabs(axes[0][1]) > M_SQRT1_2;
  vector_cross((double[]){0, !is_along_y, is_along_y}, axes[0], axes[1]);
  vector_normalize(axes[1]);
  vector_cross(axes[0], axes[1], axes[2]);
}
