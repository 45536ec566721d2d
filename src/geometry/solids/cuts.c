/* Each pair of faces gives a curve across the cell. The other faces divide it into lengths, and an inside test tells
 * which of those are edges. */
#include "geometry/solids/cuts.h"

#include "geometry/solids/faces.h"

#include <stdlib.h>

enum { DEEPEST_SPLIT = 4, ROOT_ITERATIONS = 40 };
static const double CELLS_PER_RADIUS = 3, OVERLAP = 0.08 /* of a curve past its cell, as a fraction of the diagonal */;
static const double STRAIGHT = 1e-6, CLOSE_ENOUGH = 2e-5, LEAST_SINE = 0.01, THIN_SHEET = 0.1;

/* The rounded rim of a thin sheet is too small to matter. */
static bool is_traced(const solid_face *face) { return face->kind != FACE_ROUNDED || face->form->radius > THIN_SHEET; }

static bool can_cut(const solid_face *one, const solid_face *other) {
  return is_traced(one) && is_traced(other) && (one->form != other->form || one->is_loose || other->is_loose);
}

bool cuts_are_possible(const face_list *faces) {
  for (const solid_face *face = faces->items; face < faces->items + faces->count; face++)
    if (face->form != faces->items->form || face->is_loose) return true;
  return false;
}

double cuts_longest_cell(const face_list *faces, const zone *cell) {
  double longest = INFINITY;
  for (const solid_face *face = faces->items; face < faces->items + faces->count; face++) {
    const solid_form *form = face->form;
    double radius = face->kind == FACE_BALL ? form->radius : face->kind == FACE_TORUS ? form->tube : INFINITY;
    if (face->kind == FACE_CONE)
      radius = fmax(form->radius + form->taper * vec_dot(vec_minus(cell->center, form->center), form->axes[0]),
                    0.1 * fmax(form->radius, form->radius + form->taper * form->high[0]));
    if (face->kind == FACE_ROUNDED && is_traced(face)) radius = 2 * form->radius;
    if (face->kind >= FACE_GROUND) radius = (face->kind == FACE_WHERE ? 1 : 4) * CELLS_PER_RADIUS;
    longest = fmin(longest, radius / CELLS_PER_RADIUS);
  }
  return longest;
}

typedef struct {
  feature_list *list;
  const solid_piece *piece;
  const solid_face *pair[2];
  vec start, way; /* a line near the curve, along which distances are measured */
  size_t count, capacity;
  double *stops;
} cut_curve;

static bool curve_point(const cut_curve *curve, double along, vec *point, vec normals[2]) {
  *point = vec_step(curve->start, along, curve->way);
  return faces_meet(curve->pair, 2, point, normals);
}

/* The distance from the curve to a third face, or with a border's number to that border of it. */
static double distance_along(const cut_curve *curve, const solid_face *face, int border, double along) {
  vec point, normals[2];
  if (!curve_point(curve, along, &point, normals)) return NAN;
  return border < 0 ? face_distance(face, point, normals) : face_beyond_border(face, border, point);
}

static void add_stop(cut_curve *curve, double along) {
  curve->stops = heap_reserve(curve->stops, &curve->capacity, curve->count + 1, sizeof *curve->stops);
  curve->stops[curve->count++] = along;
}

/* By false position, between the first two stops. */
static void stop_at_crossing(cut_curve *curve, const solid_face *face, int border) {
  double at[2] = {curve->stops[0], curve->stops[1]}, values[2], along = 0, value = INFINITY;
  for (int e = 0; e < 2; e++) values[e] = distance_along(curve, face, border, at[e]);
  if (!(values[0] * values[1] < 0) || fabs(values[0] - values[1]) < PROBE) return;
  for (int n = 0; n < ROOT_ITERATIONS && fabs(value) > 1e-10; n++) {
    along = at[0] + (at[1] - at[0]) * values[0] / (values[0] - values[1]);
    value = distance_along(curve, face, border, along);
    const int e = (value > 0) == (values[1] > 0);
    at[e] = along, values[e] = value;
  }
  if (!isnan(value)) add_stop(curve, along);
}

static bool is_edge_at(const cut_curve *curve, vec point, const vec normals[2]) {
  return face_reaches(curve->pair[0], point, TIE) && face_reaches(curve->pair[1], point, TIE) &&
         piece_has_edge(curve->piece, point, normals);
}

static feature_point crease_at(const cut_curve *curve, double along) {
  vec point, normals[2];
  if (!curve_point(curve, along, &point, normals)) return (feature_point){.at = {{NAN}}};
  return crease_point(point, normals[0], normals[1]);
}

/* As arcs of circles, each through three of its points. */
static void add_length(const cut_curve *curve, double from, double to, int depth) {
  solid_feature edge = {{crease_at(curve, from), crease_at(curve, to)}, .is_edge = true};
  const vec middle = crease_at(curve, (from + to) / 2).at, one = vec_minus(edge.ends[0].at, middle),
            other = vec_minus(edge.ends[1].at, middle), axis = vec_cross(one, other);
  if (isnan(vec_length(axis))) return;
  if (vec_length(axis) > STRAIGHT * (to - from)) {
    const vec towards = vec_step(vec_scaled(other, vec_dot(one, one)), -vec_dot(other, other), one);
    edge.center = vec_step(middle, 0.5 / vec_dot(axis, axis), vec_cross(towards, axis));
    edge.bend = vec_distance(edge.center, middle);
  }
  vec rate, normal;
  const vec quarter = feature_along(&edge, 0.25, &rate).at;
  const double error =
      fabs(face_distance(curve->pair[0], quarter, &normal)) + fabs(face_distance(curve->pair[1], quarter, &normal));
  if (error < CLOSE_ENOUGH || depth == DEEPEST_SPLIT) {
    feature_list_add(curve->list, &edge);
    return;
  }
  add_length(curve, from, (from + to) / 2, depth + 1);
  add_length(curve, (from + to) / 2, to, depth + 1);
}

