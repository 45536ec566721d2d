/* The fluid's energy and mass, and the load on each wall. */
#pragma once

#include "base/vector.h"
#include "kernels/bodies.h"
#include "kernels/record_lanes.h"
#include "kernels/sums.h"
#include "physics/state.h"

/* In units of the mass of a particle of the walls' fluid, and its c0^2. */
SHARED_INLINE void totals_count_fluid(const stage_data *data, const record *state, const double position[3],
                                      int64_t terms[FLUID_SUMS]) {
  const physics_constants *physics = &data->physics;
  double kinetic = 0, potential = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    kinetic += 0.5 * state->velocity[axis] * state->velocity[axis];
    potential -= physics->gravity[axis] * position[axis];
  }
  const particle_lanes item = record_splat(state);
  const state_law law = state_law_of(physics, physics->terms, &item);
  const double mass = lanes_first(particle_property(physics, physics->terms, &item, physics->relative_density));
  const double scale = mass / physics->sound_speed_squared;
  terms[SUM_KINETIC] += exact_term(kinetic * scale);
  terms[SUM_POTENTIAL] += exact_term(potential * scale);
  terms[SUM_INTERNAL] += exact_term(lanes_first(state_elastic_energy(&law, item.density_deviation)) * scale);
  terms[SUM_MASS] += exact_term(mass);
}

/* Moments are about the datum. */
SHARED_INLINE void totals_count_wall(const stage_data *data, const float load[3], const double position[3],
                                     int64_t terms[SHAPE_SUMS]) {
  const double force[3] = {load[0], load[1], load[2]};
  double moment[3];
  vector_cross(position, force, moment);
  terms[SUM_WALL_COUNT] += exact_term(1);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    terms[SUM_POSITION + axis] += exact_term(position[axis] * data->length_scale);
    terms[SUM_FORCE + axis] += exact_term(force[axis] * data->acceleration_scale);
    terms[SUM_MOMENT + axis] += exact_term(moment[axis] * (data->length_scale * data->acceleration_scale));
  }
}

/* Item: EXACT_BATCH particles a slice apart, which spares most atomics and lets a warp read consecutive records.
 * Follows stage_wall_load(). */
SHARED_INLINE void stage_totals(const stage_data *data, uint32_t item) {
  int64_t fluid[FLUID_SUMS] = {0}, wall[SHAPE_SUMS] = {0};
  uint32_t shape = 0;
  const uint32_t first = stage_batch_first(item);
  const uint32_t end = MIN(first + SLICE_PARTICLES * EXACT_BATCH, data->owned);
  for (uint32_t index = first; index < end; index += SLICE_PARTICLES) {
    const record state = data->buffers.records[index];
    double position[3];
    record_metres(data, index, &state, position);
    if (!record_is_wall(&state)) {
      totals_count_fluid(data, &state, position, fluid);
      continue;
    }
    if (!data->sums_loads) continue;
    if (id_shape(data->buffers.ids[index]) != shape)
      sums_flush(data, FLUID_SUMS + shape * SHAPE_SUMS, wall, SHAPE_SUMS);
    shape = id_shape(data->buffers.ids[index]);
    if (data->has_bodies) bodies_join(data, index, position);
    totals_count_wall(data, data->buffers.half_records[index].velocity, position, wall);
  }
  sums_flush(data, FLUID_SUMS + shape * SHAPE_SUMS, wall, SHAPE_SUMS);
  sums_flush(data, 0, fluid, FLUID_SUMS);
}
