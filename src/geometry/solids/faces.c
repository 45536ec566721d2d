#include "geometry/solids/faces.h"

#include "geometry/solids/facets.h"
#include "geometry/solids/ground.h"
#include "geometry/solids/where.h"

enum { MOST_ITERATIONS = 40 };
static const double CONVERGED = 1e-9, ON_A_MAP = 1e-6; /* a formula of map coordinates has few digits to spare */

/* Each iteration goes to the tangent plane at the last foot. */
static double implicit_distance(const solid_face *face, vec at, vec *normal) {
  vec foot = at;
  double distance = NAN;
  for (int n = 0; n < MOST_ITERATIONS; n++) {
    const double value = face->kind == FACE_GROUND ? ground_height_over(face->form, face->cell, foot, normal)
                                                   : where_difference(face->form, face->difference, foot, normal);
    if (face->form->is_2d) normal->at[1] = 0;
    const double slope = vector_normalize(normal->at);
    distance = vec_dot(*normal, vec_minus(at, foot)) + value / slope;
    const vec next = vec_step(at, -distance, *normal);
    if (!(vec_distance(next, foot) > ON_A_MAP)) break;
    foot = n < MOST_ITERATIONS / 8 ? next : vec_mix(foot, next, 0.3); /* far from a tight curve, it overshoots */
  }
  return isfinite(distance) ? distance : NAN;
}

static double own_distance(const solid_face *face, vec at, vec *normal) {
  if (face->kind >= FACE_GROUND) return implicit_distance(face, at, normal);
  if (face->kind >= FACE_BALL) return round_distance(face->form, at, normal);
  *normal = face->normal;
  if (face_is_flat(face)) return vec_dot(face->normal, at) - face->offset;
  const vec step = vec_minus(at, facet_nearest(face->corners, at));
  const double length = vec_length(step);
  if (length > TIE) *normal = vec_scaled(step, 1 / length);
  return length - face->form->radius;
}

static vec own_point(const solid_face *face, vec at) { return face->place ? placed_back(face->place, at) : at; }

double face_distance(const solid_face *face, vec at, vec *normal) {
  double distance = own_distance(face, own_point(face, at), normal);
  if (face->form->is_2d && normal->at[1] != 0) {
    normal->at[1] = 0;
    const double length = vector_normalize(normal->at);
    distance = length > 1e-6 ? distance / length : NAN;
  }
  *normal = vec_scaled(face->place ? turned(face->place, *normal) : *normal, face->sign);
  return face->sign * distance;
}

int face_border_count(const solid_face *face) { return face->kind == FACE_FACET ? 3 : 4 * (face->kind == FACE_GROUND); }

static vec border_normal(const solid_face *face, int border) {
  if (face->kind == FACE_GROUND) return vec_scaled(vec_unit(face->form->axes[border / 2]), border % 2 ? 1 : -1);
  return vec_unit(
      vec_cross(vec_minus(vec_of(face->corners[(border + 1) % 3]), vec_of(face->corners[border])), face->normal));
}

double face_beyond_border(const solid_face *face, int border, vec at) {
  at = own_point(face, at);
  if (face->kind == FACE_FACET)
    return vec_dot(vec_minus(at, vec_of(face->corners[border])), border_normal(face, border));
  const int axis = border / 2;
  const double along = ground_node_coordinate(face->form, at, axis) - (double)face->cell[axis];
  return (border % 2 ? along - 1 : -along) * vec_length(face->form->axes[axis]);
}

bool face_reaches(const solid_face *face, vec foot, double slack) {
  for (int b = 0; b < face_border_count(face); b++)
    if (!(face_beyond_border(face, b, foot) <= slack)) return false;
  if (face->kind != FACE_ROUNDED) return true;
  const zone point = zone_around(own_point(face, foot), CONVERGED);
  return facets_side(face->form, &point) != INSIDE;
}

/* In the solid's own coordinates: the point of the facet, or in 2D of its section, and the middle of that. */
static vec nearest_in_facet(const solid_face *face, vec at, vec *middle) {
  const double *const *corners = face->corners;
  const vec lift = vec_scaled(face->normal, face->offset - vec_dot(face->normal, vec_of(corners[0])));
  vec points[3];
  for (int c = 0; c < 3; c++) points[c] = vec_plus(vec_of(corners[c]), lift);
  *middle = vec_mix(vec_mix(points[0], points[1], 0.5), points[2], 1.0 / 3);
  if (!face->form->is_2d) return vec_plus(facet_nearest(corners, at), lift);
  vec ends[2] = {{{NAN}}, {{NAN}}};
  for (int c = 0, count = 0; c < 3; c++) {
    const vec from = points[c], to = points[(c + 1) % 3];
    if ((from.at[1] > 0) != (to.at[1] > 0)) ends[count++] = vec_mix(from, to, from.at[1] / (from.at[1] - to.at[1]));
  }
  ends[0].at[1] = ends[1].at[1] = 0;
  const vec along = vec_minus(ends[1], ends[0]);
  const double fraction = vec_dot(vec_minus(at, ends[0]), along) / vec_dot(along, along);
  *middle = vec_mix(ends[0], ends[1], 0.5);
  return vec_step(ends[0], MAX(MIN(fraction, 1), 0), along);
}