/* The third face is not known, so the corner's normals are only bounded. */
static void add_end(const cut_curve *curve, double along, int sign) {
  feature_point corner = crease_at(curve, along);
  const vec across = corner.inward;
  corner.spread = 0;
  for (int n = 0; n < 4; n++) { /* the sharper the corner, the nearer to the edge its inside lies */
    corner.inward = vec_unit(vec_step(across, sign * M_SQRT1_2 * (1 << 2 * n), curve->way));
    if (piece_holds(curve->piece, vec_step(corner.at, 10 * PROBE, corner.inward))) break;
  }
  if (!isnan(corner.at.at[0])) feature_list_add_corner(curve->list, corner)->is_doubtful = true;
}

static int compare_stops(const void *one, const void *other) {
  const double difference = *(const double *)one - *(const double *)other;
  return (difference > 0) - (difference < 0);
}

static void add_lengths(const cut_curve *curve) {
  const double *stops = curve->stops, last = stops[1];
  qsort(curve->stops, curve->count, sizeof *stops, compare_stops);
  double start = NAN, end = NAN;
  for (size_t s = 0; s < curve->count; s++) {
    if (s + 1 < curve->count && stops[s + 1] - stops[s] < PROBE / 2) continue;
    vec point, normals[2];
    if (s + 1 < curve->count && curve_point(curve, (stops[s] + stops[s + 1]) / 2, &point, normals) &&
        is_edge_at(curve, point, normals)) {
      start = isnan(start) ? stops[s] : start, end = stops[s + 1];
    } else if (!isnan(start)) {
      add_length(curve, start, end, 0);
      if (start > stops[0]) add_end(curve, start, 1);
      if (end < last) add_end(curve, end, -1);
      start = NAN;
    }
  }
}

static void trace(cut_curve *curve, const face_list *faces, const extent *cell) {
  const zone area = zone_of(cell, 0);
  vec normals[2];
  curve->start = area.center;
  if (!faces_meet(curve->pair, 2, &curve->start, normals)) return;
  curve->way = vec_cross(normals[0], normals[1]);
  if (vector_normalize(curve->way.at) < LEAST_SINE) return;
  if (curve->pair[0]->form->is_2d) {
    curve->start.at[1] = 0;
    if (extent_holds(cell, curve->start) && is_edge_at(curve, curve->start, normals))
      feature_list_add_corner(curve->list, crease_point(curve->start, normals[0], normals[1]));
    return;
  }
  const bool is_straight = face_is_flat(curve->pair[0]) && face_is_flat(curve->pair[1]);
  const extent around = extent_grown(*cell, is_straight ? 2 * PROBE : 2 * OVERLAP * area.radius);
  double from = -INFINITY, to = INFINITY;
  if (!extent_clip(&around, curve->start, curve->way, &from, &to)) return;
  curve->count = 0;
  add_stop(curve, from), add_stop(curve, to);
  for (int f = 0; f < 2; f++)
    for (int b = 0; b < face_border_count(curve->pair[f]); b++) stop_at_crossing(curve, curve->pair[f], b);
  for (const solid_face *face = faces->items; face < faces->items + faces->count; face++) {
    const bool is_neighbor = face->form == curve->pair[0]->form || face->form == curve->pair[1]->form;
    if (is_traced(face) && !(is_neighbor && (face->kind == FACE_FACET || face->kind == FACE_ROUNDED)))
      stop_at_crossing(curve, face, -1);
  }
  add_lengths(curve);
}

/* A curved surface of a formula has no core, so a point of it in each cell stands for it where it is convex. */
static void add_sample(feature_list *list, const solid_piece *piece, const solid_face *face, const extent *cell) {
  const zone area = zone_of(cell, 0);
  vec normal, within, other;
  const vec point = face_nearest(face, area.center, &normal, &within);
  if (!(vec_distance(point, area.center) < area.radius) || !piece_holds(piece, vec_step(point, -PROBE, normal)) ||
      piece_holds(piece, vec_step(point, PROBE, normal)))
    return;
  double least = INFINITY, most = -INFINITY;
  for (int n = 0; n < 16; n += face->form->is_2d ? 8 : 4) {
    const double drop = face_distance(face, vec_step(point, 1, vec_around(normal, n)), &other);
    least = fmin(least, drop), most = fmax(most, drop);
  }
  if (!(least > STRAIGHT)) return;
  const double radius = most - least < 1e-5 * most ? (1 - most * most) / (2 * most) : 0; /* if it is that of a ball */
  /* Over a spacing, the normal turns by about twice the drop. */
  feature_list_add_corner(list, (feature_point){vec_step(point, -radius, normal), vec_scaled(normal, -1),
                                                fmax(1 - 2 * most * most, 0), radius});
}

void cuts_add(feature_list *list, const solid_piece *piece, const face_list *faces, const extent *cell) {
  cut_curve curve = {.list = list, .piece = piece};
  for (const solid_face *one = faces->items; one < faces->items + faces->count; one++) {
    if (one->kind == FACE_WHERE) add_sample(list, piece, one, cell);
    for (const solid_face *other = faces->items; other < one; other++) {
      curve.pair[0] = one, curve.pair[1] = other;
      if (can_cut(one, other)) trace(&curve, faces, cell);
    }
  }
  free(curve.stops);
}
