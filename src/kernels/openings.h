/* The fluid in and beside inlets and outlets. docs/open-boundaries.md has the method. */
#pragma once

#include "kernels/record_lanes.h"
#include "kernels/zones.h"
#include "physics/wall.h"

/* Means over the fluid on one side of a particle: the head as continued to it, and the speed along the heading. */
typedef struct {
  float weight, head, speed;
} side_means;

/* `side` is 1 for downstream and -1 for upstream. A neighbour abreast has no weight, and gains it smoothly. */
SHARED_INLINE side_means openings_look(const stage_data *data, const flow_zone *zone, const cell_place *place,
                                       const record *mine, float side) {
  const physics_constants *physics = &data->physics;
  const particle_lanes self = record_splat(mine);
  side_means sums = {0, 0, 0};
  for (uint32_t run = 0; run < cell_run_count(data, place); run++) {
    const uint32_t end = cell_run_end(data, place, run);
    for (uint32_t near = cell_run_start(data, place, run); near < end; near++) {
      const record theirs = data->records[near];
      float offset[3];
      UNROLLED
      for (int axis = 0; axis < 3; axis++)
        offset[axis] = (float)(int32_t)(theirs.position[axis] - mine->position[axis]);
      const float ahead = -side * zones_along(zone, offset) * physics->minus_inverse_support;
      if (ahead <= 0 || record_is_wall(&theirs)) continue;
      const particle_lanes other = record_splat(&theirs);
      pair_geometry pair;
      pair_measure(physics, TERM_STRETCH, &self, &other, &pair);
      const float weight = ahead * lanes_first(kernel_shape_at(physics, physics->terms, pair.distance_squared));
      sums.weight += weight;
      sums.head += weight * lanes_first(wall_common_head(physics, physics->terms, &pair, &other, NULL));
      sums.speed += weight * zones_along(zone, theirs.velocity);
    }
  }
  const float total = MAX(sums.weight, 1e-30F);
  const side_means means = {sums.weight, sums.head / total, sums.speed / total};
  return means;
}

/* Moves `mine` along the heading, and gives it a speed that way. */
SHARED_INLINE record openings_convey(const stage_data *data, const flow_zone *zone, const record *mine, double metres,
                                     float speed) {
  record state = *mine;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    state.position[axis] += (uint32_t)llrint(zone->heading[axis] * metres / grid_unit_along(&data->grid, axis));
    state.velocity[axis] = (float)zone->heading[axis] * speed;
  }
  return state;
}

/* The pressure is that of `own_head` of the particle's own fluid and `common_head` of the walls', and never negative.
 */
SHARED_INLINE void openings_press(const physics_constants *physics, float own_head, float common_head, record *state) {
  particle_lanes item = record_splat(state);
  const state_law law = state_law_of(physics, physics->terms, &item);
  const float head = own_head + common_head / lanes_first(particle_property(physics, physics->terms, &item,
                                                                            physics->relative_density));
  item.density_deviation = state_density_deviation(&law, lanes_splat(MAX(head, 0)));
  state_press(physics, physics->terms, &item);
  state->density_deviation = lanes_first(item.density_deviation);
  state->pressure_term = lanes_first(item.pressure_term);
}

/* From the inlet's nearest point, in units; returns its square. */
SHARED_INLINE float openings_gap(const cell_grid *grid, const flow_zone *inlet, const int64_t position[3],
                                 float gap[3]) {
  float across[3], radius_squared = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int64_t image = zones_image(grid, inlet, axis, position);
    gap[axis] = (float)(image - MIN(MAX(image, inlet->low[axis]), inlet->high[axis]));
    across[axis] = inlet->heading[axis] ? 0 : (float)(image - inlet->mark[axis]);
    radius_squared += across[axis] * inlet->scale[axis] * across[axis] * inlet->scale[axis];
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    if (radius_squared > 1 && !inlet->heading[axis]) gap[axis] = across[axis] * (1 - 1 / sqrtf(radius_squared));
  return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
}

/* For fluid beside an inlet. The inlet's rear seems to draw away without end, which must not suck it in. Returns
 * whether it was held back. */
SHARED_INLINE bool openings_fend_off(const physics_constants *physics, const flow_zone *inlet, const float gap[3],
                                     float gap_squared, const record *mine, record *written) {
  const float share_squared = gap_squared * physics->minus_inverse_support * physics->minus_inverse_support;
  if (share_squared >= 1 || zones_along(inlet, gap) > 0) return false;
  if (written->density_deviation < 0) openings_press(physics, 0, 0, written);
  const float clearance = 0.1F; /* of the kernel's radius */
  if (share_squared >= clearance * clearance) return false;
  float moved = 0, speed = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    moved += gap[axis] * (float)(int32_t)(written->position[axis] - mine->position[axis]);
    speed += gap[axis] * written->velocity[axis];
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    written->position[axis] -= (uint32_t)(int32_t)(gap[axis] * (MIN(moved, 0) / gap_squared));
    written->velocity[axis] -= gap[axis] * (MIN(speed, 0) / gap_squared);
  }
  return true;
}

/* A particle in an outlet that has no fluid upstream is left free, so that spray falls and the last water drains.
 * While the water is repacked no opening has a speed yet, and an outlet holds it as a closed inlet does. */
SHARED_INLINE bool openings_steer(const stage_data *data, const cell_place *place, const int64_t position[3],
                                  const record *mine, record *written) {
  const physics_constants *physics = &data->physics;
  const flow_zone *zone = zones_from(data, ZONE_INLET), *outlets = zones_from(data, ZONE_OUTLET);
  const flow_zone *end = zones_from(data, ZONE_OUTLET + 1);
  bool is_held = false;
  for (; zone < outlets; zone++) {
    float gap[3];
    const float gap_squared = openings_gap(&data->grid, zone, position, gap);
    if (gap_squared == 0) break;
    is_held |= openings_fend_off(physics, zone, gap, gap_squared, mine, written);
  }
  while (zone >= outlets && zone < end && !zone_holds(zone, position)) zone++;
  if (zone == end) return is_held;
  const side_means means = openings_look(data, zone, place, mine, zone < outlets ? 1 : -1);
  if (zone < outlets || data->settling > 0) {
    *written = openings_convey(data, zone, mine, zone->travel, zone->speed);
    openings_press(physics, 0, means.head, written);
    return true;
  }
  if (means.weight == 0) return is_held;
  const float speed = MAX(means.speed, 0);
  *written = openings_convey(data, zone, mine, speed * (physics->is_verlet ? data->dt : data->dt / 2), speed);
  const float still =
      zone->has_level ? physics->head_per_unit[2] * physics->stretch[2] * (float)(position[2] - zone->level) : 0;
  openings_press(physics, still * (1 + still / (2 * physics->sound_speed_squared)), zone->head, written);
  return true;
}
