#include "setup/carried_points.h"

#include "base/heap.h"
#include "setup/period.h"
#include "setup/sensor_points.h"

#include <math.h>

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

static carried_sensor gauge_on(const simulation_case *setup, const scene_sites *scene, size_t body,
                               const double position[3], double top, uint64_t sum) {
  const double bed = sensor_bed_in(setup, scene, position);
  return (carried_sensor){.body = (uint32_t)body,
                          .sum = (uint32_t)sum,
                          .is_upright = !stands_on(setup, body, position, bed),
                          .position = {position[0], position[1], bed},
                          .points = wire_points(setup, bed, top)};
}

carried_sensor *carried_sensors(const simulation_case *setup, bool of_bodies, size_t *count) {
  carried_sensor *sensors = heap_allocate(setup->body_count + setup->probe_count + setup->gauge_count, sizeof *sensors);
  const sum_starts sums = sensor_sum_starts(setup);
  scene_sites scene = period_scene_make(setup);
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
    if (probe->is_carried)
      sensors[(*count)++] = (carried_sensor){
          (uint32_t)probe->body, sums.probes + (uint32_t)p * PROBE_SUMS, true, false, {at[0], at[1], at[2]}, 1};
  }
  for (size_t g = 0; g < setup->gauge_count && !of_bodies; g++) {
    const sensor_spec *gauge = &setup->gauges[g];
    if (gauge->is_carried)
      sensors[(*count)++] = gauge_on(setup, &scene, gauge->body, gauge->position, INFINITY, sums.gauges + g);
  }
  scene_sites_release(&scene);
  return sensors;
}

uint64_t carried_point_room(const simulation_case *setup) {
  if (setup->body_count == 0) return 0;
  uint64_t wires = 0, probes = 0;
  for (size_t b = 0; b < setup->body_count; b++) wires += setup->bodies[b].has_level_gauge;
  for (size_t g = 0; g < setup->gauge_count; g++) wires += setup->gauges[g].is_carried;
  for (size_t p = 0; p < setup->probe_count; p++) probes += setup->probes[p].is_carried;
  return probes + wires * wire_points(setup, setup->domain_min[2] - setup->model.deltap, INFINITY);
}
