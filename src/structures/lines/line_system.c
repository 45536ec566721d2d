#include "structures/lines/line_system.h"

#include "base/vector.h"

void stiffness_add(double matrix[3][3], const double direction[3], double across, double along) {
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++)
      matrix[row][column] += (along - across) * direction[row] * direction[column];
    matrix[row][row] += across;
  }
}

void equations_add_segment(node_equation *end, const double direction[3], double tension, double across, double along) {
  memset(end->coupling, 0, sizeof end->coupling);
  stiffness_add(end->coupling, direction, across, along);
  for (int axis = 0; axis < 3; axis++) {
    end[-1].force[axis] += tension * direction[axis];
    end->force[axis] -= tension * direction[axis];
  }
}

/* In place, to L D L^T with 1 / D on the diagonal. An inverse by cofactors would lose all its digits to a stiff
 * segment. A pivot is kept over what rounding leaves of it. */
static void factor(double a[3][3]) {
  const double least = 1e-15 * (a[0][0] + a[1][1] + a[2][2]);
  a[0][0] = 1 / MAX(a[0][0], least);
  a[1][0] = a[0][1] * a[0][0];
  a[2][0] = a[0][2] * a[0][0];
  a[1][1] = 1 / MAX(a[1][1] - a[1][0] * a[0][1], least);
  a[1][2] -= a[1][0] * a[0][2];
  a[2][1] = a[1][2] * a[1][1];
  a[2][2] = 1 / MAX(a[2][2] - a[2][0] * a[0][2] - a[2][1] * a[1][2], least);
}

static void divide(double a[3][3], double x[3]) {
  x[1] -= a[1][0] * x[0];
  x[2] = (x[2] - a[2][0] * x[0] - a[2][1] * x[1]) * a[2][2];
  x[1] = x[1] * a[1][1] - a[2][1] * x[2];
  x[0] = x[0] * a[0][0] - a[1][0] * x[1] - a[2][0] * x[2];
}

/* Takes the node before this one out of its equation. */
static void eliminate(node_equation *node) {
  for (int row = 0; row < 3; row++) {
    double passed[3] = {node->coupling[row][0], node->coupling[row][1], node->coupling[row][2]};
    divide(node[-1].stiffness, passed);
    node->force[row] += vector_dot(passed, node[-1].force);
    for (int column = row; column < 3; column++)
      node->stiffness[row][column] -= vector_dot(passed, node->coupling[column]);
  }
}

void equations_solve(node_equation *nodes, int segments, int last_free) {
  for (int k = 1; k <= last_free; k++) {
    node_equation *node = &nodes[k];
    for (int row = 0; row < 3; row++)
      for (int column = row; column < 3; column++)
        node->stiffness[row][column] +=
            node->coupling[row][column] + (k < segments ? node[1].coupling[row][column] : 0);
    if (k > 1) eliminate(node);
    factor(node->stiffness);
  }
  for (int k = segments; k >= 0; k--) {
    node_equation *node = &nodes[k];
    if (k == 0 || k > last_free) {
      memset(node->force, 0, sizeof node->force);
      continue;
    }
    for (int row = 0; row < 3 && k < segments; row++)
      node->force[row] += vector_dot(node[1].coupling[row], node[1].force);
    divide(node->stiffness, node->force);
  }
}
