#include "geometry/solids/probes.h"

#include "geometry/solids/faces.h"

static const double AROUND = 100 * PROBE; /* how far from a feature the surface is tested for being flat */

/* Whether the solid falls away from the point on every side. Where two pieces abut, each has edges at which it does
 * not.
 */
static bool stands_out(const solid_pair *pair, const solid_view *view, const touch_side *side, vec outward) {
  const solid_feature *feature = side->feature;
  vec rate = {{0}};
  if (feature->is_edge) feature_along(feature, side->fraction, &rate);
  bool is_flat = !feature->ends[0].radius;
  for (int n = 0; n < (feature->is_edge || pair->is_2d ? 2 : 8); n++) {
    const vec aside = feature->is_edge ? vec_unit(vec_cross(outward, rate)) : vec_around(outward, n / 2 * 2);
    const vec point = vec_step(side->point, n % 2 ? AROUND : -AROUND, aside);
    if (view_holder(view, vec_step(point, PROBE, outward))) return false;
    is_flat = is_flat && view_holder(view, vec_step(point, -2 * PROBE, outward));
  }
  return !is_flat;
}

static vec inward_of(const touch_side *side, vec outward) {
  return side->feature->ends[0].radius || feature_is_smooth(side->feature) ? vec_scaled(outward, -1) : side->inward;
}

/* The piece that the feature's point is on; NULL if it has been carved away, or lies within the solid or a flat face.
 */
static const placed_piece *feature_holder(const solid_pair *pair, int solid, const touch_side *side, vec outward) {
  const solid_view *view = &pair->views[solid];
  const vec inward = inward_of(side, outward);
  const placed_piece *holder = view_holder(view, vec_step(side->point, 2 * PROBE, inward));
  if (!holder) holder = view_holder(view, vec_step(side->point, SKIN, inward)); /* a sharp tip of a mesh */
  if (!holder || view_holder(view, vec_step(side->point, 2 * PROBE, outward))) return NULL;
  if (feature_is_smooth(side->feature)) return holder;
  const zone around = zone_around(side->point, AROUND);
  const bool is_doubtful = side->feature->is_doubtful || (view->count > 1 && view_pieces_in(view, &around, 2) > 1);
  if (!is_doubtful || stands_out(pair, view, side, outward)) return holder;
  return pair->is_rooted && solid == 0 && stands_out(pair, view, side, vec_scaled(inward, -1)) ? holder : NULL;
}

/* The point is moved into its own solid, along the face, before its foot is tested. A corner that lies on the rim of
 * the face then touches it only if its solid lies over the face, and an overlap is undone the shortest way. */
static const placed_piece *face_holder(const solid_pair *pair, const solid_touch *touch) {
  const solid_view *own = &pair->views[touch->owner], *other = &pair->views[!touch->owner];
  const touch_side *side = touch->sides;
  const vec aside = vec_across(side->inward, touch->normal);
  if (!touch->face.form) return view_holder(other, vec_step(touch->sides[1].point, -2 * PROBE, touch->normal));
  if (touch->face.kind == FACE_ROUNDED && !face_reaches(&touch->face, touch->sides[1].point, 0)) return NULL;
  double inset = 1.5 * (SKIN + MAX(-touch->gap, 0) / 2);
  for (int attempt = 0; attempt < 3; attempt++, inset *= 4) {
    vec normal;
    const vec start = vec_step(touch->sides[1].point, inset, aside);
    const double distance = face_distance(&touch->face, start, &normal);
    const vec foot = vec_step(start, -distance, normal), under = vec_step(foot, -PROBE, normal);
    const placed_piece *holder = view_holder(other, under);
    if (!holder) return NULL;
    /* A corner that has sunk into a floor has its foot on a side wall under that floor. Beside a shallow crease, the
     * foot is only just under the next facet. */
    if (view_holder(other, vec_step(foot, PROBE, normal)) &&
        view_holder(other, vec_step(foot, PROBE + MAX(-touch->gap, 0) / 8, normal)))
      continue;
    const bool overlaps = touch->gap > -SKIN || view_holder(own, under) ||
                          view_holder(other, vec_step(vec_step(side->point, inset, aside), PROBE, normal));
    return overlaps ? holder : NULL;
  }
  return NULL;
}

/* Where an edge runs into the rest of its solid, as in a notch, it is tested a little way back. */
static const placed_piece *edge_holder(const solid_pair *pair, const solid_touch *touch, int solid) {
  const vec outward = vec_scaled(touch->normal, solid ? 1 : -1);
  const touch_side *side = &touch->sides[solid];
  const placed_piece *holder = feature_holder(pair, solid, side, outward);
  for (int sign = -1; sign <= 1 && !holder; sign += 2) {
    vec rate;
    feature_along(side->feature, side->fraction, &rate);
    touch_side back = *side;
    back.fraction += sign * 2 * (SKIN + MAX(-touch->gap, 0)) / vec_length(rate);
    const feature_point point = feature_along(side->feature, back.fraction, &rate);
    back.point = vec_step(point.at, point.radius, outward);
    holder = feature_holder(pair, solid, &back, outward);
  }
  return holder;
}

/* Two edges touch only if each goes on to both sides of the other, as a corner's foot must lie within a face. */
static bool edges_cross(const solid_pair *pair, const solid_touch *touch) {
  const double margin = (SKIN + MAX(-touch->gap, 0)) / 2;
  vec aside = {{0}};
  for (int s = 0; s < 2; s++) {
    const touch_side *side = &touch->sides[s];
    vec rate;
    feature_along(side->feature, side->fraction, &rate);
    const double step = margin / vec_length(rate);
    for (int sign = -1; sign <= 1; sign += 2) {
      const feature_point point = feature_along(side->feature, side->fraction + sign * step, &rate);
      /* It may go on as another edge, round a blunt corner. */
      if (!view_holder(&pair->views[s], vec_step(point.at, point.radius ? 0 : 3 * PROBE, point.inward)) &&
          !view_holder(&pair->views[s], vec_step(point.at, 2 * margin, point.inward)))
        return false;
    }
    aside = vec_step(aside, 2 * PROBE + side->feature->ends[0].radius, vec_across(side->inward, touch->normal));
  }
  return touch->gap > -SKIN ||
         view_holder(&pair->views[1], vec_step(vec_plus(touch->sides[0].point, aside), 3 * PROBE, touch->normal)) ||
         view_holder(&pair->views[0], vec_step(vec_plus(touch->sides[1].point, aside), -3 * PROBE, touch->normal));
}

static const placed_piece *find_holder(const solid_pair *pair, const solid_touch *touch) {
  if (touch->sides[1].feature)
    return edges_cross(pair, touch) && edge_holder(pair, touch, 0) ? edge_holder(pair, touch, 1) : NULL;
  const placed_piece *on_face = face_holder(pair, touch);
  if (!on_face) return NULL;
  const placed_piece *own = feature_holder(pair, touch->owner, touch->sides, vec_scaled(touch->normal, -1));
  return own && !touch->owner ? on_face : own;
}

bool touch_is_real(const solid_pair *pair, solid_touch *touch) {
  if (touch->state == TOUCH_UNTESTED) {
    touch->holder = find_holder(pair, touch);
    touch->state = touch->holder ? TOUCH_REAL : TOUCH_DROPPED;
  }
  return touch->state == TOUCH_REAL;
}
