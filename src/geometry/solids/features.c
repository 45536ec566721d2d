#include "geometry/solids/features.h"

enum { ARCS = 16 /* of a circle */ };

solid_feature *feature_list_add(feature_list *list, const solid_feature *feature) {
  list->items = heap_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
  list->items[list->count] = *feature;
  return &list->items[list->count++];
}

solid_feature *feature_list_add_corner(feature_list *list, feature_point corner) {
  return feature_list_add(list, &(solid_feature){.ends = {corner, corner}});
}

feature_point crease_point(vec at, vec one, vec other) {
  const vec outward = vec_unit(vec_plus(one, other));
  return (feature_point){at, vec_scaled(outward, -1), vec_dot(outward, one), 0};
}

feature_point feature_along(const solid_feature *edge, double fraction, vec *rate) {
  const feature_point *from = &edge->ends[0], *to = &edge->ends[1];
  *rate = vec_minus(to->at, from->at);
  feature_point point = {vec_step(from->at, fraction, *rate), vec_unit(vec_mix(from->inward, to->inward, fraction)),
                         from->spread + fraction * (to->spread - from->spread),
                         from->radius + fraction * (to->radius - from->radius)};
  if (!edge->bend) return point;
  vec outward = vec_minus(point.at, edge->center);
  *rate = vec_scaled(*rate, edge->bend / vector_normalize(outward.at));
  *rate = vec_across(*rate, outward);
  point.at = vec_step(edge->center, edge->bend, outward);
  return point;
}

/* In the section, the faces beside an edge have normals without y. */
static void add_crossing(feature_list *list, const solid_feature *edge, const extent *cell) {
  const double from = edge->ends[0].at.at[1], to = edge->ends[1].at.at[1];
  if ((from > 0) == (to > 0)) return;
  vec along, normals[2];
  const feature_point point = feature_along(edge, from / (from - to), &along);
  const vec aside =
      vec_scaled(vec_unit(vec_cross(along, point.inward)), sqrt(fmax(1 - point.spread * point.spread, 0)));
  for (int n = 0; n < 2; n++) {
    normals[n] = vec_step(vec_scaled(aside, n ? 1 : -1), -point.spread, point.inward);
    normals[n].at[1] = 0;
  }
  feature_point corner = crease_point(point.at, vec_unit(normals[0]), vec_unit(normals[1]));
  if (point.spread <= 0) corner = point, corner.inward.at[1] = 0, corner.inward = vec_unit(corner.inward);
  corner.at.at[1] = 0, corner.radius = point.radius;
  if (!cell || extent_holds(cell, corner.at)) feature_list_add_corner(list, corner)->is_doubtful = edge->is_doubtful;
}

void feature_list_add_edge(feature_list *list, solid_feature edge, bool is_2d, const extent *cell) {
  edge.is_edge = true;
  if (is_2d) {
    add_crossing(list, &edge, cell);
    return;
  }
  double from = 0, to = 1;
  if (cell && !extent_clip(cell, edge.ends[0].at, vec_minus(edge.ends[1].at, edge.ends[0].at), &from, &to)) return;
  vec rate;
  const feature_point ends[2] = {feature_along(&edge, from, &rate), feature_along(&edge, to, &rate)};
  edge.ends[0] = ends[0], edge.ends[1] = ends[1];
  feature_list_add(list, &edge);
}

zone feature_zone(const solid_feature *feature, double from, double to, double margin) {
  margin += MAX(feature->ends[0].radius, feature->ends[1].radius);
  if (!feature->is_edge) return zone_around(feature->ends[0].at, margin);
  vec start = feature->ends[0].at, end = feature->ends[1].at, rate;
  if (from != 0 || to != 1) start = feature_along(feature, from, &rate).at, end = feature_along(feature, to, &rate).at;
  const vec half = vec_scaled(vec_minus(end, start), 0.5);
  zone area = {vec_plus(start, half), {half}, 1, margin, vec_length(half) + margin};
  if (!feature->bend) return area;
  vec bulge = vec_minus(area.center, feature->center);
  const double sagitta = feature->bend - vector_normalize(bulge.at);
  area.halves[area.half_count++] = vec_scaled(bulge, sagitta / 2);
  area.center = vec_plus(area.center, area.halves[1]), area.radius += sagitta / 2;
  return area;
}

