#include "geometry/thin/thicken.h"

#include "base/heap.h"
#include "base/vector.h"
#include "geometry/thin/sides.h"

#include <stdlib.h>

/* In spacings. */
static const double DOUBT = 1.2; /* how far outside the nearest point's slab a site may be in that of a bend */
static const double CREASE_SINE = 0.4, CORNER_SINE = 0.8; /* of the least angles between plates */

typedef struct {
  size_t count, capacity;
  padded_site *sites;
  size_t added, from_fluid, ways[PAD_WAYS];
  double thinnest;
} site_collection;

typedef struct {
  chord_finder finder;
  site_lookup sites; /* of the scene without padding */
  column_stack walls;
  int64_t wall_column[2];
  nearest_points nearest;
  const site_box *room;
  double layers;
  site_collection *collections; /* by shape */
} thickening;

static double height_over(const thin_point *point, const double at[3]) {
  double offset[3];
  vector_between(point->at, at, offset);
  return vector_dot(offset, point->normal);
}

/* Of the middle of the slab over that of the plate. */
static double slab_offset(const thickening *job, const thin_point *point) {
  return point->side * (job->layers - point->thickness) / 2;
}

static bool slab_holds(const thickening *job, const thin_point *point, const double at[3], double margin) {
  return fabs(height_over(point, at) - slab_offset(job, point)) < job->layers / 2 + margin;
}

/* Whether a wall has the site, or holds it in an empty core, or it lies under the ground. */
static bool is_in_wall(thickening *job, const int64_t site[3]) {
  if (job->wall_column[0] != site[0] || job->wall_column[1] != site[1]) stack_find_walls(&job->walls, site[0], site[1]);
  job->wall_column[0] = site[0], job->wall_column[1] = site[1];
  return run_list_find(&job->walls.walls, site[2]);
}

static bool is_in_other_wall(thickening *job, const double at[3], uint32_t shape) {
  int64_t site[3];
  site_nearest(at, site);
  const site_span *span = lookup_site(&job->sites, site);
  return (!span || span->shape != shape) && is_in_wall(job, site);
}

/* Whether the plate lies on a wall of its own solid whose chords are not known, such as the ground. */
static bool is_backed(thickening *job, const thin_point *point) {
  for (int side = -1; side <= 1 && point->way != PADS_ALL_ROUND; side += 2) {
    double at[3];
    int64_t site[3];
    for (int a = 0; a < 3; a++) at[a] = point->at[a] + side * (point->thickness + 1) / 2 * point->normal[a];
    site_nearest(at, site);
    const site_span *span = lookup_site(&job->sites, site);
    const shape_sites *wall = span ? &job->finder.shapes[span->shape] : NULL;
    if (wall && wall->role == ROLE_WALL && !shape_has_chords(wall) &&
        chord_finder_joins(&job->finder, span->shape, point->shape))
      return true;
  }
  return false;
}

static void drop_backed(thickening *job, thin_points *points) {
  size_t kept = 0;
  for (size_t p = 0; p < points->count; p++)
    if (!is_backed(job, &points->items[p])) points->items[kept++] = points->items[p];
  points->count = kept;
}

static void find_foot(const thin_point *point, const double at[3], double foot[3]) {
  for (int a = 0; a < 3; a++) foot[a] = at[a] - height_over(point, at) * point->normal[a];
}

/* Whether a point beyond the edge of one plate is in the other's slab. At a sharp corner it may also lie short of that,
 * beyond the other's edge too. */
static bool closes_corner(thickening *job, const thin_point *own, const thin_point *other, const double at[3]) {
  if (slab_holds(job, other, at, 0)) return true;
  double foot[3], within[3]; /* the second is further into the first plate, as its point may lie on the crease */
  find_foot(own, at, foot);
  for (int a = 0; a < 3; a++) within[a] = 2 * own->at[a] - foot[a];
  const double inwards = height_over(other, within) > 0 ? 1 : -1;
  const double short_by = inwards * (height_over(other, at) - slab_offset(job, other)) - job->layers / 2;
  find_foot(other, at, foot);
  return short_by >= 0 && short_by < job->layers &&
         thin_point_follow(&job->finder, other, foot, &(thin_point){0}) != SOLID_IS_THIN;
}

/* Whether the plate goes on along a crease as far as a site. */
static bool runs_along(thickening *job, const thin_point *own, const double crease[3], const double site[3]) {
  double at[3];
  vector_between(own->at, site, at);
  const double distance = vector_dot(at, crease);
  for (int a = 0; a < 3; a++) at[a] = own->at[a] + distance * crease[a];
  return fabs(distance) < 1.5 && thin_point_follow(&job->finder, own, at, &(thin_point){0}) != SOLID_ENDS;
}

