/* Touches are tested only as they are chosen, since a fine mesh has very many. */
#include "geometry/solids/patches.h"

#include "geometry/solids/probes.h"

static const double SAME_PATCH = 0.985, SAME_NORMAL = 0.99999; /* cosines */
static const double SAME_POINT = 5 * SKIN;

typedef struct {
  solid_pair *pair;
  vec normal; /* zero for all touches */
  int count;
  const solid_touch **chosen;
} contact_patch;

static bool belongs(const contact_patch *patch, const solid_touch *touch) {
  return touch->state != TOUCH_DROPPED &&
         vec_dot(touch_normal(touch), patch->normal) >= SAME_PATCH * vec_dot(patch->normal, patch->normal);
}

/* The real touch that lies farthest along `way`, once `weight` times its gap has been taken off. */
static const solid_touch *farthest(const contact_patch *patch, vec way, double weight) {
  for (;;) {
    solid_touch *best = NULL;
    double most = -INFINITY;
    for (solid_touch *touch = patch->pair->touches; touch < patch->pair->touches + patch->pair->count; touch++) {
      if (!belongs(patch, touch)) continue;
      const double score = vec_dot(touch_point(touch), way) - weight * touch->gap;
      if (score > most + 1e-9) most = score, best = touch;
    }
    if (!best || touch_is_real(patch->pair, best)) return best;
  }
}

static bool is_new(const contact_patch *patch, const solid_touch *touch) {
  for (int c = 0; c < patch->count; c++) {
    const vec normal = touch_normal(patch->chosen[c]),
              step = vec_across(vec_minus(touch_point(touch), touch_point(patch->chosen[c])), normal);
    if (vec_dot(step, step) < SAME_POINT * SAME_POINT && vec_dot(touch_normal(touch), normal) > SAME_NORMAL &&
        touch->gap > patch->chosen[c]->gap - SKIN)
      return false;
  }
  return true;
}

/* False if the patch has more than `most` distinct touches. */
static bool choose_all(contact_patch *patch, int most) {
  for (solid_touch *touch = patch->pair->touches; touch < patch->pair->touches + patch->pair->count; touch++) {
    if (!belongs(patch, touch) || !is_new(patch, touch) || !touch_is_real(patch->pair, touch)) continue;
    if (patch->count == most) return false;
    patch->chosen[patch->count++] = touch;
  }
  return true;
}

/* The outermost touches. One with a gap has to lie farther out, by a measure of how far the patch can tilt in a step.
 */
static void choose_outline(contact_patch *patch, const solid_touch *deepest) {
  double size = 0, least_gap = INFINITY;
  for (const solid_touch *touch = patch->pair->touches; touch < patch->pair->touches + patch->pair->count; touch++)
    if (belongs(patch, touch)) size = fmax(size, vec_distance(touch_point(touch), touch_point(deepest)));
  patch->count = 0;
  for (int n = 0; n < 16; n += patch->pair->is_2d ? 8 : 2) {
    /* Between the axes, since a side that lies square to the way has no one farthest point. */
    const vec way = vec_around(patch->normal, patch->pair->is_2d ? n : n + 1);
    const solid_touch *touch = farthest(patch, way, size / (4 * patch->pair->reach));
    if (is_new(patch, touch)) patch->chosen[patch->count++] = touch, least_gap = fmin(least_gap, touch->gap);
  }
  if (deepest->gap < least_gap - PROBE / 2) patch->chosen[patch->count++] = deepest;
}

int patch_take(solid_pair *pair, const solid_touch *chosen[MOST_IN_A_PATCH]) {
  contact_patch patch = {pair, .chosen = chosen};
  const solid_touch *deepest = farthest(&patch, patch.normal, 1);
  if (!deepest) return 0;
  patch.normal = touch_normal(deepest);
  chosen[patch.count++] = deepest;
  if (!choose_all(&patch, pair->is_2d ? 2 : 4)) choose_outline(&patch, deepest);
  for (solid_touch *touch = pair->touches; touch < pair->touches + pair->count; touch++)
    if (belongs(&patch, touch)) touch->state = TOUCH_DROPPED;
  return patch.count;
}
