/* Water between solids that close on it. A last layer of particles cannot thin as water does, so it would be crushed
 * and hold the solids apart. docs/method.md has the rule. */
#pragma once

#include "physics/standard/neighbor.h"

/* Over the wall particles in a support, each times its volume. u is the wall's velocity less the particle's. */
typedef struct {
  float value, weight, normal[3]; /* Sw, the sum of F, and Nw */
  float velocity[3], approach;    /* the sums of F u and of F u . r */
  float compression;              /* the last, over the fluid too */
} gap_sums;

/* For a pair that is the same in every lane. */
SHARED_INLINE void gap_add(sph_context sph, const neighbor_pair *pair, gap_sums *sums) {
  const float volume = lanes_first(neighbor_wall_volume(pair));
  const float weight = volume * lanes_first(neighbor_weight(sph, pair)), of_fluid = lanes_first(pair->weight);
  sums->value += volume * lanes_first(kernel_value(0, pair->one_minus_q)) * sph.constants->lattice.value_scale;
  sums->weight += weight;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const float r = lanes_first(pair->r[axis]), u = -lanes_first(pair->u[axis]);
    sums->normal[axis] += weight * r;
    sums->velocity[axis] += weight * u;
    sums->approach += weight * u * r;
    sums->compression += (weight + of_fluid) * u * r;
  }
}

/* The share of the support that walls fill on opposite sides. In a corner their normals add up, and it is small. */
SHARED_INLINE float gap_confinement(const lattice_constants *lattice, const gap_sums *sums) {
  const float *normal = sums->normal;
  return (sums->value - sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2])) /
         lattice->full_sum;
}

/* How fast Sw grows at a point that moves with the walls' mean velocity, 1/s. It is 0 within any one rigid body. */
SHARED_INLINE float gap_closing_rate(const lattice_constants *lattice, const gap_sums *sums) {
  const float *normal = sums->normal, *velocity = sums->velocity;
  const float of_mean = (velocity[0] * normal[0] + velocity[1] * normal[1] + velocity[2] * normal[2]) / sums->weight;
  return (sums->approach - of_mean) * lattice->inverse_spacing;
}

/* How much of that growth in a step does not compress the particle: what the water's outflow does not make up for. It
 * is at most the `pressure`, in rho0 c^2, so that the outflow leaves no suction behind. */
SHARED_INLINE float gap_relief(const lattice_constants *lattice, const gap_sums *sums, float pressure, float dt) {
  const float growth = MIN(gap_closing_rate(lattice, sums), sums->compression * lattice->inverse_spacing) * dt;
  const float share = lanes_first(lanes_ramp(lanes_splat(gap_confinement(lattice, sums)), GAP_ONSET, NARROW_GAP));
  return share * MAX(MIN(growth, pressure), 0);
}

/* The walls leave less room than the particle takes with no other beside it. Pressure pushes no water into such a gap,
 * so none follows a particle that is removed from it. */
SHARED_INLINE bool gap_has_no_room(const lattice_constants *lattice, const gap_sums *sums) {
  return (1 - gap_confinement(lattice, sums)) * lattice->full_sum < LEAST_ROOM * lattice->value_scale;
}
