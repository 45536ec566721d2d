#include "geometry/solids/touches.h"

#include "geometry/solids/faces.h"
#include "geometry/solids/outline.h"
#include "geometry/solids/probes.h"

#include <stdlib.h>

/* How far in radians a normal may lie outside those of a feature. Flat faces that are not quite parallel need the
 * first. A surface that rolls gets the second, or it would feel a bump before each edge. */
static const double LOOSE = 0.03, TIGHT = 1e-4;
static const double PARALLEL = 1e-3, CONFORMING = 0.3, DEEPEST_CROSSING = 2, SHORTEST_PART = 1;
enum { FEW_FACES = 12, MOST_ITERATIONS = 30 };

static bool faces_way(const feature_point *point, vec outward, double tolerance) {
  if (point->spread <= -1) return true;
  const double sine = sqrt(MAX(1 - point->spread * point->spread, 0));
  return -vec_dot(point->inward, outward) >= point->spread * (1 - tolerance * tolerance / 2) - sine * tolerance;
}

/* A rooted body does not meet the other solid with its lowest point, so any that leans towards it may touch. */
static bool may_touch(const solid_pair *pair, int owner, const feature_point *point, vec outward, double gap,
                      double tolerance) {
  return faces_way(point, outward, tolerance) ||
         (pair->is_rooted && owner == 0 && gap > -PIERCE && vec_dot(point->inward, outward) < 0);
}

static touch_side side_of(const solid_feature *feature, double fraction, const feature_point *point, vec outward) {
  return (touch_side){feature, fraction, vec_step(point->at, point->radius, outward), point->inward};
}

static solid_touch *add_touch(solid_pair *pair, int owner, vec normal, double gap) {
  pair->touches = heap_reserve(pair->touches, &pair->capacity, pair->count + 1, sizeof *pair->touches);
  solid_touch *touch = &pair->touches[pair->count++];
  *touch = (solid_touch){.owner = owner, .normal = normal, .gap = gap};
  return touch;
}

/* One feature against the faces of the other solid. */
typedef struct {
  solid_pair *pair;
  int owner;
  const solid_feature *feature;
  double depth; /* of the deepest overlap that is looked for */
} feature_search;

static double tolerance_against(const solid_face *face, vec rate) {
  if (face->sign < 0 || face->kind < FACE_BALL || face->kind > FACE_TORUS) return LOOSE;
  if (face->kind != FACE_CONE) return TIGHT;
  const double along_axis = vec_dot(turned(face->place, face->form->axes[0]), rate);
  return fabs(along_axis) < 0.5 * vec_length(rate) ? LOOSE : TIGHT;
}

static void touch_face(const feature_search *search, double fraction, const solid_face *face) {
  vec normal, rate = {{0}};
  const solid_feature *feature = search->feature;
  const feature_point point = feature->is_edge ? feature_along(feature, fraction, &rate) : feature->ends[0];
  const double distance = face_distance(face, point.at, &normal), gap = distance - point.radius;
  if (!(gap <= search->pair->reach && gap >= -search->depth - point.radius)) return;
  const vec outward = vec_scaled(normal, -1), foot = vec_step(point.at, -distance, normal);
  if (!may_touch(search->pair, search->owner, &point, outward, gap, tolerance_against(face, rate))) return;
  /* Under a concave crease, a point lies beyond the borders of both facets. */
  if (face_border_count(face) &&
      !face_reaches(face, foot, feature_is_smooth(feature) ? TIE + MAX(-distance, 0) : 2 * SKIN + MAX(-gap, 0)))
    return;
  solid_touch *touch = add_touch(search->pair, search->owner, normal, gap);
  touch->sides[0] = side_of(feature, fraction, &point, outward);
  touch->sides[1].point = foot, touch->face = *face;
}

static const face_list *find_faces(const feature_search *search, double from, double to, bool only_curved,
                                   size_t limit) {
  solid_pair *pair = search->pair;
  const zone area = feature_zone(search->feature, from, to, fmax(pair->reach, only_curved ? PIERCE : search->depth));
  pair->faces.only_curved = only_curved, pair->faces.limit = limit;
  view_find_faces(&pair->views[!search->owner], &area, &pair->faces);
  return &pair->faces;
}

