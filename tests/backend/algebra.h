/* The oracle's arithmetic, in double precision, with the scale of each result's rounding error. */
#pragma once

#include "backend/plain.h"

#include <math.h>

/* `scale` is the sum of the magnitudes that went into the value: rounding errors are in proportion to it. */
typedef struct {
  double value, scale;
} scalar_sum;
typedef struct {
  vec value;
  double scale;
} vector_sum;
typedef struct {
  mat value;
  double scale;
} matrix_sum;

/* ---- Vectors and matrices ---- */

static const mat IDENTITY = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};

static inline double square(double x) { return x * x; }

static inline double cube(double x) { return x * x * x; }

static inline vec cross(vec a, vec b) {
  return (vec){
      {a.x[1] * b.x[2] - a.x[2] * b.x[1], a.x[2] * b.x[0] - a.x[0] * b.x[2], a.x[0] * b.x[1] - a.x[1] * b.x[0]}};
}

static inline mat outer(vec a, vec b) { return (mat){{times(a.x[0], b), times(a.x[1], b), times(a.x[2], b)}}; }

static inline mat mat_plus(mat a, mat b) {
  return (mat){{plus(a.row[0], b.row[0]), plus(a.row[1], b.row[1]), plus(a.row[2], b.row[2])}};
}

static inline mat mat_times(double factor, mat a) {
  return (mat){{times(factor, a.row[0]), times(factor, a.row[1]), times(factor, a.row[2])}};
}

static inline vec apply(mat a, vec b) { return (vec){{dot(a.row[0], b), dot(a.row[1], b), dot(a.row[2], b)}}; }

static inline mat transpose(mat a) {
  return (mat){{apply(a, IDENTITY.row[0]), apply(a, IDENTITY.row[1]), apply(a, IDENTITY.row[2])}};
}

static inline double trace(mat a) { return a.row[0].x[0] + a.row[1].x[1] + a.row[2].x[2]; }

static inline double determinant(mat a) { return dot(a.row[0], cross(a.row[1], a.row[2])); }

static inline double mat_norm(mat a) { return norm((vec){{norm(a.row[0]), norm(a.row[1]), norm(a.row[2])}}); }

static inline mat inverse(mat a) {
  const mat cofactors = {{cross(a.row[1], a.row[2]), cross(a.row[2], a.row[0]), cross(a.row[0], a.row[1])}};
  return mat_times(1 / determinant(a), transpose(cofactors));
}

/* Of a symmetric matrix, by the trigonometric solution of its cubic. */
static inline double least_eigenvalue(mat a) {
  const double mean = trace(a) / 3;
  const mat deviator = mat_plus(a, mat_times(-mean, IDENTITY));
  const double spread = mat_norm(deviator) / sqrt(6);
  if (spread == 0) return mean;
  const double cosine = fmin(fmax(determinant(mat_times(1 / spread, deviator)) / 2, -1), 1);
  return mean + 2 * spread * cos((acos(cosine) + 2 * M_PI) / 3);
}

/* ---- Sums that keep their scale ---- */

static inline scalar_sum scalar(double value) { return (scalar_sum){value, fabs(value)}; }

static inline vector_sum vector(vec value) { return (vector_sum){value, norm(value)}; }

static inline scalar_sum sum(scalar_sum a, scalar_sum b) { return (scalar_sum){a.value + b.value, a.scale + b.scale}; }

static inline scalar_sum scaled(double factor, scalar_sum a) {
  return (scalar_sum){factor * a.value, fabs(factor) * a.scale};
}

/* The relative errors of factors add. */
static inline scalar_sum product(scalar_sum a, scalar_sum b) {
  return (scalar_sum){a.value * b.value, a.scale * fabs(b.value) + fabs(a.value) * b.scale};
}

static inline scalar_sum reciprocal(scalar_sum a) { return (scalar_sum){1 / a.value, a.scale / square(a.value)}; }

static inline vector_sum weighted(scalar_sum weight, vector_sum a) {
  return (vector_sum){times(weight.value, a.value), product(weight, (scalar_sum){norm(a.value), a.scale}).scale};
}

static inline scalar_sum inner(vector_sum a, vector_sum b) {
  return (scalar_sum){dot(a.value, b.value), a.scale * norm(b.value) + norm(a.value) * b.scale};
}

static inline scalar_sum along(vec a, vec b) { return (scalar_sum){dot(a, b), norm(a) * norm(b)}; }

static inline void add(scalar_sum *total, scalar_sum term) { *total = sum(*total, term); }

static inline void add_vector(vector_sum *total, double factor, vector_sum term) {
  total->value = plus(total->value, times(factor, term.value));
  total->scale += fabs(factor) * term.scale;
}

static inline void add_outer(matrix_sum *total, scalar_sum weight, vec a, vec b) {
  total->value = mat_plus(total->value, mat_times(weight.value, outer(a, b)));
  total->scale += weight.scale * norm(a) * norm(b);
}

static inline matrix_sum inverse_sum(matrix_sum a) {
  const mat value = inverse(a.value);
  return (matrix_sum){value, square(mat_norm(value)) * a.scale / 3};
}

static inline vector_sum apply_sum(matrix_sum a, vector_sum b) {
  return (vector_sum){apply(a.value, b.value), a.scale * norm(b.value) + mat_norm(a.value) * b.scale};
}
