/* What walls take from the fluid before the forces. It is written in place: a wall's list holds only fluid. */
#pragma once

#include "kernels/bodies.h"
#include "kernels/notes.h"
#include "physics/wall.h"

typedef struct {
  lanes weight, head, velocity[3];
} wall_sums;

SHARED_INLINE void walls_add(const physics_constants *constants, unsigned terms, const particle_lanes *self,
                             const lanes *inertia, particle_lanes other, wall_sums *sums) {
  pair_geometry pair;
  pair_measure(constants, TERM_STRETCH, self, &other, &pair);
  const lanes weight = lanes_unless(particle_is_wall(&other), kernel_shape_at(constants, terms, pair.distance_squared));
  sums->weight += weight;
  sums->head = lanes_fma(weight, wall_common_head(constants, terms, &pair, &other, inertia), sums->head);
  if (!(terms & TERM_NO_SLIP)) return;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    sums->velocity[axis] = lanes_fma(weight, other.velocity[axis], sums->velocity[axis]);
}

SHARED_INLINE void walls_update(const stage_data *data, uint32_t first, unsigned terms, bool accelerates) {
  const lane_mask walls = wall_lanes(data, first);
  if (!lanes_set(walls)) return;
  neighbor_walk walk;
  walk_begin(&walk, data, first, walls);
  if (walk.length == 0) return;
  particle_lanes self = records_load(&data->records[first]);
  const lanes zero = lanes_splat(0);
  lanes inertia[3] = {zero, zero, zero};
  if (accelerates) bodies_inertia(data, first, inertia);
  wall_sums sums = {zero, zero, {zero, zero, zero}};
  for (uint32_t done = 0; done < walk.length; done += WALK_BATCH) {
    const uint32_t count = walk_fetch(&walk, done);
    WALK_EACH(k, count)
    walls_add(&data->physics, terms, &self, accelerates ? inertia : NULL, walk_neighbor(&walk, data->records, k),
              &sums);
  }
  if (terms & TERM_DUMMY_WALLS) {
    wall_set_head(&data->physics, terms, &self, wall_mean(sums.head, sums.weight));
    records_store(&data->records[first], &self, walls);
  }
  if (!(terms & WALL_NOTE_TERMS)) return;
  flow_notes notes = {{inertia[0], inertia[1], inertia[2]}, zero, zero, {zero, zero, zero}};
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    notes.mirrored_velocity[axis] = 2 * self.velocity[axis] - wall_mean(sums.velocity[axis], sums.weight);
  notes_store_flow(data, first, &notes, walls);
}

/* For fixed dummy walls with BASIC_TERMS. */
SHARED_INLINE void stage_wall_pressure(const stage_data *data, uint32_t first) {
  walls_update(data, first, TERM_DUMMY_WALLS, false);
}
