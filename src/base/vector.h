/* Vectors of three doubles, on the host or the device. */
#pragma once

#include "base/portable.h"

#include <math.h>

SHARED_INLINE double vector_dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

SHARED_INLINE void vector_cross(const double a[3], const double b[3], double product[3]) {
  UNROLLED
  for (int c = 0; c < 3; c++) product[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

SHARED_INLINE double vector_length(const double a[3]) { return sqrt(vector_dot(a, a)); }

SHARED_INLINE void vector_between(const double from[3], const double to[3], double step[3]) {
  for (int a = 0; a < 3; a++) step[a] = to[a] - from[a];
}

/* Returns the length that it had. A zero vector stays. */
SHARED_INLINE double vector_normalize(double a[3]) {
  const double length = vector_length(a);
  for (int c = 0; c < 3 && length > 0; c++) a[c] /= length;
  return length;
}

/* Twice the triangle's area, towards the side from which its corners run anticlockwise. */
SHARED_INLINE void triangle_normal(const double a[3], const double b[3], const double c[3], double normal[3]) {
  double first[3], second[3];
  vector_between(a, b, first);
  vector_between(a, c, second);
  vector_cross(first, second, normal);
}

SHARED_INLINE void bounds_clear(double min[3], double max[3]) {
  for (int a = 0; a < 3; a++) min[a] = INFINITY, max[a] = -INFINITY;
}

SHARED_INLINE void bounds_add(double min[3], double max[3], const double point[3]) {
  for (int a = 0; a < 3; a++) {
    if (point[a] < min[a]) min[a] = point[a];
    if (point[a] > max[a]) max[a] = point[a];
  }
}
