/* Floating bodies against walls and each other. Lists leave pairs of walls out, so this searches the cells. */
#pragma once

#include "kernels/bodies/rigid.h"
#include "physics/contact.h"

typedef struct {
  contact_law law;
  float dt;
  uint32_t first_sum; /* of the first body's BODY_SUMS */
} contact_arguments;

/* Of the particles of other solids around one of a body. */
typedef struct {
  uint32_t index, body;           /* of the one whose cube is nearest */
  double offset[3], clearance[3]; /* from its centre and from its cube */
  double distance_squared;        /* of the clearance */
  double away[3];                 /* the sum of the offsets from them all */
} contact_search;

SHARED_INLINE void contact_consider(const kernel_context *context, const contact_arguments *arguments,
                                    const record *self, uint32_t near, uint32_t body, contact_search *found) {
  const double farthest = 1.8 * arguments->law.spacing; /* past a cube's corner, a ball and its approach */
  double offset[3], clearance[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    offset[axis] = (int32_t)(self->position[axis] - context->buffers.records[near].position[axis]) *
                   grid_unit_along(&context->grid, axis);
  if (vector_dot(offset, offset) > farthest * farthest) return;
  contact_clearance(&arguments->law, body == NO_BODY ? NULL : context->buffers.bodies[body].axes, offset, clearance);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) found->away[axis] += offset[axis];
  if (vector_dot(clearance, clearance) >= found->distance_squared) return;
  found->index = near;
  found->body = body;
  found->distance_squared = vector_dot(clearance, clearance);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) found->offset[axis] = offset[axis], found->clearance[axis] = clearance[axis];
}

SHARED_INLINE contact_search contact_find(const kernel_context *context, const contact_arguments *arguments,
                                          uint32_t index, const record *self, uint32_t own) {
  const double spacing = arguments->law.spacing;
  contact_search found = {index, NO_BODY, {0, 0, 0}, {0, 0, 0}, spacing * spacing, {0, 0, 0}};
  const cell_location location = cell_decode(context, context->buffers.cells[index]);
  for (uint32_t run = 0; run < cell_run_count(context, &location); run++) {
    const uint32_t end = cell_run_end(context, &location, run);
    for (uint32_t near = cell_run_start(context, &location, run); near < end; near++) {
      if (!reference_is_wall(context, near)) continue;
      const uint32_t body = body_of_particle(context, near);
      if (body != own) contact_consider(context, arguments, self, near, body, &found);
    }
  }
  return found;
}

SHARED_INLINE void contact_sum(const kernel_context *context, const contact_arguments *arguments, uint32_t body,
                               uint32_t sum, double value) {
  sums_add(context, arguments->first_sum + body * BODY_SUMS + sum, exact_term(value));
}

/* `force` acts at `lever` from the particle `index`, which need not be the body's own. */
SHARED_INLINE void contact_load(const kernel_context *context, const contact_arguments *arguments, uint32_t body,
                                uint32_t index, const double lever[3], const double force[3], double sign) {
  const device_body *on_device = &context->buffers.bodies[body];
  const double scale = sign * context->acceleration_scale / on_device->mass;
  double arm[3], moment[3];
  body_arm(context, index, &context->buffers.records[index], on_device, arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) arm[axis] += lever[axis];
  vector_cross(arm, force, moment);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    contact_sum(context, arguments, body, SUM_CONTACT_FORCE + axis, force[axis] * scale);
    contact_sum(context, arguments, body, SUM_CONTACT_MOMENT + axis, moment[axis] * scale * context->length_scale);
  }
}

/* Adds `sign` times the velocity at `lever` from a particle of the body, or of a fixed wall. */
SHARED_INLINE void contact_add_velocity(const kernel_context *context, uint32_t body, uint32_t index,
                                        const double lever[3], double sign, double velocity[3]) {
  double rotation[3] = {0, 0, 0};
  if (body != NO_BODY) vector_cross(context->buffers.bodies[body].spin, lever, rotation);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    velocity[axis] += sign * (context->buffers.records[index].velocity[axis] + rotation[axis]);
}

/* Only a wall grips, as a body has one slip for all its contacts. */
SHARED_INLINE void contact_exert(const kernel_context *context, const contact_arguments *arguments, uint32_t index,
                                 uint32_t own, const contact_search *found, contact_point *point) {
  const device_body *self = &context->buffers.bodies[own];
  const bool grips = !body_floats(context, found->body);
  double lever[3], lever_b[3], force[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    lever[axis] = -found->clearance[axis];
    lever_b[axis] = found->offset[axis] + lever[axis];
  }
  contact_add_velocity(context, own, index, lever, 1, point->velocity);
  contact_add_velocity(context, found->body, found->index, lever_b, -1, point->velocity);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    point->slip[axis] = grips ? self->slip[axis] + arguments->dt * point->velocity[axis] : 0;
  point->mobility = self->mobility + (grips ? 0 : context->buffers.bodies[found->body].mobility);
  point->friction = grips ? self->friction : fmin(self->friction, context->buffers.bodies[found->body].friction);
  contact_force(&arguments->law, point, force);
  contact_load(context, arguments, own, index, lever, force, 1);
  if (!grips) {
    contact_load(context, arguments, found->body, index, lever, force, -1);
    return;
  }
  contact_sum(context, arguments, own, SUM_CONTACT_GRIPS, 1);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    contact_sum(context, arguments, own, SUM_CONTACT_SLIP + axis, point->slip[axis] / arguments->law.spacing);
}

/* Item: an owned particle. Adds its one contact to the sums of both bodies, so that momentum is kept. */
SHARED_INLINE void sum_contacts(const kernel_context *context, const contact_arguments *arguments, uint32_t index) {
  const uint32_t own = body_of_particle(context, index);
  if (!body_floats(context, own)) return;
  const record self = context->buffers.records[index];
  const contact_search found = contact_find(context, arguments, index, &self, own);
  const double spacing = arguments->law.spacing, distance = sqrt(found.distance_squared);
  const double allowance = context->buffers.bodies[own].overlap_allowance;
  contact_point point = {{0, 0, 0}, CONTACT_RADIUS * spacing - fmax(allowance, 0.0) - distance, {0, 0, 0}, {0, 0, 0}, 0,
                         0};
  const double weight = contact_weight(&arguments->law, point.overlap);
  contact_sum(context, arguments, own, SUM_CONTACTS, weight);
  if (body_floats(context, found.body)) contact_sum(context, arguments, found.body, SUM_CONTACTS, weight);
  if (point.overlap <= 0) return;
  if (allowance < 0) {
    contact_sum(context, arguments, own, SUM_CONTACT_START, contact_start_term(&arguments->law, point.overlap));
    return;
  }
  /* Inside a cube, the way out is away from the others. */
  const bool is_buried = distance < CONTACT_BURIED * spacing;
  const double length = is_buried ? fmax(sqrt(vector_dot(found.away, found.away)), spacing) : distance;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    point.normal[axis] = (is_buried ? found.away[axis] : found.clearance[axis]) / length;
  contact_sum(context, arguments, own, SUM_CONTACT_BURIED, is_buried);
  contact_exert(context, arguments, index, own, &found, &point);
}
