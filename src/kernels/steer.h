/* What the case imposes on particles, after a force pass has integrated them and before they go to other ranks. */
#pragma once

#include "kernels/bodies.h"
#include "kernels/forces.h"
#include "kernels/openings.h"

SHARED_INLINE float steer_damping_rate(const flow_zone *zone, const int64_t position[3]) {
  float share = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const float to_low = 1 - (float)(position[axis] - zone->low[axis]) * zone->scale[axis];
    const float to_high = 1 - (float)(zone->high[axis] - position[axis]) * zone->scale[axis];
    if (zone->sides >> 2 * axis & 1) share = MAX(share, to_low);
    if (zone->sides >> 2 * axis & 2) share = MAX(share, to_high);
  }
  return zone->strength * share * share;
}

/* For a fluid particle. Returns whether it has put it on a new course, whose drift is yet to be reported. */
SHARED_INLINE bool steer_fluid(const stage_data *data, uint32_t index, record *written) {
  const cell_place place = cell_decode(data, data->buffers.cells[index]);
  if (!zones_are_near(data, ZONE_INLET, ZONE_DAMPING, &place)) return false;
  const record mine = data->records[index];
  int64_t position[3];
  zones_unwrap(data, &place, mine.position, position);
  if (openings_steer(data, &place, position, &mine, written)) return true;
  float rate = 0;
  for (const flow_zone *zone = zones_from(data, ZONE_DAMPING); zone < zones_from(data, ZONE_DAMPING + 1); zone++)
    if (zone_holds(zone, position)) rate = fmaxf(rate, steer_damping_rate(zone, position));
  if (rate == 0) return false;
  /* Implicit, so that no strength is too great for the step. */
  const float kept = 1 / (1 + rate * (stage_predicts(data) ? data->dt / 2 : data->dt));
  UNROLLED
  for (int axis = 0; axis < 3; axis++) written->velocity[axis] *= kept;
  return false;
}

/* Item: an owned particle. */
SHARED_INLINE void stage_steer(const stage_data *data, uint32_t index) {
  record *written = &stage_written(data)[index];
  if (data->settling > 0) {
    if (record_is_wall(written)) return;
    const float kept = stage_predicts(data) ? 1 : 1 - data->settling;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) written->velocity[axis] *= kept;
  }
  if (record_moves(written))
    bodies_carry(data, index, stage_predicts(data), written);
  else if (data->zone_starts[ZONE_VOLUME] == 0 || record_is_wall(written) || !steer_fluid(data, index, written))
    return;
  if (stage_predicts(data)) return;
  const record state = *written;
  const particle_lanes next = record_splat(&state);
  lane_bits references[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) references[axis] = lanes_splat_bits(references_along(data, axis)[index]);
  forces_report_travel(data, TERM_STRETCH, references, lanes_all(true), &next);
}
