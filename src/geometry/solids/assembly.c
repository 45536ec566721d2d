#include "geometry/solids/assembly.h"

#include "geometry/solids/outline.h"

#include <stdlib.h>

static solid_assembly *solid_of(const struct solid_scene *scene, size_t shape) {
  return &scene->solids[scene->shape_solids[shape]];
}

/* The rules of lattice/stack.h. Fluid from a file leaves only pits of a particle's size, which are passed over. */
static bool can_carve(const shape_spec *later, const shape_spec *wall) {
  if (later->role == ROLE_WALL || later->kind == SHAPE_LAKE) return false;
  return later->role == ROLE_VOID || !(later->cloud || wall->floats || wall->kind == SHAPE_TERRAIN);
}

static bool overlaps(const extent *one, const extent *other, bool is_2d) {
  extent less = extent_grown(*other, -PROBE);
  if (is_2d) less.low.at[1] = less.high.at[1] = 0;
  return extents_meet(one, &less);
}

/* The core of a shell matters only if something else may be in it. */
static bool is_hollow(const struct solid_scene *scene, const extent *bounds, size_t shape) {
  const shape_spec *shapes = scene->geometry->shapes;
  if (shapes[shape].fill != FILL_SHELL || shapes[shape].where || shapes[shape].kind == SHAPE_PLANE ||
      shapes[shape].kind == SHAPE_TERRAIN)
    return false;
  for (size_t later = shape + 1; later < scene->geometry->shape_count; later++) {
    const bool lies_within =
        extent_holds(&bounds[shape], bounds[later].low) && extent_holds(&bounds[shape], bounds[later].high);
    if (can_carve(&shapes[later], &shapes[shape])
            ? overlaps(&bounds[shape], &bounds[later], scene->geometry->dimensions == 2)
            : shapes[later].floats && lies_within && solid_of(scene, later) != solid_of(scene, shape))
      return true;
  }
  return false;
}

static const solid_region *region_for(struct solid_scene *scene, size_t shape, bool has_core, const extent *window) {
  if (!scene->regions[shape]) {
    scene->regions[shape] = heap_allocate(1, sizeof(solid_region));
    region_make(scene->regions[shape], scene->geometry, &scene->geometry->shapes[shape], has_core, window);
  }
  return scene->regions[shape];
}

/* In spacings. Solids that overlap by less than twice this at the start are pushed apart instead. */
static const double LEAST_SOCKET = 0.25;

static bool overlap_deeply(const solid_region *one, const solid_region *other, extent box) {
  const zone area = zone_of(&box, 0);
  if (region_side(one, &area) == OUTSIDE || region_side(other, &area) == OUTSIDE) return false;
  const int axis = extent_longest_axis(&box);
  const zone ball = zone_around(area.center, LEAST_SOCKET);
  if (region_side(one, &ball) == INSIDE && region_side(other, &ball) == INSIDE) return true;
  if (box.high.at[axis] - box.low.at[axis] < 2 * LEAST_SOCKET) return false;
  extent upper = box;
  box.high.at[axis] = upper.low.at[axis] = area.center.at[axis];
  return overlap_deeply(one, other, box) || overlap_deeply(one, other, upper);
}

/* A body that starts in another solid has the room that its particles have cut from that, or the other way about. */
static const solid_region *socket_in(struct solid_scene *scene, const solid_piece *piece, size_t later,
                                     const extent *bounds, const extent *window) {
  const shape_spec *shapes = scene->geometry->shapes;
  if (shapes[later].role != ROLE_WALL || solid_of(scene, later) == solid_of(scene, piece->shape) ||
      !(shapes[later].floats || shapes[piece->shape].floats))
    return NULL;
  const solid_region *region = region_for(scene, later, is_hollow(scene, bounds, later), window);
  extent common;
  for (int a = 0; a < 3; a++) {
    const double inset = a == 1 && scene->geometry->dimensions == 2 ? 0 : LEAST_SOCKET;
    common.low.at[a] = inset ? fmax(bounds[later].low.at[a], bounds[piece->shape].low.at[a]) + inset : 0;
    common.high.at[a] = inset ? fmin(bounds[later].high.at[a], bounds[piece->shape].high.at[a]) - inset : 0;
    if (common.high.at[a] < common.low.at[a]) return NULL;
  }
  return overlap_deeply(piece->region, region, common) ? region : NULL;
}

static void add_piece(struct solid_scene *scene, uint32_t shape, const extent *bounds, const extent *window) {
  const scene_geometry *geometry = scene->geometry;
  solid_piece piece = {shape, .region = region_for(scene, shape, is_hollow(scene, bounds, shape), window)};
  for (int a = 0; a < 3; a++)
    if (piece.region->bounds.high.at[a] < piece.region->bounds.low.at[a] + (scene->period.at[a] ? 3 * PROBE : 0))
      return;
  for (size_t later = shape + 1; later < geometry->shape_count; later++) {
    if (!overlaps(&bounds[shape], &bounds[later], geometry->dimensions == 2)) continue;
    const zone taken = zone_of(&bounds[later], -TIE); /* water that just fills a tank takes nothing from it */
    if (region_side(piece.region, &taken) == OUTSIDE) continue;
    const solid_region *carver = can_carve(&geometry->shapes[later], &geometry->shapes[shape])
                                     ? region_for(scene, later, false, &EVERYWHERE)
                                     : socket_in(scene, &piece, later, bounds, window);
    if (!carver) continue;
    piece.carvers = heap_resize((void *)piece.carvers, piece.carver_count + 1, sizeof(const solid_region *));
    piece.carvers[piece.carver_count++] = carver;
  }
  solid_assembly *solid = solid_of(scene, shape);
  solid->pieces = heap_resize(solid->pieces, solid->piece_count + 1, sizeof *solid->pieces);
  solid->pieces[solid->piece_count++] = piece;
}

