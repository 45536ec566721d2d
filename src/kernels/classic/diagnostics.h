/* The classic scheme's pass behind a frame's optional arrays. */
#pragma once

#include "kernels/classic/forces.h"
#include "kernels/classic/gradients.h"
#include "kernels/diagnostics.h"

SHARED_INLINE void compute_diagnostics(const kernel_context *context, const diagnostic_arguments *arguments,
                                       uint32_t first) {
  const sph_context sph = sph_of(context, &arguments->conditions, ANY_TERMS);
  const record_lanes own = records_load(&context->buffers.records[first]);
  const lane_mask is_wall = tag_is_wall(own.pressure_term);
  diagnostic_lanes found = ZEROED;

  const gradient_sums sums = gradients_sum(context, sph, true, first, &own);
  const flow_gradients flow = gradients_total(sph.constants, &sums);
  const lane_mask is_surface = flow.is_surface & lanes_not(is_wall);
  const lanes length = lanes_max(lanes_sqrt(lanes_dot(sums.outward, sums.outward)), lanes_splat(1));
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    found.vorticity[axis] = lanes_unless(is_wall, flow.velocity[last][next] - flow.velocity[next][last]);
    found.normal[axis] = lanes_only(is_surface, lanes_divide(sums.outward[axis], length));
  }
  found.is_surface = lanes_only(is_surface, lanes_splat(1));
  found.neighbors = count_neighbors(context, sph, first, &own);

  const particle_rates rates = forces_find_rates(context, sph, ANY_TERMS, first, &own);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) found.acceleration[axis] = rates.acceleration[axis];
  found.density_rate = lanes_only(integrated_lanes(context, sph, first, is_wall), rates.density_rate);
  diagnostics_store(context, arguments, first, &found);
}
