/* The physical viscosity in the form of Lo and Shao (2002), and its value in a non-Newtonian fluid. */
#pragma once

#include "physics/pair.h"

/* The harmonic mean of the two dynamic viscosities, over the density of `a`. */
SHARED_INLINE lanes laminar_mean_viscosity(const particle_view *a, const particle_view *b) {
  const lanes dynamic_b = b->flow.viscosity * b->rest_density;
  const lanes sum = lanes_max(a->flow.viscosity * a->rest_density + dynamic_b, lanes_splat(1e-30F));
  return lanes_select(b->is_wall, a->flow.viscosity, a->flow.viscosity * lanes_divide(2 * dynamic_b, sum));
}

SHARED_INLINE void laminar_viscosity_add(sph_context sph, const sph_pair *pair, lanes force[3]) {
  const lanes viscosity = sph.terms & (TERM_MULTIPHASE | TERM_RHEOLOGY)
                              ? laminar_mean_viscosity(&pair->a, &pair->b) * sph.constants->laminar_scale
                              : lanes_splat(sph.constants->laminar_viscosity);
  lanes shear[3];
  pair_shear_velocity(sph, &pair->b, &pair->geometry, shear);
  lanes_add_scaled(force, pair->laplacian_weight * viscosity, shear);
}

/* Kinematic: Herschel and Bulkley's law, with the regularisation of Papanastasiou (1987). */
SHARED_INLINE lanes rheology_viscosity(sph_context sph, lane_bits tag, lanes shear_rate) {
  const physics_constants *constants = sph.constants;
  const lanes m = material_property(sph, constants->regularization, tag);
  const lanes m_rate = lanes_max(m * shear_rate, lanes_splat(1e-3F));
  const lanes plastic = material_property(sph, constants->yield_stress, tag) * m *
                        lanes_divide(1 - lanes_exp2(m_rate * -LOG2_OF_E), m_rate);
  const lanes power = lanes_exp2(material_property(sph, constants->flow_index_less_one, tag) *
                                 lanes_log2(lanes_max(shear_rate, lanes_divide(lanes_splat(1), m))));
  return lanes_min(lanes_fma(material_property(sph, constants->consistency, tag), power, plastic),
                   material_property(sph, constants->max_viscosity, tag));
}
