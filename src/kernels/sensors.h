/* Probes, gauges, and sensors of volume and discharge. */
#pragma once

#include "kernels/record_lanes.h"
#include "kernels/sums.h"
#include "kernels/zones.h"
#include "physics/wall.h"

/* Kernel-weighted sums around a point. `fluid`, `wall` and `gas`, which is part of `fluid`, are volume fractions. */
typedef struct {
  float fluid, wall, gas, head, velocity[3];
} point_sums;

SHARED_INLINE point_sums sensors_interpolate(const stage_data *data, const sensor_point *point) {
  const record at = {{point->position[0], point->position[1], point->position[2]}, 0, {0, 0, 0}, 0};
  const particle_lanes self = record_splat(&at);
  const cell_place place = cell_decode(data, point->cell);
  point_sums sums = {0, 0, 0, 0, {0, 0, 0}};
  const physics_constants *physics = &data->physics;
  const float densest_gas = 0.1F;
  for (uint32_t run = 0; run < cell_run_count(data, &place); run++) {
    const uint32_t end = cell_run_end(data, &place, run);
    for (uint32_t index = cell_run_start(data, &place, run); index < end; index++) {
      const record state = data->records[index];
      const particle_lanes other = record_splat(&state);
      pair_geometry pair;
      pair_measure(&data->physics, TERM_STRETCH, &self, &other, &pair);
      const float weight =
          lanes_first(kernel_shape_at(physics, physics->terms, pair.distance_squared)) * physics->kernel_scale;
      if (record_is_wall(&state)) {
        sums.wall += weight;
      } else if (weight > 0) {
        sums.fluid += weight;
        sums.head += weight * lanes_first(wall_common_head(physics, physics->terms, &pair, &other, NULL));
        if (lanes_first(particle_property(physics, physics->terms, &other, physics->relative_density)) < densest_gas)
          sums.gas += weight;
        UNROLLED
        for (int axis = 0; axis < 3; axis++) sums.velocity[axis] += weight * state.velocity[axis];
      }
    }
  }
  return sums;
}

/* 0 to 1. The surface is where fluid fills half of the space that walls leave; a lone drop never fills a quarter. */
SHARED_INLINE float sensors_wetness(const point_sums *sums, float wet) {
  const float inside_wall = 0.9F;
  if (sums->wall > inside_wall) return 0;
  const float wetness = 2 * wet / (1 - sums->wall) - 0.5F;
  return MIN(MAX(wetness, 0), 1);
}

/* Item: a sensor point. A probe's head and velocity are over c0^2. */
SHARED_INLINE void stage_sense(const stage_data *data, uint32_t item) {
  const sensor_point *point = &data->buffers.sensor_points[item];
  const point_sums sums = sensors_interpolate(data, point);
  if (sums.fluid == 0) return;
  if (!point->is_probe) {
    sums_add(data, point->sum, exact_term(sensors_wetness(&sums, sums.fluid - sums.gas)));
    return;
  }
  /* Above the surface the hydrostatic continuation would read as suction, and a wall feels none. */
  const bool is_in_open_water = sensors_wetness(&sums, sums.fluid) >= 0.5F && sums.wall < 0.25F;
  const float head = is_in_open_water ? sums.head : MAX(sums.head, 0);
  const double scale = 1.0 / sums.fluid / data->physics.sound_speed_squared;
  sums_add(data, point->sum + SUM_PRESSURE, exact_term(head * scale));
  UNROLLED
  for (uint32_t axis = 0; axis < 3; axis++)
    sums_add(data, point->sum + SUM_VELOCITY + axis, exact_term(sums.velocity[axis] * scale));
}

/* Item: an owned particle. A volume counts it; a section adds its speed over c0^2, weighted by a tent. */
SHARED_INLINE void stage_sense_flow(const stage_data *data, uint32_t index) {
  const record state = data->records[index];
  if (record_is_wall(&state)) return;
  const cell_place place = cell_decode(data, data->buffers.cells[index]);
  int64_t position[3];
  zones_unwrap(data, &place, state.position, position);
  for (uint32_t number = data->zone_starts[ZONE_VOLUME]; number < data->zone_starts[ZONE_KINDS]; number++) {
    const flow_zone *zone = &data->buffers.zones[number];
    const bool is_section = number >= data->zone_starts[ZONE_SECTION];
    int64_t image[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      image[axis] = is_section && zone->heading[axis] ? zones_image(&data->grid, zone, axis, position) : position[axis];
    if (!zone_holds(zone, image)) continue;
    const double tent = 1 - fabs((double)zone_past_mark(zone, image) * zones_along(zone, zone->scale));
    const double flow = tent * zones_along(zone, state.velocity) / data->physics.sound_speed_squared;
    sums_add(data, data->first_zone_sum + number, exact_term(is_section ? flow : 1));
  }
}
