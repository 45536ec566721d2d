/* The fluid's energy and mass, and the load on each wall. */
#pragma once

#include "base/vector.h"
#include "kernels/classic/wall_loads.h"
#include "physics/equation_of_state.h"
#include "physics/standard/density.h"

typedef struct {
  step_conditions conditions;
  float last_dt;
  bool has_wall_loads;     /* the scheme's pass for them has just run */
  bool places_fixed_walls; /* their number and centroid, which never change */
} totals_arguments;

/* In units of the mass of a particle of the densest fluid, and its c0^2. A soft skin stores more at the same pressure.
 */
SHARED_INLINE void totals_count_fluid(sph_context sph, const record *state, const double position[3], float softness,
                                      int64_t terms[FLUID_SUMS]) {

  double kinetic = 0, potential = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    kinetic += 0.5 * state->velocity[axis] * state->velocity[axis];
    potential -= sph.conditions->gravity[axis] * position[axis];
  }
  const record_lanes item = record_splat(state);
  const tait_law law = eos_of(sph, &item);
  const double mass = lanes_first(material_property(sph, sph.constants->relative_density, tag_of(item.pressure_term)));
  const double scale = mass / sph.constants->sound_speed_squared;
  terms[SUM_KINETIC] += exact_term(kinetic * scale);
  terms[SUM_POTENTIAL] += exact_term(potential * scale);
  terms[SUM_INTERNAL] +=
      exact_term(lanes_first(eos_elastic_energy(sph, &law, item.density_deviation)) / (softness * softness) * scale);
  terms[SUM_MASS] += exact_term(mass);
}

/* Moments are about the datum. The standard scheme's pass has added up its own loads. */
SHARED_INLINE void totals_count_wall(const kernel_context *context, const totals_arguments *arguments, uint32_t index,
                                     uint32_t *shape, int64_t terms[SHAPE_SUMS]) {
  const material_set moving = context->physics.moving;
  const bool is_placed = arguments->places_fixed_walls ||
                         (moving && material_set_has(moving, record_tag(&context->buffers.records[index])));
  double force[3] = ZEROED, position[3], moment[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    if (!(context->physics.terms & TERM_STANDARD)) force[axis] = wall_loads(context)[index].force[axis];
  if (!is_placed && force[0] == 0 && force[1] == 0 && force[2] == 0) return;
  if (id_shape(context->buffers.ids[index]) != *shape)
    sums_flush(context, FLUID_SUMS + *shape * SHAPE_SUMS, terms, SHAPE_SUMS);
  *shape = id_shape(context->buffers.ids[index]);
  const record state = context->buffers.records[index];
  record_metres(context, index, &state, position);
  if (moving) body_unwrap(context, body_of_particle(context, index), position);
  vector_cross(position, force, moment);
  if (is_placed) terms[SUM_WALL_COUNT] += exact_term(1);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    if (is_placed) terms[SUM_POSITION + axis] += exact_term(position[axis] * context->length_scale);
    terms[SUM_FORCE + axis] += exact_term(force[axis] * context->acceleration_scale);
    terms[SUM_MOMENT + axis] += exact_term(moment[axis] * (context->length_scale * context->acceleration_scale));
  }
}

/* Item: a batch. */
SHARED_INLINE void sum_totals(const kernel_context *context, const totals_arguments *arguments, uint32_t batch) {
  int64_t fluid[FLUID_SUMS] = {0}, wall[SHAPE_SUMS] = {0};
  uint32_t shape = 0;
  for (uint32_t index = batch_first(batch), end = batch_end(context, batch); index < end; index += SLICE_PARTICLES) {
    if (reference_is_wall(context, index)) {
      if (arguments->has_wall_loads) totals_count_wall(context, arguments, index, &shape, wall);
      continue;
    }
    record state = context->buffers.records[index];
    double position[3];
    record_metres(context, index, &state, position);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      state.velocity[axis] = context_velocity(context, index, &state, arguments->last_dt, axis);
    float softness = 1;
    if (context->physics.terms & TERM_STANDARD) {
      const float submergence = (float)context->buffers.surroundings_notes[index].submergence / UINT8_MAX;
      softness = lanes_first(density_softness(lanes_splat(submergence)));
      state.density_deviation = context_step_terms(context)[index].density_deviation;
    }
    totals_count_fluid(sph_of(context, &arguments->conditions, ANY_TERMS), &state, position, softness, fluid);
  }
  sums_flush(context, FLUID_SUMS + shape * SHAPE_SUMS, wall, SHAPE_SUMS);
  sums_flush(context, 0, fluid, FLUID_SUMS);
}
