/* The greatest values of a step, from which the next step's length and the next rebuild follow. */
#pragma once

#include "kernels/neighbors/cells.h"
#include "physics/pair.h"

SHARED_INLINE void raise_maximum(uint32_t *maximum, lane_mask chosen, lanes value) {
  atomic_raise(maximum, lanes_max_bits(lanes_magnitude(lanes_only(chosen, value))));
}

/* The speed at the step's end, and the displacement from the reference position, both then and `look_ahead` seconds
 * later. */
SHARED_INLINE void report_displacement(const kernel_context *context, sph_context sph, float look_ahead,
                                       const lane_bits reference[3], lane_mask chosen, const record_lanes *next) {
  lanes now[3], coming[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const float units = sph.constants->units_per_metre[axis] * sph.constants->stretch[axis];
    /* Not pair_separation(): the standard scheme's loops are compiled without TERM_PERIODIC. */
    now[axis] = lanes_from_signed(next->position[axis] - reference[axis]) * sph.constants->stretch[axis];
    coming[axis] = lanes_fma(next->velocity[axis], lanes_splat(look_ahead * units), now[axis]);
  }
  device_counters *counters = context->buffers.counters;
  raise_maximum(&counters->speed_squared, chosen, lanes_dot(next->velocity, next->velocity));
  raise_maximum(&counters->displacement_squared, chosen, lanes_max(lanes_dot(now, now), lanes_dot(coming, coming)));
}

/* The same for the LANES particles from `first`. */
SHARED_INLINE void report_motion(const kernel_context *context, sph_context sph, float look_ahead, uint32_t first,
                                 lane_mask chosen, const record_lanes *next) {
  lane_bits reference[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) reference[axis] = lanes_load_bits(&references_along(context, axis)[first]);
  report_displacement(context, sph, look_ahead, reference, chosen, next);
}
