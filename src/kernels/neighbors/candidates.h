/* The particles around a point that has no list, one at a time. */
#pragma once

#include "kernels/neighbors/cells.h"

/* The index of each particle in the cells around a location. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH_CANDIDATE(context, location, index)                                                                       \
  for (uint32_t run = 0; run < cell_run_count(context, location); run++)                                               \
    for (uint32_t index = cell_run_start(context, location, run), end = cell_run_end(context, location, run);          \
         index < end; index++)
// NOLINTEND(bugprone-macro-parentheses)

/* Tests a candidate without the lanes, which all hold the same number here. Most candidates fail. */
SHARED_INLINE bool candidate_may_reach(sph_context sph, const uint32_t position[3], const record *state) {
  float q_squared = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const float q = (float)(int32_t)(position[axis] - state->position[axis]) * sph.constants->stretch[axis] *
                    sph.constants->minus_inverse_support;
    q_squared += q * q;
  }
  return q_squared < 1.001F;
}
