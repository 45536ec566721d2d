#include "geometry/thin/chords.h"

#include "base/heap.h"
#include "base/portable.h"
#include "base/vector.h"
#include "geometry/mesh/lattice_mesh.h"

#include <stdlib.h>

/* In spacings. A cut that leaves less than a sliver was meant to be flush. */
static const double SLIVER = 1e-3, PRECISION = 1e-8, TORUS_STEP = 0.125;
static const double FINEST_FORMULA_PART = 1.0 / 1024, FORMULA_STEP = 0.25;
enum { MAX_FINE_SPLITS = 256 };
static const double GRAZING = 0.3; /* the cosine under which a sheet's facet says little of the line's path in it */

typedef struct {
  const shape_sites *shape;
  double at[3]; /* 0 along the axis */
  int axis;
  double low, high;
} line;

bool shape_has_chords(const shape_sites *shape) {
  return shape->kind <= SHAPE_MESH && shape->spec->fill != FILL_OUTSIDE;
}

bool shape_cuts(const shape_sites *later, const shape_sites *shape) {
  return later > shape && (later->role == ROLE_VOID || (later->role == ROLE_FLUID && !shape->spec->floats));
}

void shape_true_bounds(const shape_sites *shape, double low[3], double high[3]) {
  shape_nominal_bounds(shape->spec, shape->geometry->dimensions, low, high);
  for (int a = 0; a < 3; a++) {
    low[a] = lattice_coordinate(shape->geometry, a, low[a]);
    high[a] = lattice_coordinate(shape->geometry, a, high[a]);
  }
}

bool shape_reaches_into(const shape_sites *shape, const double low[3], const double high[3]) {
  double own_low[3], own_high[3];
  shape_true_bounds(shape, own_low, own_high);
  for (int a = 0; a < 3; a += shape->geometry->dimensions == 2 ? 2 : 1)
    if (own_high[a] < low[a] + SITE_TOLERANCE || own_low[a] > high[a] - SITE_TOLERANCE) return false;
  return true;
}

chord_finder chord_finder_make(const scene_geometry *geometry, const uint32_t *shape_bodies) {
  chord_finder finder = {.geometry = geometry, .shape_bodies = shape_bodies};
  finder.shapes = heap_allocate(geometry->shape_count, sizeof *finder.shapes);
  for (size_t s = 0; s < geometry->shape_count; s++)
    finder.shapes[s] = shape_sites_make(geometry, &geometry->shapes[s]);
  finder.tree = shape_tree_make(finder.shapes, geometry->shape_count, shape_has_chords);
  return finder;
}

void chord_finder_release(chord_finder *finder) {
  shape_tree_release(&finder->tree);
  free(finder->shapes);
  free(finder->near.numbers);
  free(finder->found.items);
  free(finder->own.items);
  free(finder->part.items);
  free(finder->scratch.items);
}

static void append(chord_list *list, chord item) {
  list->items = heap_reserve(list->items, &list->capacity, list->count + 1, sizeof item);
  list->items[list->count++] = item;
}

static void swap_lists(chord_list *one, chord_list *other) {
  const chord_list held = *one;
  *one = *other;
  *other = held;
}

/* ---- One shape ---- */

typedef struct {
  double at, normal[3]; /* of any length and sign */
} crossing;

static void set_end(const line *along, chord *item, int end, crossing face) {
  if (along->shape->geometry->dimensions == 2) face.normal[1] = 0;
  const double sign = (face.normal[along->axis] > 0) == end ? 1 : -1;
  vector_normalize(face.normal);
  item->at[end] = face.at;
  for (int a = 0; a < 3; a++) item->normal[end][a] = sign * face.normal[a];
}

static crossing square_crossing(const line *along, double at) {
  crossing face = {.at = at};
  face.normal[along->axis] = 1;
  return face;
}

/* Adds the part that is in the line's range, and joins it to the last chord if they touch. */
static void add_chord(const line *along, crossing in, crossing out, chord_list *list) {
  if (out.at < along->low || in.at > along->high) return;
  if (in.at < along->low) in = square_crossing(along, along->low);
  if (out.at > along->high) out = square_crossing(along, along->high);
  if (!list->count || in.at > list->items[list->count - 1].at[1] + SLIVER) {
    append(list, (chord){.at = {0, -INFINITY}});
    set_end(along, &list->items[list->count - 1], 0, in);
  }
  if (out.at > list->items[list->count - 1].at[1]) set_end(along, &list->items[list->count - 1], 1, out);
}

