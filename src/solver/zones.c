/* The case's zones on the grid and on the device, and the particles that inlets add. */
#include "base/heap.h"
#include "setup/sensor_points.h"
#include "solver/simulation.h"

#include <math.h>
#include <stdlib.h>

/* A side far outside the domain is brought nearer, so that its units cannot overflow. */
static int64_t units_of(const cell_grid *grid, int axis, double metres) {
  const double farthest = 0x1p60 * grid->unit * grid->stretch[axis];
  return grid_units(grid, axis, fmin(fmax(metres - grid->datum[axis], -farthest), farthest));
}

/* What flow_zone.scale divides by; 0 for nothing. */
static double length_of(const simulation_case *setup, const zone_spec *spec) {
  if (spec->kind == ZONE_SECTION) return SECTION_HALF_WIDTH * setup->model.deltap;
  if (spec->kind != ZONE_INLET) return spec->damping.length;
  const shape_spec *shape = &setup->geometry.shapes[spec->inlet.shape];
  const bool is_round = shape->kind == SHAPE_CYLINDER && setup->model.dimensions == 3;
  return is_round ? shape->radius + 0.01 * setup->model.deltap : 0; /* more than any rounding of its outer sites */
}

/* A zone acts up to the kernel's radius away, on particles that are within the skin of their cells. */
static void bound_cells(const cell_grid *grid, flow_zone *zone) {
  for (int order = FAST; order <= SLOW; order++) {
    const int64_t first = (zone->low[grid->axis[order]] - CUTOFF_UNITS) / grid->width[order];
    const int64_t last = (zone->high[grid->axis[order]] + CUTOFF_UNITS) / grid->width[order];
    zone->first_cell[order] = grid->periodic[order] ? 0 : (int32_t)MIN(MAX(first, 0), INT32_MAX);
    zone->last_cell[order] = grid->periodic[order] ? INT32_MAX : (int32_t)MIN(MAX(last, -1), INT32_MAX);
  }
}

static flow_zone place_zone(const simulation *run, const zone_spec *spec) {
  const simulation_case *setup = &run->setup;
  const cell_grid *grid = &run->census.grid;
  const double length = length_of(setup, spec);
  const double *mark = spec->sign > 0 ? spec->max : spec->min;
  if (spec->kind == ZONE_INLET) mark = setup->geometry.shapes[spec->inlet.shape].base;
  flow_zone zone = {.strength = (float)spec->damping.strength, .has_level = spec->has_level};
  zone.heading[spec->axis] = spec->sign;
  for (int axis = 0; axis < 3; axis++) {
    const bool is_2d = axis == 1 && setup->model.dimensions == 2;
    double beyond[2] = {0, 0};
    if (axis == spec->axis && spec->kind == ZONE_SECTION) beyond[0] = beyond[1] = length;
    /* No anchor moves this far between two rebuilds. */
    if (axis == spec->axis && spec->kind == ZONE_OUTLET) beyond[spec->sign > 0] = model_list_cutoff(&setup->model);
    zone.low[axis] = units_of(grid, axis, is_2d ? -INFINITY : spec->min[axis] - beyond[0]);
    zone.high[axis] = units_of(grid, axis, is_2d ? INFINITY : spec->max[axis] + beyond[1]);
    zone.mark[axis] = units_of(grid, axis, mark[axis]);
    zone.scale[axis] = length > 0 ? (float)(grid->unit * grid->stretch[axis] / length) : 0;
    zone.sides |= (uint32_t)(spec->damping.sides[axis][0] + 2 * spec->damping.sides[axis][1]) << 2 * axis;
  }
  bound_cells(grid, &zone);
  return zone;
}

void zones_start(simulation *run) {
  const simulation_case *setup = &run->setup;
  subdomain *local = &run->local;
  stage_data *data = &local->space.data;
  run->zones = heap_allocate(setup->zone_count, sizeof *run->zones);
  for (size_t z = 0; z < setup->zone_count; z++) {
    run->zones[z] = place_zone(run, &setup->zones[z]);
    for (int later = (int)setup->zones[z].kind + 1; later <= ZONE_KINDS; later++) data->zone_starts[later]++;
  }
  const size_t inlets = data->zone_starts[ZONE_OUTLET];
  run->inflow_layers = heap_allocate(inlets, sizeof *run->inflow_layers);
  for (size_t z = 0; z < inlets; z++)
    run->inflow_layers[z] = inflow_layer_make(setup, &run->census.grid, &setup->zones[z]);
  local->outlets = run->zones + inlets;
  local->outlet_count = data->zone_starts[ZONE_OUTLET + 1] - inlets;
  local->left = run->forcing.passed + inlets;
  data->steers |= data->zone_starts[ZONE_VOLUME] > 0;
  data->first_zone_sum = sensor_sum_starts(setup).zones;
}

