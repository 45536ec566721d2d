/* What a frame's optional fields show of the LANES particles from `first`. */
#pragma once

#include "kernels/full.h"

SHARED_INLINE lanes describe_neighbors(const stage_data *data, uint32_t first, const particle_lanes *self) {
  lanes count = lanes_splat(0);
  neighbor_walk walk;
  walk_begin(&walk, data, first, owned_lanes(data, first));
  WALK_ALL(walk, k) {
    const particle_lanes other = walk_neighbor(&walk, data->records, k);
    pair_geometry pair;
    pair_measure(&data->physics, TERM_STRETCH, self, &other, &pair);
    const lanes nearness = lanes_min(pair.distance_squared, kernel_falloff(&data->physics, pair.distance_squared));
    count += lanes_only(lanes_less(lanes_splat(0), nearness), lanes_splat(1));
  }
  return count;
}

/* Leaves a flow_description and a rate_description in `transit`. */
SHARED_INLINE void stage_describe(const stage_data *data, uint32_t first) {
  const unsigned terms = data->physics.terms;
  const particle_profile self = profile_load(data, terms, terms, NULL, first);
  const gradient_sums sums = gradients_sum(data, first, terms | TERM_SPS, &self);
  const flow_gradients flow = gradients_total(&data->physics, &sums);
  const lane_mask is_surface = flow.is_surface & lanes_not(self.is_wall);
  const lanes length = lanes_max(lanes_sqrt(lanes_dot(sums.outward, sums.outward)), lanes_splat(1));
  note_lanes told;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    told.at[axis] = lanes_unless(self.is_wall, flow.velocity[last][next] - flow.velocity[next][last]);
    told.at[4 + axis] = lanes_only(is_surface, lanes_divide(sums.outward[axis], length));
  }
  told.at[3] = lanes_only(is_surface, lanes_splat(1));
  told.at[7] = describe_neighbors(data, first, &self.state);
  record *to = (record *)data->buffers.staging + (first - data->staging_first);
  notes_store(to, &told, owned_lanes(data, first));

  const full_sums forces = full_sum(data, first, &self);
  const particle_rates rates = pair_total(&data->physics, &forces.basic, self.is_wall);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) told.at[axis] = rates.acceleration[axis];
  told.at[3] = lanes_only(forces_active_lanes(data, first, terms, self.is_wall), rates.density_deviation);
  notes_store(to + STAGING_PARTICLES, &told, owned_lanes(data, first));
}
