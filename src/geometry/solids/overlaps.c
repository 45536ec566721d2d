/* The box that the shapes have in common is halved wherever both may be, and a point is tried in each part. */
#include "geometry/solids/overlaps.h"

#include "geometry/solids/assembly.h"

#include <stdlib.h>

/* In spacings: how deep a point must lie in one of the shapes, and the side of a part that is not halved. */
static const double LEAST_DEPTH = 0.02, SMALLEST_PART = 0.25;
enum { MOST_PARTS_ALONG = 512 };

typedef struct {
  solid_piece pieces[2];
  placement places[2];
  double smallest;
  unsigned tries;
} overlap_search;

/* The points are scattered, as a thin plate could lie between the centres of all the parts. */
static bool share_point(overlap_search *search, const extent *box) {
  static const double STRIDES[3] = {M_SQRT2, M_E, M_LN2};
  vec point;
  search->tries++;
  for (int a = 0; a < 3; a++)
    point.at[a] = box->low.at[a] + fmod(search->tries * STRIDES[a], 1) * (box->high.at[a] - box->low.at[a]);
  bool is_deep = false;
  for (int s = 0; s < 2; s++) {
    const zone ball = zone_around(placed_back(&search->places[s], point), LEAST_DEPTH);
    if (!piece_holds(&search->pieces[s], ball.center)) return false;
    is_deep = is_deep || piece_side(&search->pieces[s], &ball) == INSIDE;
  }
  return is_deep;
}

static bool overlap_in(overlap_search *search, extent box) {
  for (int s = 0; s < 2; s++) {
    const zone area = zone_placed_back(&search->places[s], zone_of(&box, 0));
    if (piece_side(&search->pieces[s], &area) == OUTSIDE) return false;
  }
  if (share_point(search, &box)) return true;
  const int axis = extent_longest_axis(&box);
  if (box.high.at[axis] - box.low.at[axis] < search->smallest) return false;
  extent upper = box;
  box.high.at[axis] = upper.low.at[axis] = (box.low.at[axis] + box.high.at[axis]) / 2;
  return overlap_in(search, box) || overlap_in(search, upper);
}

static placement place_of(const solid_scene *solids, shape_places places, size_t shape) {
  const uint32_t body = places.carriers[shape];
  if (!places.poses || body == FIXED_SOLID) return UNMOVED;
  const solid_pose *pose = &places.poses[body];
  return assembly_placement(solids->geometry, &solids->solids[body], pose->displacement, pose->rotation);
}

/* False if that is empty. */
static bool find_common_box(const scene_geometry *geometry, const size_t shapes[2], const placement places[2],
                            extent *common) {
  extent bounds[2];
  for (int s = 0; s < 2; s++) {
    const extent own = shape_extent(geometry, &geometry->shapes[shapes[s]]);
    const zone area = zone_placed(&places[s], zone_of(&own, 0));
    bounds[s] = zone_extent(&area);
  }
  *common = (extent){0};
  for (int a = 0; a < 3; a += geometry->dimensions == 2 ? 2 : 1) {
    common->low.at[a] = fmax(bounds[0].low.at[a], bounds[1].low.at[a]) + LEAST_DEPTH / 2;
    common->high.at[a] = fmin(bounds[0].high.at[a], bounds[1].high.at[a]) - LEAST_DEPTH / 2;
    if (!(common->low.at[a] < common->high.at[a])) return false;
  }
  return true;
}

/* Release its carvers with free(). It has no region if it is a wall of which nothing is left. */
static solid_piece piece_without(const solid_scene *solids, size_t shape, size_t carver, bool has_sockets) {
  const solid_assembly *solid = &solids->solids[solids->shape_solids[shape]];
  solid_piece result = {.shape = (uint32_t)shape};
  for (const solid_piece *piece = solid->pieces; piece < solid->pieces + solid->piece_count; piece++) {
    if (piece->shape != shape) continue;
    result.region = piece->region;
    result.carvers = (const solid_region **)heap_allocate(piece->carver_count, sizeof(const solid_region *));
    for (size_t c = 0; c < piece->carver_count; c++) {
      const shape_spec *spec = piece->carvers[c]->forms->spec;
      if (spec->role == ROLE_WALL ? has_sockets : spec != &solids->geometry->shapes[carver])
        result.carvers[result.carver_count++] = piece->carvers[c];
    }
    break;
  }
  return result;
}

bool shapes_overlap(const solid_scene *solids, shape_places places, size_t one, size_t other) {
  const scene_geometry *geometry = solids->geometry;
  const size_t shapes[2] = {one, other};
  overlap_search search = {.places = {place_of(solids, places, one), place_of(solids, places, other)}};
  extent box;
  if (!find_common_box(geometry, shapes, search.places, &box)) return false;
  search.smallest = fmax(SMALLEST_PART, vec_distance(box.low, box.high) / MOST_PARTS_ALONG);
  solid_region voids[2] = {0};
  for (int s = 0; s < 2; s++) {
    search.pieces[s] = piece_without(solids, shapes[s], shapes[!s], s == 0);
    if (geometry->shapes[shapes[s]].role != ROLE_VOID) continue;
    region_make(&voids[s], geometry, &geometry->shapes[shapes[s]], false, &EVERYWHERE);
    search.pieces[s].region = &voids[s];
  }
  const bool overlap = search.pieces[0].region && search.pieces[1].region && overlap_in(&search, box);
  for (int s = 0; s < 2; s++) region_release(&voids[s]), free((void *)search.pieces[s].carvers);
  return overlap;
}
