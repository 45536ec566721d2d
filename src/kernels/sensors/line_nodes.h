/* The water at the nodes of mooring lines. */
#pragma once

#include "kernels/sensors/interpolation.h"

/* `wetness` runs from 0 in air to 1 in liquid. The velocity is over c0^2, as a probe's is. */
SHARED_INLINE void line_node_read(const kernel_context *context, sph_context sph, const sensor_point *point,
                                  const point_sums *sums, float wetness, bool is_buried) {
  if (is_buried) sums_add(context, point->sum + SUM_NODE_BURIED, exact_term(1));
  if (wetness == 0) return;
  const float density = MIN(sums->density / (sums->fluid - sums->gas), 1);
  const double scale = 1.0 / sph.constants->sound_speed_squared;
  sums_add(context, point->sum + SUM_NODE_DENSITY, exact_term(wetness * density));
  UNROLLED
  for (uint32_t axis = 0; axis < 3; axis++)
    sums_add(context, point->sum + SUM_NODE_VELOCITY + axis, exact_term(sums->velocity[axis] * scale / sums->fluid));
}
