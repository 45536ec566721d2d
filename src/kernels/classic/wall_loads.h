/* The force of the fluid on each wall particle, and its sums over floating bodies. The force is the opposite of what
 * momentum_add() gives the fluid, so the walls gain exactly the momentum that the fluid loses.
 *
 * The pass runs for two purposes. Within a step, its loads move the floating bodies (solver/bodies.c), together with
 * contact and moorings. After a step it runs again for forces.csv (solver/sensors.c), which has the fluid's load alone.
 */
#pragma once

#include "kernels/bodies/rigid.h"
#include "kernels/classic/views.h"
#include "physics/rates.h"

#include <assert.h>
#include <stddef.h>

/* A view of the spare records. A load takes no memory of its own, as it borrows the place of the velocity there.
 * Between steps the spare records are free. Within a step they hold the state at its start, so only the bodies' walls
 * may get a load then, and sum_body_loads() must follow. */
typedef struct __attribute__((aligned(16), may_alias)) {
  uint32_t record_before[4];
  float force[3]; /* over the mass of a particle of the densest fluid */
  uint32_t record_after;
} wall_load;

static_assert(offsetof(wall_load, force) == offsetof(record, velocity) && sizeof(wall_load) == sizeof(record),
              "a load lies on the velocity");

SHARED_INLINE wall_load *wall_loads(const kernel_context *context) {
  return (wall_load *)context->buffers.spare_records;
}

typedef struct {
  step_conditions conditions;
  bool bodies_only; /* leaves the fixed walls' spare records alone */
} wall_load_arguments;

/* Of the water that each particle of a thickened wall carries under its face, in spacings. */
SHARED_INLINE lanes carried_depths(const kernel_context *context, uint32_t first, lane_mask chosen) {
  uint32_t codes[LANES];
  EACH_LANE(lane) codes[lane] = id_padding_code(context->buffers.ids[first + lane]);
  const lanes steps = lanes_max(lanes_from_signed(lanes_load_bits(codes)) - 1, lanes_splat(0));
  return lanes_only(chosen, steps * (1.0F / PADDING_STEPS));
}

SHARED_INLINE void compute_wall_loads(const kernel_context *context, const wall_load_arguments *arguments,
                                      uint32_t first, term_set loop_terms) {
  const sph_context sph = sph_of(context, &arguments->conditions, loop_terms);
  lane_mask chosen = wall_lanes(context, first);
  if (!lanes_mask_bits(chosen)) return;
  const record_lanes own = records_load(&context->buffers.records[first]);
  sph_pair pair; /* as the force pass has it: `a` is the fluid particle, and `b` the wall */
  view_of_record(sph, &own, &pair.b);
  if (arguments->bodies_only) chosen &= material_is_in(sph.constants->moving, pair.b.tag);
  if (!lanes_mask_bits(chosen)) return;
  view_load_auxiliaries(context, sph.terms, NULL, first, &pair.b);

  const lanes depth = carried_depths(context, first, chosen);
  const lane_mask carries = lanes_less(lanes_splat(0), depth);
  lanes load[3] = ZEROED, wetted[3] = ZEROED;
  neighbor_walk walk;
  walk_begin(&walk, context, first, chosen);
  WALK_ALL(walk, k) {
    const record_lanes neighbor = walk_record(&walk, context, k);

    view_of_record(sph, &neighbor, &pair.a);
    view_load_auxiliaries(context, sph.terms, &walk, k, &pair.a);
    pair_measure(sph, &neighbor, &own, &pair.geometry);
    pair_weigh(sph, &pair);
    lanes on_fluid[3] = ZEROED;
    momentum_add(sph, &pair, on_fluid);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      load[axis] -= lanes_unless(pair.a.is_wall, on_fluid[axis] * pair.a.rest_density);
    if (!lanes_any(carries)) continue;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      wetted[axis] += lanes_unless(pair.a.is_wall, pair.grad_kernel * pair.a.rest_density * pair.geometry.r[axis]);
  }
  /* Twice that sum is the wetted area. The weight of the water under it cancels the buoyancy of the padding. */
  const lanes carried = 2 * depth * lanes_sqrt(lanes_dot(wetted, wetted));
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    load[axis] = lanes_select(carries, load[axis] + carried * sph.conditions->spacing_head[axis], load[axis]);
  const uint32_t set = lanes_mask_bits(chosen);
  EACH_LANE(lane) if (set >> lane & 1) {
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      wall_loads(context)[first + lane].force[axis] = LANE(load[axis], lane) * sph.constants->gradient_scale;
  }
}

typedef struct {
  uint32_t first_sum; /* of the first body's BODY_SUMS */
} body_load_arguments;

/* Item: a batch. Takes the loads out of the spare records, and puts the present velocity in their place. The corrector
 * would otherwise report a load as a speed, before apply_constraints() gives the particle its body's new velocity. */
SHARED_INLINE void sum_body_loads(const kernel_context *context, const body_load_arguments *arguments, uint32_t batch) {
  int64_t terms[BODY_LOAD_SUMS] = {0};
  uint32_t first_sum = arguments->first_sum;
  for (uint32_t index = batch_first(batch), end = batch_end(context, batch); index < end; index += SLICE_PARTICLES) {
    const uint32_t body = body_of_particle(context, index);
    if (body == NO_BODY) continue;
    const record state = context->buffers.records[index];
    const float *load = wall_loads(context)[index].force;
    const double force[3] = {load[0], load[1], load[2]};
    UNROLLED
    for (int axis = 0; axis < 3; axis++) context->buffers.spare_records[index].velocity[axis] = state.velocity[axis];
    if (!body_floats(context, body)) continue;
    if (first_sum != arguments->first_sum + body * BODY_SUMS) sums_flush(context, first_sum, terms, BODY_LOAD_SUMS);
    first_sum = arguments->first_sum + body * BODY_SUMS;
    double arm[3], moment[3];
    body_arm(context, index, &state, &context->buffers.bodies[body], arm);
    vector_cross(arm, force, moment);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
      terms[SUM_BODY_FORCE + axis] += exact_term(force[axis] * context->acceleration_scale);
      terms[SUM_BODY_MOMENT + axis] += exact_term(moment[axis] * (context->length_scale * context->acceleration_scale));
    }
  }
  sums_flush(context, first_sum, terms, BODY_LOAD_SUMS);
}
