#include "setup/sensor_points.h"

#include "base/heap.h"
#include "geometry/lattice/stack.h"
#include "geometry/lattice/walk.h"
#include "setup/placement.h"

#include <math.h>

sum_starts sensor_sum_starts(const simulation_case *setup) {
  sum_starts starts = {.probes = FLUID_SUMS + (uint32_t)setup->geometry.shape_count * SHAPE_SUMS};
  starts.gauges = starts.probes + (uint32_t)setup->probe_count * PROBE_SUMS;
  starts.bodies = starts.gauges + (uint32_t)setup->gauge_count;
  starts.zones = starts.bodies + (uint32_t)setup->body_count * BODY_SUMS;
  starts.end = starts.zones + (uint32_t)setup->zone_count;
  return starts;
}

static void note_lowest_site(void *lowest, const column_patch *patch) { *(int64_t *)lowest = patch->spans[0].first; }

/* The site above a column's bed, or INT64_MAX. The empty core of a wall counts as wall. */
static int64_t bed_of(column_stack *stack, int64_t i, int64_t j) {
  const site_box *bounds = &stack->scene->bounds;
  int64_t lowest = INT64_MAX;
  scene_sites_visit(stack->scene, &(site_box){{i, j, bounds->first[2]}, {i + 1, j + 1, bounds->end[2]}},
                    note_lowest_site, &lowest);
  stack_find_walls(stack, i, j);
  const site_span *wall = stack->walls.items;
  return stack->walls.count && wall->first <= lowest ? wall->end : lowest;
}

/* In metres above the origin. A gauge between two columns takes the lower bed, so one set against a wall reads the
 * water beside it. */
static double bed_offset(const simulation_case *setup, const scene_sites *scene, const double position[3]) {
  const scene_geometry *geometry = &setup->geometry;
  site_box under = scene->bounds;
  for (int a = 0; a < geometry->dimensions - 1; a++) {
    const double column = (position[a] - geometry->origin[a]) / geometry->deltap;
    under.first[a] = (int64_t)floor(column - SITE_TOLERANCE);
    under.end[a] = (int64_t)floor(column + SITE_TOLERANCE) + 1;
  }
  column_stack stack = {.scene = scene};
  int64_t bed = INT64_MAX;
  for (int64_t i = under.first[0]; i < under.end[0]; i++)
    for (int64_t j = under.first[1]; j < under.end[1]; j++) {
      const int64_t own = bed_of(&stack, i, j);
      bed = MIN(bed, own);
    }
  stack_release(&stack);
  if (bed == INT64_MAX) bed = site_at_or_past(geometry, 2, setup->domain_min[2] + geometry->deltap / 2);
  return (double)bed * geometry->deltap;
}

double sensor_bed_in(const simulation_case *setup, const scene_sites *scene, const double position[3]) {
  return setup->geometry.origin[2] + bed_offset(setup, scene, position);
}

double *sensor_gauge_beds(const simulation_case *setup) {
  scene_sites scene = case_scene_make(setup);
  double *beds = heap_allocate(setup->gauge_count, sizeof *beds);
  for (size_t g = 0; g < setup->gauge_count; g++) beds[g] = sensor_bed_in(setup, &scene, setup->gauges[g].position);
  scene_sites_release(&scene);
  return beds;
}

typedef struct {
  point_row row;
  int64_t first, end; /* its points inside the domain */
} gauge_wire;

static gauge_wire wire_of(const simulation_case *setup, const scene_sites *scene, const cell_grid *grid,
                          const sensor_spec *gauge) {
  const int order = grid_order_of(grid, 2);
  const point_row row = {.grid = grid,
                         .axis = 2,
                         .start = bed_offset(setup, scene, gauge->position),
                         .spacing = GAUGE_POINT_SPACING * setup->geometry.deltap};
  const int64_t lowest = point_row_first_from(&row, grid->low[order]), first = MAX(lowest, 0);
  const int64_t end = point_row_first_from(&row, grid->high[order]);
  return (gauge_wire){row, first, MAX(end, first)};
}

uint64_t sensor_points_count(const simulation_case *setup, const scene_sites *scene, const cell_grid *grid) {
  uint64_t count = setup->probe_count;
  for (size_t g = 0; g < setup->gauge_count; g++) {
    const gauge_wire wire = wire_of(setup, scene, grid, &setup->gauges[g]);
    count += (uint64_t)(wire.end - wire.first);
  }
  return count;
}

static void visit_point(const cell_grid *grid, const int64_t position[3], sensor_point point,
                        sensor_point_visitor *visit, void *context) {
  int64_t inside[3] = {position[0], position[1], position[2]};
  int32_t cell[3];
  placement_clamp(grid, inside, cell);
  for (int a = 0; a < 3; a++) point.position[a] = (uint32_t)inside[a];
  visit(context, point, cell);
}

