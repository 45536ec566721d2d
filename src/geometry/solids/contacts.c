/* Bodies are paired by sweeping along one axis, and each pair is then searched for touches. */
#include "geometry/solids/contacts.h"

#include "geometry/solids/assembly.h"
#include "geometry/solids/patches.h"
#include "geometry/solids/touches.h"

#include <stdlib.h>

typedef struct body_pairing {
  uint32_t body, other;
} body_pairing;

typedef struct body_span {
  double start; /* along the sweep, within the first period */
  vec center, reach;
  uint32_t body;
} body_span;

static void place_body(const scene_geometry *geometry, const solid_pose *pose, solid_assembly *solid) {
  solid->place = assembly_placement(geometry, solid, pose->displacement, pose->rotation);
  solid->travel = pose->travel / geometry->deltap;
  solid->area = zone_placed(&solid->place, zone_of(&solid->bounds, solid->travel + PIERCE + SKIN));
}

/* A body may have no piece left, and in a run that has blown up it has no place. */
static bool is_present(const solid_assembly *solid) {
  return solid->piece_count && isfinite(vec_length(solid->area.center) + solid->area.radius);
}

static int compare_spans(const void *one, const void *other) {
  const body_span *first = one, *second = other;
  return first->start != second->start ? (first->start < second->start ? -1 : 1) : (int)first->body - (int)second->body;
}

static int compare_pairings(const void *one, const void *other) {
  const body_pairing *first = one, *second = other;
  return first->body != second->body ? (int)first->body - (int)second->body : (int)first->other - (int)second->other;
}

static bool spans_meet(const solid_scene *scene, const body_span *one, const body_span *other) {
  for (int a = 0; a < 3; a++) {
    double apart = one->center.at[a] - other->center.at[a];
    if (scene->period.at[a]) apart -= scene->period.at[a] * rint(apart / scene->period.at[a]);
    if (fabs(apart) > one->reach.at[a] + other->reach.at[a]) return false;
  }
  return true;
}

/* Sorts the bodies along the axis on which they are most spread out, and returns that. */
static int sort_spans(solid_scene *scene, size_t *count) {
  if (!scene->spans) scene->spans = heap_allocate(scene->body_count, sizeof *scene->spans);
  extent centers = NOWHERE;
  for (uint32_t b = 0; b < scene->body_count; b++) {
    const zone *area = &scene->solids[b].area;
    if (!is_present(&scene->solids[b])) continue;
    scene->spans[(*count)++] = (body_span){0, area->center, vec_minus(zone_extent(area).high, area->center), b};
    bounds_add(centers.low.at, centers.high.at, area->center.at);
  }
  const int axis = extent_longest_axis(&centers);
  const double period = scene->period.at[axis];
  for (body_span *span = scene->spans; span < scene->spans + *count; span++) {
    span->start = span->center.at[axis] - span->reach.at[axis];
    if (period) span->start -= period * floor(span->start / period);
  }
  qsort(scene->spans, *count, sizeof *scene->spans, compare_spans);
  return axis;
}

/* Sets the scene's pairings, sorted. One may be there twice. */
static size_t pair_bodies(solid_scene *scene) {
  size_t count = 0, found = 0;
  if (scene->body_count < 2) return 0;
  const int axis = sort_spans(scene, &count);
  const double period = scene->period.at[axis];
  for (size_t s = 0; s < count; s++) {
    const body_span *span = &scene->spans[s];
    for (size_t n = s + 1; n < (period ? s + count : count); n++) {
      const body_span *next = &scene->spans[n < count ? n : n - count];
      if (next->start + (n < count ? 0 : period) > span->start + 2 * span->reach.at[axis]) break;
      if (!spans_meet(scene, span, next)) continue;
      body_pairing pairing = {MIN(span->body, next->body), MAX(span->body, next->body)};
      if (!scene->solids[pairing.body].floats) pairing = (body_pairing){pairing.other, pairing.body};
      if (!scene->solids[pairing.body].floats) continue;
      scene->pairings = heap_reserve(scene->pairings, &scene->pairing_capacity, found + 1, sizeof pairing);
      scene->pairings[found++] = pairing;
    }
  }
  if (found > 1) qsort(scene->pairings, found, sizeof *scene->pairings, compare_pairings);
  return found;
}

