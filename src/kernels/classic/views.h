/* Loading and storing the auxiliary fields of a particle_view. */
#pragma once

#include "kernels/neighbors/walk.h"
#include "physics/pair.h"

/* The loads here take the neighbours at a walk's entry `k`. If `walk` is NULL, they take the particles from `k` on. */
SHARED_INLINE block_lanes auxiliary_load(const void *field, const neighbor_walk *walk, uint32_t k) {
  return walk ? walk_block(walk, field, k) : blocks_load((const float_block *)field + k);
}

SHARED_INLINE void tensor_load(const tensor_auxiliary *field, const neighbor_walk *walk, uint32_t k, tensor *matrix) {
  const block_lanes block = auxiliary_load(field, walk, k);
  UNROLLED
  for (int part = 0; part < TENSOR_PARTS; part++) matrix->part[part] = block.at[part];
}

/* Loads the fields that the terms `wanted` need. */
SHARED_INLINE void view_load_auxiliaries(const kernel_context *context, term_set wanted, const neighbor_walk *walk,
                                         uint32_t k, particle_view *view) {
  const device_buffers *buffers = &context->buffers;
  if (wanted & FLOW_AUXILIARY_TERMS) {
    const block_lanes block = auxiliary_load(buffers->auxiliary_flow, walk, k);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
      view->flow.gradient[axis] = block.at[axis];
      view->flow.mirror_velocity[axis] = block.at[4 + axis];
    }
    if (wanted & TERM_RHEOLOGY) view->flow.viscosity = block.at[3];
    view->flow.is_surface = block.at[7];
  }
  if (wanted & TERM_SPS) tensor_load(buffers->stress, walk, k, &view->stress);
  if (wanted & TERM_CORRECTION) tensor_load(buffers->correction, walk, k, &view->half_correction);
}

/* These two leave out the auxiliary fields. */
SHARED_INLINE void view_of_record(sph_context sph, const record_lanes *item, particle_view *view) {
  view_make(sph, item->pressure_term, item->density_deviation, view);
}

SHARED_INLINE void view_of_neighbor(sph_context sph, const pair_geometry *pair, particle_view *view) {
  view_make(sph, pair->pressure_term_b, pair->density_deviation_b, view);
}

SHARED_INLINE void flow_store(flow_auxiliary *to, const flow_lanes *flow, lane_mask chosen) {
  const lanes *gradient = flow->gradient, *mirror = flow->mirror_velocity;
  const block_lanes block = {
      {gradient[0], gradient[1], gradient[2], flow->viscosity, mirror[0], mirror[1], mirror[2], flow->is_surface}};
  blocks_store(to, &block, chosen);
}

SHARED_INLINE void tensor_store(tensor_auxiliary *to, const tensor *matrix, lane_mask chosen) {
  const lanes *part = matrix->part;
  const block_lanes block = {{part[0], part[1], part[2], part[3], part[4], part[5], lanes_splat(0), lanes_splat(0)}};
  blocks_store(to, &block, chosen);
}