static void point_on(const line *along, double at, double point[3]) {
  memcpy(point, along->at, sizeof along->at);
  point[along->axis] = at;
}

static double distance_on(const line *along, double at) {
  double point[3];
  point_on(along, at, point);
  return shape_distance(along->shape, point);
}

/* All the places where an analytic shape's faces, continued without end, meet the line. */
typedef struct {
  int count;
  crossing items[14];
} crossings;

static void add_crossing(const line *along, crossing face, crossings *all) {
  if (!(face.at > along->low && face.at < along->high)) return;
  int place = all->count++;
  for (; all->items[place - 1].at > face.at; place--) all->items[place] = all->items[place - 1];
  all->items[place] = face;
}

/* The plane that lies `height` along a unit normal from the shape's centre. */
static void cross_plane(const line *along, const double normal[3], double height, crossings *all) {
  double start[3];
  vector_between(along->shape->center, along->at, start);
  if (normal[along->axis] == 0) return;
  const double at = (height - vector_dot(normal, start)) / normal[along->axis];
  add_crossing(along, (crossing){at, {normal[0], normal[1], normal[2]}}, all);
}

static void cross_box(const line *along, crossings *all) {
  const shape_spec *box = along->shape->spec;
  const scene_geometry *geometry = along->shape->geometry;
  for (int own = 0; own < 3; own++) {
    double normal[3];
    for (int a = 0; a < 3; a++) normal[a] = box->is_rotated ? box->rotation[a][own] : a == own;
    const double half = (box->max[own] - box->min[own]) / 2 / geometry->deltap;
    for (int sign = -1; sign <= 1; sign += 2) {
      cross_plane(along, normal, sign * half, all);
      if (box->kind == SHAPE_TANK) cross_plane(along, normal, sign * (half + geometry->wall_layers), all);
    }
  }
}

/* Where the distance from the axis is radius + taper x the height along it. A sphere's axis is zero. */
static void cross_round(const line *along, const double axis[3], double taper, crossings *all) {
  const shape_sites *shape = along->shape;
  double start[3], aside[3], drift[3];
  vector_between(shape->center, along->at, start);
  start[along->axis] = 0; /* from the centre's own level, for the digits */
  const double height = vector_dot(axis, start), rise = axis[along->axis];
  for (int a = 0; a < 3; a++) aside[a] = start[a] - height * axis[a], drift[a] = (a == along->axis) - rise * axis[a];
  const double radius = shape->spec->radius / shape->geometry->deltap + taper * height, growth = taper * rise;
  const double square = vector_dot(drift, drift) - growth * growth, half = vector_dot(aside, drift) - radius * growth;
  const double constant = vector_dot(aside, aside) - radius * radius, discriminant = half * half - square * constant;
  if (discriminant <= 0) return;
  const double sum = -(half + copysign(sqrt(discriminant), half)), roots[2] = {sum / square, constant / sum};
  for (int r = 0; r < 2; r++) {
    crossing face = {.at = shape->center[along->axis] + roots[r]};
    for (int a = 0; a < 3; a++)
      face.normal[a] = aside[a] + roots[r] * drift[a] - (radius + roots[r] * growth) * taper * axis[a];
    add_crossing(along, face, all);
  }
}

static void cross_torus(const line *along, crossings *all) {
  const double tube = along->shape->spec->tube_radius / along->shape->geometry->deltap;
  const double least_step = fmax(TORUS_STEP * fmin(tube, 1), SLIVER / 16);
  for (double from = along->low; from < along->high && all->count < 5;) {
    const double distance = distance_on(along, from), to = from + fmax(fabs(distance), least_step);
    if ((distance_on(along, to) < 0) != (distance < 0)) {
      double ends[2] = {from, to}, point[3];
      for (int halving = 0; halving < 48; halving++)
        ends[(distance_on(along, (ends[0] + ends[1]) / 2) < 0) != (distance < 0)] = (ends[0] + ends[1]) / 2;
      crossing face = {.at = ends[0]};
      for (int a = 0; a < 3; a++) {
        point_on(along, face.at, point);
        point[a] += 1e-4;
        face.normal[a] = shape_distance(along->shape, point);
      }
      add_crossing(along, face, all);
    }
    from = to;
  }
}

