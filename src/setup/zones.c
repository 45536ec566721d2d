#include "setup/zones.h"

#include "base/heap.h"

#include <math.h>

int64_t zone_units(const cell_grid *grid, int axis, double metres) {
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

static flow_zone place_zone(const simulation_case *setup, const cell_grid *grid, const zone_spec *spec) {
  const double length = length_of(setup, spec);
  const double *mark = spec->sign > 0 ? spec->max : spec->min;
  if (spec->kind == ZONE_INLET) mark = setup->geometry.shapes[spec->inlet.shape].base;
  flow_zone zone = {.strength = (float)spec->damping.strength, .has_level = spec->has_level};
  zone.heading[spec->axis] = spec->sign;
  for (int axis = 0; axis < 3; axis++) {
    const bool is_across_2d = axis == 1 && setup->model.dimensions == 2;
    double beyond[2] = {0, 0};
    if (axis == spec->axis && spec->kind == ZONE_SECTION) beyond[0] = beyond[1] = length;
    /* No reference position moves this far between two rebuilds. */
    if (axis == spec->axis && spec->kind == ZONE_OUTLET) beyond[spec->sign > 0] = model_list_cutoff(&setup->model);
    zone.low[axis] = zone_units(grid, axis, is_across_2d ? -INFINITY : spec->min[axis] - beyond[0]);
    zone.high[axis] = zone_units(grid, axis, is_across_2d ? INFINITY : spec->max[axis] + beyond[1]);
    zone.mark[axis] = zone_units(grid, axis, mark[axis]);
    zone.scale[axis] = length > 0 ? (float)(grid->unit * grid->stretch[axis] / length) : 0;
    zone.sides |= (uint32_t)(spec->damping.sides[axis][0] + 2 * spec->damping.sides[axis][1]) << 2 * axis;
  }
  bound_cells(grid, &zone);
  return zone;
}

flow_zone *zones_place(const simulation_case *setup, const cell_grid *grid, uint32_t starts[ZONE_KINDS + 1]) {
  flow_zone *zones = heap_allocate(setup->zone_count, sizeof *zones);
  memset(starts, 0, (ZONE_KINDS + 1) * sizeof *starts);
  for (size_t z = 0; z < setup->zone_count; z++) {
    zones[z] = place_zone(setup, grid, &setup->zones[z]);
    for (int later = (int)setup->zones[z].kind + 1; later <= ZONE_KINDS; later++) starts[later]++;
  }
  return zones;
}
