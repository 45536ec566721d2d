/* The pass over the fluid that finds its gradients, and stores what the forces need of them. */
#pragma once

#include "kernels/classic/views.h"
#include "physics/gradients.h"
#include "physics/terms/laminar_viscosity.h"
#include "physics/terms/sub_particle_stress.h"

/* Of the neighbours' auxiliary fields it reads only the walls', which this pass leaves alone. */
SHARED_INLINE gradient_sums gradients_sum(const kernel_context *context, sph_context sph, bool of_velocity,
                                          uint32_t first, const record_lanes *own) {
  particle_view a;
  view_of_record(sph, own, &a);
  gradient_sums sums = ZEROED;
  neighbor_walk walk;
  walk_begin(&walk, context, first, fluid_lanes(context, first));
  WALK_ALL(walk, k) {
    const record_lanes neighbor = walk_record(&walk, context, k);
    pair_geometry pair;
    pair_measure(sph, own, &neighbor, &pair);
    particle_view b;
    view_of_neighbor(sph, &pair, &b);
    if (of_velocity) view_load_auxiliaries(context, sph.terms & TERM_NO_SLIP, &walk, k, &b);
    gradients_add(sph, of_velocity, &a, &b, &pair, &sums);
  }
  return sums;
}

SHARED_INLINE void compute_gradients(const kernel_context *context, const step_conditions *conditions, uint32_t first,
                                     term_set loop_terms) {
  const sph_context sph = sph_of(context, conditions, loop_terms);
  const device_buffers *buffers = &context->buffers;
  const lane_mask fluid = fluid_lanes(context, first);
  if (!(sph.terms & GRADIENT_PASS_TERMS) || !lanes_mask_bits(fluid)) return;
  const record_lanes own = records_load(&buffers->records[first]);
  const gradient_sums sums = gradients_sum(context, sph, sph.terms & (TERM_RHEOLOGY | TERM_SPS), first, &own);
  const flow_gradients gradients = gradients_total(sph.constants, &sums);
  tensor strain;
  const lanes shear_rate = gradients_strain(&gradients, &strain);
  if (sph.terms & FLUID_AUXILIARY_TERMS) {
    flow_lanes flow = ZEROED;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) flow.gradient[axis] = gradients.density[axis];
    if (sph.terms & TERM_RHEOLOGY) flow.viscosity = rheology_viscosity(sph, tag_of(own.pressure_term), shear_rate);
    flow.is_surface = lanes_only(gradients.is_surface, lanes_splat(1));
    flow_store(&buffers->auxiliary_flow[first], &flow, fluid);
  }
  if (sph.terms & TERM_SPS) {
    const tensor stress = sps_stress(sph.constants, own.density_deviation, &strain, shear_rate);
    tensor_store(&buffers->stress[first], &stress, fluid);
  }
  if (sph.terms & TERM_CORRECTION) {
    const tensor half = tensor_scaled(&gradients.correction, lanes_splat(0.5F));
    tensor_store(&buffers->correction[first], &half, fluid);
  }
}