/* The nearest point of the cell's four sides, which are straight. In 2D it has two ends in their place. */
static vec nearest_in_cell(const solid_face *face, vec at) {
  vec nearest = {{NAN}};
  for (int b = 0; b < 4; b++) {
    const int64_t i = face->cell[0] + (b == 1), j = face->cell[1] + (b == 3);
    const vec from = ground_node(face->form, i, j),
              along = vec_minus(ground_node(face->form, i + b / 2, j + 1 - b / 2), from);
    double fraction = vec_dot(vec_minus(at, from), along) / vec_dot(along, along);
    fraction = face->form->is_2d ? -from.at[1] / along.at[1] : MAX(MIN(fraction, 1), 0);
    vec point = vec_step(from, fraction, along);
    if (face->form->is_2d) point.at[1] = 0;
    if (fraction >= 0 && fraction <= 1 && !isnan(point.at[2]) &&
        !(vec_distance(point, at) >= vec_distance(nearest, at)))
      nearest = point;
  }
  return nearest;
}

/* Moves a point of a box's side into that side, and `inset` clear of its edges. */
static vec within_side(const solid_face *face, vec foot, double inset) {
  const solid_form *box = face->form;
  for (int a = 0; a < 3; a++) {
    const double along = vec_dot(vec_minus(foot, face->middle), box->axes[a]),
                 room = fmin(inset, (box->high[a] - box->low[a]) / 2);
    if (fabs(vec_dot(box->axes[a], face->normal)) < 0.5)
      foot = vec_step(foot, MAX(MIN(along, box->high[a] - room), box->low[a] + room) - along, box->axes[a]);
  }
  return foot;
}

vec face_nearest(const solid_face *face, vec at, vec *normal, vec *within) {
  const double distance = face_distance(face, at, normal);
  vec nearest = *within = vec_step(at, -distance, *normal);
  const placement *place = face->place ? face->place : &UNMOVED;
  if (face->form->kind == FORM_BOX || face->form->kind == FORM_CUBES) {
    *within = placed(place, within_side(face, own_point(face, nearest), PROBE));
    return placed(place, within_side(face, own_point(face, nearest), 0));
  }
  if (!face_border_count(face) || face_reaches(face, nearest, 0)) return nearest;
  if (face->kind == FACE_GROUND) {
    nearest = *within = placed(place, nearest_in_cell(face, own_point(face, at)));
    face_distance(face, nearest, normal);
    return nearest;
  }
  vec middle;
  nearest = placed(place, nearest_in_facet(face, own_point(face, at), &middle));
  middle = placed(place, middle);
  *within = vec_mix(nearest, middle, fmin(50 * PROBE / vec_distance(nearest, middle), 1));
  return nearest;
}

bool faces_meet(const solid_face *const *faces, int count, vec *point, vec *normals) {
  const vec start = *point;
  for (int n = 0; n < MOST_ITERATIONS; n++) {
    vec rows[3] = {{{0}}};
    double steps[3] = {0};
    bool is_flat = true, is_implicit = false;
    for (int f = 0; f < count; f++) {
      steps[f] = -face_distance(faces[f], *point, &normals[f]);
      rows[f] = normals[f];
      is_flat &= face_is_flat(faces[f]), is_implicit |= faces[f]->kind >= FACE_GROUND;
    }
    if (count == 2)
      rows[2] = vec_unit(vec_cross(rows[0], rows[1])), steps[2] = vec_dot(rows[2], vec_minus(start, *point));
    const double volume = vec_dot(rows[0], vec_cross(rows[1], rows[2]));
    if (!(fabs(volume) > 1e-4)) return false;
    vec step = {{0}};
    for (int r = 0; r < 3; r++)
      step = vec_step(step, steps[r] / volume, vec_cross(rows[(r + 1) % 3], rows[(r + 2) % 3]));
    *point = vec_plus(*point, step);
    if (is_flat || vec_length(step) < (is_implicit ? 10 * ON_A_MAP : CONVERGED)) return true;
  }
  return false;
}
