/* What one neighbour adds to a particle's rates, with every option. docs/method.md has the equations. */
#pragma once

#include "physics/profile.h"
#include "physics/shifting.h"
#include "physics/state.h"

typedef struct {
  pair_sums basic;
  lanes smoothing[3];
  shifting_sums shifting;
} full_sums;

SHARED_INLINE full_sums full_no_sums(void) {
  const lanes zero = lanes_splat(0);
  const full_sums sums = {pair_no_sums(),
                          {zero, zero, zero},
                          {{zero, zero, zero}, {zero, zero, zero}, {zero, zero, zero}, zero, zero, zero}};
  return sums;
}

typedef struct {
  pair_geometry geometry;
  lanes falloff, gradient, softened;
  lanes lever[3], skew[3]; /* the mean, and half the difference, of the offset as each of the two corrects it */
  lanes share; /* 2 rho0' / (rho0 + rho0'), which makes a pair of two fluids act as one of their harmonic mean */
  lane_mask is_own_medium; /* the neighbour is a wall that takes on the particle's fluid */
} full_pair;

/* One pressure cannot stand for two fluids, so among several a dummy wall continues each particle's own. */
SHARED_INLINE void full_mirror_wall(const physics_constants *constants, unsigned terms, const particle_profile *self,
                                    const particle_profile *wall, lane_mask with_wall, pair_geometry *pair) {
  const lanes inertia =
      terms & TERM_WALL_INERTIA ? lanes_dot(wall->flow.density_deviation_gradient, pair->offset) : lanes_splat(0);
  const lanes rise =
      lanes_divide(pair_along(pair, constants->head_per_unit, inertia), self->state.density_deviation + 1);
  pair->other_term = lanes_select(with_wall, self->state.pressure_term - rise, pair->other_term);
  pair->other_density_deviation = lanes_select(with_wall, self->state.density_deviation, pair->other_density_deviation);
}

/* The notes are half of each particle's matrix. A wall takes the fluid's, and as it never accelerates, has no lever. */
SHARED_INLINE void full_correct(const particle_profile *self, const particle_profile *other, full_pair *pair) {
  lanes mine[3], theirs[3];
  tensor_apply(&self->correction, pair->geometry.offset, mine);
  tensor_apply(&other->correction, pair->geometry.offset, theirs);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const lanes taken = lanes_select(other->is_wall, mine[axis], theirs[axis]);
    pair->lever[axis] = lanes_unless(self->is_wall, mine[axis] + taken);
    pair->skew[axis] = lanes_unless(self->is_wall, mine[axis] - taken);
  }
}

SHARED_INLINE full_pair full_measure(const physics_constants *constants, unsigned terms, const particle_profile *self,
                                     const particle_profile *other) {
  full_pair pair;
  pair_measure(constants, TERM_STRETCH | TERM_LAMINAR, &self->state, &other->state, &pair.geometry);
  pair.is_own_medium = terms & PASSIVE_WALL_TERMS ? other->is_wall : lanes_all(false);
  pair.share = lanes_splat(1);
  if (terms & TERM_FLUIDS) {
    full_mirror_wall(constants, terms, self, other, pair.is_own_medium, &pair.geometry);
    const lanes share = lanes_divide(2 * other->density, self->density + other->density);
    pair.share = lanes_select(pair.is_own_medium, pair.share, share);
  }
  const pair_weights weights = pair_weigh(constants, &self->state, &pair.geometry);
  pair.falloff = weights.falloff;
  pair.gradient = kernel_gradient_shape(terms, weights.falloff);
  pair.softened = pair.gradient * weights.softening;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) pair.lever[axis] = pair.geometry.offset[axis], pair.skew[axis] = lanes_splat(0);
  if (terms & TERM_CORRECTION) full_correct(self, other, &pair);
  return pair;
}

/* Monaghan's (1994) 12-6 repulsion, per unit of offset. */
SHARED_INLINE lanes full_repulsion(const physics_constants *constants, const pair_geometry *pair) {
  const lanes range = lanes_splat(constants->repulsion_range_squared);
  const lanes nearness = lanes_divide(range, lanes_max(pair->distance_squared, range * 0.25F));
  const lanes cubed = nearness * nearness * nearness;
  return lanes_max(cubed - 1, lanes_splat(0)) * cubed * nearness * constants->repulsion;
}

