/* The pass over the walls: each takes its pressure, and a no-slip wall its mirrored velocity, from the fluid around it.
 * It writes in place, as a wall's list holds only fluid. */
#pragma once

#include "kernels/bodies/rigid.h"
#include "kernels/classic/views.h"
#include "physics/wall_pressure.h"

SHARED_INLINE void extrapolate_wall_pressure(const kernel_context *context, const step_conditions *conditions,
                                             uint32_t first, term_set loop_terms) {
  const sph_context sph = sph_of(context, conditions, loop_terms);
  const lane_mask walls = wall_lanes(context, first);
  if (!(sph.terms & WALL_PASS_TERMS) || !lanes_mask_bits(walls)) return;
  neighbor_walk walk;
  walk_begin(&walk, context, first, walls);
  if (walk.length == 0) return; /* dry: the force pass has left their pressure at zero */
  record_lanes wall = records_load(&context->buffers.records[first]);
  flow_lanes flow = ZEROED;
  lanes *inertial = flow.gradient;
  if (context->physics.moving) body_inertial_gradient(context, first, inertial);
  wall_sums sums = ZEROED;
  WALK_BATCHES(walk, count) {
    WALK_EACH(k, count) {
      const record_lanes fluid = walk_record(&walk, context, k);
      wall_add(sph, &wall, inertial, &fluid, &sums);
    }
  }
  if (sph.terms & TERM_DUMMY_WALLS) {
    wall_set_pressure(sph, &sums, &wall);
    records_store(&context->buffers.records[first], &wall, walls);
  }
  if (!(sph.terms & WALL_AUXILIARY_TERMS)) return;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    flow.mirror_velocity[axis] = wall.velocity[axis] - wall_mean(&sums, sums.velocity[axis]);
  flow_store(&context->buffers.auxiliary_flow[first], &flow, walls);
}
