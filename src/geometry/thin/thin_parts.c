#include "geometry/thin/thin_parts.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"
#include "base/vector.h"
#include "geometry/mesh/lattice_mesh.h"

#include <stdlib.h>

static const double THINNEST_THICK = THIN_SPACINGS - 0.02, TOUCHING = 1e-3, SPECK = 0.1;
static const double LEAST_COSINE = 0.55; /* between a row and a plate's normal: one of the three axes always has it */
static const double REACH = 5;           /* is longer than a thin chord on such a row */
static const double PARALLEL = 0.087, WEDGE = 0.55; /* radians between a plate's faces */
static const double MESH_SAMPLES = 128 * 128, OTHER_SAMPLES = 48 * 48, FACET_SAMPLES = 16384;
static const double FORMULA_SITES = 4e4; /* along the sampled lines, where each may have to be tested */
enum { MAX_TAPER_STEPS = 50 };
static const double ROD_STEP = 0.5, ROD_INSET = 0.7;

static bool has_axis(const chord_finder *finder, int axis) { return axis != 1 || finder->geometry->dimensions == 3; }

static void add_point(thin_points *points, thin_point point) {
  points->items = heap_reserve(points->items, &points->capacity, points->count + 1, sizeof point);
  points->items[points->count++] = point;
}

/* ---- Which shapes to search ---- */

static double greatest_radius(const shape_spec *spec) { return fmax(spec->radius, spec->top_radius); }

static bool may_be_thin_alone(const shape_sites *shape) {
  const shape_spec *spec = shape->spec;
  double least = spec->kind == SHAPE_TORUS ? 2 * spec->tube_radius : 2 * greatest_radius(spec);
  if (spec->kind == SHAPE_CYLINDER || spec->kind == SHAPE_CONE) least = fmin(least, shape->axis_length);
  if (spec->kind == SHAPE_MESH) least = spec->thickness;
  if (spec->kind == SHAPE_BOX) least = INFINITY;
  for (int a = 0; a < 3 && spec->kind == SHAPE_BOX; a += shape->geometry->dimensions == 2 ? 2 : 1)
    least = fmin(least, spec->max[a] - spec->min[a]);
  return spec->where || least < THINNEST_THICK * shape->geometry->deltap;
}

/* The part of the shape's bounds that could hold a thin part. False if there is none. */
static bool find_region(chord_finder *finder, uint32_t number, double low[3], double high[3]) {
  const shape_sites *shape = &finder->shapes[number];
  double own_low[3], own_high[3], cut_low[3], cut_high[3];
  shape_true_bounds(shape, low, high);
  if (may_be_thin_alone(shape)) return true;
  shape_true_bounds(shape, own_low, own_high);
  bounds_clear(low, high);
  site_box around = shape->bounds;
  for (int a = 0; a < 3; a++) around.first[a]--, around.end[a]++;
  finder->near.count = 0;
  shape_tree_find(&finder->tree, &around, &finder->near);
  for (size_t n = 0; n < finder->near.count; n++) {
    const shape_sites *later = &finder->shapes[finder->near.numbers[n]];
    if (!shape_cuts(later, shape) || !shape_reaches_into(later, own_low, own_high)) continue;
    shape_true_bounds(later, cut_low, cut_high);
    for (int a = 0; a < 3; a++) {
      cut_low[a] = fmax(cut_low[a] - THIN_SPACINGS, own_low[a]);
      cut_high[a] = fmin(cut_high[a] + THIN_SPACINGS, own_high[a]);
    }
    bounds_add(low, high, cut_low), bounds_add(low, high, cut_high);
  }
  return low[0] <= high[0];
}

/* A tank and a plane are as thick as their layers, and no true thickness is left when those are cut. A speck is
 * more likely a slip in the units, which gets a message if it has no particle. */
bool shape_may_be_thin(chord_finder *finder, uint32_t shape) {
  const shape_sites *sites = &finder->shapes[shape];
  double low[3], high[3];
  double sides[3];
  shape_true_bounds(sites, low, high);
  vector_between(low, high, sides);
  return vector_length(sides) > SPECK && sites->role == ROLE_WALL && shape_has_chords(sites) &&
         sites->kind != SHAPE_TANK && sites->kind != SHAPE_PLANE && find_region(finder, shape, low, high);
}

