/* The momentum and continuity equations, put together from their terms. docs/classic.md has them as formulas. */
#pragma once

#include "physics/terms/artificial_viscosity.h"
#include "physics/terms/continuity.h"
#include "physics/terms/density_diffusion.h"
#include "physics/terms/gradient_correction.h"
#include "physics/terms/laminar_viscosity.h"
#include "physics/terms/lennard_jones.h"
#include "physics/terms/pressure.h"
#include "physics/terms/shifting.h"
#include "physics/terms/sub_particle_stress.h"
#include "physics/terms/xsph.h"

/* Sums over the neighbours, without their constant factors. A "force" is per unit mass, and lacks gradient_scale. */
typedef struct {
  lanes force[3], divergence, xsph[3];
  diffusion_sums diffusion;
  shifting_sums shifting;
} rate_sums;

typedef struct {
  lanes acceleration[3];
  lanes density_rate; /* of the density deviation */
  lanes transport[3]; /* what XSPH and shifting add to the velocity that the particle moves with */
} particle_rates;

/* The force of `b`, fluid or wall, on `a`. The load on a wall is the opposite of it: see kernels/classic/wall_loads.h.
 */
SHARED_INLINE void momentum_add(sph_context sph, const sph_pair *pair, lanes force[3]) {
  const lanes pressure = pressure_force(sph, pair);
  lanes radial = artificial_viscosity_add(sph, pair, sph.terms & TERM_CORRECTION ? lanes_splat(0) : pressure);
  if (sph.terms & TERM_LENNARD_JONES) radial += lennard_jones_force(sph, pair);
  lanes_add_scaled(force, radial, pair->geometry.r);
  if (sph.terms & TERM_LAMINAR) laminar_viscosity_add(sph, pair, force);
  if (sph.terms & TERM_CORRECTION) {
    const corrected_gradient corrected = correction_apply(pair);
    correction_add_pressure(pair, &corrected, pressure, force);
    if (sph.terms & TERM_SPS) sps_add(sph, pair, corrected.mean, force);
  } else if (sph.terms & TERM_SPS) {
    sps_add(sph, pair, pair->geometry.r, force);
  }
}

SHARED_INLINE void rates_add(sph_context sph, const sph_pair *pair, rate_sums *sums) {
  momentum_add(sph, pair, sums->force);
  continuity_add(sph, pair, &sums->divergence);
  if (sph.terms & DIFFUSION_TERMS) diffusion_add(sph, pair, &sums->diffusion);
  if (sph.terms & TERM_XSPH) xsph_add(sph, pair, sums->xsph);
  if (sph.terms & TERM_SHIFTING) shifting_add(sph, pair, &sums->shifting);
}

/* A wall does not accelerate. */
SHARED_INLINE particle_rates rates_total(sph_context sph, const particle_view *a, const rate_sums *sums) {
  const lanes scale = lanes_splat(sph.constants->gradient_scale);
  particle_rates rates = ZEROED;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    rates.acceleration[axis] =
        lanes_unless(a->is_wall, lanes_fma(sums->force[axis], scale, lanes_splat(sph.conditions->gravity[axis])));
  const lanes diffusion = diffusion_total(&sums->diffusion, a->is_wall);
  rates.density_rate = lanes_fma(diffusion, lanes_splat(sph.constants->diffusion), -sums->divergence) * scale;
  if (sph.terms & TERM_XSPH) xsph_total(sph, sums->xsph, rates.transport);
  if (sph.terms & TERM_SHIFTING) rates.density_rate += shifting_total(sph, a, &sums->shifting, rates.transport);
  return rates;
}
