/* What solver/sealing.h needs to know of the fluid after a step. */
#pragma once

#include "kernels/context.h"
#include "kernels/neighbors/record_lanes.h"
#include "physics/standard/density.h"

/* The sums are of integers, so that their order does not matter. MAX_PARTICLES of them fit. */
enum { SEALING_DEVIATION_STEPS = 1 << 28, SEALING_COMPLIANCE_STEPS = 1 << 8 };

/* Item: a batch, of the records that the force pass has written. */
SHARED_INLINE void sum_sealing(const kernel_context *context, const step_conditions *conditions, uint32_t batch) {
  const sph_context sph = sph_of(context, conditions, ANY_TERMS);
  uint64_t on_surface = 0, deviation = 0, compliance = 0;
  for (uint32_t index = batch_first(batch), end = batch_end(context, batch); index < end; index += SLICE_PARTICLES) {
    const record state = context->buffers.records[index];
    if (record_is_wall(&state)) continue;
    const lane_bits tag = tag_of(lanes_splat(state.pressure_term));
    const float at_start = lanes_first(material_property(sph, sph.constants->lattice_deviation, tag));
    on_surface += float_bits(state.pressure_term) >> SURFACE_BIT & 1;
    deviation += (uint64_t)llrintf((state.density_deviation - at_start) * (float)SEALING_DEVIATION_STEPS);
    compliance += (uint64_t)llrintf(lanes_first(density_compliance(sph, tag)) * (float)SEALING_COMPLIANCE_STEPS);
  }
  sealing_sums *sums = &context->buffers.counters->sealing;
  atomic_add_wide(&sums->on_surface, on_surface);
  atomic_add_wide(&sums->deviation, deviation);
  atomic_add_wide(&sums->compliance, compliance);
}
