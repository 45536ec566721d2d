/* What one neighbour adds to a particle's acceleration and density rate. docs/method.md has the equations.
 * A particle paired with itself adds nothing, and neither does one beyond the support. */
#pragma once

#include "physics/kernel.h"
#include "physics/particle_lanes.h"

typedef struct {
  lanes offset[3], velocity[3]; /* the particle's less the neighbour's; the velocity only for TERM_LAMINAR */
  lanes distance_squared;
  lanes parting; /* velocity . offset */
  lanes other_term, other_density_deviation;
} pair_geometry;

/* The two slow operations of a pair. */
typedef struct {
  lanes falloff;
  lanes softening; /* 1 / ((rho + other rho) / rho0 * (r^2 + eta^2)), shared by both viscosities and the diffusion */
} pair_weights;

/* Sums without their common factor. */
typedef struct {
  lanes force[3], expansion, diffusion;
  lanes wall_contact; /* the greatest falloff of a wall neighbour */
} pair_sums;

SHARED_INLINE pair_sums pair_no_sums(void) {
  const lanes zero = lanes_splat(0);
  const pair_sums sums = {{zero, zero, zero}, zero, zero, zero};
  return sums;
}

SHARED_INLINE lanes pair_offset(const physics_constants *constants, unsigned terms, lane_bits from, lane_bits to,
                                int axis) {
  const lanes offset = lanes_from_signed(to - from);
  return terms & TERM_STRETCH ? offset * constants->stretch[axis] : offset;
}

SHARED_INLINE void pair_measure(const physics_constants *constants, unsigned terms, const particle_lanes *self,
                                const particle_lanes *other, pair_geometry *pair) {
  lanes velocity[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    pair->offset[axis] = pair_offset(constants, terms, other->position[axis], self->position[axis], axis);
    velocity[axis] = self->velocity[axis] - other->velocity[axis];
    if (terms & TERM_LAMINAR) pair->velocity[axis] = velocity[axis];
  }
  pair->distance_squared = lanes_dot(pair->offset, pair->offset);
  pair->parting = lanes_dot(velocity, pair->offset);
  pair->other_term = other->pressure_term;
  pair->other_density_deviation = other->density_deviation;
}

SHARED_INLINE pair_weights pair_weigh(const physics_constants *constants, const particle_lanes *self,
                                      const pair_geometry *pair) {
  const lanes spread =
      (self->density_deviation + 2 + pair->other_density_deviation) * (pair->distance_squared + constants->softening);
  const pair_weights weights = {kernel_falloff(constants, pair->distance_squared),
                                lanes_divide(lanes_splat(1), spread)};
  return weights;
}

/* base + gradient . offset */
SHARED_INLINE lanes pair_along(const pair_geometry *pair, const float gradient[3], lanes base) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) base = lanes_fma(pair->offset[axis], lanes_splat(gradient[axis]), base);
  return base;
}

/* A dummy wall never pulls, and it pushes back a particle that comes too near whatever that particle's pressure. */
SHARED_INLINE lanes pair_dummy_wall_pressure(const physics_constants *constants, lanes pressure, lanes falloff) {
  const lanes intrusion = lanes_max(falloff - constants->guard_falloff, lanes_splat(0));
  return lanes_fma(intrusion * intrusion, lanes_splat(constants->guard_stiffness), lanes_max(pressure, lanes_splat(0)));
}

/* Monaghan's artificial viscosity, less the softening. */
SHARED_INLINE lanes pair_damping(const physics_constants *constants, const pair_geometry *pair) {
  return lanes_min(pair->parting, lanes_splat(0)) * constants->artificial_viscosity;
}

/* For BASIC_TERMS. physics/full_pair.h puts the same parts together with all the options. */
SHARED_INLINE void pair_add(const physics_constants *constants, unsigned terms, const particle_lanes *self,
                            const pair_geometry *pair, const pair_weights *weights, pair_sums *sums) {
  const lane_mask with_wall = lanes_odd(lanes_bits(pair->other_term));
  const lanes gradient = kernel_gradient_shape(terms, weights->falloff);
  const lanes softened = gradient * weights->softening;
  const lanes laplacian = softened * pair->distance_squared;

  lanes pressure = self->pressure_term + pair->other_term;
  if (terms & TERM_DUMMY_WALLS)
    pressure = lanes_select(with_wall, pair_dummy_wall_pressure(constants, pressure, weights->falloff), pressure);
  const lanes push = lanes_fma(pair_damping(constants, pair), softened, pressure * gradient);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    sums->force[axis] = lanes_fma(push, pair->offset[axis], sums->force[axis]);
    if (terms & TERM_LAMINAR)
      sums->force[axis] = lanes_fma(laplacian * constants->laminar_viscosity, pair->velocity[axis], sums->force[axis]);
  }
  sums->expansion = lanes_fma(pair->parting, gradient, sums->expansion);

  lanes contrast = pair->other_density_deviation - self->density_deviation;
  if (terms & TERM_FOURTAKAS)
    contrast = lanes_unless(with_wall, pair_along(pair, constants->density_deviation_per_unit, contrast));
  if (terms & (TERM_FOURTAKAS | TERM_COLAGROSSI)) sums->diffusion = lanes_fma(contrast, laplacian, sums->diffusion);
  if (terms & TERM_COLAGROSSI)
    sums->wall_contact = lanes_max(sums->wall_contact, lanes_only(with_wall, weights->falloff));
}

typedef struct {
  lanes acceleration[3], density_deviation;
} particle_rates;

/* A wall does not accelerate, and its density does not diffuse. */
SHARED_INLINE particle_rates pair_total(const physics_constants *constants, const pair_sums *sums, lane_mask is_wall) {
  particle_rates rates;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    rates.acceleration[axis] =
        lanes_unless(is_wall, lanes_fma(sums->force[axis], lanes_splat(constants->gradient_scale),
                                        lanes_splat(constants->gravity[axis])));
  const lane_mask near_wall = lanes_less(lanes_splat(0), sums->wall_contact);
  const lanes diffusion = lanes_unless(is_wall | near_wall, sums->diffusion);
  rates.density_deviation =
      lanes_fma(diffusion, lanes_splat(constants->diffusion), -sums->expansion) * constants->gradient_scale;
  return rates;
}