/* Whether a site beyond the edge of a plate lies in its mitre with another, or with two at a box's corner. */
static bool is_in_mitre(thickening *job, const thin_point *own, const int64_t site[3], const double at[3]) {
  const int reach = (int)job->layers + 1, side = 2 * reach + 1;
  double crease[3], first_crease[3] = {0};
  for (int n = 0; n < side * side * side; n++) {
    const int64_t step[3] = {n / side / side - reach, n / side % side - reach, n % side - reach};
    if (step[1] && job->finder.geometry->dimensions == 2) continue;
    const thin_point *other =
        nearest_point_to(&job->nearest, (int64_t[]){site[0] + step[0], site[1] + step[1], site[2] + step[2]});
    if (!other || !chord_finder_joins(&job->finder, own->shape, other->shape)) continue;
    double apart[3];
    vector_between(own->at, other->at, apart);
    vector_cross(own->normal, other->normal, crease);
    const double sine = vector_normalize(crease);
    if (sine < CREASE_SINE || vector_length(apart) > reach || !closes_corner(job, own, other, at)) continue;
    if (runs_along(job, own, crease, at) || runs_along(job, other, crease, at)) return true;
    if (sine < CORNER_SINE) continue;
    if (vector_length(first_crease) == 0) memcpy(first_crease, crease, sizeof crease);
    if (fabs(vector_dot(first_crease, crease)) < 0.7) return true;
  }
  return false;
}

/* Beyond a plate's edge, a site may lie on the plate round the corner, whose points happen to be farther away. */
static bool find_slab_round_corner(thickening *job, const thin_point *own, const int64_t site[3], const double at[3],
                                   thin_point *plate) {
  for (int n = 0; n < 27; n++) {
    const thin_point *other =
        nearest_point_to(&job->nearest, (int64_t[]){site[0] + n / 9 - 1, site[1] + n / 3 % 3 - 1, site[2] + n % 3 - 1});
    if (!other || !chord_finder_joins(&job->finder, own->shape, other->shape)) continue;
    double crease[3], foot[3];
    vector_cross(own->normal, other->normal, crease);
    if (vector_length(crease) < CREASE_SINE || !slab_holds(job, other, at, 0)) continue;
    find_foot(other, at, foot);
    *plate = *other;
    if (thin_point_follow(&job->finder, other, foot, &(thin_point){0}) != SOLID_ENDS ||
        is_in_mitre(job, other, site, at))
      return true;
  }
  return false;
}

/* Sets `plate` to the point whose slab holds the site, if one does. */
static bool find_slab(thickening *job, const thin_point *nearest, const int64_t site[3], const double at[3],
                      thin_point *plate) {
  if (!slab_holds(job, nearest, at, DOUBT)) return false;
  double foot[3];
  find_foot(nearest, at, foot);
  const solid_finding finding = thin_point_follow(&job->finder, nearest, foot, plate);
  double aside[3];
  vector_between(nearest->at, foot, aside);
  /* Far from its nearest point, a part that seems thin is the tip of a wedge. */
  if (finding == SOLID_IS_THIN && vector_length(aside) < job->layers) return slab_holds(job, plate, at, 0);
  *plate = *nearest;
  if (finding == SOLID_GOES_ON && vector_length(aside) > 1 && is_in_wall(job, site)) return false; /* a thick part */
  if (slab_holds(job, plate, at, 0) &&
      (finding == SOLID_GOES_ON || is_in_other_wall(job, foot, plate->shape) || is_in_mitre(job, plate, site, at)))
    return true;
  return find_slab_round_corner(job, nearest, site, at, plate);
}

static bool describe_site(thickening *job, const thin_point *nearest, padded_site *padded) {
  double at[3], offset[3];
  shape_test_point(&job->finder.shapes[nearest->shape], padded->site[0], padded->site[1], padded->site[2], at);
  if (nearest->way == PADS_ALL_ROUND) {
    vector_between(nearest->at, at, offset);
    padded->depth = (float)((job->layers - nearest->thickness * nearest->thickness / job->layers) / 4);
    return vector_length(offset) < hypot(job->layers, 0.5) / 2;
  }
  thin_point plate;
  if (!find_slab(job, nearest, padded->site, at, &plate)) return false;
  const double height = height_over(&plate, at) - slab_offset(job, &plate);
  for (int a = 0; a < 3; a++) padded->normal[a] = (float)plate.normal[a];
  padded->to_face[0] = (float)(job->layers / 2 + height), padded->to_face[1] = (float)(job->layers / 2 - height);
  padded->depth = (float)((job->layers - plate.thickness) / 2 * (1 + (height > 0 ? plate.side : -plate.side)));
  return true;
}

static void consider_site(void *context, const int64_t site[3], const thin_point *nearest) {
  thickening *job = context;
  padded_site padded = {.site = {site[0], site[1], site[2]}};
  if (!site_box_holds(job->room, site) || !describe_site(job, nearest, &padded)) return;
  const site_span *span = lookup_site(&job->sites, site);
  const bool is_fluid = span && job->finder.shapes[span->shape].role == ROLE_FLUID;
  padded.is_added = span ? is_fluid : !is_in_wall(job, site);
  if (!padded.is_added && (!span || span->shape != nearest->shape)) return;
  site_collection *own = &job->collections[nearest->shape];
  own->thinnest = own->count ? fmin(own->thinnest, nearest->thickness) : nearest->thickness;
  own->added += padded.is_added, own->from_fluid += is_fluid && job->finder.shapes[span->shape].kind != SHAPE_LAKE,
      own->ways[nearest->way]++;
  own->sites = heap_reserve(own->sites, &own->capacity, own->count + 1, sizeof padded);
  own->sites[own->count++] = padded;
}

