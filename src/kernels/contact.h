/* Floating bodies against walls and each other. Lists leave pairs of walls out, so this searches the cells. */
#pragma once

#include "kernels/bodies.h"
#include "physics/contact.h"

/* Of the particles of other solids around one of a body. */
typedef struct {
  uint32_t index, body;           /* of the one whose cube is nearest */
  double offset[3], clearance[3]; /* from its centre and from its cube */
  double distance_squared;        /* of the clearance */
  double away[3];                 /* the sum of the offsets from them all */
} contact_search;

SHARED_INLINE void contact_consider(const stage_data *data, const record *mine, uint32_t near, uint32_t body,
                                    contact_search *found) {
  const double farthest = 1.8 * data->contact.spacing; /* past a cube's corner, a ball and its approach */
  double offset[3], clearance[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    offset[axis] =
        (int32_t)(mine->position[axis] - data->records[near].position[axis]) * grid_unit_along(&data->grid, axis);
  if (vector_dot(offset, offset) > farthest * farthest) return;
  contact_clearance(&data->contact, body == NO_BODY ? NULL : data->buffers.bodies[body].axes, offset, clearance);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) found->away[axis] += offset[axis];
  if (vector_dot(clearance, clearance) >= found->distance_squared) return;
  found->index = near;
  found->body = body;
  found->distance_squared = vector_dot(clearance, clearance);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) found->offset[axis] = offset[axis], found->clearance[axis] = clearance[axis];
}

SHARED_INLINE contact_search contact_find(const stage_data *data, uint32_t index, const record *mine, uint32_t own) {
  const double spacing = data->contact.spacing;
  contact_search found = {index, NO_BODY, {0, 0, 0}, {0, 0, 0}, spacing * spacing, {0, 0, 0}};
  const cell_place place = cell_decode(data, data->buffers.cells[index]);
  for (uint32_t run = 0; run < cell_run_count(data, &place); run++) {
    const uint32_t end = cell_run_end(data, &place, run);
    for (uint32_t near = cell_run_start(data, &place, run); near < end; near++) {
      if (!reference_is_wall(data, near)) continue;
      const uint32_t body = bodies_of(data, near);
      if (body != own) contact_consider(data, mine, near, body, &found);
    }
  }
  return found;
}

SHARED_INLINE void contact_sum(const stage_data *data, uint32_t body, uint32_t sum, double value) {
  sums_add(data, bodies_first_sum(data, body) + sum, exact_term(value));
}

/* `force` acts at `reach` from the particle `index`, which need not be the body's own. */
SHARED_INLINE void contact_load(const stage_data *data, uint32_t body, uint32_t index, const double reach[3],
                                const double force[3], double sign) {
  const body_frame *frame = &data->buffers.bodies[body];
  const double scale = sign * data->acceleration_scale / frame->mass;
  double arm[3], moment[3];
  bodies_arm(data, index, &data->records[index], frame, arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) arm[axis] += reach[axis];
  vector_cross(arm, force, moment);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    contact_sum(data, body, SUM_CONTACT_FORCE + axis, force[axis] * scale);
    contact_sum(data, body, SUM_CONTACT_MOMENT + axis, moment[axis] * scale * data->length_scale);
  }
}

/* Adds `sign` times the velocity at `reach` from a particle of the body, or of a fixed wall. */
SHARED_INLINE void contact_add_velocity(const stage_data *data, uint32_t body, uint32_t index, const double reach[3],
                                        double sign, double velocity[3]) {
  double whirl[3] = {0, 0, 0};
  if (body != NO_BODY) vector_cross(data->buffers.bodies[body].spin, reach, whirl);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) velocity[axis] += sign * (data->records[index].velocity[axis] + whirl[axis]);
}

/* Only a wall grips, as a body has one slip for all its contacts. */
SHARED_INLINE void contact_press(const stage_data *data, uint32_t index, uint32_t own, const contact_search *found,
                                 contact_touch *touch) {
  const body_frame *mine = &data->buffers.bodies[own];
  const bool grips = !bodies_floats(data, found->body);
  double reach[3], their_reach[3], force[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    reach[axis] = -found->clearance[axis];
    their_reach[axis] = found->offset[axis] + reach[axis];
  }
  contact_add_velocity(data, own, index, reach, 1, touch->velocity);
  contact_add_velocity(data, found->body, found->index, their_reach, -1, touch->velocity);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    touch->slip[axis] = grips ? mine->slip[axis] + data->dt * touch->velocity[axis] : 0;
  touch->mobility = mine->mobility + (grips ? 0 : data->buffers.bodies[found->body].mobility);
  touch->friction = grips ? mine->friction : fmin(mine->friction, data->buffers.bodies[found->body].friction);
  contact_force(&data->contact, touch, force);
  contact_load(data, own, index, reach, force, 1);
  if (!grips) {
    contact_load(data, found->body, index, reach, force, -1);
    return;
  }
  contact_sum(data, own, SUM_CONTACT_GRIPS, 1);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    contact_sum(data, own, SUM_CONTACT_SLIP + axis, touch->slip[axis] / data->contact.spacing);
}

/* Item: an owned particle. Adds its one contact to the sums of both bodies, so that momentum is kept. */
SHARED_INLINE void stage_contact(const stage_data *data, uint32_t index) {
  const uint32_t own = bodies_of(data, index);
  if (!bodies_floats(data, own)) return;
  const record mine = data->records[index];
  const contact_search found = contact_find(data, index, &mine, own);
  const double spacing = data->contact.spacing, distance = sqrt(found.distance_squared);
  const double give = data->buffers.bodies[own].give;
  contact_touch touch = {{0, 0, 0}, CONTACT_RADIUS * spacing - fmax(give, 0.0) - distance, {0, 0, 0}, {0, 0, 0}, 0, 0};
  const double weight = contact_weight(&data->contact, touch.overlap);
  contact_sum(data, own, SUM_CONTACTS, weight);
  if (bodies_floats(data, found.body)) contact_sum(data, found.body, SUM_CONTACTS, weight);
  if (touch.overlap <= 0) return;
  if (give < 0) {
    contact_sum(data, own, SUM_CONTACT_START, contact_start_term(&data->contact, touch.overlap));
    return;
  }
  /* Inside a cube, the way out is away from the others. */
  const bool is_buried = distance < CONTACT_BURIED * spacing;
  const double length = is_buried ? fmax(sqrt(vector_dot(found.away, found.away)), spacing) : distance;
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    touch.normal[axis] = (is_buried ? found.away[axis] : found.clearance[axis]) / length;
  contact_sum(data, own, SUM_CONTACT_BURIED, is_buried);
  contact_press(data, index, own, &found, &touch);
}