void zones_release(simulation *run) {
  for (size_t z = 0; z < run->local.space.data.zone_starts[ZONE_OUTLET]; z++) free(run->inflow_layers[z].sites);
  free(run->inflow_layers);
  free(run->zones);
}

/* For the pass that writes the step's middle, or its end. To the middle, fluid goes by its velocity at the start. */
static void aim_openings(simulation *run, double dt, bool predicts) {
  const simulation_case *setup = &run->setup;
  workspace *space = &run->local.space;
  const size_t count = space->data.zone_starts[ZONE_OUTLET + 1];
  const double start = run->progress.time, written = start + (predicts ? dt / 2 : dt);
  if (count == 0) return;
  for (size_t z = 0; z < count; z++) {
    const zone_spec *spec = &setup->zones[z];
    flow_zone *zone = &run->zones[z];
    if (spec->kind == ZONE_INLET) {
      const double to_middle = space->data.physics.is_verlet ? 0 : zone_inlet_speed(spec, start) * dt / 2;
      const double whole = predicts ? 0 : zone_inlet_speed(spec, start + dt / 2) * dt;
      zone->speed = (float)zone_inlet_speed(spec, written);
      zone->travel = predicts ? to_middle : whole - to_middle;
      run->forcing.travels[z] += whole;
    } else if (spec->has_level) {
      zone->level = units_of(&run->census.grid, 2, zone_setting_at(&spec->setting, written));
    } else {
      zone->head = (float)(zone_setting_at(&spec->setting, written) /
                           setup->model.fluids[model_wall_fluid(&setup->model)].density);
    }
  }
  space->device->upload(space->device, QUEUE_MAIN, space->data.buffers.zones, run->zones, count * sizeof *run->zones);
}

void zones_predict(simulation *run, double dt) { aim_openings(run, dt, true); }

void zones_advance(simulation *run, double dt) { aim_openings(run, dt, false); }

static uint64_t layers_due(const simulation *run, size_t inlet) {
  return (uint64_t)(run->forcing.travels[inlet] / run->setup.model.deltap);
}

/* Appends this rank's particles of the layers that are due, and returns whether there are any such layers. */
static bool collect_due(const simulation *run, size_t inlet, particle_array *added) {
  const zone_spec *spec = &run->setup.zones[inlet];
  const cell_grid *grid = &run->census.grid;
  const inflow_layer *layer = &run->inflow_layers[inlet];
  const uint64_t first = run->forcing.passed[inlet] / layer->count, end = layers_due(run, inlet);
  if (first >= end) return false;
  const double speed = zone_inlet_speed(spec, run->progress.time);
  added->items = heap_resize(added->items, added->count + (end - first) * layer->count, sizeof(particle));
  for (uint64_t number = first; number < end; number++)
    for (const inflow_site *site = layer->sites; site < layer->sites + layer->count; site++) {
      const particle item = inflow_particle(&run->setup, grid, spec, site, number, run->forcing.travels[inlet], speed);
      if (routing_owner(grid, run->local.decomposition, &item) == comm_rank()) added->items[added->count++] = item;
    }
  return true;
}

spume_status zones_emit(simulation *run) {
  subdomain *local = &run->local;
  const size_t inlets = local->space.data.zone_starts[ZONE_OUTLET];
  particle_array added = {0};
  bool is_due = false;
  for (size_t z = 0; z < inlets; z++) is_due |= collect_due(run, z, &added);
  if (!is_due) return SPUME_OK;
  memory_extents needs = subdomain_needs(local);
  needs.particles += added.count;
  const spume_status status = subdomain_allreduce(local, workspace_reserve(&local->space, &needs), NULL);
  if (status == SPUME_OK) {
    subdomain_import(local, added.items, added.count);
    for (size_t z = 0; z < inlets; z++) run->forcing.passed[z] = layers_due(run, z) * run->inflow_layers[z].count;
  }
  free(added.items);
  return status;
}

uint64_t zones_passed(const simulation *run, zone_kind kind) {
  const uint32_t *starts = run->local.space.data.zone_starts;
  uint64_t passed = 0;
  for (size_t z = starts[kind]; z < starts[kind + 1]; z++) passed += run->forcing.passed[z];
  return passed;
}
