/* Particles on their way to and from the host. */
#pragma once

#include "kernels/neighbors/cells.h"
#include "kernels/neighbors/record_lanes.h"
#include "physics/equation_of_state.h"

/* The item of these kernels is a slot of the staging buffer. */
typedef struct {
  uint32_t first; /* what the first slot stands for */
} staging_arguments;

/* It follows from the density, but for the standard scheme's walls and for its fluid that has taken a step. */
SHARED_INLINE float import_pressure_term(const kernel_context *context, const incoming_particle *from) {
  const sph_context sph = sph_of(context, NULL, ANY_TERMS);
  const uint32_t tag = record_tag(&from->state);
  if (sph.terms & TERM_STANDARD && record_is_wall(&from->state)) return record_wall_word(tag, from->id);
  if (sph.terms & TERM_STANDARD && from->history.fluid.sums.fluid != 0) return from->state.pressure_term;
  record_lanes item = record_splat(&from->state);
  eos_apply(sph, &item);
  return lanes_first(item.pressure_term);
}

/* Also counts the particle in its cell, as sort_locate() does. */
SHARED_INLINE void import_particles(const kernel_context *context, const staging_arguments *arguments, uint32_t slot) {
  const device_buffers *buffers = &context->buffers;
  const incoming_particle *from = &buffers->staging[slot].incoming;
  const uint32_t index = arguments->first + slot;
  record state = from->state;
  state.pressure_term = import_pressure_term(context, from);
  buffers->records[index] = state;
#define IMPORT_FIELD(NAME, member, ...)                                                                                \
  if (buffers->member) buffers->member[index] = from->member;
  CONSERVED_FIELDS(IMPORT_FIELD)
  buffers->ids[index] = from->id;
  buffers->cells[index] = from->cell;
  reference_store(context, index, from->reference, record_is_wall(&state));
  if (!context->is_sparse) atomic_add(&buffers->cell_starts[from->cell], 1);
}

SHARED_INLINE void export_one(const kernel_context *context, uint32_t index, particle *to) {
  const device_buffers *buffers = &context->buffers;
  const cell_location location = cell_decode(context, buffers->cells[index] & ~CELL_OUTGOING);
  const particle blank = ZEROED;
  to->state = buffers->records[index];
#define EXPORT_FIELD(NAME, member, ...)                                                                                \
  to->member = blank.member;                                                                                           \
  if (buffers->member) to->member = buffers->member[index];
  CONSERVED_FIELDS(EXPORT_FIELD)
  to->id = buffers->ids[index];
  UNROLLED
  for (int order = FAST; order <= SLOW; order++)
    to->reference[context->grid.axis[order]] =
        cell_unwrap(&context->grid, &location, order, reference_load(context, index, order));
}

SHARED_INLINE void export_particles(const kernel_context *context, const staging_arguments *arguments, uint32_t slot) {
  export_one(context, arguments->first + slot, &context->buffers.staging[slot].outgoing);
}

/* Those that sort_locate() has listed as out of the run. */
SHARED_INLINE void export_departing(const kernel_context *context, const staging_arguments *arguments, uint32_t slot) {
  export_one(context, sort_order(context)[arguments->first + slot], &context->buffers.staging[slot].outgoing);
}
