/* The velocity's divergence, in the continuity equation. It is never corrected: the density would no longer follow from
 * the positions, and the fluid would slowly lose volume. */
#pragma once

#include "physics/pair.h"

SHARED_INLINE void continuity_add(sph_context sph, const sph_pair *pair, lanes *divergence) {
  lanes v_dot_r = pair->geometry.v_dot_r * pair->phase_weight;
  if (sph.terms & TERM_LENNARD_JONES) v_dot_r = lanes_unless(pair->b.is_wall, v_dot_r);
  *divergence = lanes_fma(v_dot_r, pair->grad_kernel, *divergence);
}