/* ---- Plates ---- */

/* Joins the chords that touch, from number `*next` on. The result has the shape of the longest. */
static chord next_whole(const chord_list *chords, size_t *next) {
  chord whole = chords->items[(*next)++];
  double longest = whole.at[1] - whole.at[0];
  for (; *next < chords->count && chords->items[*next].at[0] < whole.at[1] + 2 * TOUCHING; ++*next) {
    const chord *part = &chords->items[*next];
    if (part->at[1] - part->at[0] > longest) longest = part->at[1] - part->at[0], whole.shape = part->shape;
    whole.at[1] = part->at[1];
    memcpy(whole.normal[1], part->normal[1], sizeof whole.normal[1]);
  }
  return whole;
}

/* `opening` points to where the plate grows thicker, and its length is about the angle between the faces. */
static bool is_thin(const chord *whole, const double through[3], int axis, thin_point *point, double opening[3]) {
  *point = (thin_point){.at = {through[0], through[1], through[2]}, .shape = whole->shape};
  point->at[axis] = (whole->at[0] + whole->at[1]) / 2;
  vector_between(whole->normal[0], whole->normal[1], point->normal);
  vector_normalize(point->normal);
  for (int a = 0; a < 3; a++) opening[a] = -(whole->normal[0][a] + whole->normal[1][a]);
  point->thickness = (float)((whole->at[1] - whole->at[0]) * point->normal[axis]);
  return point->thickness < THINNEST_THICK && whole->at[1] - whole->at[0] < REACH && vector_length(opening) < WEDGE;
}

/* The whole chord that comes nearest to a point, if it comes within `reach`. */
static bool find_chord_near(chord_finder *finder, uint32_t shape, const double at[3], int axis, double reach,
                            chord *nearest) {
  const chord_list *chords = chords_along(finder, shape, at, axis, REACH + reach);
  bool is_found = false;
  for (size_t next = 0; next < chords->count;) {
    const chord whole = next_whole(chords, &next);
    const double gap = fmax(whole.at[0] - at[axis], at[axis] - whole.at[1]);
    if (gap < reach) *nearest = whole, reach = gap, is_found = true;
  }
  return is_found;
}

/* Faces that close in on each other until the solid ends are the tip of a wedge, or the side of a ball. Those of a
 * curved or faceted shell only seem to. */
static bool tapers_away(chord_finder *finder, thin_point point, double opening[3]) {
  const uint32_t shape = point.shape;
  for (int steps = 0; steps < MAX_TAPER_STEPS; steps++) {
    const double angle = vector_length(opening), before = point.thickness;
    if (angle <= PARALLEL) return false;
    const double step = fmin(1, 1.5 * before / angle + TOUCHING);
    const int axis = main_axis(point.normal);
    double at[3];
    for (int a = 0; a < 3; a++) at[a] = point.at[a] - step * opening[a] / angle;
    chord whole;
    if (!find_chord_near(finder, shape, at, axis, 0.5, &whole)) return true;
    if (!is_thin(&whole, at, axis, &point, opening)) return point.thickness < before;
    if (before - point.thickness < angle * step / 2) return false;
  }
  return false;
}

/* A crack in a mesh can leave a splinter, which has nothing beside it. */
static bool is_splinter(chord_finder *finder, const thin_point *point, int axis) {
  for (int a = 0; a < 3 && point->thickness < TOUCHING; a++) {
    bool is_alone = a != axis && has_axis(finder, a);
    for (int sign = -1; sign <= 1 && is_alone; sign += 2) {
      double at[3] = {point->at[0], point->at[1], point->at[2]};
      at[a] += 0.25 * sign, at[axis] -= 0.25 * sign * point->normal[a] / point->normal[axis];
      is_alone = !find_chord_near(finder, point->shape, at, axis, 0.25, &(chord){0});
    }
    if (is_alone) return true;
  }
  return false;
}

