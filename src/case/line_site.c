#include "case/line_site.h"

#include "geometry/lattice/walk.h"

enum { TRACK_SAMPLES = 64 };

/* A node goes from wet to dry over this share of the kernel's support, as it does among the particles. */
static const double SURFACE_WIDTH = 1.0 / 3;

bed_map *case_bed_make(const simulation_case *setup) {
  if (case_mooring_nodes(setup) == 0) return NULL;
  const structure_spec spec = case_structure(setup);
  return bed_map_make(&setup->geometry, structure_make_solids(&spec), setup->domain_min[2], setup->domain_max[2]);
}

typedef struct {
  const simulation_case *setup;
  line_water water;
} water_search;

/* The densest fluid counts, at its highest. */
static void offer(water_search *search, const shape_spec *shape, double level) {
  const double density = search->setup->model.fluids[shape->fluid].density;
  if (density < search->water.density || (density == search->water.density && level < search->water.level)) return;
  search->water.density = density;
  search->water.level = level;
}

static void offer_pools(void *context, const column_patch *patch) {
  water_search *search = context;
  const scene_geometry *geometry = &search->setup->geometry;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++) {
    const shape_spec *shape = &geometry->shapes[span->shape];
    if (shape->role != ROLE_FLUID) continue;
    int64_t top = span->end;
    for (const site_span *pool = patch->pools; pool < patch->pools + patch->pool_count; pool++)
      if (pool->first <= top && geometry->shapes[pool->shape].fluid == shape->fluid) top = MAX(top, pool->end);
    offer(search, shape, lattice_to_metres(geometry, 2, (double)top - 0.5));
  }
}

/* Fluid from a file has no sites, and a large lake has none yet. */
static void offer_by_bounds(water_search *search, const double point[2]) {
  const scene_geometry *geometry = &search->setup->geometry;
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
    if (shape->role != ROLE_FLUID || !(shape->cloud || shape->level_key)) continue;
    bool holds = true;
    for (int axis = 0; axis < geometry->dimensions - 1; axis++)
      holds &= point[axis] >= shape->min[axis] && point[axis] <= shape->max[axis];
    if (holds) offer(search, shape, shape->max[2]);
  }
}

line_water case_water_along(const simulation_case *setup, const scene_sites *scene, const line_bed *track) {
  const scene_geometry *geometry = &setup->geometry;
  water_search search = {setup, {.surface_width = SURFACE_WIDTH * model_support(&setup->model)}};
  for (int k = TRACK_SAMPLES; k >= 0 && search.water.density == 0; k--) {
    double point[2] = {0};
    site_box column = {{0, 0, scene->bounds.first[2]}, {1, 1, scene->bounds.end[2]}};
    for (int axis = 0; axis < geometry->dimensions - 1; axis++) {
      point[axis] = track->anchor[axis] + (double)k / TRACK_SAMPLES * track->fairlead[axis];
      column.first[axis] = site_at_or_past(geometry, axis, point[axis] - geometry->deltap / 2);
      column.end[axis] = column.first[axis] + 1;
    }
    offer_by_bounds(&search, point);
    if (search.water.density == 0) scene_sites_visit(scene, &column, offer_pools, &search);
  }
  search.water.level -= track->anchor[2];
  return search.water;
}
