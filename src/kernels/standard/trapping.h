/* Fluid between closing solids: physics/standard/trapping.h. A particle with no room is marked, and a rebuild removes
 * it before the next step. */
#pragma once

#include "kernels/neighbors/candidates.h"
#include "kernels/neighbors/record_lanes.h"
#include "physics/standard/trapping.h"

/* Returns whether the walls belong to several bodies, of which the fixed walls are one. */
SHARED_INLINE bool gap_measure(const kernel_context *context, uint32_t index, gap_sums *sums) {
  const sph_context sph = sph_of(context, NULL, TERM_STANDARD); /* three axes serve two, and a GPU needs to know */
  const cell_location location = cell_decode(context, context->buffers.cells[index]);
  const record own = context->buffers.records[index];
  const record_lanes a = record_splat(&own);
  uint32_t first_body = UINT32_MAX, last_body = 0;
  EACH_CANDIDATE(context, &location, near) {
    const record other = context->buffers.records[near];
    if (!candidate_may_reach(sph, own.position, &other)) continue;
    const record_lanes b = record_splat(&other);
    neighbor_pair pair = ZEROED;
    neighbor_locate(sph, &a, &b, &pair);
    neighbor_measure(sph, false, &pair);
    gap_add(sph, &pair, sums);
    if (!record_is_wall(&other)) continue;
    const uint32_t body = context->buffers.shape_bodies[(uint32_t)lanes_first(tag_wall_shape(b.pressure_term))];
    first_body = MIN(first_body, body);
    last_body = MAX(last_body, body);
  }
  return first_body < last_body;
}

/* For a fluid particle that the force pass has just advanced to `written`. The next step's density follows from the
 * change of the stored sums, so what is added to them here does not compress it. */
SHARED_INLINE void relieve_trapped(const kernel_context *context, sph_context sph, uint32_t index, record *written) {
  if (!context->buffers.surroundings_notes[index].is_near_body) return;
  const lattice_constants *lattice = &sph.constants->lattice;
  kernel_sum_pair *stored = &context->buffers.history[index].fluid.sums;
  if (stored->wall <= GAP_ONSET * lattice->full_sum) return;
  gap_sums sums = ZEROED;
  if (!gap_measure(context, index, &sums) || gap_closing_rate(lattice, &sums) <= 0) return;
  const record_lanes next = record_splat(written);
  const float pressure = lanes_first(pressure_from_term(next.pressure_term, next.density_deviation)) /
                         lanes_first(eos_of(sph, &next).series[0]);
  stored->wall += gap_relief(lattice, &sums, pressure, sph.conditions->dt);
  if (!gap_has_no_room(lattice, &sums)) return;
  written->density_deviation = TRAPPED_DEVIATION;
  atomic_add(&context->buffers.counters->trapped, 1);
}

/* Item: an owned particle, before the rebuild that removes the marked ones. To a neighbour of one, the loss from its
 * kernel sum would be a violent expansion. */
SHARED_INLINE void forget_trapped_neighbors(const kernel_context *context, uint32_t index) {
  if (reference_is_wall(context, index)) return;
  const cell_location location = cell_decode(context, context->buffers.cells[index]);
  const sph_context sph = sph_of(context, NULL, ANY_TERMS);
  const record own = context->buffers.records[index];
  float *sum = &context->buffers.history[index].fluid.sums.fluid;
  EACH_CANDIDATE(context, &location, near) {
    const record *other = &context->buffers.records[near];
    if (record_is_trapped(other) && candidate_may_reach(sph, own.position, other) && *sum > 0) *sum = SUMS_UNSTEADY;
  }
}
