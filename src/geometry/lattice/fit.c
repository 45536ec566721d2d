#include "geometry/lattice/fit.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"
#include "base/vector.h"
#include "geometry/lattice/walk.h"
#include "geometry/mesh/lattice_mesh.h"
#include "geometry/terrain/terrain.h"

#include <math.h>
#include <stdlib.h>

/* In spacings. */
static const double SCAN_STEP = 0.125, PRECISION = 1e-8, SIDE_STEP = 1e-3, SAME_FACE = 1e-3, CLIFF = 1e6;

static bool is_solid_mesh(const shape_sites *shape) {
  return shape->spec->mesh && shape->spec->mesh->form == MESH_SOLID;
}

/* Negative inside the solid. For a solid mesh only its sign has a meaning. */
static double solid_distance(const shape_sites *shape, const double at[3]) {
  const shape_spec *spec = shape->spec;
  if (spec->cloud) return 1;
  if (spec->mesh) return !is_solid_mesh(shape) ? sheet_distance(spec->mesh, at) : mesh_holds(spec->mesh, at) ? -1 : 1;
  if (spec->kind == SHAPE_LAKE)
    return at[2] + 0.5 - (spec->max[2] - shape->geometry->origin[2]) / shape->geometry->deltap;
  if (!spec->terrain) return shape_distance(shape, at);
  const terrain_ground ground = terrain_ground_at(shape->geometry, spec, at);
  return ground.kind == GROUND_SURFACE ? at[2] - ground.height : ground.kind == GROUND_BARRIER ? -CLIFF : NAN;
}

typedef struct {
  const shape_sites *shape;
  double at[3];
  int axis;
} probe_line;

/* 1 inside, 0 outside, and -1 where a terrain has no ground. */
static int side_at(const probe_line *line, double distance) {
  double at[3] = {line->at[0], line->at[1], line->at[2]};
  at[line->axis] += distance;
  const double signed_distance = solid_distance(line->shape, at);
  if (isnan(signed_distance)) return -1;
  return (signed_distance < 0) != (line->shape->spec->fill == FILL_OUTSIDE) && shape_where_holds(line->shape, at);
}

/* The crossing between two distances, or NaN if they are on the same side. */
static double bisect(const probe_line *line, double one, double other) {
  const int side = side_at(line, one);
  if (side + side_at(line, other) != 1) return NAN;
  while (fabs(other - one) > PRECISION) {
    const double middle = (one + other) / 2;
    *(side_at(line, middle) == side ? &one : &other) = middle;
  }
  return (one + other) / 2;
}

/* From the crossings of the lines beside this one, which works for a formula as for any solid. */
static void find_normal(const probe_line *line, surface_hit *hit) {
  const double low = hit->distance - SCAN_STEP / 2, high = hit->distance + SCAN_STEP / 2;
  for (int a = 0; a < 3; a++) {
    hit->normal[a] = a == line->axis;
    if (a == line->axis || (a == 1 && line->shape->geometry->dimensions == 2)) continue;
    for (int sign = 1; sign >= -1; sign -= 2) {
      probe_line beside = *line;
      beside.at[a] += sign * SIDE_STEP;
      const double slope = (bisect(&beside, low, high) - hit->distance) / (sign * SIDE_STEP);
      if (isnan(slope)) continue;
      hit->normal[a] = -slope;
      break;
    }
  }
}

static void face_outwards(surface_hit *hit, int axis, bool is_inside_below) {
  const double sign = (hit->normal[axis] > 0) == is_inside_below ? 1 : -1;
  for (int a = 0; a < 3; a++) hit->normal[a] *= sign;
  vector_normalize(hit->normal);
}

static bool scan(const probe_line *line, double max_distance, surface_hit *hit) {
  const int side = side_at(line, 0);
  for (int step = 0; step * SCAN_STEP < max_distance && side >= 0; step++) {
    const double near = step * SCAN_STEP, far = fmin(near + SCAN_STEP, max_distance);
    const double up = side_at(line, far) == side ? NAN : bisect(line, near, far);
    const double down = side_at(line, -far) == side ? NAN : bisect(line, -near, -far);
    if (isnan(up) && isnan(down)) continue;
    const bool is_up = isnan(down) || up <= -down;
    hit->distance = is_up ? up : down;
    find_normal(line, hit);
    face_outwards(hit, line->axis, is_up == side);
    return true;
  }
  return false;
}

