/* Finds the parts of walls that are too thin to keep the water on their two sides apart. All is in spacings. */
#pragma once

#include "geometry/shapes/padding.h"
#include "geometry/thin/chords.h"

#include <math.h>

enum { THIN_SPACINGS = 2, MAX_THIN_POINTS = 4000000 };

/* A point in the middle of a plate, or on the axis of a rod. */
typedef struct {
  double at[3], normal[3]; /* a rod has no normal */
  float thickness;
  uint32_t shape;
  pad_way way;
  int side; /* that the padding goes to: 1 along the normal, -1 against it, or 0 for both */
} thin_point;

typedef struct {
  size_t count, capacity;
  thin_point *items; /* release with free() */
} thin_points;

static inline int main_axis(const double vector[3]) {
  const int lower = fabs(vector[1]) > fabs(vector[0]);
  return fabs(vector[2]) > fabs(vector[lower]) ? 2 : lower;
}

/* Whether a wall shape's sizes, or the shapes that cut it, leave room for a thin part. */
bool shape_may_be_thin(chord_finder *finder, uint32_t shape);

/* Adds points at most a spacing apart along the lattice's axes. They are followed out from those that a sample of lines
 * meets, which has `share` of its full size. False if there would be over MAX_THIN_POINTS in all. */
bool thin_points_add(chord_finder *finder, uint32_t shape, double share, thin_points *points);

typedef enum { SOLID_ENDS, SOLID_GOES_ON, SOLID_IS_THIN } solid_finding;

/* What lies at `at`, a point near `from` in its plane. If the plate goes on there, sets `found` to its middle. */
solid_finding thin_point_follow(chord_finder *finder, const thin_point *from, const double at[3], thin_point *found);

/* A straight shape that is thin in every direction but one. */
typedef struct {
  double start[3], along[3]; /* one end of its axis, and the way to the other */
  double thickness;
} thin_rod;

/* Whether the shape is such a box, cylinder or cone in 3D. */
bool shape_is_rod(const shape_sites *shape, thin_rod *rod);