static void find_analytic(const line *along, chord_list *list) {
  const shape_sites *shape = along->shape;
  const shape_spec *spec = shape->spec;
  crossings all = {1, {square_crossing(along, along->low)}};
  if (shape_is_box_or_tank(spec)) cross_box(along, &all);
  if (spec->kind == SHAPE_SPHERE) cross_round(along, (double[3]){0}, 0, &all);
  if (spec->kind == SHAPE_TORUS) cross_torus(along, &all);
  if (spec->kind == SHAPE_PLANE) cross_plane(along, shape->direction, 0, &all);
  if (spec->kind == SHAPE_CYLINDER || spec->kind == SHAPE_CONE) {
    const double taper = spec->kind == SHAPE_CONE ? (spec->top_radius - spec->radius) / shape->axis_length : 0;
    cross_round(along, shape->direction, taper, &all);
    cross_plane(along, shape->direction, 0, &all);
    cross_plane(along, shape->direction, shape->axis_length / shape->geometry->deltap, &all);
  }
  all.items[all.count++] = square_crossing(along, along->high);
  for (const crossing *in = all.items; in + 1 < all.items + all.count; in++)
    if (distance_on(along, (in[0].at + in[1].at) / 2) < 0) add_chord(along, in[0], in[1], list);
}

static crossing facet_crossing(const mesh_crossing *facet, double offset) {
  return (crossing){facet->at + offset, {facet->normal[0], facet->normal[1], facet->normal[2]}};
}

static void find_in_mesh(const line *along, chord_list *list) {
  const lattice_mesh *mesh = along->shape->spec->mesh;
  size_t count;
  mesh_crossing *facets = mesh_crossings(mesh, along->at, along->axis, &count);
  for (const mesh_crossing *facet = facets; facet < facets + count; facet++) {
    const double cosine = fabs(facet->normal[along->axis]) / vector_length(facet->normal), half = mesh->depth / cosine;
    if (mesh->form != MESH_SOLID && cosine > GRAZING)
      add_chord(along, facet_crossing(facet, -half), facet_crossing(facet, half), list);
    if (mesh->form == MESH_SOLID && facet->winding && facet + 1 < facets + count)
      add_chord(along, facet_crossing(facet, 0), facet_crossing(facet + 1, 0), list);
  }
  free(facets);
}

/* ---- Its formula ---- */

static bool holds_on(const line *along, double at) {
  double point[3];
  point_on(along, at, point);
  return shape_where_holds(along->shape, point);
}

static int truth_on(const line *along, double from, double to) {
  const scene_geometry *geometry = along->shape->geometry;
  double point[3];
  point_on(along, from, point);
  for (int a = 0; a < 3; a++)
    point[a] = geometry->dimensions == 2 && a == 1 ? 0 : lattice_to_metres(geometry, a, point[a]);
  return formula_truth_over(along->shape->spec->where, point, along->axis,
                            lattice_to_metres(geometry, along->axis, to));
}

static double find_change(const line *along, double from, double to) {
  const bool holds = holds_on(along, from);
  while (to - from > PRECISION * fmax(1, 1e-6 * fabs(to))) {
    const double middle = (from + to) / 2;
    *(holds_on(along, middle) == holds ? &from : &to) = middle;
  }
  return (from + to) / 2;
}

/* The normal comes from the changes on the lines beside this one. */
static crossing formula_crossing(const line *along, double from, double to) {
  crossing face = square_crossing(along, find_change(along, from, to));
  for (int a = 0; a < 3; a += along->shape->geometry->dimensions == 2 ? 2 : 1) {
    line beside = *along;
    beside.at[a] += SLIVER / 16;
    const double low = face.at - SLIVER / 2, high = face.at + SLIVER / 2;
    if (a == along->axis) continue;
    const bool is_near = holds_on(&beside, low) != holds_on(&beside, high);
    face.normal[a] = is_near ? (face.at - find_change(&beside, low, high)) / (SLIVER / 16) : 8;
  }
  return face;
}

typedef struct {
  const line *along;
  int fine_splits; /* that are left, of parts shorter than a step */
  bool holds;
  crossing in;
  chord_list *kept;
} formula_scan;

static void scan_formula(formula_scan *scan, double from, double to) {
  const bool is_fine = to - from <= FORMULA_STEP;
  if ((!is_fine || (scan->fine_splits > 0 && to - from > FINEST_FORMULA_PART)) && truth_on(scan->along, from, to) < 0) {
    scan->fine_splits -= is_fine;
    scan_formula(scan, from, (from + to) / 2);
    scan_formula(scan, (from + to) / 2, to);
  } else if (holds_on(scan->along, to) != scan->holds) {
    const crossing face = formula_crossing(scan->along, from, to);
    if (scan->holds) add_chord(scan->along, scan->in, face, scan->kept);
    scan->holds = !scan->holds, scan->in = face;
  }
}

static crossing end_of(const chord *item, int end) {
  return (crossing){item->at[end], {item->normal[end][0], item->normal[end][1], item->normal[end][2]}};
}