static bool cast(const probe_line *line, double max_distance, surface_hit *hit) {
  const shape_spec *spec = line->shape->spec;
  size_t count;
  mesh_crossing *crossings = mesh_crossings(spec->mesh, line->at, line->axis, &count);
  bool was_inside = false, is_found = false;
  for (size_t c = 0; c < count; c++) {
    const bool touches_next = c + 1 < count && crossings[c + 1].at - crossings[c].at < SAME_FACE;
    if (touches_next || (crossings[c].winding != 0) == was_inside) continue;
    was_inside = !was_inside;
    const double distance = crossings[c].at - line->at[line->axis], *normal = crossings[c].normal;
    if (fabs(distance) > max_distance) continue;
    *hit = (surface_hit){distance, {normal[0], line->shape->geometry->dimensions == 2 ? 0 : normal[1], normal[2]}};
    face_outwards(hit, line->axis, was_inside == (spec->fill == FILL_OUTSIDE));
    max_distance = fabs(distance), is_found = true;
  }
  free(crossings);
  return is_found;
}

bool shape_surface_along(const shape_sites *shape, const double at[3], int axis, double max_distance,
                         surface_hit *hit) {
  const probe_line line = {shape, {at[0], at[1], at[2]}, axis};
  return (is_solid_mesh(shape) && !shape->spec->where ? cast : scan)(&line, max_distance, hit);
}

enum { SIDEWAYS_TAPER = 7, COLUMN_TILE = 32, CACHED_FACES = 1 << 14 };
enum { MEDIUM_NONE = -2, MEDIUM_WALL = -1 }; /* or else a fluid's number */

static const double MAX_COMPRESSION = 0.08;

/* Per spacing. Rounding shifts to these steps removes the rounding error of the coordinates, so a case gives the same
 * bits wherever it lies. */
static const double SHIFT_STEPS = 1024;

typedef struct {
  int64_t at[2];
  bool is_cached;
  run_list spans;
} cached_column;

/* Where the bounds of fitted shapes come near a column. */
typedef struct {
  int64_t at[2];
  bool is_cached;
  bool is_over;    /* within a site of it, at any height */
  run_list beside; /* the sites that are near enough to be shifted sideways */
} column_surroundings;

typedef struct {
  int64_t site[3];
  int direction; /* 1 + 2 axis + side; 0 if unused */
  double shift;
} cached_face;

struct site_fitter {
  const scene_sites *scene;
  size_t first_wall; /* the shapes before it carve nothing */
  shape_tree fitted; /* the shapes whose surfaces may be followed */
  shape_list found;  /* scratch */
  column_surroundings last;
  cached_column columns[COLUMN_TILE][COLUMN_TILE];
  cached_face faces[CACHED_FACES];
};

bool shape_may_slope(const shape_spec *shape) {
  if (shape->cloud || shape->kind == SHAPE_LAKE) return false;
  return !shape_is_box_or_tank(shape) || shape->is_rotated || shape->where;
}

static bool has_fitted_surface(const shape_sites *shape) {
  return !shape->spec->is_stepped && shape_may_slope(shape->spec);
}

site_fitter *fitter_make(const scene_sites *scene) {
  size_t first_wall = scene->shape_count;
  bool has_surface = false, has_file_fluid = false;
  for (size_t s = 0; s < scene->shape_count; s++) {
    if (scene->shapes[s].role == ROLE_WALL) first_wall = MIN(first_wall, s);
    has_file_fluid |= scene->shapes[s].role == ROLE_FLUID && scene->shapes[s].spec->cloud;
    has_surface |= s >= first_wall && has_fitted_surface(&scene->shapes[s]);
  }
  if (!has_surface || has_file_fluid) return NULL;
  site_fitter *fitter = heap_allocate(1, sizeof *fitter);
  fitter->scene = scene, fitter->first_wall = first_wall;
  fitter->fitted = shape_tree_make(scene->shapes, scene->shape_count, has_fitted_surface);
  return fitter;
}

void fitter_release(site_fitter *fitter) {
  if (!fitter) return;
  for (int k = 0; k < COLUMN_TILE * COLUMN_TILE; k++)
    free(fitter->columns[k / COLUMN_TILE][k % COLUMN_TILE].spans.items);
  shape_tree_release(&fitter->fitted);
  free(fitter->found.numbers);
  free(fitter->last.beside.items);
  free(fitter);
}

static void keep_spans(void *context, const column_patch *patch) {
  run_list *spans = context;
  spans->items = heap_reserve(spans->items, &spans->capacity, patch->span_count, sizeof *spans->items);
  memcpy(spans->items, patch->spans, patch->span_count * sizeof *spans->items);
  spans->count = patch->span_count;
}

/* NULL for an empty site. Valid until a column a whole tile away is asked for. */
static const site_span *span_holding(site_fitter *fitter, const int64_t site[3]) {
  cached_column *column = &fitter->columns[(uint64_t)site[0] % COLUMN_TILE][(uint64_t)site[1] % COLUMN_TILE];
  if (!column->is_cached || column->at[0] != site[0] || column->at[1] != site[1]) {
    *column = (cached_column){{site[0], site[1]}, true, column->spans};
    column->spans.count = 0;
    const site_box *all = &fitter->scene->bounds;
    const site_box region = {{site[0], site[1], all->first[2]}, {site[0] + 1, site[1] + 1, all->end[2]}};
    scene_sites_visit(fitter->scene, &region, keep_spans, &column->spans);
  }
  return run_list_find(&column->spans, site[2]);
}

