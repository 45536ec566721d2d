/* The density filter's pass, from the records into the spare records. */
#pragma once

#include "kernels/classic/views.h"
#include "physics/density_filter.h"
#include "physics/equation_of_state.h"

SHARED_INLINE void filter_density(const kernel_context *context, const step_conditions *conditions, uint32_t first) {
  const sph_context sph = sph_of(context, conditions, ANY_TERMS);
  record_lanes own = records_load(&context->buffers.records[first]);
  particle_view a;
  view_of_record(sph, &own, &a);
  filter_sums sums = ZEROED;
  neighbor_walk walk;
  walk_begin(&walk, context, first, fluid_lanes(context, first));
  WALK_ALL(walk, k) {
    const record_lanes neighbor = walk_record(&walk, context, k);
    pair_geometry pair;
    pair_measure(sph, &own, &neighbor, &pair);
    particle_view b;
    view_of_neighbor(sph, &pair, &b);
    filter_add(sph, &a, &b, &pair, &sums);
  }
  own.density_deviation += lanes_unless(a.is_wall, filter_total(sph, &sums));
  eos_apply(sph, &own);
  records_store(&context->buffers.spare_records[first], &own, owned_lanes(context, first));
}
