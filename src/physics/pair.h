/* A particle `a` and its neighbour `b`: what all terms share. As in the papers, r = x_a - x_b and v = v_a - v_b.
 * r is in grid units, v in m/s, and q is |r| over the kernel's support. physics/constants.c folds the units into each
 * term's coefficient. A particle paired with itself adds nothing to any sum, and neither does a neighbour beyond the
 * support. */
#pragma once

#include "physics/particle_view.h"
#include "physics/smoothing_kernel.h"

/* All that is needed of the two records. */
typedef struct {
  lanes r[3];
  lanes v[3]; /* the force pass gives it only to RELATIVE_VELOCITY_TERMS, and it may be NaN for others */
  lanes r_squared, v_dot_r;
  lanes pressure_term_b, density_deviation_b;
} pair_geometry;

SHARED_INLINE lanes pair_separation(sph_context sph, lane_bits a, lane_bits b, int axis) {
  const lanes r = lanes_from_signed(a - b);
  return sph.terms & TERM_PERIODIC ? r * sph.constants->stretch[axis] : r;
}

/* Pairs and views are filled member by member, because GCC copies a whole structure of vectors through memory. */
SHARED_INLINE void pair_measure(sph_context sph, const record_lanes *a, const record_lanes *b, pair_geometry *pair) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    pair->r[axis] = pair_separation(sph, a->position[axis], b->position[axis], axis);
    pair->v[axis] = a->velocity[axis] - b->velocity[axis];
  }
  pair->r_squared = lanes_dot(pair->r, pair->r);
  pair->v_dot_r = lanes_dot(pair->v, pair->r);
  pair->pressure_term_b = b->pressure_term;
  pair->density_deviation_b = b->density_deviation;
}

SHARED_INLINE void pair_copy(const pair_geometry *from, bool with_velocity, pair_geometry *to) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    to->r[axis] = from->r[axis];
    if (with_velocity) to->v[axis] = from->v[axis];
  }
  to->r_squared = from->r_squared;
  to->v_dot_r = from->v_dot_r;
  to->pressure_term_b = from->pressure_term_b;
  to->density_deviation_b = from->density_deviation_b;
}

SHARED_INLINE lanes pair_one_minus_q(sph_context sph, const pair_geometry *pair) {
  const lanes scale = lanes_splat(sph.constants->minus_inverse_support);
  return lanes_max(lanes_fma(lanes_sqrt(pair->r_squared), scale, lanes_splat(1)), lanes_splat(0));
}

SHARED_INLINE lanes pair_kernel_value(sph_context sph, const pair_geometry *pair) {
  return kernel_value(sph.terms, pair_one_minus_q(sph, pair));
}

/* base + gradient . r */
SHARED_INLINE lanes pair_add_rise(const pair_geometry *pair, const float gradient[3], lanes base) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) base = lanes_fma(pair->r[axis], lanes_splat(gradient[axis]), base);
  return base;
}

/* `base`, plus the density deviation of `a` less that of `b`, were they the same fluid at rest. */
SHARED_INLINE lanes pair_add_hydrostatic_density(sph_context sph, const particle_view *a, const pair_geometry *pair,
                                                 lanes base) {
  if (!(sph.terms & TERM_MULTIPHASE)) return pair_add_rise(pair, sph.conditions->hydrostatic_density_gradient, base);
  const lanes rise = pair_add_rise(pair, sph.conditions->hydrostatic_density_gradient, lanes_splat(0));
  return base + lanes_divide(rise, a->sound_speed * a->sound_speed);
}

/* The relative velocity that shears the pair: a no-slip wall shows its mirrored one, and a free-slip wall keeps up. */
SHARED_INLINE void pair_shear_velocity(sph_context sph, const particle_view *b, const pair_geometry *pair,
                                       lanes shear[3]) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    shear[axis] = pair->v[axis];
    if (sph.terms & TERM_NO_SLIP)
      shear[axis] -= lanes_only(material_is_in(sph.constants->no_slip, b->tag), b->flow.mirror_velocity[axis]);
    shear[axis] = lanes_unless(view_is_free_slip(sph, b), shear[axis]);
  }
}

/* A pair with the factors that the terms of the momentum and continuity equations have in common. They lack
 * gradient_scale, which multiplies the finished sums. For example, the Laplacian of f at `a` is
 *
 *     4 gradient_scale / unit * sum of laplacian_weight * (f_b - f_a)
 *
 * where one factor of 2 is Brookshaw's, and the other makes the mean of the two densities from their sum. */
typedef struct {
  particle_view a, b;
  pair_geometry geometry;
  lanes one_minus_q, grad_kernel; /* F, of grad W = -F r, without its constant */
  lanes softened;                 /* F rho0 / ((rho_a + rho_b) (r^2 + eta^2)) */
  lanes laplacian_weight;         /* softened times r^2 */
  lanes phase_weight;             /* 2 rho0_b / (rho0_a + rho0_b): two fluids act as one of their harmonic mean */
} sph_pair;

/* One pressure cannot stand for two fluids, so among several a passive wall continues that of `a`. */
SHARED_INLINE void pair_continue_into_wall(sph_context sph, const particle_view *a, const particle_view *b,
                                           pair_geometry *pair) {
  const lanes inertial = sph.terms & TERM_WALL_INERTIA ? lanes_dot(b->flow.gradient, pair->r) : lanes_splat(0);
  const lanes rise = lanes_divide(pair_add_rise(pair, sph.conditions->hydrostatic_pressure_gradient, inertial),
                                  a->density_deviation + 1);
  pair->pressure_term_b = lanes_select(b->is_wall, a->pressure_term - rise, pair->pressure_term_b);
  pair->density_deviation_b = lanes_select(b->is_wall, a->density_deviation, pair->density_deviation_b);
}

/* Completes a pair that has its two views and its geometry. */
SHARED_INLINE void pair_weigh(sph_context sph, sph_pair *pair) {
  const particle_view *a = &pair->a, *b = &pair->b;
  pair_geometry *geometry = &pair->geometry;
  pair->phase_weight = lanes_splat(1);
  if (sph.terms & TERM_MULTIPHASE)
    pair->phase_weight = lanes_divide(2 * b->rest_density, a->rest_density + b->rest_density);
  if (sph.terms & TERM_MULTIPHASE && sph.terms & PASSIVE_WALL_TERMS) {
    pair_continue_into_wall(sph, a, b, geometry);
    pair->phase_weight = lanes_select(b->is_wall, lanes_splat(1), pair->phase_weight);
  }
  const lanes densities = a->density_deviation + 2 + geometry->density_deviation_b;
  pair->one_minus_q = pair_one_minus_q(sph, geometry);
  pair->grad_kernel = kernel_gradient(sph.terms, pair->one_minus_q);
  pair->softened =
      pair->grad_kernel * lanes_divide(lanes_splat(1), densities * (geometry->r_squared + sph.constants->softening));
  pair->laplacian_weight = pair->softened * geometry->r_squared;
}
