/* Monaghan's (1994) 12-6 repulsion, which takes the place of a wall's pressure. */
#pragma once

#include "physics/pair.h"

/* The force on `a`, per unit of r. */
SHARED_INLINE lanes lennard_jones_force(sph_context sph, const sph_pair *pair) {
  const lanes range = lanes_splat(sph.constants->repulsion_range_squared);
  const lanes second = lanes_divide(range, lanes_max(pair->geometry.r_squared, range * 0.25F)); /* (r0 / r)^2 */
  const lanes sixth = second * second * second;
  return lanes_only(pair->b.is_wall, lanes_max(sixth - 1, lanes_splat(0)) * sixth * second * sph.constants->repulsion);
}
