/* The sub-particle-scale (SPS) turbulent stress of Dalrymple and Rogers (2006). */
#pragma once

#include "physics/pair.h"

/* A particle's stress, times rho0 / rho^2. */
SHARED_INLINE tensor sps_stress(const physics_constants *constants, lanes density_deviation,
                                const tensor *doubled_strain, lanes shear_rate) {
  const lanes eddy_viscosity = shear_rate * constants->eddy_length_squared;
  const lanes mean_strain = tensor_trace(doubled_strain) * (constants->is_2d ? 1.0F / 2 : 1.0F / 3);
  const lanes turbulent_pressure = shear_rate * shear_rate * (2.0F / 3 * constants->isotropic_length_squared);
  const tensor viscous = tensor_scaled(doubled_strain, eddy_viscosity);
  const tensor isotropic = tensor_diagonal(-eddy_viscosity * mean_strain - turbulent_pressure);
  const tensor stress = tensor_sum(&viscous, &isotropic);
  return tensor_scaled(&stress, lanes_divide(lanes_splat(1), density_deviation + 1));
}

/* Its divergence. `direction` is r, or the corrected r. A wall takes on the stress of `a`. */
SHARED_INLINE void sps_add(sph_context sph, const sph_pair *pair, const lanes direction[3], lanes force[3]) {
  const tensor stress_b = tensor_select(pair->b.is_wall, &pair->a.stress, &pair->b.stress);
  const tensor stress = tensor_sum(&pair->a.stress, &stress_b);
  lanes traction[3];
  tensor_apply(&stress, direction, traction);
  lanes_add_scaled(force, lanes_unless(view_is_free_slip(sph, &pair->b), -pair->grad_kernel * pair->phase_weight),
                   traction);
}
