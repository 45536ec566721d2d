#include "solver/mounted_sensors.h"

#include "base/heap.h"

#include <stdlib.h>

/* False if the point is not on an owned line. */
static bool place_point(const subdomain *local, const double offset[3], sensor_point *point) {
  const cell_grid *grid = &local->space.context.grid;
  int64_t units[3];
  for (int axis = 0; axis < 3; axis++) {
    units[axis] = grid_units(grid, axis, offset[axis]);
    point->position[axis] = (uint32_t)units[axis];
  }
  int32_t cell[3];
  if (!grid_locate(grid, units, cell)) return false;
  point->cell = subdomain_map_owned_cell(&local->map, grid, cell);
  return point->cell != NO_CELL;
}

static size_t place_sensor(const simulation_case *setup, const subdomain *local, const mounted_sensor *sensor,
                           const rigid_state *state, sensor_point *points) {
  const double *reference = setup->bodies[sensor->body].reference;
  const double spacing = sensor->point.kind == POINT_OF_PROBE ? 0 : GAUGE_POINT_SPACING * setup->model.deltap;
  double arm[3], foot[3], turn[3][3];
  for (int axis = 0; axis < 3; axis++) arm[axis] = sensor->position[axis] - reference[axis];
  if (sensor->is_upright) arm[2] = 0;
  rigid_point_displacement(state, arm, foot);
  if (sensor->is_upright) foot[2] = 0;
  for (int axis = 0; axis < 3; axis++) foot[axis] += sensor->position[axis] - local->space.context.grid.datum[axis];
  rigid_matrix(sensor->is_upright ? RIGID_AT_REST.orientation : state->orientation, turn);
  size_t placed = 0;
  for (uint64_t k = 0; k < sensor->points; k++) {
    double offset[3];
    for (int axis = 0; axis < 3; axis++) offset[axis] = foot[axis] + ((double)k + 0.5) * spacing * turn[axis][2];
    points[placed] = sensor->point;
    if (sensor->point.kind == POINT_OF_GAUGE) points[placed].height = (uint32_t)k;
    placed += place_point(local, offset, &points[placed]);
  }
  return placed;
}

uint32_t mounted_sensors_place(const mounted_set *set, const simulation_case *setup, const rigid_state *poses,
                               subdomain *local) {
  if (set->count == 0) return 0;
  workspace *space = &local->space;
  size_t room = 0, count = 0;
  for (size_t k = 0; k < set->count; k++) room += set->sensors[k].points;
  sensor_point *points = heap_allocate(room, sizeof *points);
  for (const mounted_sensor *sensor = set->sensors; sensor < set->sensors + set->count; sensor++)
    count += place_sensor(setup, local, sensor, &poses[sensor->body], points + count);
  workspace_upload(space, space->context.buffers.sensor_points + local->sensor_points, points, count * sizeof *points);
  free(points);
  return (uint32_t)count;
}

void mounted_sensors_read(const mounted_set *set, const simulation_case *setup, const rigid_state *poses,
                          const step_conditions *conditions, subdomain *local) {
  const uint32_t first = local->sensor_points;
  const uint32_t count = mounted_sensors_place(set, setup, poses, local);
  if (count) workspace_run(&local->space, CALL(read_sensor_points, *conditions), first, first + count);
}

/* A line may run on much farther than the grid's units can count. */
static bool is_near_grid(const cell_grid *grid, const double offset[3]) {
  return vector_length(offset) < 0x1p60 * grid->unit;
}

void line_nodes_read(const double *places, size_t count, uint32_t first_sum, const step_conditions *conditions,
                     subdomain *local) {
  workspace *space = &local->space;
  sensor_point *points = heap_allocate(count, sizeof *points);
  uint32_t placed = 0;
  for (size_t k = 0; k < count; k++, places += 3) {
    points[placed] = (sensor_point){.kind = POINT_OF_LINE, .sum = first_sum + (uint32_t)k * NODE_SUMS};
    placed += is_near_grid(&space->context.grid, places) && place_point(local, places, &points[placed]);
  }
  const uint32_t first = local->sensor_points;
  workspace_upload(space, space->context.buffers.sensor_points + first, points, placed * sizeof *points);
  free(points);
  if (placed) workspace_run(space, CALL(read_sensor_points, *conditions), first, first + placed);
}