static int medium_of(const site_fitter *fitter, const site_span *span) {
  if (!span) return MEDIUM_NONE;
  const shape_spec *shape = fitter->scene->shapes[span->shape].spec;
  return shape->role == ROLE_WALL ? MEDIUM_WALL : shape->fluid;
}

/* Nearly all goes to the axis nearest the normal, and the weights add up to one. A face of a polyhedron that is square
 * to the lattice keeps its sites, as a box's does. */
static double weight_along(const shape_spec *shape, const double normal[3], int axis) {
  const bool is_polyhedron =
      !shape->where && (shape->mesh || shape->kind == SHAPE_PLANE || shape_is_box_or_tank(shape));
  if (is_polyhedron && fabs(normal[axis]) > 1 - 1e-10) return 0;
  return pow(normal[axis], 16) / (pow(normal[0], 16) + pow(normal[1], 16) + pow(normal[2], 16));
}

/* The most that a face may move into the water. In a narrow gap a full shift would press particles into the walls. */
static double max_shift_into_fluid(site_fitter *fitter, const int64_t wall[3], int axis, int sign) {
  int64_t site[3] = {wall[0], wall[1], wall[2]};
  for (int gaps = 1; gaps * MAX_COMPRESSION < 1; gaps++) {
    site[axis] += sign;
    const int medium = medium_of(fitter, span_holding(fitter, site));
    if (medium == MEDIUM_WALL) return gaps * MAX_COMPRESSION / 2;
    if (medium == MEDIUM_NONE) break;
  }
  return 0.5;
}

/* The surface is the wall's own, or that of a later shape which has carved it. */
static double find_face_shift(site_fitter *fitter, const int64_t wall[3], int axis, int sign) {
  const uint32_t own = span_holding(fitter, wall)->shape;
  double between[3] = {(double)wall[0], (double)wall[1], (double)wall[2]};
  between[axis] += sign / 2.0;
  const site_box around = site_box_around(wall, 1);
  shape_list *near = &fitter->found;
  near->count = 0;
  shape_list_add(near, own);
  shape_tree_find(&fitter->scene->others, &around, near);
  shape_list_sort(near);
  for (size_t k = near->count; k-- > 0 && near->numbers[k] >= own;) {
    const shape_sites *shape = &fitter->scene->shapes[near->numbers[k]];
    const bool is_own = near->numbers[k] == own;
    surface_hit hit;
    if (has_fitted_surface(shape) && shape_surface_along(shape, between, axis, 0.5 + 1e-3, &hit) &&
        (hit.normal[axis] * sign > 0) == is_own)
      return sign * fmax(fmin(sign * hit.distance, max_shift_into_fluid(fitter, wall, axis, sign)), -0.5) *
             weight_along(shape->spec, hit.normal, axis);
  }
  return NAN;
}

/* How far the face of a wall's site on the side `sign` must move; NaN if no fitted surface lies there. */
static double face_shift(site_fitter *fitter, const int64_t wall[3], int axis, int sign) {
  const int direction = 1 + 2 * axis + (sign > 0);
  uint64_t hash = (uint64_t)direction;
  for (int a = 0; a < 3; a++) hash = hash_add(hash, (uint64_t)wall[a]);
  cached_face *face = &fitter->faces[hash % CACHED_FACES];
  if (face->direction == direction && memcmp(face->site, wall, sizeof face->site) == 0) return face->shift;
  const double shift = round(find_face_shift(fitter, wall, axis, sign) * SHIFT_STEPS) / SHIFT_STEPS;
  *face = (cached_face){{wall[0], wall[1], wall[2]}, direction, shift};
  return face->shift;
}

typedef struct {
  double steps, shift;
  bool is_open; /* nothing lies beyond */
} row_end;

