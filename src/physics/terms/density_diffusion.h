/* The density diffusion terms. They differ in psi, the difference of density that diffuses, which is scaled so that all
 * have the same factor. None acts across a wall. */
#pragma once

#include "physics/equation_of_state.h"
#include "physics/pair.h"

typedef struct {
  lanes flux;
  lanes nearest_wall; /* the greatest 1 - q of a wall, for Colagrossi's term */
} diffusion_sums;

SHARED_INLINE lanes diffusion_psi(sph_context sph, const sph_pair *pair) {
  const particle_view *a = &pair->a;
  const pair_geometry *geometry = &pair->geometry;
  if (sph.terms & TERM_BREZZI) {
    const lanes pressures = pressure_from_term(geometry->pressure_term_b, geometry->density_deviation_b) -
                            pressure_from_term(a->pressure_term, a->density_deviation);
    const lanes density = 1 + 0.5F * (a->density_deviation + geometry->density_deviation_b);
    const lanes rise = pair_add_rise(geometry, sph.conditions->hydrostatic_pressure_gradient, lanes_splat(0));
    return lanes_fma(rise, density, pressures) * sph.conditions->brezzi_scale;
  }
  lanes psi = geometry->density_deviation_b - a->density_deviation;
  if (sph.terms & (TERM_FOURTAKAS | TERM_FERRARI)) psi = pair_add_hydrostatic_density(sph, a, geometry, psi);
  if (sph.terms & TERM_FERRARI) psi *= (1 - pair->one_minus_q) * sph.constants->ferrari_scale;
  if (sph.terms & TERM_ANTUONO)
    psi += 0.5F * (lanes_dot(a->flow.gradient, geometry->r) + lanes_dot(pair->b.flow.gradient, geometry->r));
  return sph.terms & TERM_MULTIPHASE ? psi * a->sound_speed : psi;
}

/* Between two fluids it is the pressure that diffuses, over their mean impedance. Without this nothing would damp a
 * lone particle of one in the other. The part that hydrostatics explains, wherever between the two particles the
 * interface lies, does not diffuse. `rise` is g . r. */
SHARED_INLINE lanes diffusion_interface_psi(sph_context sph, const particle_view *a, const particle_view *b,
                                            lanes rise) {
  const lanes rise_a = rise * a->rest_density, rise_b = rise * b->rest_density;
  const lanes jump = a->rest_density * pressure_from_term(a->pressure_term, a->density_deviation) -
                     b->rest_density * pressure_from_term(b->pressure_term, b->density_deviation);
  const lanes hydrostatic = lanes_min(lanes_max(jump, lanes_min(rise_a, rise_b)), lanes_max(rise_a, rise_b));
  const lanes impedances = a->rest_density * a->sound_speed + b->rest_density * b->sound_speed;
  return lanes_divide(2 * (hydrostatic - jump), impedances * sph.constants->sound_speed_squared);
}

SHARED_INLINE void diffusion_add(sph_context sph, const sph_pair *pair, diffusion_sums *sums) {
  lanes psi = diffusion_psi(sph, pair);
  if (sph.terms & TERM_MULTIPHASE) {
    const lanes rise = pair_add_rise(&pair->geometry, sph.conditions->hydrostatic_pressure_gradient, lanes_splat(0));
    psi = lanes_select(view_is_same_phase(&pair->a, &pair->b), psi,
                       diffusion_interface_psi(sph, &pair->a, &pair->b, rise));
  }
  if (sph.terms & TERM_COLAGROSSI)
    sums->nearest_wall = lanes_max(sums->nearest_wall, lanes_only(pair->b.is_wall, pair->one_minus_q));
  else
    psi = lanes_unless(pair->b.is_wall, psi);
  sums->flux = lanes_fma(psi, pair->laplacian_weight, sums->flux);
}

/* A wall's density does not diffuse. Colagrossi's term is off wherever the support holds a wall. */
SHARED_INLINE lanes diffusion_total(const diffusion_sums *sums, lane_mask is_wall) {
  return lanes_unless(is_wall | lanes_less(lanes_splat(0), sums->nearest_wall), sums->flux);
}