/* The derivative of the gap along an edge, for each unit of its length. */
static double slope_at(const solid_feature *edge, double fraction, const solid_face *face) {
  vec rate, normal;
  const feature_point point = feature_along(edge, fraction, &rate);
  if (isnan(face_distance(face, point.at, &normal))) return NAN;
  return (vec_dot(normal, rate) - (edge->ends[1].radius - edge->ends[0].radius)) / vec_length(rate);
}

static vec axis_of(const solid_feature *arc) {
  return vec_unit(vec_cross(vec_minus(arc->ends[0].at, arc->center), vec_minus(arc->ends[1].at, arc->center)));
}

/* At the least gap between two fractions, which is found by the Illinois method. */
static void touch_at_least_gap(const feature_search *search, double from, double to, const solid_face *face) {
  const solid_feature *edge = search->feature;
  double at[2] = {from, to}, slopes[2] = {slope_at(edge, from, face), NAN};
  if (!(slopes[0] <= (edge->bend ? CONFORMING : 1e-12))) return;
  slopes[1] = slope_at(edge, to, face);
  /* An arc that follows the face, as does the rim of a drum that stands on it, touches all along. */
  const double turn = (to - from) * vec_distance(edge->ends[0].at, edge->ends[1].at) / edge->bend;
  if (edge->bend && slopes[0] > -CONFORMING && fabs(slopes[1] - slopes[0]) < CONFORMING * turn)
    touch_face(search, from, face);
  if (!(slopes[0] <= 1e-12 && slopes[1] >= -1e-12 && slopes[1] - slopes[0] > 1e-9)) return;
  double fraction = from;
  for (int n = 0, last = -1; n < MOST_ITERATIONS; n++) {
    fraction = at[0] + (at[1] - at[0]) * slopes[0] / (slopes[0] - slopes[1]);
    const double slope = slope_at(edge, fraction, face);
    if (!(fabs(slope) > (face->kind == FACE_WHERE ? 1e-7 : 1e-11))) break;
    const int e = slope > 0;
    if (e == last) slopes[!e] /= 2;
    at[e] = fraction, slopes[e] = slope, last = e;
  }
  touch_face(search, fraction, face);
}

/* The length of an edge within which its gap to the face has one minimum. */
static double length_for(const solid_face *face) {
  return face->kind == FACE_WHERE ? 2 : face->kind == FACE_TORUS ? face->form->radius / 2 : INFINITY;
}

static void touch_along(const feature_search *search, double from, double to) {
  const solid_feature *edge = search->feature;
  const double length = (to - from) * vec_distance(edge->ends[0].at, edge->ends[1].at);
  const bool is_long = length > fmax(SHORTEST_PART, edge->ends[0].radius + edge->ends[1].radius);
  const face_list *faces = find_faces(search, from, to, !edge->bend, is_long ? FEW_FACES : 0);
  bool is_halved = face_list_is_full(faces);
  for (size_t f = 0; f < faces->count; f++) is_halved |= length > fmax(length_for(&faces->items[f]), 0.1);
  if (is_halved) {
    touch_along(search, from, (from + to) / 2);
    touch_along(search, (from + to) / 2, to);
    return;
  }
  for (const solid_face *face = faces->items; face < faces->items + faces->count; face++)
    if (edge->bend || !face_is_flat(face)) touch_at_least_gap(search, from, to, face);
}

/* Negative, with the shortest way out, if the point is in the other solid; otherwise 0. */
static double overlap_at(solid_pair *pair, int owner, vec at, vec *normal) {
  return view_holder(&pair->views[!owner], at) ? view_distance(&pair->views[!owner], at, 0, &pair->nearest, normal) : 0;
}