/* Where interval arithmetic can say nothing, the formula is tested in steps. */
static void keep_by_formula(const line *along, const chord *whole, chord_list *kept) {
  const double margin = fmin(SLIVER, (whole->at[1] - whole->at[0]) / 2);
  const double from = whole->at[0] + margin, to = whole->at[1] - margin;
  const bool is_known = truth_on(along, from, from + SLIVER / 16) >= 0;
  formula_scan scan = {along, is_known ? MAX_FINE_SPLITS : 0, holds_on(along, from), end_of(whole, 0), kept};
  scan_formula(&scan, from, to);
  if (scan.holds) add_chord(along, scan.in, end_of(whole, 1), kept);
}

/* Narrows the line to the sites of a plane's bounds, and to a little more than those of any other shape. */
static bool clip_line(line *along) {
  const site_box *bounds = &along->shape->bounds;
  const double margin = along->shape->kind == SHAPE_PLANE ? 0.5 : 2;
  for (int a = 0; a < 3; a++) {
    const double low = (double)bounds->first[a] - margin, high = (double)bounds->end[a] - 1 + margin;
    if (a == along->axis) along->low = fmax(along->low, low), along->high = fmin(along->high, high);
    if (a != along->axis && (along->at[a] < low || along->at[a] > high)) return false;
  }
  return along->low < along->high;
}

static void find_in_shape(chord_finder *finder, line along, uint32_t shape, chord_list *list) {
  along.shape = &finder->shapes[shape];
  list->count = 0;
  if (!clip_line(&along)) return;
  (along.shape->spec->mesh ? find_in_mesh : find_analytic)(&along, list);
  if (along.shape->spec->where) {
    swap_lists(list, &finder->scratch);
    list->count = 0;
    for (size_t c = 0; c < finder->scratch.count; c++) keep_by_formula(&along, &finder->scratch.items[c], list);
  }
  for (size_t c = 0; c < list->count; c++) list->items[c].shape = shape;
}

/* ---- The shapes together ---- */

/* The part of `old` on one side of `later`. */
static void keep_rest(chord old, const chord *later, int side, int axis, chord_list *kept) {
  if (side ? old.at[0] < later->at[1] : old.at[1] > later->at[0]) {
    old.at[!side] = later->at[side];
    for (int a = 0; a < 3; a++) old.normal[!side][a] = -later->normal[side][a];
    const double length = old.at[1] - old.at[0];
    if (length <= 0 || length * fabs(later->normal[side][axis]) < SLIVER) return;
  }
  append(kept, old);
}

static void lay(chord_finder *finder, const chord *later, bool is_wall, int axis) {
  chord_list *laid = &finder->scratch;
  laid->count = 0;
  for (size_t c = 0; c < finder->found.count; c++) keep_rest(finder->found.items[c], later, 0, axis, laid);
  if (is_wall) append(laid, *later);
  for (size_t c = 0; c < finder->found.count; c++) keep_rest(finder->found.items[c], later, 1, axis, laid);
  swap_lists(laid, &finder->found);
}

const chord_list *chords_along(chord_finder *finder, uint32_t shape, const double through[3], int axis, double reach) {
  line along = {NULL, {through[0], through[1], through[2]}, axis, through[axis] - reach, through[axis] + reach};
  along.at[axis] = 0;
  finder->found.count = finder->near.count = 0;
  find_in_shape(finder, along, shape, &finder->own);
  if (!finder->own.count) return &finder->found;
  site_box around;
  for (int a = 0; a < 3; a++) {
    around.first[a] = site_above(a == axis ? along.low : through[a]) - 2;
    around.end[a] = site_above(a == axis ? along.high : through[a]) + 2;
  }
  shape_tree_find(&finder->tree, &around, &finder->near);
  shape_list_sort(&finder->near);
  for (const uint32_t *other = finder->near.numbers; other < finder->near.numbers + finder->near.count; other++) {
    const shape_sites *later = &finder->shapes[*other];
    const bool is_wall = later->role == ROLE_WALL;
    if (is_wall ? !chord_finder_joins(finder, shape, *other)
                : !finder->found.count || (later->role == ROLE_FLUID && finder->shapes[shape].spec->floats))
      continue;
    if (*other != shape) find_in_shape(finder, along, *other, &finder->part);
    const chord_list *chords = *other == shape ? &finder->own : &finder->part;
    for (size_t c = 0; c < chords->count; c++) lay(finder, &chords->items[c], is_wall, axis);
  }
  return &finder->found;
}
