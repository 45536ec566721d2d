/* The particles of moving walls and floating bodies. */
#pragma once

#include "base/simd/lanes.h"
#include "base/vector.h"
#include "kernels/neighbors/cells.h"

/* The particle's body, or NO_BODY. Reads only its reference position if it is fluid. */
SHARED_INLINE uint32_t body_of_particle(const kernel_context *context, uint32_t index) {
  if (!reference_is_wall(context, index)) return NO_BODY;
  return context->buffers.shape_bodies[id_shape(context->buffers.ids[index])];
}

/* The whole periods that are nearest to `offset`, in metres; 0 along an axis that is not periodic. */
SHARED_INLINE double whole_periods_in(const cell_grid *grid, int axis, double offset) {
  const int order = grid_order_of(grid, axis);
  const double period = (double)grid->high[order] * grid->unit * grid->stretch[axis];
  return grid->periodic[order] ? period * rint(offset / period) : 0;
}

/* Keeps a body in one piece where it lies across a periodic face. `position` is in metres from the datum. */
SHARED_INLINE void body_unwrap(const kernel_context *context, uint32_t number, double position[3]) {
  if (number == NO_BODY) return;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    position[axis] -=
        whole_periods_in(&context->grid, axis, position[axis] - context->buffers.bodies[number].centre[axis]);
}

/* From the reference in its last place, in metres, by the nearest image. */
SHARED_INLINE void body_arm(const kernel_context *context, uint32_t index, const record *state, const device_body *body,
                            double arm[3]) {
  record_metres(context, index, state, arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    arm[axis] -= body->reference[axis];
    arm[axis] -= whole_periods_in(&context->grid, axis, arm[axis]);
  }
}

/* base + spin x arm */
SHARED_INLINE void add_rotation(const double base[3], const double spin[3], const double arm[3], double sum[3]) {
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    sum[axis] = base[axis] + spin[(axis + 1) % 3] * arm[(axis + 2) % 3] - spin[(axis + 2) % 3] * arm[(axis + 1) % 3];
}

/* With `is_steady`, only the centripetal part. */
SHARED_INLINE void body_acceleration_at(const device_body *body, const double arm[3], bool is_steady,
                                        double acceleration[3]) {
  double rotation[3], tangential[3] = ZEROED;
  vector_cross(body->spin, arm, rotation);
  if (!is_steady) add_rotation(body->acceleration, body->spin_rate, arm, tangential);
  add_rotation(tangential, body->spin, rotation, acceleration);
}

/* Moves a particle with its body, from where it was at the step's start. To the middle it goes by its velocity, as
 * fluid does, because that is where the neighbour lists expect it. In the standard scheme it keeps, as fluid
 * does, its acceleration and the velocity of half a step before. */
SHARED_INLINE void body_move_particle(const kernel_context *context, uint32_t index, bool predicts, float dt,
                                      record *state) {
  const device_body *body = &context->buffers.bodies[body_of_particle(context, index)];
  double arm[3], turned[3], velocity[3];
  body_arm(context, index, state, body, arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const double turn = body->turn[axis][0] * arm[0] + body->turn[axis][1] * arm[1] + body->turn[axis][2] * arm[2];
    const double metres = predicts ? state->velocity[axis] * (dt / 2.0) : turn;
    state->position[axis] +=
        (predicts ? 0 : body->shift[axis]) + (uint32_t)llrint(metres / grid_unit_along(&context->grid, axis));
    turned[axis] = arm[axis] + turn;
  }
  add_rotation(body->velocity, body->spin, turned, velocity);
  if (context->physics.terms & TERM_STANDARD) {
    double acceleration[3];
    body_acceleration_at(body, turned, false, acceleration);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      context->buffers.history[index].wall.acceleration[axis] = (float)acceleration[axis];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) velocity[axis] -= dt / 2.0 * acceleration[axis];
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++) state->velocity[axis] = (float)velocity[axis];
}

/* Of each of the LANES particles from `first`, as what its acceleration adds to the gradient of p / rho0, per unit. */
SHARED_INLINE void body_inertial_gradient(const kernel_context *context, uint32_t first, lanes inertial[3]) {
  uint32_t parts[3][LANES] = {{0}};
  for (uint32_t lane = 0; lane < LANES && first + lane < context->owned; lane++) {
    const uint32_t number = body_of_particle(context, first + lane);
    if (number == NO_BODY) continue;
    const device_body *body = &context->buffers.bodies[number];
    const record state = context->buffers.records[first + lane];
    double arm[3], acceleration[3];
    body_arm(context, first + lane, &state, body, arm);
    /* A floating body's own acceleration would act as an added mass a step late, which a light body cannot stand. */
    body_acceleration_at(body, arm, body->is_floating, acceleration);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      parts[axis][lane] = float_bits((float)(-acceleration[axis] * context->grid.unit));
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++) inertial[axis] = lanes_from_bits(lanes_load_bits(parts[axis]));
}

SHARED_INLINE bool body_floats(const kernel_context *context, uint32_t body) {
  return body != NO_BODY && context->buffers.bodies[body].is_floating;
}