/* A ball on the axis of a funnel or a ring touches it all around, and so is given four tangent planes. */
static void touch_around(const feature_search *search, const solid_face *face) {
  const solid_form *form = face->form;
  const vec center = placed_back(face->place, search->feature->ends[0].at),
            aside = vec_across(vec_minus(center, form->center), form->axes[0]);
  if (vec_length(aside) > 2 * search->pair->reach) return;
  for (int n = 0; n < 16; n += form->is_2d ? 8 : 4) {
    const vec beside = vec_step(vec_minus(center, aside), PROBE, vec_around(form->axes[0], n));
    solid_face tangent = *face;
    const double distance = round_distance(form, beside, &tangent.normal);
    tangent.kind = FACE_PLANE, tangent.offset = vec_dot(tangent.normal, beside) - distance;
    touch_face(search, 0, &tangent);
  }
}

static void touch_corner(const feature_search *search, double overlap, vec way_out) {
  solid_pair *pair = search->pair;
  const face_list *faces = find_faces(search, 0, 0, false, 0);
  const size_t first = pair->count;
  const feature_point *point = search->feature->ends;
  for (const solid_face *face = faces->items; face < faces->items + faces->count; face++) {
    if (point->radius && face->kind == (face->sign > 0 ? FACE_TORUS : FACE_CONE)) touch_around(search, face);
    touch_face(search, 0, face);
  }
  if (overlap > -SKIN || vec_dot(point->inward, way_out) < 0) return;
  /* A corner may have no foot on any face, as under the bottom of a groove. */
  for (solid_touch *touch = pair->touches + first; touch < pair->touches + pair->count; touch++)
    if (touch->gap < -SKIN / 2 && touch_is_real(pair, touch)) return;
  solid_touch *touch = add_touch(pair, search->owner, way_out, overlap - point->radius);
  touch->sides[0] = side_of(search->feature, 0, point, vec_scaled(way_out, -1));
  touch->sides[1].point = vec_step(point->at, -overlap, way_out);
}

static void touch_faces(solid_pair *pair, int owner, const solid_feature *feature) {
  vec way_out = {{0}};
  const bool is_straight = feature->is_edge && !feature->bend;
  const double overlap = is_straight ? 0 : overlap_at(pair, owner, feature->ends[0].at, &way_out);
  const feature_search search = {pair, owner, feature, is_straight ? DEEPEST_CROSSING : PIERCE - 1.5 * overlap};
  if (feature->is_edge)
    touch_along(&search, 0, 1);
  else
    touch_corner(&search, overlap, way_out);
}

/* Finds where two edges pass each other, by moving to where their tangents do. */
static bool find_crossing(const solid_feature *const edges[2], double fractions[2], feature_point points[2],
                          vec *normal) {
  fractions[0] = fractions[1] = 0.5;
  for (int n = 0; n < MOST_ITERATIONS; n++) {
    vec rates[2];
    for (int e = 0; e < 2; e++) points[e] = feature_along(edges[e], fractions[e], &rates[e]);
    *normal = vec_cross(rates[0], rates[1]);
    const double area = vec_dot(*normal, *normal);
    if (!(area > PARALLEL * PARALLEL * vec_dot(rates[0], rates[0]) * vec_dot(rates[1], rates[1]))) return false;
    const vec aside = vec_cross(vec_minus(points[1].at, points[0].at), *normal);
    const double steps[2] = {-vec_dot(aside, rates[1]) / area, -vec_dot(aside, rates[0]) / area};
    if (fabs(steps[0]) + fabs(steps[1]) < 1e-9) return true;
    for (int e = 0; e < 2; e++) {
      fractions[e] += steps[e];
      if (fabs(fractions[e] - 0.5) > 2) return false;
    }
  }
  return false;
}

