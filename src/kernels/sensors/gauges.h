/* Probes, gauges, and sensors of volume and discharge. */
#pragma once

#include "kernels/neighbors/record_lanes.h"

#include "kernels/zones/lookup.h"
#include "physics/wall_pressure.h"

/* Kernel-weighted sums around a point. `fluid`, `wall` and `gas`, which is part of `fluid`, are volume fractions. */
typedef struct {
  float fluid, wall, gas, pressure, velocity[3];
} point_sums;

SHARED_INLINE point_sums sensor_interpolate(const kernel_context *context, sph_context sph, const sensor_point *point) {
  const record at = {{point->position[0], point->position[1], point->position[2]}, 0, {0, 0, 0}, 0};
  const record_lanes a = record_splat(&at);
  const cell_location location = cell_decode(context, point->cell);
  point_sums sums = {0, 0, 0, 0, {0, 0, 0}};

  const float densest_gas = 0.1F;
  for (uint32_t run = 0; run < cell_run_count(context, &location); run++) {
    const uint32_t end = cell_run_end(context, &location, run);
    for (uint32_t index = cell_run_start(context, &location, run); index < end; index++) {
      const record state = context->buffers.records[index];
      const record_lanes b = record_splat(&state);
      pair_geometry pair;
      pair_measure(sph, &a, &b, &pair);
      const float weight = lanes_first(pair_kernel_value(sph, &pair)) * sph.constants->kernel_scale;
      if (record_is_wall(&state)) {
        sums.wall += weight;
      } else if (weight > 0) {
        sums.fluid += weight;
        sums.pressure += weight * lanes_first(pressure_extrapolate(sph, &pair, NULL));
        if (lanes_first(material_property(sph, sph.constants->relative_density, tag_of(b.pressure_term))) < densest_gas)
          sums.gas += weight;
        UNROLLED
        for (int axis = 0; axis < 3; axis++) sums.velocity[axis] += weight * state.velocity[axis];
      }
    }
  }
  return sums;
}

/* 0 to 1. The surface is where fluid fills half of the space that walls leave; a lone drop never fills a quarter. */
SHARED_INLINE float sensor_wetness(const point_sums *sums, float wet) {
  const float inside_wall = 0.9F;
  if (sums->wall > inside_wall) return 0;
  const float wetness = 2 * wet / (1 - sums->wall) - 0.5F;
  return MIN(MAX(wetness, 0), 1);
}

/* Item: a sensor point. A probe's p / rho0 and velocity are over c0^2. */
SHARED_INLINE void read_sensor_points(const kernel_context *context, const step_conditions *conditions, uint32_t item) {
  const sensor_point *point = &context->buffers.sensor_points[item];
  const point_sums sums = sensor_interpolate(context, sph_of(context, conditions, ANY_TERMS), point);
  if (sums.fluid == 0) return;
  if (!point->is_probe) {
    sums_add(context, point->sum, exact_term(sensor_wetness(&sums, sums.fluid - sums.gas)));
    return;
  }
  /* Above the surface the hydrostatic continuation would read as suction, and a wall feels none. */
  const bool is_in_open_water = sensor_wetness(&sums, sums.fluid) >= 0.5F && sums.wall < 0.25F;
  const float pressure = is_in_open_water ? sums.pressure : MAX(sums.pressure, 0);
  const double scale = 1.0 / sums.fluid / context->physics.sound_speed_squared;
  sums_add(context, point->sum + SUM_PRESSURE, exact_term(pressure * scale));
  UNROLLED
  for (uint32_t axis = 0; axis < 3; axis++)
    sums_add(context, point->sum + SUM_VELOCITY + axis, exact_term(sums.velocity[axis] * scale));
}

typedef struct {
  uint32_t first_sum; /* of the first zone */
} zone_sensor_arguments;

/* Item: an owned particle. A volume counts it; a section adds its speed over c0^2, weighted by a tent. */
SHARED_INLINE void read_zone_sensors(const kernel_context *context, const zone_sensor_arguments *arguments,
                                     uint32_t index) {
  const record state = context->buffers.records[index];
  if (record_is_wall(&state)) return;
  const cell_location location = cell_decode(context, context->buffers.cells[index]);
  int64_t position[3];
  zone_unwrap(context, &location, state.position, position);
  for (uint32_t number = context->zone_starts[ZONE_VOLUME]; number < context->zone_starts[ZONE_KINDS]; number++) {
    const flow_zone *zone = &context->buffers.zones[number];
    const bool is_section = number >= context->zone_starts[ZONE_SECTION];
    int64_t image[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      image[axis] =
          is_section && zone->heading[axis] ? zone_nearest_image(&context->grid, zone, axis, position) : position[axis];
    if (!zone_holds(zone, image)) continue;
    const double tent = 1 - fabs((double)zone_past_mark(zone, image) * zone_along_flow(zone, zone->scale));
    const double flow = tent * zone_along_flow(zone, state.velocity) / context->physics.sound_speed_squared;
    sums_add(context, arguments->first_sum + number, exact_term(is_section ? flow : 1));
  }
}
