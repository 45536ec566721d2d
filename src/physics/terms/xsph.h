/* Monaghan's XSPH: a particle moves with a velocity that is nearer to the mean of its neighbours'. */
#pragma once

#include "physics/pair.h"

SHARED_INLINE void xsph_add(sph_context sph, const sph_pair *pair, lanes sum[3]) {
  const lanes weight = kernel_value(sph.terms, pair->one_minus_q) * pair->phase_weight;
  lanes_add_scaled(sum, lanes_unless(pair->b.is_wall, weight), pair->geometry.v);
}

SHARED_INLINE void xsph_total(sph_context sph, const lanes sum[3], lanes transport[3]) {
  lanes_add_scaled(transport, lanes_splat(-sph.constants->xsph), sum);
}
