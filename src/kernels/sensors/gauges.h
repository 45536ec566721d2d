/* Gauges, and sensors of volume and discharge. */
#pragma once

#include "kernels/sensors/line_nodes.h"
#include "kernels/sensors/probes.h"
#include "kernels/zones/lookup.h"

/* A point with more wall than this around it tells nothing of the water. */
#define GAUGE_BURIED 0.9F

/* The share of the space between the walls that liquid fills. It is a half on the free surface. */
SHARED_INLINE float gauge_liquid(const point_sums *sums) {
  return sums->wall > GAUGE_BURIED ? 0 : (sums->fluid - sums->gas) / (1 - sums->wall);
}

/* Over a half where the wire runs through a solid, but not where it runs along one. There the wall is all on one side,
 * with a first moment of a tenth of the support if the wire is on its face. */
SHARED_INLINE float gauge_solid(sph_context sph, const point_sums *sums, const float up[3]) {
  const float side_weight = 7;
  float squared = 0, along = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const float offset = sums->wall_offset[axis] * sph.constants->minus_inverse_support;
    squared += offset * offset;
    along += offset * up[axis];
  }
  const float solid = sums->wall - side_weight * sqrtf(MAX(squared - along * along, 0));
  return sums->wall > GAUGE_BURIED ? sums->wall : solid;
}

/* Only values near a half place a boundary. Cutting off the others makes most readings equal to their neighbours. */
SHARED_INLINE float gauge_saturate(float share) { return MIN(MAX(share, 0.15F), 0.85F); }

SHARED_INLINE wire_reading gauge_read(const kernel_context *context, sph_context sph, const sensor_point *point,
                                      const point_sums *sums) {
  float up[3], weight = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    up[axis] = point->body == NO_BODY ? (float)(axis == 2) : (float)context->buffers.bodies[point->body].axes[axis][2];
    weight -= sums->density * sph.conditions->gravity[axis] * up[axis];
  }
  const float liquid = gauge_liquid(sums), solid = gauge_solid(sph, sums, up);
  const bool has_head = liquid > 0.5F && solid > 0 && weight > 0;
  const wire_reading reading = {gauge_saturate(liquid), gauge_saturate(solid), has_head ? sums->pressure / weight : 0};
  return reading;
}

/* Item: a sensor point. A gauge's keeps its reading, and the others add theirs to their sums. */
SHARED_INLINE void read_sensor_points(const kernel_context *context, const step_conditions *conditions, uint32_t item) {
  sensor_point *point = &context->buffers.sensor_points[item];
  const sph_context sph = sph_of(context, conditions, ANY_TERMS);
  const point_sums sums = sensor_interpolate(context, sph, point);
  if (point->kind == POINT_OF_PROBE) {
    probe_read(context, sph, point, &sums);
  } else if (point->kind == POINT_OF_GAUGE) {
    point->reading = gauge_read(context, sph, point, &sums);
  } else {
    const float wetness = MIN(MAX(2 * gauge_liquid(&sums) - 0.5F, 0), 1);
    if (point->kind == POINT_OF_LINE)
      line_node_read(context, sph, point, &sums, wetness, sums.wall > GAUGE_BURIED);
    else
      sums_add(context, point->sum, exact_term(wetness));
  }
}

typedef struct {
  uint32_t first_sum; /* of the first zone */
  float last_dt;
} zone_sensor_arguments;

/* Item: an owned particle. A volume counts it; a section adds its speed over c0^2, weighted by a tent. */
SHARED_INLINE void read_zone_sensors(const kernel_context *context, const zone_sensor_arguments *arguments,
                                     uint32_t index) {
  record state = context->buffers.records[index];
  if (record_is_wall(&state)) return;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    state.velocity[axis] = context_velocity(context, index, &state, arguments->last_dt, axis);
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
