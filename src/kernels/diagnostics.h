/* What both schemes' passes for a frame's optional arrays share. They leave their results in the staging buffer. */
#pragma once

#include "kernels/neighbors/walk.h"
#include "physics/pair.h"

typedef struct {
  step_conditions conditions;
  uint32_t first_staged; /* the particle that the first slot stands for */
  float last_dt;
  bool has_optional_arrays; /* or else only the walls' pressure is wanted */
} diagnostic_arguments;

/* Member by member as in a particle_diagnostics. */
typedef struct {
  lanes vorticity[3], is_surface, normal[3], neighbors, acceleration[3], density_rate, wall_pressure;
} diagnostic_lanes;

/* Those within the support. */
SHARED_INLINE lanes count_neighbors(const kernel_context *context, sph_context sph, uint32_t first,
                                    const record_lanes *own) {
  lanes count = lanes_splat(0);
  neighbor_walk walk;
  walk_begin(&walk, context, first, owned_lanes(context, first));
  WALK_ALL(walk, k) {
    const record_lanes b = walk_record(&walk, context, k);
    pair_geometry pair;
    pair_measure(sph, own, &b, &pair);
    count +=
        lanes_only(lanes_less(lanes_splat(0), lanes_min(pair.r_squared, pair_one_minus_q(sph, &pair))), lanes_splat(1));
  }
  return count;
}

SHARED_INLINE void diagnostics_store(const kernel_context *context, const diagnostic_arguments *arguments,
                                     uint32_t first, const diagnostic_lanes *found) {
  const uint32_t owned = lanes_mask_bits(owned_lanes(context, first));
  NOT_UNROLLED
  for (int lane = 0; lane < LANES; lane++) {
    if (!(owned >> lane & 1)) continue;
    particle_diagnostics *to = &context->buffers.staging[first - arguments->first_staged + lane].diagnostics;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
      to->vorticity[axis] = LANE(found->vorticity[axis], lane);
      to->normal[axis] = LANE(found->normal[axis], lane);
      to->acceleration[axis] = LANE(found->acceleration[axis], lane);
    }
    to->is_surface = LANE(found->is_surface, lane);
    to->neighbors = LANE(found->neighbors, lane);
    to->density_rate = LANE(found->density_rate, lane);
    to->wall_pressure = LANE(found->wall_pressure, lane);
  }
}