SHARED_INLINE lanes full_pressure(const physics_constants *constants, unsigned terms, const particle_profile *self,
                                  const particle_profile *other, const full_pair *pair) {
  const lanes mine = self->state.pressure_term, theirs = pair->geometry.other_term;
  lanes pressure = mine + theirs;
  if (terms & TERM_FLUIDS) {
    const lanes repulsion = (lanes_abs(mine) + lanes_abs(theirs)) * constants->interface_repulsion;
    pressure += lanes_unless(other->is_wall | lanes_same(self->fluid, other->fluid), repulsion);
  }
  if (terms & TERM_DUMMY_WALLS)
    return lanes_select(other->is_wall, pair_dummy_wall_pressure(constants, pressure, pair->falloff), pressure);
  return terms & TERM_LENNARD_JONES ? lanes_unless(other->is_wall, pressure) : pressure;
}

/* The harmonic mean of the two dynamic viscosities, over the particle's density. */
SHARED_INLINE lanes full_viscosity(unsigned terms, const particle_profile *self, const particle_profile *other) {
  const lanes mine = self->flow.viscosity;
  if (!(terms & (TERM_FLUIDS | TERM_RHEOLOGY))) return mine;
  const lanes theirs = other->flow.viscosity * other->density;
  const lanes mean = mine * lanes_divide(2 * theirs, lanes_max(mine * self->density + theirs, lanes_splat(1e-30F)));
  return lanes_select(other->is_wall, mine, mean);
}

SHARED_INLINE void full_add_force(const physics_constants *constants, unsigned terms, const particle_profile *self,
                                  const particle_profile *other, const full_pair *pair, lanes force[3]) {
  const pair_geometry *geometry = &pair->geometry;
  const lane_mask slips = profile_is_slippery(terms, other);
  const lanes pressing = full_pressure(constants, terms, self, other, pair) * pair->gradient * pair->share;
  lanes push = lanes_unless(slips, pair_damping(constants, geometry)) * pair->softened;
  if (terms & TERM_FLUIDS) push *= pair->share * lanes_min(self->sound_speed, other->sound_speed);
  if (terms & TERM_LENNARD_JONES) push += lanes_only(other->is_wall, full_repulsion(constants, geometry));
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    force[axis] = lanes_fma(pressing, pair->lever[axis], lanes_fma(push, geometry->offset[axis], force[axis]));
  if (terms & TERM_CORRECTION) {
    /* With this each pressure has its own particle's matrix (Bonet and Lok 1999). */
    const lanes step = (self->state.pressure_term - geometry->other_term) * pair->gradient * pair->share;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) force[axis] = lanes_fma(step, pair->skew[axis], force[axis]);
  }
  if (terms & TERM_LAMINAR) {
    const lanes drag =
        pair->softened * geometry->distance_squared * (full_viscosity(terms, self, other) * constants->laminar_scale);
    lanes shear[3];
    profile_shear(terms, self, other, shear);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) force[axis] = lanes_fma(drag, shear[axis], force[axis]);
  }
  if (terms & TERM_SPS) {
    const tensor theirs = tensor_select(other->is_wall, &self->stress, &other->stress);
    const tensor stress = tensor_sum(&self->stress, &theirs);
    lanes traction[3];
    tensor_apply(&stress, pair->lever, traction);
    const lanes weight = lanes_unless(slips, -pair->gradient * pair->share);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) force[axis] = lanes_fma(weight, traction[axis], force[axis]);
  }
}

