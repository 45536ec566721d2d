#include "setup/inflow.h"

#include "base/heap.h"
#include "geometry/lattice/fit.h"
#include "geometry/lattice/walk.h"
#include "setup/initial_state.h"
#include "setup/placement.h"
#include "setup/water_level.h"

#include <math.h>

typedef struct {
  const simulation_case *setup;
  const zone_spec *inlet;
  point_row rows[3];
  inflow_layer layer;
  site_fitter *fitter;
  water_levels levels;
} layer_maker;

static void add_site(layer_maker *maker, const fluid_stratum *stratum, const int64_t at[3]) {
  const double pressure = initial_pressure_at_rest(maker->setup, stratum, (double)at[2]);
  inflow_site *site = &maker->layer.sites[maker->layer.count++];
  site->index = placement_index(&maker->inlet->inlet.rear, at);
  site->density_deviation = (float)model_density_deviation_at(&maker->setup->model.fluids[stratum->fluid], pressure);
  fitted_site place = maker->fitter ? fitter_place(maker->fitter, at) : (fitted_site){0};
  place.shift[maker->inlet->axis] = 0;
  if (maker->setup->model.scheme == SCHEME_STANDARD)
    site->density_deviation += initial_density_change(&maker->setup->model, stratum->fluid, place.shift[2]);
  for (int axis = 0; axis < 3; axis++) {
    point_row fitted = maker->rows[axis];
    fitted.start += place.shift[axis] * fitted.spacing;
    site->position[axis] = point_row_units(&fitted, at[axis]);
  }
}

static void add_patch(void *context, const column_patch *patch) {
  layer_maker *maker = context;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++) {
    if (span->shape != maker->inlet->inlet.shape) continue;
    const int64_t surface = water_surface_of(&maker->levels, patch->first[0], patch->first[1], span);
    const fluid_stratum stratum = initial_stratum(maker->setup, patch, span, surface);
    for (int64_t i = patch->first[0]; i < patch->end[0]; i++)
      for (int64_t j = patch->first[1]; j < patch->end[1]; j++)
        for (int64_t k = span->first; k < span->end; k++) add_site(maker, &stratum, (int64_t[]){i, j, k});
  }
}

inflow_layer inflow_layer_make(const simulation_case *setup, const cell_grid *grid, const zone_spec *inlet) {
  layer_maker maker = {setup, inlet, .layer.sites = heap_allocate(inlet->inlet.layer_sites, sizeof(inflow_site))};
  for (int axis = 0; axis < 3; axis++) maker.rows[axis] = point_row_of_sites(&setup->geometry, grid, axis);
  scene_sites scene = scene_sites_make(&setup->geometry);
  maker.fitter = fitter_make(&scene);
  maker.levels = water_levels_make(setup, &scene);
  scene_sites_visit(&scene, &inlet->inlet.rear, add_patch, &maker);
  water_levels_release(&maker.levels);
  fitter_release(maker.fitter);
  scene_sites_release(&scene);
  return maker.layer;
}

/* Generations from 1 on take up what the index cannot hold. */
static uint64_t id_of_added(uint32_t shape, uint64_t serial) {
  const uint64_t generation = 1 + (serial >> ID_INDEX_BITS), index = serial & ((UINT64_C(1) << ID_INDEX_BITS) - 1);
  return generation << (ID_INDEX_BITS + ID_SHAPE_BITS) | id_make(shape, index);
}

particle inflow_particle(const simulation_case *setup, const cell_grid *grid, const zone_spec *inlet,
                         const inflow_site *site, uint64_t number, double travel, double speed) {
  const uint64_t serial = number * (uint64_t)site_box_sites(&inlet->inlet.rear) + site->index;
  particle item = {.state = {.pressure_term = bits_float(case_tag_of(setup, inlet->inlet.shape)),
                             .density_deviation = site->density_deviation},
                   .history.fluid.sums.fluid = SUMS_HELD,
                   .id = id_of_added((uint32_t)inlet->inlet.shape, serial)};
  memcpy(item.reference, site->position, sizeof item.reference);
  item.reference[inlet->axis] +=
      inlet->sign * llround((travel - (double)(number + 1) * setup->model.deltap) / grid->unit);
  item.state.velocity[inlet->axis] = (float)(inlet->sign * speed);
  for (int axis = 0; axis < 3; axis++) item.state.position[axis] = (uint32_t)item.reference[axis];
  return item;
}

/* Of the bounds of all shapes, as they are stated. */
static double vessel_volume(const scene_geometry *geometry) {
  double volume = 1;
  for (int axis = 0; axis < 3; axis += geometry->dimensions == 2 ? 2 : 1) {
    double low = INFINITY, high = -INFINITY;
    for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
      double min[3], max[3];
      shape_nominal_bounds(shape, geometry->dimensions, min, max);
      if (shape->role != ROLE_VOID) low = fmin(low, min[axis]), high = fmax(high, max[axis]);
    }
    volume *= high - low;
  }
  return volume;
}

/* Inlets fill the walls at most or, where there are few, the lengths of their jets. */
double inflow_volume(const simulation_case *setup, double fluid_volume) {
  double stated = 0, brought = 0, jets = 0;
  for (const zone_spec *zone = setup->zones; zone < setup->zones + setup->zone_count && zone->kind == ZONE_INLET;
       zone++) {
    if (!isnan(zone->inlet.room)) {
      stated += zone->inlet.room;
      continue;
    }
    double area = (double)zone->inlet.layer_sites / site_box_sites(&zone->inlet.rear);
    for (int axis = 0; axis < 3; axis += setup->model.dimensions == 2 ? 2 : 1)
      if (axis != zone->axis) area *= zone->max[axis] - zone->min[axis];
    const zone_setting *setting = &zone->setting;
    brought +=
        area * zone->inlet.to_speed *
        (setting->table.rows ? table_integral(&setting->table, 1, setup->end_time) : setting->value * setup->end_time);
    jets += area * (setup->domain_max[zone->axis] - setup->domain_min[zone->axis]);
  }
  return stated + fmin(brought, fmax(fmax(vessel_volume(&setup->geometry), jets) - fluid_volume, 0));
}
