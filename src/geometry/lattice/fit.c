#include "geometry/lattice/fit.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"
#include "base/vector.h"
#include "geometry/lattice/lookup.h"
#include "geometry/lattice/surface.h"
#include "geometry/shapes/padding.h"

#include <math.h>
#include <stdlib.h>

enum { SIDEWAYS_TAPER = 7, CACHED_FACES = 1 << 14 };
enum { MEDIUM_NONE = -2, MEDIUM_WALL = -1 }; /* or else a fluid's number */

/* Of the water between two walls. With wall volumes it is more, as a face that stops short costs the wall volume. */
static const double MAX_COMPRESSION = 0.08, MAX_COMPRESSION_WITH_VOLUMES = 0.25;

/* The fluid sees this many cells of a wall's row. A face's shift ends within twice as many, so the row's other face
 * matters only in a row that is shorter than LONG_ROW. */
enum { SEEN_CELLS = 3, LONG_ROW = 3 * SEEN_CELLS };

/* Only a splinter that is thinner than the spacing comes to these. */
static const double MAX_VOLUME_CHANGE = 0.8, MAX_LEAN = 1.5;

/* In spacings: how far the planes of two sites in a curved plate may disagree. */
static const double PADDED_FACE_SLACK = 0.15;

/* Per spacing. Rounding shifts to these steps removes the rounding error of the coordinates, so a case gives the same
 * bits wherever it lies. */
static const double SHIFT_STEPS = 1024;

/* Where the bounds of fitted shapes come near a column. */
typedef struct {
  int64_t at[2];
  bool is_cached;
  bool is_over;    /* within a site of it, at any height */
  run_list beside; /* the sites that are near enough to be shifted sideways */
} column_surroundings;

typedef struct {
  double shift;  /* up the axis; NaN if no fitted surface lies there */
  double weight; /* the axis's share of the surface, which the shift includes */
} face_move;

typedef struct {
  int64_t site[3];
  int direction; /* 1 + 2 axis + side; 0 if unused */
  face_move move;
} cached_face;

struct site_fitter {
  const scene_sites *scene;
  bool has_volumes;
  size_t first_wall; /* the shapes before it carve nothing */
  shape_tree fitted; /* the shapes whose surfaces may be followed */
  shape_list found;  /* scratch */
  column_surroundings last;
  site_lookup sites;
  cached_face faces[CACHED_FACES];
};

bool shape_may_slope(const shape_spec *shape) {
  if (shape->cloud || shape->kind == SHAPE_LAKE) return false;
  return !shape_is_box_or_tank(shape) || shape->is_rotated || shape->where || shape->fits_square_faces;
}

static bool has_fitted_surface(const shape_sites *shape) {
  return !shape->spec->is_stepped && (shape_may_slope(shape->spec) || shape->spec->padding);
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
  fitter->scene = fitter->sites.scene = scene, fitter->first_wall = first_wall;
  fitter->has_volumes = scene->shapes->geometry->has_wall_volumes;
  fitter->fitted = shape_tree_make(scene->shapes, scene->shape_count, has_fitted_surface);
  return fitter;
}

void fitter_release(site_fitter *fitter) {
  if (!fitter) return;
  lookup_release(&fitter->sites);
  shape_tree_release(&fitter->fitted);
  free(fitter->found.numbers);
  free(fitter->last.beside.items);
  free(fitter);
}

static bool has_axis(const site_fitter *fitter, int axis) {
  return axis != 1 || fitter->scene->shapes->geometry->dimensions == 3;
}

static int medium_of(const site_fitter *fitter, const site_span *span) {
  if (!span) return MEDIUM_NONE;
  const shape_spec *shape = fitter->scene->shapes[span->shape].spec;
  return shape->role == ROLE_WALL ? MEDIUM_WALL : shape->fluid;
}

static int medium_at(site_fitter *fitter, const int64_t site[3]) {
  return medium_of(fitter, lookup_site(&fitter->sites, site));
}

/* Most goes to the axis nearest the normal, and the weights add up to one. Volumes need them to change slowly along a
 * curved surface. A face of a polyhedron that is square to the lattice keeps its sites, as a box's does, and with
 * volumes so does a terrain's rim. */