static int compare_sites(const void *one, const void *other) {
  return site_compare(((const padded_site *)one)->site, ((const padded_site *)other)->site);
}

/* A fixed wall that has its layers already is left as it is. */
static void give_padding(scene_geometry *geometry, const site_collection *own, shape_spec *shape) {
  if (!(shape->floats ? own->count : own->added)) return;
  shape_padding *padding = shape->padding = heap_allocate(1, sizeof *padding + own->count * sizeof *own->sites);
  *padding = (shape_padding){
      .thinnest = own->thinnest, .added = own->added, .from_fluid = own->from_fluid, .count = own->count};
  memcpy(padding->sites, own->sites, own->count * sizeof *own->sites);
  memory_count_block(&geometry->file_memory, own->count * sizeof *own->sites);
  qsort(padding->sites, padding->count, sizeof *padding->sites, compare_sites);
  for (size_t n = 0; n < own->count; n++) {
    const site_box site = site_box_around(own->sites[n].site, 0);
    site_box_add(&padding->bounds, &site);
  }
  for (int a = 0; a < 3; a++) {
    shape->padded_min[a] = lattice_to_metres(geometry, a, (double)padding->bounds.first[a] - 0.5);
    shape->padded_max[a] = lattice_to_metres(geometry, a, (double)padding->bounds.end[a] - 0.5);
  }
  for (pad_way way = 0; way < PAD_WAYS; way++)
    if (own->ways[way] > own->ways[padding->way]) padding->way = way;
  /* Its mass is true, so its wetted faces must be too. */
  shape->fits_square_faces |=
      shape->floats && own->ways[PADS_DRY_SIDE] + own->ways[PADS_INSIDE] + own->ways[PADS_UNDERSIDE] > 0;
}

static void pad_points(thickening *job, thin_points *points, scene_geometry *geometry) {
  scene_sites scene = scene_sites_make(geometry);
  job->sites.scene = job->walls.scene = &scene;
  drop_backed(job, points);
  job->nearest = nearest_points_make(points, geometry->dimensions, geometry->padded_layers + 1);
  job->collections = heap_allocate(geometry->shape_count, sizeof *job->collections);
  thin_points_choose_sides(&job->finder, &job->sites, job->room, &job->nearest);
  nearest_points_visit(&job->nearest, consider_site, job);
  size_t scratch = points->capacity * sizeof *points->items + nearest_points_bytes(&job->nearest);
  for (size_t s = 0; s < geometry->shape_count; s++) scratch += job->collections[s].capacity * sizeof(padded_site);
  memory_count_scratch(&geometry->file_memory, scratch);
  nearest_points_release(&job->nearest);
  lookup_release(&job->sites);
  stack_release(&job->walls);
  scene_sites_release(&scene);
  for (size_t s = 0; s < geometry->shape_count; s++) {
    give_padding(geometry, &job->collections[s], &geometry->shapes[s]);
    free(job->collections[s].sites);
  }
  free(job->collections);
}

/* False, with the shape that went over, if there are too many. */
static bool find_points(chord_finder *finder, thin_points *points, size_t *too_large) {
  shape_list searched = {0};
  for (uint32_t s = 0; s < finder->geometry->shape_count; s++)
    if (shape_may_be_thin(finder, s)) shape_list_add(&searched, s);
  bool fits = true;
  for (size_t n = 0; n < searched.count && fits; n++) {
    fits = thin_points_add(finder, searched.numbers[n], 1 / sqrt((double)searched.count), points);
    if (!fits) *too_large = searched.numbers[n];
  }
  free(searched.numbers);
  return fits;
}

bool geometry_thicken(scene_geometry *geometry, const uint32_t *shape_bodies, const site_box *room, size_t *too_large) {
  thickening job = {.finder = chord_finder_make(geometry, shape_bodies),
                    .room = room,
                    .wall_column = {FAR_SITE},
                    .layers = geometry->padded_layers};
  thin_points points = {0};
  const bool fits = find_points(&job.finder, &points, too_large);
  if (fits && points.count) pad_points(&job, &points, geometry);
  free(points.items);
  chord_finder_release(&job.finder);
  return fits;
}

bool *geometry_find_thin(const scene_geometry *geometry, const uint32_t *shape_bodies) {
  bool *is_thin = heap_allocate(geometry->shape_count, sizeof *is_thin);
  scene_sites scene = scene_sites_make(geometry);
  thickening job = {.finder = chord_finder_make(geometry, shape_bodies), .sites.scene = &scene};
  thin_points points = {0};
  size_t too_large = 0;
  if (!find_points(&job.finder, &points, &too_large)) is_thin[too_large] = true;
  drop_backed(&job, &points);
  for (size_t p = 0; p < points.count; p++) is_thin[points.items[p].shape] = true;
  free(points.items);
  lookup_release(&job.sites);
  scene_sites_release(&scene);
  chord_finder_release(&job.finder);
  return is_thin;
}
