/* The parts of a solid that can stick into another: convex corners and edges, and the cores of round surfaces. The core
 * of a ball is its centre, that of a cone is on its axis, and that of a torus is a circle. */
#pragma once

#include "geometry/solids/forms.h"

/* Every normal of the surface there is within an angle of -inward, and `spread` is the cosine of that angle. The core
 * of a smooth surface has no inward direction. */
typedef struct {
  vec at, inward;
  double spread, radius;
} feature_point;

typedef struct {
  feature_point ends[2]; /* a corner has only the first */
  bool is_edge;
  bool is_doubtful; /* the surface around it may be flat, or reach past its normals */
  double bend;      /* the radius of an arc; 0 if it is straight */
  vec center;       /* of an arc */
} solid_feature;

/* Start from zero, and release `items` with free(). */
typedef struct {
  size_t count, capacity;
  solid_feature *items;
} feature_list;

solid_feature *feature_list_add(feature_list *list, const solid_feature *feature);
solid_feature *feature_list_add_corner(feature_list *list, feature_point corner);

static inline bool feature_is_smooth(const solid_feature *feature) {
  return vec_dot(feature->ends[0].inward, feature->ends[0].inward) == 0;
}

/* The point of an edge between faces with these normals. */
feature_point crease_point(vec at, vec one, vec other);

/* Adds a straight edge, or in 2D the corner where it crosses y = 0, as far as it lies in `cell` if that is not NULL. */
void feature_list_add_edge(feature_list *list, solid_feature edge, bool is_2d, const extent *cell);

/* At a fraction of the way along an edge. `rate` is the derivative of its place. */
feature_point feature_along(const solid_feature *edge, double fraction, vec *rate);

/* Around the part between two fractions, with its radius. */
zone feature_zone(const solid_feature *feature, double from, double to, double margin);

solid_feature feature_placed(const placement *place, solid_feature feature);

/* Those of a box, ball, cone or torus. */
void features_add_analytic(feature_list *list, const solid_form *form);
