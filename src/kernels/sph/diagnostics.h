/* The pass behind a frame's optional arrays. It leaves each particle's diagnostics in the staging buffer. */
#pragma once

#include "kernels/sph/forces.h"
#include "kernels/sph/gradients.h"

typedef struct {
  step_conditions conditions;
  uint32_t first_staged; /* the particle that the first slot stands for */
} diagnostic_arguments;

/* Those within the support. */
SHARED_INLINE lanes count_neighbors(const kernel_context *context, sph_context sph, uint32_t first,
                                    const record_lanes *own) {
  lanes count = lanes_splat(0);
  neighbor_walk walk;
  walk_begin(&walk, context, first, owned_lanes(context, first));
  WALK_ALL(walk, k) {
    const record_lanes neighbor = walk_record(&walk, context, k);
    pair_geometry pair;
    pair_measure(sph, own, &neighbor, &pair);
    count +=
        lanes_only(lanes_less(lanes_splat(0), lanes_min(pair.r_squared, pair_one_minus_q(sph, &pair))), lanes_splat(1));
  }
  return count;
}

SHARED_INLINE void compute_diagnostics(const kernel_context *context, const diagnostic_arguments *arguments,
                                       uint32_t first) {
  const sph_context sph = sph_of(context, &arguments->conditions, ANY_TERMS);
  const record_lanes own = records_load(&context->buffers.records[first]);
  const lane_mask is_wall = tag_is_wall(own.pressure_term);
  const uint32_t owned = lanes_mask_bits(owned_lanes(context, first));
  staging_slot *slots = context->buffers.staging + (first - arguments->first_staged);
#define STORE(member, value)                                                                                           \
  do {                                                                                                                 \
    const lanes stored = (value);                                                                                      \
    EACH_LANE(lane) if (owned >> lane & 1) slots[lane].diagnostics.member = LANE(stored, lane);                        \
  } while (0)

  const gradient_sums sums = gradients_sum(context, sph, true, first, &own);
  const flow_gradients flow = gradients_total(sph.constants, &sums);
  const lane_mask is_surface = flow.is_surface & lanes_not(is_wall);
  const lanes length = lanes_max(lanes_sqrt(lanes_dot(sums.outward, sums.outward)), lanes_splat(1));
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    STORE(vorticity[axis], lanes_unless(is_wall, flow.velocity[last][next] - flow.velocity[next][last]));
    STORE(normal[axis], lanes_only(is_surface, lanes_divide(sums.outward[axis], length)));
  }
  STORE(is_surface, lanes_only(is_surface, lanes_splat(1)));
  STORE(neighbors, count_neighbors(context, sph, first, &own));

  const particle_rates rates = forces_find_rates(context, sph, ANY_TERMS, first, &own);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) STORE(acceleration[axis], rates.acceleration[axis]);
  STORE(density_rate, lanes_only(integrated_lanes(context, sph, first, is_wall), rates.density_rate));
#undef STORE
}
