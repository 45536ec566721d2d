/* Symmetric 3 x 3 matrices. */
#pragma once

#include "base/simd/lanes.h"

enum { TENSOR_PARTS = 6 };

typedef struct {
  lanes part[TENSOR_PARTS]; /* xx, yy, zz, yz, zx, xy */
} tensor;

SHARED_INLINE int tensor_index(int row, int column) { return row == column ? row : 6 - row - column; }

SHARED_INLINE tensor tensor_diagonal(lanes value) {
  const lanes zero = lanes_splat(0);
  const tensor made = {{value, value, value, zero, zero, zero}};
  return made;
}

SHARED_INLINE tensor tensor_sum(const tensor *a, const tensor *b) {
  tensor sum;
  UNROLLED
  for (int k = 0; k < TENSOR_PARTS; k++) sum.part[k] = a->part[k] + b->part[k];
  return sum;
}

SHARED_INLINE tensor tensor_scaled(const tensor *matrix, lanes factor) {
  tensor scaled;
  UNROLLED
  for (int k = 0; k < TENSOR_PARTS; k++) scaled.part[k] = matrix->part[k] * factor;
  return scaled;
}

SHARED_INLINE tensor tensor_select(lane_mask mask, const tensor *yes, const tensor *no) {
  tensor chosen;
  UNROLLED
  for (int k = 0; k < TENSOR_PARTS; k++) chosen.part[k] = lanes_select(mask, yes->part[k], no->part[k]);
  return chosen;
}

/* Adds weight * vector (x) vector. */
SHARED_INLINE void tensor_add_outer(tensor *sum, lanes weight, const lanes vector[3]) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3;
    const lanes weighted = weight * vector[axis];
    sum->part[axis] = lanes_fma(weighted, vector[axis], sum->part[axis]);
    sum->part[tensor_index(axis, next)] = lanes_fma(weighted, vector[next], sum->part[tensor_index(axis, next)]);
  }
}

SHARED_INLINE void tensor_apply(const tensor *matrix, const lanes vector[3], lanes product[3]) {
  UNROLLED
  for (int row = 0; row < 3; row++) {
    const lanes parts[3] = {matrix->part[tensor_index(row, 0)], matrix->part[tensor_index(row, 1)],
                            matrix->part[tensor_index(row, 2)]};
    product[row] = lanes_dot(parts, vector);
  }
}

SHARED_INLINE lanes tensor_trace(const tensor *matrix) { return matrix->part[0] + matrix->part[1] + matrix->part[2]; }

/* Returns the determinant, by which the cofactors are the inverse. */
SHARED_INLINE lanes tensor_cofactors(const tensor *matrix, tensor *cofactors) {
  const lanes *part = matrix->part;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    cofactors->part[axis] = part[next] * part[last] - part[3 + axis] * part[3 + axis];
    cofactors->part[3 + axis] = part[3 + next] * part[3 + last] - part[axis] * part[3 + axis];
  }
  return part[0] * cofactors->part[0] + part[5] * cofactors->part[5] + part[4] * cofactors->part[4];
}

/* The inverse where the determinant is over `least`, and elsewhere `fallback` times the identity. */
SHARED_INLINE tensor tensor_inverse(const tensor *matrix, float least, float fallback) {
  tensor cofactors;
  const lanes determinant = tensor_cofactors(matrix, &cofactors);
  const tensor inverse =
      tensor_scaled(&cofactors, lanes_divide(lanes_splat(1), lanes_max(determinant, lanes_splat(least))));
  const tensor plain = tensor_diagonal(lanes_splat(fallback));
  return tensor_select(lanes_less(lanes_splat(least), determinant), &inverse, &plain);
}

/* Whether every eigenvalue is over `bound`, by Sylvester's criterion. */
SHARED_INLINE lane_mask tensor_exceeds(const tensor *matrix, float bound) {
  const tensor lowering = tensor_diagonal(lanes_splat(-bound)), lowered = tensor_sum(matrix, &lowering);
  tensor cofactors;
  const lanes determinant = tensor_cofactors(&lowered, &cofactors);
  return lanes_less(lanes_splat(0), lanes_min(lanes_min(lowered.part[0], cofactors.part[2]), determinant));
}
