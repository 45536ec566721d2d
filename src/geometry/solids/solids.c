#include "geometry/solids/solids.h"

#include "geometry/solids/assembly.h"
#include "geometry/solids/touches.h"

#include <stdlib.h>
#include <string.h>

solid_scene *solids_make(const scene_geometry *geometry, const uint32_t *shape_bodies, const solid_body *bodies,
                         size_t body_count, const double period[3]) {
  solid_scene *scene = heap_allocate(1, sizeof *scene);
  *scene = (solid_scene){geometry,
                         heap_allocate(geometry->shape_count, sizeof *shape_bodies),
                         vec_scaled(vec_of(period), 1 / geometry->deltap),
                         body_count,
                         heap_allocate(body_count + 1, sizeof *scene->solids),
                         heap_allocate(geometry->shape_count, sizeof(solid_region *)),
                         .pair.is_2d = geometry->dimensions == 2};
  if (geometry->dimensions == 2) scene->period.at[1] = 0;
  for (size_t s = 0; s < geometry->shape_count; s++)
    scene->shape_solids[s] = shape_bodies[s] == FIXED_SOLID ? (uint32_t)body_count : shape_bodies[s];
  for (size_t b = 0; b <= body_count; b++) {
    scene->solids[b].place = UNMOVED;
    if (b == body_count) break;
    scene->solids[b].floats = bodies[b].floats;
    scene->solids[b].reference = lattice_point(geometry, bodies[b].reference);
  }
  double start[3], end[3];
  bounds_clear(start, end);
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
    double min[3], max[3];
    shape_nominal_bounds(shape, geometry->dimensions, min, max);
    if (shape->role != ROLE_VOID) bounds_add(start, end, min);
  }
  scene_make_pieces(scene, start);
  return scene;
}

void solids_release(solid_scene *solids) {
  if (!solids) return;
  scene_release_pieces(solids);
  pair_release(&solids->pair);
  free(solids->shape_solids);
  free(solids->solids);
  free((void *)solids->regions);
  free(solids->near.numbers);
  free(solids->pairings);
  free(solids->spans);
  free(solids);
}

void solids_start_periods_at(solid_scene *solids, const double start[3]) {
  scene_release_pieces(solids);
  scene_make_pieces(solids, start);
}

double solids_fixed_distance(solid_scene *solids, const double point[3], double reach, double normal[3]) {
  const double deltap = solids->geometry->deltap;
  const vec at = lattice_point(solids->geometry, point);
  solid_view *view = &solids->pair.views[1];
  if (!isfinite(vec_length(at))) return reach;
  /* A point inside may have to go through other pieces to get out. */
  for (double radius = fmin(fmax(reach / deltap, 0), 1e9) + SKIN;;) {
    const zone ball = zone_around(at, radius);
    scene_view(solids, &solids->solids[solids->body_count], &ball, true, view);
    if (!view->count) return reach;
    vec way;
    const double distance = view_distance(view, at, reach / deltap, &solids->pair.nearest, &way);
    if (distance >= reach / deltap) return reach;
    if (-distance + 2 * PROBE < radius) {
      memcpy(normal, way.at, sizeof way.at);
      return distance * deltap;
    }
    radius = fmax(-2 * distance, radius) + 1;
  }
}