static double weight_along(const site_fitter *fitter, const shape_spec *shape, const double normal[3], int axis) {
  const bool is_polyhedron = !shape->where && !shape->fits_square_faces &&
                             (shape->mesh || shape->kind == SHAPE_PLANE || shape_is_box_or_tank(shape));
  const bool is_rim = fitter->has_volumes && shape->terrain && axis != 2;
  if ((is_polyhedron || is_rim) && fabs(normal[axis]) > 1 - 1e-10) return 0;
  const double power = fitter->has_volumes ? 4 : 16;
  return pow(normal[axis], power) / (pow(normal[0], power) + pow(normal[1], power) + pow(normal[2], power));
}

/* The most that a face may move into the water. In a narrow gap a full shift would press particles into the walls. */
static double max_shift_into_fluid(site_fitter *fitter, const int64_t wall[3], int axis, int sign) {
  int64_t site[3] = {wall[0], wall[1], wall[2]};
  const double compression = fitter->has_volumes ? MAX_COMPRESSION_WITH_VOLUMES : MAX_COMPRESSION;
  for (int gaps = 1; gaps * compression < 1; gaps++) {
    site[axis] += sign;
    const int medium = medium_at(fitter, site);
    if (medium == MEDIUM_WALL) return gaps * compression / 2;
    if (medium == MEDIUM_NONE) break;
  }
  return 0.5;
}

static double rounded(double value) { return round(value * SHIFT_STEPS) / SHIFT_STEPS; }

static face_move move_to(site_fitter *fitter, const int64_t wall[3], int axis, int sign, const shape_spec *shape,
                         const surface_hit *hit) {
  const double growth = fmax(fmin(sign * hit->distance, max_shift_into_fluid(fitter, wall, axis, sign)), -0.5);
  const double weight = weight_along(fitter, shape, hit->normal, axis);
  return (face_move){rounded(sign * growth * weight), rounded(weight)};
}

/* Where the row leaves a thickened plate. False at the plate's edge. */
static bool find_padded_face(const padded_site *padded, int axis, int sign, surface_hit *hit) {
  const double cosine = padded->normal[axis];
  const bool is_along = cosine * sign > 0;
  if (cosine == 0 || padded->to_face[is_along] > fabs(cosine) + PADDED_FACE_SLACK) return false;
  hit->distance = sign * (padded->to_face[is_along] / fabs(cosine) - 0.5);
  for (int a = 0; a < 3; a++) hit->normal[a] = is_along ? padded->normal[a] : -padded->normal[a];
  return true;
}

/* The surface is the wall's own, or that of a later shape which has carved it. */
static face_move find_face_move(site_fitter *fitter, const int64_t wall[3], int axis, int sign) {
  const uint32_t own = lookup_site(&fitter->sites, wall)->shape;
  const shape_spec *spec = fitter->scene->shapes[own].spec;
  const padded_site *padded = padding_find(spec->padding, wall);
  surface_hit hit;
  if (padded && !spec->is_stepped && find_padded_face(padded, axis, sign, &hit))
    return move_to(fitter, wall, axis, sign, spec, &hit);
  if (padded && padded->to_face[0] + padded->to_face[1] == 0)
    return (face_move){NAN, 0}; /* a rod has no face to follow */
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
    if (!has_fitted_surface(shape) || !shape_surface_along(shape, between, axis, 0.5 + 1e-3, &hit) ||
        (hit.normal[axis] * sign > 0) != is_own)
      continue;
    return move_to(fitter, wall, axis, sign, shape->spec, &hit);
  }
  return (face_move){NAN, 0};
}

/* Of the face of a wall's site on the side `sign`. */
static face_move face_move_of(site_fitter *fitter, const int64_t wall[3], int axis, int sign) {
  const int direction = 1 + 2 * axis + (sign > 0);
  uint64_t hash = (uint64_t)direction;
  for (int a = 0; a < 3; a++) hash = hash_add(hash, (uint64_t)wall[a]);
  cached_face *face = &fitter->faces[hash % CACHED_FACES];
  if (face->direction != direction || memcmp(face->site, wall, sizeof face->site) != 0)
    *face = (cached_face){{wall[0], wall[1], wall[2]}, direction, find_face_move(fitter, wall, axis, sign)};
  return face->move;
}

