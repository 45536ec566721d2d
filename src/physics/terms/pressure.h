/* The pressure gradient, (p_a / rho_a^2 + p_b / rho_b^2) grad W. */
#pragma once

#include "physics/pair.h"

/* A dummy wall never pulls, and it pushes back a particle that comes too near whatever that particle's pressure. */
SHARED_INLINE lanes pressure_at_dummy_wall(sph_context sph, lanes pressure, lanes one_minus_q) {
  const lanes intrusion = lanes_max(one_minus_q - sph.constants->penalty_onset, lanes_splat(0));
  return lanes_fma(intrusion * intrusion, lanes_splat(sph.constants->penalty_stiffness),
                   lanes_max(pressure, lanes_splat(0)));
}

/* The force on `a`, per unit of r. */
SHARED_INLINE lanes pressure_force(sph_context sph, const sph_pair *pair) {
  const particle_view *a = &pair->a, *b = &pair->b;
  lanes pressure = a->pressure_term + pair->geometry.pressure_term_b;
  if (sph.terms & TERM_MULTIPHASE) { /* keeps the interface sharp */
    const lanes magnitudes = lanes_abs(a->pressure_term) + lanes_abs(pair->geometry.pressure_term_b);
    pressure += lanes_unless(b->is_wall | lanes_same(a->tag, b->tag), magnitudes * sph.constants->interface_repulsion);
  }
  if (sph.terms & TERM_DUMMY_WALLS)
    pressure = lanes_select(b->is_wall, pressure_at_dummy_wall(sph, pressure, pair->one_minus_q), pressure);
  if (sph.terms & TERM_LENNARD_JONES) pressure = lanes_unless(b->is_wall, pressure);
  return pressure * pair->grad_kernel * pair->phase_weight;
}