static site_box sites_around(const extent *box) {
  site_box sites;
  for (int a = 0; a < 3; a++)
    sites.first[a] = site_above(box->low.at[a]) - 1, sites.end[a] = site_above(box->high.at[a]) + 1;
  return sites;
}

static bool is_any(const shape_sites *shape) { return shape != NULL; }

static void index_pieces(const scene_geometry *geometry, solid_assembly *solid) {
  shape_sites *shapes = heap_allocate(solid->piece_count, sizeof *shapes);
  solid->bounds = NOWHERE;
  for (size_t p = 0; p < solid->piece_count; p++) {
    const extent *bounds = &solid->pieces[p].region->bounds;
    shapes[p] = (shape_sites){.spec = &geometry->shapes[solid->pieces[p].shape], .bounds = sites_around(bounds)};
    extent_add(&solid->bounds, bounds);
  }
  solid->tree = shape_tree_make(shapes, solid->piece_count, is_any);
  solid->area = zone_of(&solid->bounds, 0);
  free(shapes);
}

void scene_release_pieces(struct solid_scene *scene) {
  for (solid_assembly *solid = scene->solids; solid <= scene->solids + scene->body_count; solid++) {
    for (size_t p = 0; p < solid->piece_count; p++)
      outline_release(&solid->pieces[p]), free((void *)solid->pieces[p].carvers);
    free(solid->pieces);
    shape_tree_release(&solid->tree);
    solid->pieces = NULL, solid->piece_count = 0;
  }
  for (size_t s = 0; s < scene->geometry->shape_count; s++) {
    if (scene->regions[s]) region_release(scene->regions[s]);
    free(scene->regions[s]);
    scene->regions[s] = NULL;
  }
}

void scene_make_pieces(struct solid_scene *scene, const double start[3]) {
  const scene_geometry *geometry = scene->geometry;
  extent window = EVERYWHERE, *bounds = heap_allocate(geometry->shape_count, sizeof *bounds);
  for (int a = 0; a < 3; a++) {
    if (!scene->period.at[a]) continue;
    window.low.at[a] = lattice_coordinate(geometry, a, start[a]);
    window.high.at[a] = window.low.at[a] + scene->period.at[a];
  }
  for (size_t s = 0; s < geometry->shape_count; s++) bounds[s] = shape_extent(geometry, &geometry->shapes[s]);
  for (uint32_t s = 0; s < geometry->shape_count; s++)
    if (geometry->shapes[s].role == ROLE_WALL) add_piece(scene, s, bounds, &window);
  for (size_t b = 0; b <= scene->body_count; b++) index_pieces(geometry, &scene->solids[b]);
  free(bounds);
}

static void view_image(struct solid_scene *scene, const solid_assembly *solid, const zone *area, vec image,
                       solid_view *view) {
  placement place = solid->place;
  place.shift = vec_plus(place.shift, image);
  if (solid->piece_count == 1) {
    view_add(view, solid->pieces, &place, area);
    return;
  }
  const zone own = zone_placed_back(&place, *area);
  const extent box = zone_extent(&own);
  const site_box sites = sites_around(&box);
  scene->near.count = 0;
  shape_tree_find(&solid->tree, &sites, &scene->near);
  shape_list_sort(&scene->near);
  for (size_t n = 0; n < scene->near.count; n++) view_add(view, &solid->pieces[scene->near.numbers[n]], &place, area);
}

void scene_view(struct solid_scene *scene, const solid_assembly *solid, const zone *area, bool wraps,
                solid_view *view) {
  view->count = 0;
  if (!solid->piece_count) return;
  int64_t first[3] = {0}, last[3] = {0};
  for (int a = 0; a < 3 && wraps; a++) {
    const double period = scene->period.at[a];
    if (!period) continue;
    const double apart = (area->center.at[a] - solid->area.center.at[a]) / period,
                 reach = fmin((zone_reach(area, vec_axis(a)) + zone_reach(&solid->area, vec_axis(a))) / period, 2);
    if (!(fabs(apart) < 1e9)) return;
    first[a] = (int64_t)ceil(apart - reach), last[a] = (int64_t)floor(apart + reach);
  }
  for (int64_t i = first[0]; i <= last[0]; i++)
    for (int64_t j = first[1]; j <= last[1]; j++)
      for (int64_t k = first[2]; k <= last[2]; k++) {
        const double *period = scene->period.at;
        view_image(scene, solid, area, (vec){{(double)i * period[0], (double)j * period[1], (double)k * period[2]}},
                   view);
      }
}
