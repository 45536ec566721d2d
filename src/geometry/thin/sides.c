#include "geometry/thin/sides.h"

#include "base/heap.h"
#include "base/vector.h"

#include <stdlib.h>

static const double SMOOTH_COSINE = 0.8, SAME_PLATE = 0.6; /* the second is a height over its plane, in spacings */
static const double BESIDE = 0.9;     /* from a face: the site nearest to that point lies beyond it */
static const double OWN_CHORD = 1e-6; /* a chord that starts this near to the start of a way is the plate's own */
static const double DRY_SHARE = 0.1;  /* of the other side's wetted area */
static const double LEVEL_COSINE = 0.9;
static const double HOLLOW = 0.5; /* the least mean height of a hollow body's middle over its plates */

/* A node of a disjoint-set forest. The votes are a root's, with [1] for the side of its own normal. */
typedef struct {
  uint32_t parent;
  bool is_flipped; /* its normal, against its parent's */
  float count, wet[2], blocked[2], inward;
} plate_node;

static uint32_t root_of(plate_node *nodes, uint32_t node, bool *is_flipped) {
  for (*is_flipped = false; nodes[node].parent != node; node = nodes[node].parent) {
    const plate_node *parent = &nodes[nodes[node].parent];
    nodes[node].is_flipped ^= parent->is_flipped;
    nodes[node].parent = parent->parent;
    *is_flipped ^= nodes[node].is_flipped;
  }
  return node;
}

static void join_neighbors(const chord_finder *finder, const nearest_points *nearest, uint32_t number,
                           plate_node *nodes) {
  const thin_point *points = nearest->points->items, *own = &points[number];
  int64_t site[3];
  site_nearest(own->at, site);
  for (int n = 0; n < 27; n++) {
    const thin_point *other =
        nearest_point_to(nearest, (int64_t[]){site[0] + n / 9 - 1, site[1] + n / 3 % 3 - 1, site[2] + n % 3 - 1});
    if (!other || !chord_finder_joins(finder, own->shape, other->shape)) continue;
    double step[3];
    vector_between(own->at, other->at, step);
    const double cosine = vector_dot(own->normal, other->normal);
    if (fabs(cosine) < SMOOTH_COSINE || fabs(vector_dot(step, own->normal)) > SAME_PLATE) continue;
    bool flips[2];
    const uint32_t root = root_of(nodes, (uint32_t)(other - points), &flips[0]),
                   joined = root_of(nodes, number, &flips[1]);
    if (root != joined) nodes[joined] = (plate_node){.parent = root, .is_flipped = flips[0] ^ flips[1] ^ (cosine < 0)};
  }
}

static void find_site_over(const thin_point *point, double height, int64_t site[3]) {
  double at[3];
  for (int a = 0; a < 3; a++) at[a] = point->at[a] + height * point->normal[a];
  site_nearest(at, site);
}

/* Whether the solid lies across a way from the point to a site, which goes along one axis after another. */
static bool is_screened(chord_finder *finder, uint32_t shape, const thin_point *point, const int64_t site[3]) {
  double at[3] = {point->at[0], point->at[1], point->at[2]}, end[3];
  shape_test_point(&finder->shapes[shape], site[0], site[1], site[2], end);
  for (int leg = 0; leg < 3; leg++) {
    const int axis = (main_axis(point->normal) + leg) % 3;
    const double start = at[axis], reach = fabs(end[axis] - start) / 2;
    if (axis == 1 && finder->geometry->dimensions == 2) continue;
    at[axis] = (start + end[axis]) / 2;
    const chord_list *chords = chords_along(finder, shape, at, axis, reach);
    for (const chord *met = chords->items; met < chords->items + chords->count; met++)
      if (fmin(fabs(met->at[0] - start), fabs(met->at[1] - start)) > OWN_CHORD) return true;
    at[axis] = end[axis];
  }
  return false;
}

/* Near a corner of a hull, the site on the inner side of one plate can lie in the water outside the next. */
static bool is_round_corner(chord_finder *finder, const nearest_points *nearest, const thin_point *point,
                            const int64_t site[3]) {
  const thin_point *next = nearest_point_to(nearest, site);
  return is_screened(finder, point->shape, point, site) ||
         (next && next->shape != point->shape && is_screened(finder, next->shape, point, site));
}

static void vote(chord_finder *finder, site_lookup *sites, const site_box *room, const nearest_points *nearest,
                 const thin_point *point, bool is_flipped, plate_node *root) {
  root->count++;
  for (int side = 0; side < 2; side++) {
    const double sign = side ? 1 : -1;
    int64_t beside[3], farthest[3];
    find_site_over(point, sign * (point->thickness / 2 + BESIDE), beside);
    find_site_over(point, sign * (sites->scene->shapes->geometry->padded_layers - point->thickness / 2 - 0.5),
                   farthest);
    const site_span *span = lookup_site(sites, beside);
    const bool is_wet = span && sites->scene->shapes[span->shape].role == ROLE_FLUID;
    if (is_wet && !is_round_corner(finder, nearest, point, beside)) root->wet[side ^ is_flipped]++;
    if ((span && !is_wet) || !site_box_holds(room, farthest)) root->blocked[side ^ is_flipped]++;
  }
}

