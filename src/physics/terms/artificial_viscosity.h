/* Monaghan's artificial viscosity, which acts between particles that approach each other. */
#pragma once

#include "physics/pair.h"

/* Adds it to `radial`, a force on `a` per unit of r. */
SHARED_INLINE lanes artificial_viscosity_add(sph_context sph, const sph_pair *pair, lanes radial) {
  lanes strength = lanes_min(pair->geometry.v_dot_r, lanes_splat(0)) * sph.constants->artificial_viscosity;
  if (sph.terms & TERM_MULTIPHASE) strength *= pair->phase_weight * lanes_min(pair->a.sound_speed, pair->b.sound_speed);
  return lanes_fma(lanes_unless(view_is_free_slip(sph, &pair->b), strength), pair->softened, radial);
}
