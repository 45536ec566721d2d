/* The particles of moving walls and floating bodies. */
#pragma once

#include "base/simd/lanes.h"
#include "base/vector.h"
#include "kernels/cells.h"
#include "kernels/sums.h"

/* The particle's body, or NO_BODY. Reads only its anchor if it is fluid. */
SHARED_INLINE uint32_t bodies_of(const stage_data *data, uint32_t index) {
  if (!reference_is_wall(data, index)) return NO_BODY;
  return data->buffers.shape_bodies[id_shape(data->buffers.ids[index])];
}

/* The whole periods that are nearest to `offset`, in metres; 0 along an axis that is not periodic. */
SHARED_INLINE double bodies_periods_in(const cell_grid *grid, int axis, double offset) {
  const int order = grid_order_of(grid, axis);
  const double period = (double)grid->high[order] * grid->unit * grid->stretch[axis];
  return grid->periodic[order] ? period * rint(offset / period) : 0;
}

/* Keeps a body in one piece where it lies across a periodic face. `position` is in metres from the datum. */
SHARED_INLINE void bodies_join(const stage_data *data, uint32_t index, double position[3]) {
  const uint32_t number = bodies_of(data, index);
  if (number == NO_BODY) return;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    position[axis] -= bodies_periods_in(&data->grid, axis, position[axis] - data->buffers.bodies[number].middle[axis]);
}

/* From the reference in its last place, in metres, by the nearest image. */
SHARED_INLINE void bodies_arm(const stage_data *data, uint32_t index, const record *state, const body_frame *body,
                              double arm[3]) {
  record_metres(data, index, state, arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    arm[axis] -= body->reference[axis];
    arm[axis] -= bodies_periods_in(&data->grid, axis, arm[axis]);
  }
}

/* base + spin x arm */
SHARED_INLINE void bodies_add_turning(const double base[3], const double spin[3], const double arm[3], double sum[3]) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    sum[axis] = base[axis] + spin[(axis + 1) % 3] * arm[(axis + 2) % 3] - spin[(axis + 2) % 3] * arm[(axis + 1) % 3];
}

/* From where the particle was at the step's start. To the middle it goes by its velocity, as fluid does, because that
 * is where the neighbour lists expect it. */
SHARED_INLINE void bodies_carry(const stage_data *data, uint32_t index, bool predicts, record *state) {
  const body_frame *body = &data->buffers.bodies[bodies_of(data, index)];
  double arm[3], turned[3], velocity[3];
  bodies_arm(data, index, state, body, arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const double swing = body->turn[axis][0] * arm[0] + body->turn[axis][1] * arm[1] + body->turn[axis][2] * arm[2];
    const double metres = predicts ? state->velocity[axis] * (data->dt / 2.0) : swing;
    state->position[axis] +=
        (predicts ? 0 : body->shift[axis]) + (uint32_t)llrint(metres / grid_unit_along(&data->grid, axis));
    turned[axis] = arm[axis] + swing;
  }
  bodies_add_turning(body->velocity, body->spin, turned, velocity);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) state->velocity[axis] = (float)velocity[axis];
}

/* Of each of the LANES particles from `first`, as the head that it adds per unit of offset. */
SHARED_INLINE void bodies_inertia(const stage_data *data, uint32_t first, lanes inertia[3]) {
  uint32_t parts[3][LANES] = {{0}};
  for (uint32_t lane = 0; lane < LANES && first + lane < data->owned; lane++) {
    const uint32_t number = bodies_of(data, first + lane);
    if (number == NO_BODY) continue;
    const body_frame *body = &data->buffers.bodies[number];
    const record state = data->records[first + lane];
    double arm[3], whirl[3], tangential[3], acceleration[3];
    bodies_arm(data, first + lane, &state, body, arm);
    vector_cross(body->spin, arm, whirl);
    bodies_add_turning(body->acceleration, body->spin_rate, arm, tangential);
    bodies_add_turning(tangential, body->spin, whirl, acceleration);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) parts[axis][lane] = float_bits((float)(-acceleration[axis] * data->grid.unit));
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++) inertia[axis] = lanes_from_bits(lanes_load_bits(parts[axis]));
}

SHARED_INLINE bool bodies_floats(const stage_data *data, uint32_t body) {
  return body != NO_BODY && data->buffers.bodies[body].is_floating;
}

SHARED_INLINE uint32_t bodies_first_sum(const stage_data *data, uint32_t body) {
  return data->first_body_sum + body * BODY_SUMS;
}

/* Item: as for stage_totals(). Sums the fluid's loads on floating bodies, and gives moving walls their velocity back.
 */
SHARED_INLINE void stage_body_loads(const stage_data *data, uint32_t item) {
  int64_t terms[SUM_BODY_LEVEL] = {0};
  uint32_t summed = 0;
  const uint32_t first = stage_batch_first(item), end = MIN(first + SLICE_PARTICLES * EXACT_BATCH, data->owned);
  for (uint32_t index = first; index < end; index += SLICE_PARTICLES) {
    const uint32_t body = bodies_of(data, index);
    if (body == NO_BODY) continue;
    const record state = data->records[index];
    float *load = stage_written(data)[index].velocity;
    const double force[3] = {load[0], load[1], load[2]};
    UNROLLED
    for (int axis = 0; axis < 3; axis++) load[axis] = state.velocity[axis];
    if (!bodies_floats(data, body)) continue;
    if (body != summed) sums_flush(data, bodies_first_sum(data, summed), terms, SUM_BODY_LEVEL);
    summed = body;
    double arm[3], moment[3];
    bodies_arm(data, index, &state, &data->buffers.bodies[body], arm);
    vector_cross(arm, force, moment);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
      terms[SUM_BODY_FORCE + axis] += exact_term(force[axis] * data->acceleration_scale);
      terms[SUM_BODY_MOMENT + axis] += exact_term(moment[axis] * (data->length_scale * data->acceleration_scale));
    }
  }
  sums_flush(data, bodies_first_sum(data, summed), terms, SUM_BODY_LEVEL);
}