/* How many sites lie from this one to the first of another medium, which becomes `beyond`. The search gives up past
 * `limit`. */
static int64_t steps_to_end(site_fitter *fitter, const int64_t site[3], int axis, int sign, int64_t limit,
                            int64_t beyond[3]) {
  memcpy(beyond, site, 3 * sizeof *site);
  const site_span *span = lookup_site(&fitter->sites, beyond);
  const int medium = medium_of(fitter, span);
  while (medium_of(fitter, span) == medium && llabs(beyond[axis] - site[axis]) <= limit) {
    beyond[axis] = axis != 2 ? beyond[axis] + sign : sign > 0 ? span->end : span->first - 1;
    span = lookup_site(&fitter->sites, beyond);
  }
  return llabs(beyond[axis] - site[axis]);
}

/* ---- Rows that shift their sites ---- */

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
  int64_t beyond[3];
  const int64_t steps = steps_to_end(fitter, site, axis, sign, limit, beyond);
  const int next = medium_at(fitter, beyond);
  row_end end = {(double)steps, NAN, next == MEDIUM_NONE};
  if (steps <= limit && next == MEDIUM_WALL) end.shift = face_move_of(fitter, beyond, axis, -sign).shift;
  beyond[axis] -= sign;
  if (steps <= limit && is_wall) end.shift = face_move_of(fitter, beyond, axis, sign).shift;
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

/* ---- Rows of wall cells that have volumes ---- */

typedef struct {
  double cells; /* between the site's cell and the face */
  face_move move;
  bool is_free; /* the row may as well go on */
} wall_end;

/* No water meets the back of a wall's layers, so that may move with the front. A body's must not, to keep its volume.
 */
static bool has_free_back(const shape_spec *shape) {
  return !shape->floats && (shape->fill != FILL_SOLID || shape->kind == SHAPE_TANK || shape->kind == SHAPE_PLANE ||
                            shape->kind == SHAPE_TERRAIN);
}

static wall_end find_wall_end(site_fitter *fitter, const int64_t site[3], int axis, int sign) {
  int64_t last[3];
  const int64_t steps = steps_to_end(fitter, site, axis, sign, LONG_ROW - 1, last);
  if (steps >= LONG_ROW) return (wall_end){.is_free = true};
  const bool is_dry = medium_at(fitter, last) == MEDIUM_NONE;
  last[axis] -= sign;
  const wall_end end = {(double)(steps - 1), face_move_of(fitter, last, axis, sign), false};
  if (!isnan(end.move.shift)) return end;
  const shape_spec *shape = fitter->scene->shapes[lookup_site(&fitter->sites, last)->shape].spec;
  return (wall_end){.cells = end.cells, .is_free = is_dry && has_free_back(shape)};
}

/* What an end does to the face `depth` cells behind it, in a row of `length`. A row that has the surface to itself
 * moves the cells that the fluid sees as one, which keeps a gentle slope flat. One that shares it lets go sooner, as
 * its weight holds only near the surface. */
static double shift_behind(const wall_end *end, double depth, double length) {
  const double fade = fmin(length, SEEN_CELLS), rigid = pow(end->move.weight, 8);
  const double late = fmax(fmin(0.5 + (length / 2 - depth) / fade, 1), 0), early = fmax(1 - depth / fade, 0);
  return end->move.shift * (rigid * late + (1 - rigid) * early);
}

/* Returns the cell's width along the axis. */
static double fit_cell_along(site_fitter *fitter, const int64_t site[3], int axis, double *shift) {
  const wall_end low = find_wall_end(fitter, site, axis, -1), high = find_wall_end(fitter, site, axis, 1);
  const double length = low.is_free || high.is_free ? LONG_ROW : fmin(low.cells + 1 + high.cells, LONG_ROW);
  const double below = shift_behind(&low, low.cells, length) + shift_behind(&high, high.cells + 1, length);
  const double above = shift_behind(&low, low.cells + 1, length) + shift_behind(&high, high.cells, length);
  *shift = (below + above) / 2;
  return 1 + above - below;
}

/* The widths add, as the slabs that the faces sweep do. Each axis's shift is then weighed by its part in the volume,
 * which takes a third off the errors on a sphere. */