static void touch_edges(solid_pair *pair, const solid_feature *const edges[2]) {
  double fractions[2];
  feature_point points[2];
  vec normal;
  if (!find_crossing(edges, fractions, points, &normal)) return;
  normal = vec_scaled(vec_unit(normal), vec_dot(normal, vec_minus(points[0].inward, points[1].inward)) < 0 ? -1 : 1);
  const double gap = vec_dot(normal, vec_minus(points[0].at, points[1].at)) - points[0].radius - points[1].radius;
  if (gap > pair->reach || gap < -DEEPEST_CROSSING) return;
  const vec outward[2] = {vec_scaled(normal, -1), normal};
  for (int e = 0; e < 2; e++) {
    /* An edge that has sunk into the bottom of a notch crosses the notch's edges just past their ends. */
    const double past_end = (fabs(fractions[e] - 0.5) - 0.5) * vec_distance(edges[e]->ends[0].at, edges[e]->ends[1].at);
    if (past_end > SKIN + 2 * MAX(-gap, 0)) return;
    const bool is_rolled_over = edges[!e]->bend && fabs(vec_dot(normal, axis_of(edges[!e]))) < 0.9;
    if (!may_touch(pair, e, &points[e], outward[e], gap, is_rolled_over ? TIGHT : LOOSE)) return;
  }
  solid_touch *touch = add_touch(pair, 0, normal, gap);
  for (int e = 0; e < 2; e++) touch->sides[e] = side_of(edges[e], fractions[e], &points[e], outward[e]);
}

typedef struct {
  extent box;
  const solid_feature *edge;
} boxed_edge;

static size_t keep_within(const boxed_edge *edges, size_t count, const extent *box, boxed_edge *kept) {
  size_t kept_count = 0;
  for (size_t e = 0; e < count; e++)
    if (extents_meet(&edges[e].box, box)) kept[kept_count++] = edges[e];
  return kept_count;
}

/* Edges that follow each other in a list lie near each other, so halving the first list narrows down the second. */
static void cross_lists(solid_pair *pair, const boxed_edge *own, size_t count, const boxed_edge *others,
                        size_t other_count) {
  if (count <= 8 || other_count <= 8) {
    for (size_t e = 0; e < count; e++)
      for (size_t o = 0; o < other_count; o++)
        if (extents_meet(&own[e].box, &others[o].box))
          touch_edges(pair, (const solid_feature *const[]){own[e].edge, others[o].edge});
    return;
  }
  extent all = own->box;
  for (size_t e = 1; e < count; e++) extent_add(&all, &own[e].box);
  boxed_edge *kept = heap_resize(NULL, other_count, sizeof *kept);
  other_count = keep_within(others, other_count, &all, kept);
  cross_lists(pair, own, count / 2, kept, other_count);
  cross_lists(pair, own + count / 2, count - count / 2, kept, other_count);
  free(kept);
}

static void touch_crossings(solid_pair *pair) {
  if (pair->is_2d || !pair->features[0].count || !pair->features[1].count) return;
  boxed_edge *edges = heap_resize(NULL, pair->features[0].count + pair->features[1].count, sizeof *edges);
  size_t counts[2] = {0};
  for (int s = 0; s < 2; s++)
    for (size_t f = 0; f < pair->features[s].count; f++) {
      const solid_feature *edge = &pair->features[s].items[f];
      if (!edge->is_edge || feature_is_smooth(edge)) continue;
      const double length = vec_distance(edge->ends[0].at, edge->ends[1].at);
      const zone area = feature_zone(edge, 0, 1, fmax(pair->reach, fmin(length / 4, DEEPEST_CROSSING)) / 2);
      edges[s * counts[0] + counts[s]] = (boxed_edge){zone_extent(&area), edge};
      counts[s]++;
    }
  cross_lists(pair, edges, counts[0], edges + counts[0], counts[1]);
  free(edges);
}

void touches_find(solid_pair *pair) {
  pair->count = 0;
  for (int s = 0; s < 2; s++) {
    feature_list *features = &pair->features[s];
    features->count = 0;
    double margin = pair->reach;
    for (size_t p = 0; p < pair->views[!s].count; p++)
      if (!piece_is_thicker(&pair->views[!s].items[p].near, PIERCE)) margin = fmax(margin, PIERCE);
    for (size_t p = 0; p < pair->views[s].count; p++)
      outline_add_near(&pair->views[s].items[p], &pair->views[!s], margin, features);
    for (size_t f = 0; f < features->count; f++) touch_faces(pair, s, &features->items[f]);
  }
  touch_crossings(pair);
}

void pair_release(solid_pair *pair) {
  for (int s = 0; s < 2; s++)
    free(pair->views[s].items), free((void *)pair->views[s].carvers), free(pair->features[s].items);
  free(pair->touches);
  free(pair->faces.items);
  nearest_release(&pair->nearest);
}