/* Where the site's medium ends along its row, and how far that end moves. A wall's end has NaN if it sets nothing. */
static row_end find_end(site_fitter *fitter, const int64_t site[3], int medium, int axis, int sign) {
  const bool is_wall = medium == MEDIUM_WALL;
  const int64_t limit = is_wall     ? fitter->scene->shapes->geometry->wall_layers + 1
                        : axis == 2 ? INT64_MAX
                                    : SIDEWAYS_TAPER;
  int64_t beyond[3] = {site[0], site[1], site[2]};
  const site_span *span = span_holding(fitter, beyond);
  while (medium_of(fitter, span) == medium && llabs(beyond[axis] - site[axis]) <= limit) {
    beyond[axis] = axis != 2 ? beyond[axis] + sign : sign > 0 ? span->end : span->first - 1;
    span = span_holding(fitter, beyond);
  }
  const int64_t steps = llabs(beyond[axis] - site[axis]);
  const int next = medium_of(fitter, span);
  row_end end = {(double)steps, NAN, next == MEDIUM_NONE};
  if (steps <= limit && next == MEDIUM_WALL) end.shift = face_shift(fitter, beyond, axis, -sign);
  beyond[axis] -= sign;
  if (steps <= limit && is_wall) end.shift = face_shift(fitter, beyond, axis, sign);
  if (isnan(end.shift) && (!is_wall || (steps <= limit && next >= 0))) end.shift = 0;
  return end;
}

static double row_shift(site_fitter *fitter, const int64_t site[3], int medium, int axis) {
  row_end low = find_end(fitter, site, medium, axis, -1), high = find_end(fitter, site, medium, axis, 1);
  if (isnan(low.shift) || isnan(high.shift)) return !isnan(low.shift) ? low.shift : !isnan(high.shift) ? high.shift : 0;
  double length = low.steps + high.steps;
  if (axis != 2) length = fmin(length, SIDEWAYS_TAPER);
  /* Water too shallow to absorb the shift moves its free surface. */
  if (medium != MEDIUM_WALL && (low.is_open || high.is_open)) length = fmax(length, SIDEWAYS_TAPER);
  return low.shift * fmax(1 - low.steps / length, 0) + high.shift * fmax(1 - high.steps / length, 0);
}

static void rows_shift(site_fitter *fitter, const int64_t site[3], int medium, int first_axis, double shift[3]) {
  for (int axis = first_axis; axis < 3; axis++)
    if (axis != 1 || fitter->scene->shapes->geometry->dimensions == 3)
      shift[axis] = row_shift(fitter, site, medium, axis);
}

/* Where rows of different axes shift together, water can end up too near a wall, and is pushed back. */
static void keep_clear(site_fitter *fitter, const int64_t site[3], double shift[3]) {
  double walls[26][3];
  int count = 0;
  for (int around = 0; around < 27; around++) {
    const int step[3] = {around / 9 - 1, around / 3 % 3 - 1, around % 3 - 1};
    const int64_t near[3] = {site[0] + step[0], site[1] + step[1], site[2] + step[2]};
    if (medium_of(fitter, span_holding(fitter, near)) != MEDIUM_WALL) continue;
    double moved[3] = {0};
    rows_shift(fitter, near, MEDIUM_WALL, 0, moved);
    for (int axis = 0; axis < 3; axis++) walls[count][axis] = step[axis] + moved[axis];
    count++;
  }
  for (int iteration = 0; iteration < 4 * count; iteration++) {
    double away[3];
    vector_between(walls[iteration % count], shift, away);
    const double distance = vector_length(away), overlap = 1 - MAX_COMPRESSION - distance;
    for (int axis = 0; axis < 3 && overlap > 0 && distance > 0; axis++) shift[axis] += away[axis] * overlap / distance;
  }
}

static const column_surroundings *surroundings_of(site_fitter *fitter, int64_t i, int64_t j) {
  column_surroundings *column = &fitter->last;
  if (column->is_cached && column->at[0] == i && column->at[1] == j) return column;
  *column = (column_surroundings){{i, j}, true, false, column->beside};
  const int64_t margin = MAX(SIDEWAYS_TAPER, fitter->scene->shapes->geometry->wall_layers + 1) + 1;
  const site_box around = site_box_around_column(i, j, margin);
  column->beside.count = fitter->found.count = 0;
  shape_tree_find(&fitter->fitted, &around, &fitter->found);
  for (size_t n = 0; n < fitter->found.count; n++) {
    if (fitter->found.numbers[n] < fitter->first_wall) continue;
    const site_box *box = &fitter->scene->shapes[fitter->found.numbers[n]].bounds;
    column->is_over |= i >= box->first[0] - 1 && i <= box->end[0] && j >= box->first[1] - 1 && j <= box->end[1];
    run_list_add(&column->beside, (site_run){box->first[2] - margin, box->end[2] + margin});
  }
  return column;
}

void fitter_shift(site_fitter *fitter, const int64_t site[3], double shift[3]) {
  const column_surroundings *column = surroundings_of(fitter, site[0], site[1]);
  const bool is_beside = run_list_find(&column->beside, site[2]), is_over = column->is_over;
  shift[0] = shift[1] = shift[2] = 0;
  if (!is_beside && !is_over) return;
  const int medium = medium_of(fitter, span_holding(fitter, site));
  rows_shift(fitter, site, medium, is_beside ? 0 : 2, shift);
  if (is_beside && medium != MEDIUM_WALL) keep_clear(fitter, site, shift);
}
