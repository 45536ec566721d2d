/* Two solids that are near each other, and the places where they may touch. */
#pragma once

#include "geometry/solids/features.h"
#include "geometry/solids/nearest.h"

/* Solids that overlap sideways by less than this slide past each other, and a gap this small always counts. */
static const double SKIN = 2e-3;
/* A point that has gone this far through a thin solid is still pushed back. */
static const double PIERCE = 0.1;

typedef struct {
  const solid_feature *feature;
  double fraction;
  vec point, inward; /* on the solid's surface */
} touch_side;

typedef struct {
  int owner;           /* of the two solids, the one that has the first side */
  touch_side sides[2]; /* the second has no feature if it is on a face */
  solid_face face;     /* it has no form if the point is on a concave edge */
  vec normal;          /* from the second side to the first */
  double gap;
  enum { TOUCH_UNTESTED, TOUCH_REAL, TOUCH_DROPPED } state;
  const placed_piece *holder; /* the piece of the second solid that a real one is on */
} solid_touch;

/* Start from zero, and set the views, `reach` and `is_rooted` for each pair. */
typedef struct {
  solid_view views[2];
  double reach;
  bool is_2d;
  bool is_rooted; /* a part of the first solid may lie in the second, as does the foot of a flap */
  size_t count, capacity;
  solid_touch *touches;
  feature_list features[2];
  face_list faces;
  nearest_search nearest;
} solid_pair;