solid_finding thin_point_follow(chord_finder *finder, const thin_point *from, const double at[3], thin_point *found) {
  const int axis = main_axis(from->normal);
  chord whole;
  double opening[3];
  if (!find_chord_near(finder, from->shape, at, axis, 0.5, &whole)) return SOLID_ENDS;
  if (!is_thin(&whole, at, axis, found, opening) || fabs(vector_dot(found->normal, from->normal)) < 0.7)
    return whole.at[0] < at[axis] && at[axis] < whole.at[1] ? SOLID_GOES_ON : SOLID_ENDS;
  found->shape = from->shape, found->way = from->way;
  found->side = vector_dot(found->normal, from->normal) > 0 ? from->side : -from->side;
  return SOLID_IS_THIN;
}

/* A row of sites: any one of them, and its axis. */
typedef struct {
  int64_t site[3];
  int axis;
} site_row;

typedef struct {
  chord_finder *finder;
  uint32_t shape;
  thin_points *points;
  bool has_formula;
  double low[3], high[3]; /* of the shape */
  size_t count, capacity; /* of the rows that were asked for */
  site_row *rows;
  size_t slot_count;
  uint32_t *slots; /* a hash table of their numbers, from 1 */
  chord_list chords;
} plate_search;

static uint32_t *slot_of(const plate_search *search, const site_row *row) {
  uint64_t hash = (uint64_t)row->axis;
  for (int a = 0; a < 3; a++) hash = hash_add(hash, (uint64_t)row->site[a]);
  for (;; hash++) {
    uint32_t *slot = &search->slots[hash % search->slot_count];
    if (!*slot || (search->rows[*slot - 1].axis == row->axis && !site_compare(search->rows[*slot - 1].site, row->site)))
      return slot;
  }
}

static void ask_for_row(plate_search *search, const double near[3], int axis) {
  site_row row = {.axis = axis};
  for (int a = 0; a < 3; a++)
    row.site[a] = a == axis || !has_axis(search->finder, a) ? 0 : site_above(near[a] - 0.5 - TOUCHING);
  if (2 * search->count >= search->slot_count) {
    free(search->slots);
    search->slot_count = 4 * search->count + 64;
    search->slots = heap_allocate(search->slot_count, sizeof *search->slots);
    for (uint32_t r = 0; r < search->count; r++) *slot_of(search, &search->rows[r]) = r + 1;
  }
  uint32_t *slot = slot_of(search, &row);
  if (*slot) return;
  search->rows = heap_reserve(search->rows, &search->capacity, search->count + 1, sizeof row);
  search->rows[search->count++] = row;
  *slot = (uint32_t)search->count;
}

static void ask_for_rows_around(plate_search *search, const thin_point *point, int axis) {
  for (int a = 0; a < 3; a++) {
    if (fabs(point->normal[a]) >= LEAST_COSINE) ask_for_row(search, point->at, a);
    for (int sign = -1; sign <= 1 && a != axis; sign += 2) {
      double beside[3] = {point->at[0], point->at[1], point->at[2]};
      beside[a] += sign;
      ask_for_row(search, beside, axis);
    }
  }
}

/* Returns how many plates the line meets. */
static int search_line(plate_search *search, double through[3], int axis, bool keeps_points) {
  through[axis] = (search->low[axis] + search->high[axis]) / 2;
  const chord_list *found =
      chords_along(search->finder, search->shape, through, axis, search->high[axis] - through[axis] + REACH);
  chord_list *chords = &search->chords; /* as the tests of a point look along other lines */
  chords->items = heap_reserve(chords->items, &chords->capacity, found->count, sizeof *chords->items);
  for (chords->count = 0; chords->count < found->count; chords->count++)
    chords->items[chords->count] = found->items[chords->count];
  int plates = 0;
  for (size_t next = 0; next < chords->count;) {
    const chord whole = next_whole(chords, &next);
    thin_point point;
    double opening[3];
    if (whole.shape != search->shape || !is_thin(&whole, through, axis, &point, opening) ||
        point.normal[axis] < LEAST_COSINE || tapers_away(search->finder, point, opening) ||
        is_splinter(search->finder, &point, axis))
      continue;
    if (keeps_points) add_point(search->points, point);
    ask_for_rows_around(search, &point, axis);
    plates++;
  }
  return plates;
}