static void add_contact(const solid_scene *scene, uint32_t body, uint32_t other, const solid_touch *touch,
                        contact_list *found) {
  const double deltap = scene->geometry->deltap;
  const bool is_fixed = other == scene->body_count;
  const solid_assembly *own = &scene->solids[body], *met = &scene->solids[other];
  const vec point = touch_point(touch), normal = touch_normal(touch),
            arm = vec_minus(point, placed(&own->place, own->reference)),
            other_arm = vec_minus(point, placed(&touch->holder->place, met->reference));
  solid_contact contact = {body, is_fixed ? FIXED_SOLID : other, touch->holder->piece->shape,
                           .gap = touch->gap * deltap};
  for (int a = 0; a < 3; a += scene->pair.is_2d ? 2 : 1) {
    contact.arm[a] = arm.at[a] * deltap, contact.normal[a] = normal.at[a];
    contact.other_arm[a] = is_fixed ? 0 : other_arm.at[a] * deltap;
  }
  found->items = heap_reserve(found->items, &found->capacity, found->count + 1, sizeof contact);
  found->items[found->count++] = contact;
}

/* Before the few that span a patch are chosen, which might otherwise be just these. */
static void drop_excused(solid_scene *scene, uint32_t body, uint32_t other, const contact_filter *filter) {
  const solid_assembly *own = &scene->solids[body];
  for (solid_touch *touch = scene->pair.touches; touch < scene->pair.touches + scene->pair.count; touch++) {
    const vec arm =
        vec_scaled(vec_minus(touch_point(touch), placed(&own->place, own->reference)), scene->geometry->deltap);
    if (filter->excuses(filter->context, body, other, arm.at)) touch->state = TOUCH_DROPPED;
  }
}

static void add_contacts(solid_scene *scene, uint32_t body, uint32_t other, const contact_filter *filter,
                         contact_list *found) {
  const uint32_t number = other == scene->body_count ? FIXED_SOLID : other;
  if (filter && filter->excuses(filter->context, body, number, NULL)) return;
  const solid_assembly *own = &scene->solids[body], *met = &scene->solids[other];
  solid_pair *pair = &scene->pair;
  const zone area = zone_grown(own->area, met->travel);
  scene_view(scene, met, &area, true, &pair->views[1]);
  if (!pair->views[1].count) return;
  scene_view(scene, own, &area, false, &pair->views[0]);
  pair->reach = own->travel + met->travel + SKIN;
  pair->is_rooted = filter && filter->roots && filter->roots(filter->context, body, number);
  touches_find(pair);
  if (filter) drop_excused(scene, body, number, filter);
  const solid_touch *chosen[MOST_IN_A_PATCH];
  for (int count; (count = patch_take(pair, chosen));)
    for (int c = 0; c < count; c++) add_contact(scene, body, other, chosen[c], found);
}

void contacts_find(solid_scene *solids, const solid_pose *poses, const contact_filter *filter, contact_list *found) {
  found->count = 0;
  for (size_t b = 0; b < solids->body_count; b++) place_body(solids->geometry, &poses[b], &solids->solids[b]);
  const size_t count = pair_bodies(solids);
  for (uint32_t b = 0, p = 0; b < solids->body_count; b++) {
    if (!solids->solids[b].floats || !is_present(&solids->solids[b])) continue;
    for (; p < count && solids->pairings[p].body == b; p++)
      if (!p || compare_pairings(&solids->pairings[p - 1], &solids->pairings[p]))
        add_contacts(solids, b, solids->pairings[p].other, filter, found);
    add_contacts(solids, b, (uint32_t)solids->body_count, filter, found);
  }
}