solid_feature feature_placed(const placement *place, solid_feature feature) {
  for (int e = 0; e < 2; e++) {
    feature.ends[e].at = placed(place, feature.ends[e].at);
    feature.ends[e].inward = turned(place, feature.ends[e].inward);
  }
  feature.center = placed(place, feature.center);
  return feature;
}

static void add_box(feature_list *list, const solid_form *box) {
  for (int c = 0; c < 8; c++) {
    vec corner = box->center, normals[3];
    for (int a = 0; a < 3; a++) {
      normals[a] = vec_scaled(box->axes[a], c >> a & 1 ? 1 : -1);
      if (a != 1 || !box->is_2d) corner = vec_step(corner, c >> a & 1 ? box->high[a] : box->low[a], box->axes[a]);
    }
    if (box->is_2d) {
      if (c & 2) feature_list_add_corner(list, crease_point(corner, normals[0], normals[2]));
      continue;
    }
    const vec inward = vec_scaled(vec_plus(vec_plus(normals[0], normals[1]), normals[2]), -1 / sqrt(3));
    feature_list_add_corner(list, (feature_point){corner, inward, 1 / sqrt(3), 0});
    for (int a = 0; a < 3; a++) {
      if (c >> a & 1) continue;
      const feature_point start = crease_point(corner, normals[(a + 1) % 3], normals[(a + 2) % 3]);
      solid_feature *edge = feature_list_add(list, &(solid_feature){{start, start}, .is_edge = true});
      edge->ends[1].at = vec_step(corner, box->high[a] - box->low[a], box->axes[a]);
    }
  }
}

/* The point of a torus's core, or of a cone's rim on the cap that faces `cap` along the axis. */
static feature_point circle_point(const solid_form *form, vec center, double radius, int cap, vec outward) {
  const vec at = vec_step(center, radius, outward);
  if (!cap) return (feature_point){at, {{0}}, -1, form->tube};
  return crease_point(at, vec_unit(vec_step(outward, -form->taper, form->axes[0])), vec_scaled(form->axes[0], cap));
}

static void add_circle(feature_list *list, const solid_form *form, vec center, double radius, int cap) {
  for (int n = 0; n < ARCS; n += form->is_2d ? ARCS / 2 : 1) {
    const feature_point from = circle_point(form, center, radius, cap, vec_around(form->axes[0], n)),
                        to = circle_point(form, center, radius, cap, vec_around(form->axes[0], n + 1));
    if (form->is_2d)
      feature_list_add_corner(list, from);
    else
      feature_list_add(list, &(solid_feature){{from, to}, true, false, radius, center});
  }
}

/* The side is the envelope of balls whose centres lie on the axis. */
static void add_cone(feature_list *list, const solid_form *cone) {
  const double secant = sqrt(1 + cone->taper * cone->taper);
  solid_feature core = {.is_edge = true};
  for (int e = 0; e < 2; e++) {
    const double along = e ? cone->high[0] : cone->low[0], radius = fmax(cone->radius + cone->taper * along, 0);
    const vec center = vec_step(cone->center, along, cone->axes[0]);
    if (radius > PROBE)
      add_circle(list, cone, center, radius, e ? 1 : -1);
    else
      feature_list_add_corner(
          list, (feature_point){center, vec_scaled(cone->axes[0], e ? -1 : 1), fabs(cone->taper) / secant, 0});
    core.ends[e] = (feature_point){vec_step(center, radius * cone->taper, cone->axes[0]), {{0}}, -1, radius * secant};
  }
  if (!cone->is_2d) feature_list_add(list, &core);
}

void features_add_analytic(feature_list *list, const solid_form *form) {
  const bool is_ring = form->kind == FORM_TORUS && form->is_2d && fabs(form->axes[0].at[1]) > 0.9;
  if (form->kind == FORM_BOX) add_box(list, form);
  if (form->kind == FORM_CONE) add_cone(list, form);
  if (form->kind == FORM_TORUS && !is_ring) add_circle(list, form, form->center, form->radius, 0);
  if (form->kind == FORM_BALL || is_ring)
    feature_list_add_corner(list, (feature_point){form->center, {{0}}, -1, form->radius + is_ring * form->tube});
}