/* Returns an estimate of the points that the rows along the axis have. */
static double sample_rows(plate_search *search, const double low[3], const double high[3], int axis, double most) {
  const int across[2] = {axis == 0 ? 2 : 0, axis == 1 ? 2 : 1};
  const double sides[2] = {high[across[0]] - low[across[0]], high[across[1]] - low[across[1]]};
  const double rows = fmax(sides[0], 1) * fmax(sides[1], 1);
  if (search->has_formula)
    most = fmin(most, fmax(FORMULA_SITES / (search->high[axis] - search->low[axis] + 1), most / 16));
  const int count = (int)ceil(fmin(rows + 4, most));
  double plates = 0, through[3];
  for (int n = 0; n < count; n++) {
    through[across[0]] = low[across[0]] + sides[0] * (n + 0.5) / count;
    through[across[1]] = low[across[1]] + sides[1] * fmod((n + 0.5) * GOLDEN_FRACTION, 1);
    plates += search_line(search, through, axis, false);
  }
  return plates * rows / count;
}

/* A small fin has facets of its own. */
static void sample_facets(plate_search *search, const indexed_mesh *mesh, double most) {
  for (size_t f = 0; f < mesh->facet_count; f += (size_t)ceil((double)mesh->facet_count / most)) {
    const uint32_t *corners = mesh->facets[f].corners;
    const double *first = mesh->vertices[corners[0]], *second = mesh->vertices[corners[1]],
                 *third = mesh->vertices[corners[2]];
    double normal[3], middle[3];
    triangle_normal(first, second, third, normal);
    for (int a = 0; a < 3; a++) middle[a] = (first[a] + second[a] + third[a]) / 3;
    search_line(search, middle, main_axis(normal), false);
  }
}

static bool add_plates(chord_finder *finder, uint32_t shape, double share, thin_points *points) {
  plate_search search = {.finder = finder, .shape = shape, .points = points};
  const lattice_mesh *mesh = finder->shapes[shape].spec->mesh;
  for (size_t s = shape; s < finder->geometry->shape_count; s++)
    search.has_formula |= finder->shapes[s].spec->where != NULL;
  shape_true_bounds(&finder->shapes[shape], search.low, search.high);
  double low[3], high[3], expected = (double)points->count;
  find_region(finder, shape, low, high);
  for (int axis = 0; axis < 3; axis++)
    if (has_axis(finder, axis))
      expected += sample_rows(&search, low, high, axis, share * (mesh ? MESH_SAMPLES : OTHER_SAMPLES));
  if (mesh && has_axis(finder, 1)) sample_facets(&search, &mesh->surface, share * FACET_SAMPLES);
  for (size_t r = 0; r < search.count && fmax(expected, (double)points->count) <= MAX_THIN_POINTS; r++) {
    const site_row row = search.rows[r];
    double through[3];
    shape_test_point(&finder->shapes[shape], row.site[0], row.site[1], row.site[2], through);
    search_line(&search, through, row.axis, true);
  }
  free(search.rows);
  free(search.slots);
  free(search.chords.items);
  return fmax(expected, (double)points->count) <= MAX_THIN_POINTS;
}

/* ---- Rods, rings and beads, which the rows can miss ---- */