/* The difference of density that diffuses, scaled so that every scheme has the same factor. */
SHARED_INLINE lanes full_contrast(const physics_constants *constants, unsigned terms, const particle_profile *self,
                                  const particle_profile *other, const full_pair *pair) {
  const pair_geometry *geometry = &pair->geometry;
  const particle_lanes *mine = &self->state;
  lanes contrast = geometry->other_density_deviation - mine->density_deviation;
  if (terms & (TERM_FOURTAKAS | TERM_FERRARI)) contrast += profile_hydrostatic_step(constants, terms, self, geometry);
  if (terms & TERM_FERRARI) contrast *= (1 - pair->falloff) * constants->ferrari_scale;
  if (terms & TERM_ANTUONO)
    contrast += 0.5F * (lanes_dot(self->flow.density_deviation_gradient, geometry->offset) +
                        lanes_dot(other->flow.density_deviation_gradient, geometry->offset));
  if (terms & TERM_BREZZI) {
    const lanes heads = state_head_from_term(geometry->other_term, geometry->other_density_deviation) -
                        state_head_from_term(mine->pressure_term, mine->density_deviation);
    const lanes density = 1 + 0.5F * (mine->density_deviation + geometry->other_density_deviation);
    const lanes imbalance = lanes_fma(pair_along(geometry, constants->head_per_unit, lanes_splat(0)), density, heads);
    return imbalance * constants->brezzi_scale;
  }
  return contrast * self->sound_speed;
}

/* Between two fluids it is the pressure that diffuses, over their mean impedance. Without this nothing would damp a
 * lone particle of one in the other. What hydrostatics explains, wherever between the two the interface lies, is left.
 */
SHARED_INLINE lanes full_interface_contrast(const physics_constants *constants, const particle_profile *self,
                                            const particle_profile *other, const pair_geometry *pair) {
  const lanes rise = pair_along(pair, constants->head_per_unit, lanes_splat(0));
  const lanes mine = rise * self->density, theirs = rise * other->density;
  const lanes step = self->density * state_head_from_term(self->state.pressure_term, self->state.density_deviation) -
                     other->density * state_head_from_term(pair->other_term, pair->other_density_deviation);
  const lanes explained = lanes_min(lanes_max(step, lanes_min(mine, theirs)), lanes_max(mine, theirs));
  const lanes impedances = self->density * self->sound_speed + other->density * other->sound_speed;
  return lanes_divide(2 * (explained - step), impedances * constants->sound_speed_squared);
}

SHARED_INLINE void full_add(const physics_constants *constants, unsigned terms, const particle_profile *self,
                            const particle_profile *other, full_sums *sums) {
  const full_pair pair = full_measure(constants, terms, self, other);
  const pair_geometry *geometry = &pair.geometry;
  pair_sums *basic = &sums->basic;
  full_add_force(constants, terms, self, other, &pair, basic->force);

  /* Never corrected: the density would no longer follow from the positions, and the fluid would slowly lose volume. */
  lanes parting = geometry->parting * pair.share;
  if (terms & TERM_LENNARD_JONES) parting = lanes_unless(other->is_wall, parting);
  basic->expansion = lanes_fma(parting, pair.gradient, basic->expansion);
  if (terms & DIFFUSION_TERMS) {
    lanes contrast = full_contrast(constants, terms, self, other, &pair);
    if (terms & TERM_FLUIDS)
      contrast = lanes_select(profile_is_kin(self, other), contrast,
                              full_interface_contrast(constants, self, other, geometry));
    contrast = lanes_unless(other->is_wall, contrast);
    basic->diffusion = lanes_fma(contrast, pair.softened * geometry->distance_squared, basic->diffusion);
  }
  if (terms & TERM_COLAGROSSI)
    basic->wall_contact = lanes_max(basic->wall_contact, lanes_only(other->is_wall, pair.falloff));

  if (!(terms & (TERM_XSPH | TERM_SHIFTING))) return;
  const lanes shape = kernel_shape(terms, pair.falloff);
  if (terms & TERM_XSPH) {
    const lanes weight = lanes_unless(other->is_wall, shape * pair.share);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      sums->smoothing[axis] = lanes_fma(weight, geometry->velocity[axis], sums->smoothing[axis]);
  }
  if (terms & TERM_SHIFTING)
    shifting_add(constants, other, geometry, pair.share, shape, pair.gradient, &sums->shifting);
}

/* What XSPH and shifting add to the velocity that a particle moves with. Returns the rate of excess that goes with it.
 */
SHARED_INLINE lanes full_transport(const physics_constants *constants, unsigned terms, const particle_profile *self,
                                   const full_sums *sums, lanes transport[3]) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++) transport[axis] = sums->smoothing[axis] * -constants->xsph;
  return terms & TERM_SHIFTING ? shifting_total(constants, self, &sums->shifting, transport) : lanes_splat(0);
}
