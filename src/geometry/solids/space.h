/* Points, rigid placements and bounding zones, passed by value. All of this folder works in lattice coordinates, which
 * keep their digits on a map and make each tolerance a fraction of the spacing. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

/* How far from a surface a point is put to tell its side. It exceeds the rounding of a mesh's vertices. */
static const double PROBE = 2e-4;
/* A point this near a surface is in the form, so that walls or voids which abut leave nothing between them. */
static const double TIE = 2e-6;

typedef struct {
  double at[3];
} vec;

static inline vec vec_of(const double a[3]) { return (vec){{a[0], a[1], a[2]}}; }
static inline vec vec_axis(int axis) { return (vec){{axis == 0, axis == 1, axis == 2}}; }
static inline vec vec_scaled(vec a, double by) { return (vec){{a.at[0] * by, a.at[1] * by, a.at[2] * by}}; }
static inline double vec_dot(vec a, vec b) { return vector_dot(a.at, b.at); }
static inline double vec_length(vec a) { return vector_length(a.at); }

static inline vec vec_step(vec from, double length, vec way) {
  return (vec){{from.at[0] + length * way.at[0], from.at[1] + length * way.at[1], from.at[2] + length * way.at[2]}};
}

static inline vec vec_plus(vec a, vec b) { return vec_step(a, 1, b); }
static inline vec vec_minus(vec a, vec b) { return vec_step(a, -1, b); }
static inline vec vec_mix(vec a, vec b, double fraction) { return vec_step(a, fraction, vec_minus(b, a)); }
static inline double vec_distance(vec a, vec b) { return vec_length(vec_minus(a, b)); }

/* The part of `a` that is perpendicular to a unit vector. */
static inline vec vec_across(vec a, vec unit) { return vec_step(a, -vec_dot(a, unit), unit); }

static inline vec vec_cross(vec a, vec b) {
  vec product;
  vector_cross(a.at, b.at, product.at);
  return product;
}

static inline vec vec_unit(vec a) {
  const double length = vec_length(a);
  return length > 0 ? vec_scaled(a, 1 / length) : a;
}

/* A unit vector perpendicular to another. It lies in the x-z plane if that one does. */
static inline vec vec_perpendicular(vec unit) { return vec_unit(vec_cross(vec_axis(fabs(unit.at[1]) < 0.9), unit)); }

/* One of 16 directions that are evenly spread around a unit vector. */
static inline vec vec_around(vec unit, int sixteenth) {
  static const double COSINES[16] = {1,  0.92387953251128674,  M_SQRT1_2,  0.38268343236508977,
                                     0,  -0.38268343236508977, -M_SQRT1_2, -0.92387953251128674,
                                     -1, -0.92387953251128674, -M_SQRT1_2, -0.38268343236508977,
                                     0,  0.38268343236508977,  M_SQRT1_2,  0.92387953251128674};
  const vec first = vec_perpendicular(unit);
  return vec_step(vec_scaled(first, COSINES[sixteenth % 16]), COSINES[(sixteenth + 12) % 16], vec_cross(unit, first));
}

/* Takes a solid's own coordinates, those of the start, to where it is now. */
typedef struct {
  vec rows[3], shift;
} placement;

static const placement UNMOVED = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, {{0}}};

static inline vec turned(const placement *place, vec way) {
  return (vec){{vec_dot(place->rows[0], way), vec_dot(place->rows[1], way), vec_dot(place->rows[2], way)}};
}

static inline vec turned_back(const placement *place, vec way) {
  return vec_step(vec_step(vec_scaled(place->rows[0], way.at[0]), way.at[1], place->rows[1]), way.at[2],
                  place->rows[2]);
}

static inline vec placed(const placement *place, vec point) { return vec_plus(turned(place, point), place->shift); }

static inline vec placed_back(const placement *place, vec point) {
  return turned_back(place, vec_minus(point, place->shift));
}