bool shape_is_rod(const shape_sites *shape, thin_rod *rod) {
  const shape_spec *spec = shape->spec;
  const double deltap = shape->geometry->deltap;
  if (shape->geometry->dimensions == 2) return false;
  if (spec->kind == SHAPE_CYLINDER || spec->kind == SHAPE_CONE) {
    for (int a = 0; a < 3; a++)
      rod->start[a] = shape->center[a], rod->along[a] = shape->direction[a] * shape->axis_length / deltap;
    rod->thickness = 2 * greatest_radius(spec) / deltap;
    return rod->thickness < THINNEST_THICK;
  }
  if (spec->kind != SHAPE_BOX) return false;
  double sides[3];
  vector_between(spec->min, spec->max, sides);
  const int own = main_axis(sides);
  for (int a = 0; a < 3; a++) {
    rod->along[a] = (spec->is_rotated ? spec->rotation[a][own] : a == own) * sides[own] / deltap;
    rod->start[a] = shape->center[a] - rod->along[a] / 2;
  }
  rod->thickness = fmin(sides[(own + 1) % 3], sides[(own + 2) % 3]) / deltap;
  return fmax(sides[(own + 1) % 3], sides[(own + 2) % 3]) / deltap < THINNEST_THICK;
}

/* Unless other shapes have taken all of it there. */
static void add_rod_point(chord_finder *finder, thin_point point, int across, thin_points *points) {
  const chord_list *chords = chords_along(finder, point.shape, point.at, across, THIN_SPACINGS);
  bool is_kept = false;
  for (size_t c = 0; c < chords->count; c++) is_kept |= chords->items[c].shape == point.shape;
  point.way = PADS_ALL_ROUND;
  if (is_kept) add_point(points, point);
}

static bool add_rod(chord_finder *finder, uint32_t shape, const thin_rod *rod, thin_points *points) {
  const double length = vector_length(rod->along), inset = fmin(ROD_INSET, length / 2);
  const double steps = ceil((length - 2 * inset) / ROD_STEP - TOUCHING);
  if ((double)points->count + steps > MAX_THIN_POINTS) return false;
  for (int n = 0; n <= (int)steps; n++) {
    thin_point point = {.thickness = (float)rod->thickness, .shape = shape};
    const double fraction = (inset + (length - 2 * inset) * n / fmax(steps, 1)) / length;
    for (int a = 0; a < 3; a++) point.at[a] = rod->start[a] + fraction * rod->along[a];
    add_rod_point(finder, point, main_axis(rod->along) == 2 ? 0 : 2, points);
  }
  return true;
}

static bool add_ring(chord_finder *finder, uint32_t shape, double thickness, thin_points *points) {
  const shape_sites *torus = &finder->shapes[shape];
  const double radius = torus->spec->radius / finder->geometry->deltap;
  const double steps = has_axis(finder, 1) ? ceil(2 * M_PI * radius / ROD_STEP) : 2;
  if ((double)points->count + steps > MAX_THIN_POINTS) return false;
  double first[3], second[3];
  const bool is_along_y = fabs(torus->direction[1]) > 0.9;
  vector_cross(torus->direction, (double[]){is_along_y, !is_along_y, 0}, first);
  vector_normalize(first);
  vector_cross(torus->direction, first, second);
  for (int n = 0; n < (int)steps; n++) {
    thin_point point = {.thickness = (float)thickness, .shape = shape, .way = PADS_ALL_ROUND};
    const double angle = 2 * M_PI * n / steps;
    for (int a = 0; a < 3; a++)
      point.at[a] = torus->center[a] + radius * (cos(angle) * first[a] + sin(angle) * second[a]);
    if (shape_where_holds(torus, point.at)) add_point(points, point);
  }
  return true;
}

bool thin_points_add(chord_finder *finder, uint32_t shape, double share, thin_points *points) {
  const shape_sites *sites = &finder->shapes[shape];
  const double across =
      2 * (sites->kind == SHAPE_TORUS ? sites->spec->tube_radius : sites->spec->radius) / finder->geometry->deltap;
  thin_rod rod;
  if (shape_is_rod(sites, &rod)) return add_rod(finder, shape, &rod, points);
  if (sites->kind == SHAPE_TORUS && across < THINNEST_THICK) return add_ring(finder, shape, across, points);
  if (sites->kind != SHAPE_SPHERE || across >= THINNEST_THICK) return add_plates(finder, shape, share, points);
  const thin_point bead = {
      {sites->center[0], sites->center[1], sites->center[2]}, .thickness = (float)across, .shape = shape};
  add_rod_point(finder, bead, 2, points);
  return true;
}