void sensor_points_visit(const simulation_case *setup, const scene_sites *scene, const cell_grid *grid,
                         sensor_point_visitor *visit, void *context) {
  int64_t position[3];
  uint32_t sum = sensor_sum_starts(setup).probes;
  for (size_t p = 0; p < setup->probe_count; p++, sum += PROBE_SUMS) {
    if (setup->probes[p].is_mounted) continue;
    for (int a = 0; a < 3; a++) position[a] = grid_units(grid, a, setup->probes[p].position[a] - grid->datum[a]);
    visit_point(grid, position, (sensor_point){.sum = sum, .is_probe = 1}, visit, context);
  }
  for (size_t g = 0; g < setup->gauge_count; g++, sum++) {
    if (setup->gauges[g].is_mounted) continue;
    const gauge_wire wire = wire_of(setup, scene, grid, &setup->gauges[g]);
    for (int a = 0; a < 2; a++) position[a] = grid_units(grid, a, setup->gauges[g].position[a] - grid->datum[a]);
    for (int64_t k = wire.first; k < wire.end; k++) {
      position[2] = point_row_units(&wire.row, k);
      visit_point(grid, position, (sensor_point){.sum = sum}, visit, context);
    }
  }
}

typedef struct {
  const cell_grid *grid;
  const subdomain_map *map;
  size_t count, capacity;
  sensor_point *points;
} owned_points;

static void keep_if_owned(void *context, sensor_point point, const int32_t cell[3]) {
  owned_points *owned = context;
  point.cell = subdomain_map_owned_cell(owned->map, owned->grid, cell);
  if (point.cell == NO_CELL) return;
  owned->points = heap_reserve(owned->points, &owned->capacity, owned->count + 1, sizeof point);
  owned->points[owned->count++] = point;
}

sensor_point *sensor_points_owned(const simulation_case *setup, const cell_grid *grid, const subdomain_map *map,
                                  size_t *count) {
  scene_sites scene = case_scene_make(setup);
  owned_points owned = {.grid = grid, .map = map, .capacity = 1, .points = heap_allocate(1, sizeof(sensor_point))};
  sensor_points_visit(setup, &scene, grid, keep_if_owned, &owned);
  scene_sites_release(&scene);
  *count = owned.count;
  return owned.points;
}

static uint64_t wire_points(const simulation_case *setup, double bed, double top) {
  return (uint64_t)ceil(fmax(fmin(top, setup->domain_max[2]) - bed, 0) / (GAUGE_POINT_SPACING * setup->model.deltap));
}

/* Whether the wall just under the gauge is within the bounds of one of the body's shapes. */
static bool stands_on(const simulation_case *setup, size_t body, const double position[3], double bed) {
  const double foot[3] = {position[0], position[1], bed - setup->model.deltap / 2};
  bool is_inside = false;
  for (size_t s = 0; s < setup->geometry.shape_count && !is_inside; s++) {
    double min[3], max[3];
    if (setup->shape_bodies[s] != body) continue;
    shape_bounds(&setup->geometry, &setup->geometry.shapes[s], min, max);
    is_inside = true;
    for (int axis = 0; axis < 3; axis++) is_inside &= foot[axis] >= min[axis] && foot[axis] <= max[axis];
  }
  return is_inside;
}

static mounted_sensor gauge_on(const simulation_case *setup, const scene_sites *scene, size_t body,
                               const double position[3], double top, uint64_t sum) {
  const double bed = sensor_bed_in(setup, scene, position);
  return (mounted_sensor){.body = (uint32_t)body,
                          .sum = (uint32_t)sum,
                          .is_upright = !stands_on(setup, body, position, bed),
                          .position = {position[0], position[1], bed},
                          .points = wire_points(setup, bed, top)};
}

mounted_sensor *mounted_sensors(const simulation_case *setup, bool of_bodies, size_t *count) {
  mounted_sensor *sensors = heap_allocate(setup->body_count + setup->probe_count + setup->gauge_count, sizeof *sensors);
  const sum_starts sums = sensor_sum_starts(setup);
  scene_sites scene = case_scene_make(setup);
  *count = 0;
  for (size_t b = 0; b < setup->body_count && of_bodies; b++) {
    const uint64_t sum = sums.bodies + b * BODY_SUMS;
    if (setup->bodies[b].has_level_gauge)
      sensors[(*count)++] = gauge_on(setup, &scene, b, setup->bodies[b].level_gauge, setup->bodies[b].level_gauge[2],
                                     sum + SUM_BODY_LEVEL);
  }
  for (size_t p = 0; p < setup->probe_count && !of_bodies; p++) {
    const sensor_spec *probe = &setup->probes[p];
    const double *at = probe->position;
    if (probe->is_mounted)
      sensors[(*count)++] = (mounted_sensor){
          (uint32_t)probe->body, sums.probes + (uint32_t)p * PROBE_SUMS, true, false, {at[0], at[1], at[2]}, 1};
  }
  for (size_t g = 0; g < setup->gauge_count && !of_bodies; g++) {
    const sensor_spec *gauge = &setup->gauges[g];
    if (gauge->is_mounted)
      sensors[(*count)++] = gauge_on(setup, &scene, gauge->body, gauge->position, INFINITY, sums.gauges + g);
  }
  scene_sites_release(&scene);
  return sensors;
}

uint64_t mounted_point_capacity(const simulation_case *setup) {
  if (setup->body_count == 0) return 0;
  uint64_t wires = 0, probes = 0;
  for (size_t b = 0; b < setup->body_count; b++) wires += setup->bodies[b].has_level_gauge;
  for (size_t g = 0; g < setup->gauge_count; g++) wires += setup->gauges[g].is_mounted;
  for (size_t p = 0; p < setup->probe_count; p++) probes += setup->probes[p].is_mounted;
  return probes + wires * wire_points(setup, setup->domain_min[2] - setup->model.deltap, INFINITY);
}