/* A body that starts in the air will be wet on its outside. A flat one must not gain freeboard, or a steel plate would
 * float. `rise` is the upward part of the root's normal. */
static void decide(const plate_node *root, bool floats, bool is_flat_body, double rise, thin_point *point) {
  const bool is_blocked[2] = {2 * root->blocked[0] > root->count, 2 * root->blocked[1] > root->count};
  const float most = fmaxf(root->wet[0], root->wet[1]);
  if (is_blocked[0] != is_blocked[1])
    point->way = PADS_FREE_SIDE, point->side = is_blocked[0] ? 1 : -1;
  else if (is_flat_body && fabs(rise) > LEVEL_COSINE && root->wet[rise > 0] <= DRY_SHARE * most)
    point->way = PADS_UNDERSIDE, point->side = rise > 0 ? -1 : 1;
  else if (fminf(root->wet[0], root->wet[1]) < DRY_SHARE * most)
    point->way = PADS_DRY_SIDE, point->side = root->wet[0] > root->wet[1] ? 1 : -1;
  else if (most == 0 && floats && fabsf(root->inward) > HOLLOW * root->count)
    point->way = PADS_INSIDE, point->side = root->inward > 0 ? 1 : -1;
}

/* The first shape of each shape's solid. */
static uint32_t *first_shapes(const chord_finder *finder) {
  uint32_t *first = heap_allocate(finder->geometry->shape_count, sizeof *first);
  for (uint32_t s = 0; s < finder->geometry->shape_count; s++)
    while (!chord_finder_joins(finder, s, first[s])) first[s]++;
  return first;
}

/* Whether each shape's solid is thin from top to bottom: it has no sides that could keep the water off its top. */
static bool *find_flat_solids(const chord_finder *finder, const uint32_t *solids) {
  const size_t count = finder->geometry->shape_count;
  bool *is_flat = heap_allocate(count, sizeof *is_flat);
  double(*bounds)[2][3] = heap_allocate(count, sizeof *bounds);
  for (uint32_t s = 0; s < count; s++) {
    double low[3], high[3], (*all)[3] = bounds[solids[s]];
    bounds_clear(bounds[s][0], bounds[s][1]);
    if (!finder->shapes[s].spec->floats) continue;
    shape_true_bounds(&finder->shapes[s], low, high);
    bounds_add(all[0], all[1], low), bounds_add(all[0], all[1], high);
  }
  for (uint32_t s = 0; s < count; s++) is_flat[s] = bounds[solids[s]][1][2] - bounds[solids[s]][0][2] < THIN_SPACINGS;
  free(bounds);
  return is_flat;
}

void thin_points_choose_sides(chord_finder *finder, site_lookup *sites, const site_box *room,
                              const nearest_points *nearest) {
  thin_point *points = nearest->points->items;
  const uint32_t count = (uint32_t)nearest->points->count;
  uint32_t *solids = first_shapes(finder);
  bool *is_flat = find_flat_solids(finder, solids);
  plate_node *nodes = heap_allocate(count, sizeof *nodes);
  double(*middles)[4] = heap_allocate(finder->geometry->shape_count, sizeof *middles); /* and how many points */
  for (uint32_t p = 0; p < count; p++) {
    double *middle = middles[solids[points[p].shape]];
    nodes[p].parent = p, middle[3]++;
    for (int a = 0; a < 3; a++) middle[a] += (points[p].at[a] - middle[a]) / middle[3];
  }
  for (uint32_t p = 0; p < count; p++) join_neighbors(finder, nearest, p, nodes);
  bool is_flipped;
  for (uint32_t p = 0; p < count; p++) {
    plate_node *root = &nodes[root_of(nodes, p, &is_flipped)];
    vote(finder, sites, room, nearest, &points[p], is_flipped, root);
    double to_middle[3];
    vector_between(points[p].at, middles[solids[points[p].shape]], to_middle);
    root->inward += (float)((is_flipped ? -1 : 1) * vector_dot(to_middle, points[p].normal));
  }
  for (uint32_t p = 0; p < count; p++) {
    if (points[p].way == PADS_ALL_ROUND) continue;
    const uint32_t root = root_of(nodes, p, &is_flipped), shape = points[p].shape;
    const bool floats = finder->shapes[shape].spec->floats;
    decide(&nodes[root], floats, floats && is_flat[shape], points[root].normal[2], &points[p]);
    if (is_flipped) points[p].side = -points[p].side;
  }
  free(is_flat);
  free(middles);
  free(nodes);
  free(solids);
}