typedef struct {
  vec low, high;
} extent;

static const extent EVERYWHERE = {{{-INFINITY, -INFINITY, -INFINITY}}, {{INFINITY, INFINITY, INFINITY}}};

static const extent NOWHERE = {{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}};

static inline void extent_add(extent *box, const extent *other) {
  bounds_add(box->low.at, box->high.at, other->low.at);
  bounds_add(box->low.at, box->high.at, other->high.at);
}

static inline bool extents_meet(const extent *one, const extent *other) {
  for (int a = 0; a < 3; a++)
    if (one->low.at[a] > other->high.at[a] || one->high.at[a] < other->low.at[a]) return false;
  return true;
}

static inline bool extent_holds(const extent *box, vec point) { return extents_meet(box, &(extent){point, point}); }

static inline extent extent_grown(extent box, double by) {
  const vec step = {{by, by, by}};
  return (extent){vec_minus(box.low, step), vec_plus(box.high, step)};
}

static inline int extent_longest_axis(const extent *box) {
  const vec sides = vec_minus(box->high, box->low);
  return sides.at[0] >= MAX(sides.at[1], sides.at[2]) ? 0 : sides.at[1] >= sides.at[2] ? 1 : 2;
}

/* Narrows a range of t to where start + t way lies in the box. False if nothing is left. */
static inline bool extent_clip(const extent *box, vec start, vec way, double *from, double *to) {
  for (int a = 0; a < 3; a++) {
    const double low = box->low.at[a] - start.at[a], high = box->high.at[a] - start.at[a];
    if (way.at[a] == 0 && (low > 0 || high < 0)) return false;
    if (way.at[a] == 0) continue;
    *from = fmax(*from, (way.at[a] > 0 ? low : high) / way.at[a]);
    *to = fmin(*to, (way.at[a] > 0 ? high : low) / way.at[a]);
  }
  return *to > *from;
}

/* All within `margin` of a point, a segment or a box. */
typedef struct {
  vec center, halves[3];
  int half_count;
  double margin, radius; /* the radius is that of a ball which holds it all */
} zone;

static inline zone zone_around(vec center, double radius) {
  return (zone){.center = center, .margin = radius, .radius = radius};
}

static inline zone zone_of(const extent *box, double margin) {
  const vec half = vec_scaled(vec_minus(box->high, box->low), 0.5);
  return (zone){vec_plus(box->low, half),
                {{{half.at[0], 0, 0}}, {{0, half.at[1], 0}}, {{0, 0, half.at[2]}}},
                3,
                margin,
                vec_length(half) + margin};
}

static inline zone zone_grown(zone area, double by) {
  area.margin += by, area.radius += by;
  return area;
}

/* How far it reaches from its centre along a unit vector. */
static inline double zone_reach(const zone *area, vec way) {
  double reach = area->margin;
  for (int h = 0; h < area->half_count; h++) reach += fabs(vec_dot(area->halves[h], way));
  return reach;
}

static inline extent zone_extent(const zone *area) {
  vec reach = {{area->margin, area->margin, area->margin}};
  for (int h = 0; h < area->half_count; h++)
    for (int a = 0; a < 3; a++) reach.at[a] += fabs(area->halves[h].at[a]);
  return (extent){vec_minus(area->center, reach), vec_plus(area->center, reach)};
}

static inline zone zone_placed(const placement *place, zone area) {
  area.center = placed(place, area.center);
  for (int h = 0; h < area.half_count; h++) area.halves[h] = turned(place, area.halves[h]);
  return area;
}

static inline zone zone_placed_back(const placement *place, zone area) {
  area.center = placed_back(place, area.center);
  for (int h = 0; h < area.half_count; h++) area.halves[h] = turned_back(place, area.halves[h]);
  return area;
}

/* Where a zone lies against a solid. ACROSS is always a correct answer, and the others save work. */
typedef enum { INSIDE = -1, ACROSS, OUTSIDE } zone_side;
