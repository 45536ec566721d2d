/* Where a particle is, as told by its kernel sums: on the free surface, submerged, or touching a wall. */
#pragma once

#include "physics/standard/neighbor.h"

/* The empty share of the support, in that of a particle on a flat free surface. */
SHARED_INLINE lanes exposure_of(sph_context sph, lanes kernel_sum) {
  const lattice_constants *lattice = &sph.constants->lattice;
  return (lattice->full_sum - kernel_sum) * (1 / lattice->half_sum);
}

/* Takes a kernel_sum_pair, and is false for one of a new or a held particle. */
SHARED_INLINE lane_mask exposure_is_surface(sph_context sph, lanes fluid_sum, lanes wall_sum) {
  const lanes exposure = exposure_of(sph, fluid_sum + lanes_abs(wall_sum));
  return lanes_less(lanes_splat(0), fluid_sum) & lanes_less(lanes_splat(0.5F), exposure);
}

/* 0 on the free surface, and 1 from the second layer down. */
SHARED_INLINE lanes exposure_enclosure(sph_context sph, lanes kernel_sum) {
  return lanes_ramp(exposure_of(sph, kernel_sum), 0.5F, 0.25F);
}

/* How much of a wall's force acts, from 0 to 1. A wall enters the support while there is still air before it, so it
 * acts only once it is nearly as close as at rest, or the gap has filled. */
SHARED_INLINE lanes exposure_contact(sph_context sph, lanes fluid_sum, lanes wall_sum) {
  const lanes closeness = lanes_ramp(wall_sum * (1 / sph.constants->lattice.half_sum), X_C0, X_C1);
  return lanes_max(closeness, lanes_ramp(exposure_of(sph, fluid_sum + wall_sum), X_C2, X_C3));
}

/* The greatest |rho / rho0 - 1| that a particle can have: none with as few neighbours as a drop that rests on a floor.
 */
SHARED_INLINE lanes exposure_max_deviation(sph_context sph, lanes kernel_sum) {
  const lattice_constants *lattice = &sph.constants->lattice;
  return lanes_max(kernel_sum - (lattice->value_scale + lattice->half_sum), lanes_splat(0));
}