static fitted_site fit_cell(site_fitter *fitter, const int64_t site[3], int first_axis) {
  fitted_site cell = {0};
  double widths[3] = {1, 1, 1};
  for (int axis = first_axis; axis < 3; axis++)
    if (has_axis(fitter, axis)) widths[axis] = fit_cell_along(fitter, site, axis, &cell.shift[axis]);
  cell.volume = fmax(fmin(widths[0] + widths[1] + widths[2] - 2, 1 + MAX_VOLUME_CHANGE), 1 - MAX_VOLUME_CHANGE);
  for (int axis = 0; axis < 3; axis++) {
    const double part = widths[axis] / cell.volume;
    cell.shift[axis] = fmax(fmin(cell.shift[axis] * fmin(part * part, MAX_LEAN), 0.5), -0.5);
  }
  return cell;
}

/* ---- Sites ---- */

static fitted_site fit_rows(site_fitter *fitter, const int64_t site[3], int medium, int first_axis) {
  if (medium == MEDIUM_WALL && fitter->has_volumes) return fit_cell(fitter, site, first_axis);
  fitted_site fitted = {.volume = 1};
  for (int axis = first_axis; axis < 3; axis++)
    if (has_axis(fitter, axis)) fitted.shift[axis] = row_shift(fitter, site, medium, axis);
  return fitted;
}

/* Where rows of different axes shift together, water can end up too near a wall, and is pushed back. */
static void keep_clear(site_fitter *fitter, const int64_t site[3], double shift[3]) {
  double walls[26][3];
  int count = 0;
  for (int around = 0; around < 27; around++) {
    const int step[3] = {around / 9 - 1, around / 3 % 3 - 1, around % 3 - 1};
    const int64_t near[3] = {site[0] + step[0], site[1] + step[1], site[2] + step[2]};
    if (medium_at(fitter, near) != MEDIUM_WALL) continue;
    const fitted_site wall = fit_rows(fitter, near, MEDIUM_WALL, 0);
    for (int axis = 0; axis < 3; axis++) walls[count][axis] = step[axis] + wall.shift[axis];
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

fitted_site fitter_place(site_fitter *fitter, const int64_t site[3]) {
  const column_surroundings *column = surroundings_of(fitter, site[0], site[1]);
  const bool is_beside = run_list_find(&column->beside, site[2]);
  if (!is_beside && !column->is_over) return (fitted_site){.volume = 1};
  const int medium = medium_at(fitter, site);
  fitted_site fitted = fit_rows(fitter, site, medium, is_beside ? 0 : 2);
  if (is_beside && medium != MEDIUM_WALL) keep_clear(fitter, site, fitted.shift);
  return fitted;
}

/* The next height at which the site has no wall on the face's side, or `end`. */
static int64_t next_bare_face(site_fitter *fitter, const fitted_face *face, int64_t end) {
  int64_t beyond[3] = {face->site[0], face->site[1], face->site[2]};
  beyond[face->axis] += face->sign;
  const int64_t offset = beyond[2] - face->site[2];
  while (beyond[2] - offset < end && medium_at(fitter, beyond) == MEDIUM_WALL)
    beyond[2] = lookup_site(&fitter->sites, beyond)->end;
  return MIN(beyond[2] - offset, end);
}

void fitter_visit_faces(site_fitter *fitter, uint32_t shape, int64_t i, int64_t j,
                        void (*visit)(void *context, const fitted_face *face), void *context) {
  if (!surroundings_of(fitter, i, j)->is_over) return;
  const run_list *spans = lookup_column(&fitter->sites, i, j);
  for (size_t s = 0; s < spans->count; s++)
    for (int side = 0; side < 6 && spans->items[s].shape == shape; side++) {
      const site_span span = spans->items[s];
      fitted_face face = {{i, j, span.first}, side / 2, side % 2 ? 1 : -1, 0};
      if (!has_axis(fitter, face.axis)) continue;
      for (; (face.site[2] = next_bare_face(fitter, &face, span.end)) < span.end; face.site[2]++) {
        face.growth = face.sign * face_move_of(fitter, face.site, face.axis, face.sign).shift;
        if (!isnan(face.growth)) visit(context, &face);
      }
    }
}
