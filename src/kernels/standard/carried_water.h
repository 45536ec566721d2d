/* The water that the added thickness of a thin wall displaces, and that the wall is taken to carry along. */
#pragma once

#include "kernels/bodies/rigid.h"
#include "kernels/standard/forces.h"

/* The water that a thickened wall carries under the face that a particle wets. */
typedef struct {
  lanes shape, volume;   /* in particles */
  lanes offset[3];       /* of its middle from the particle, in spacings */
  lanes depth, nearness; /* in spacings, and |Nw| of the thickened walls */
} carried_water;

/* 2 Nw is the area that a particle wets, as its pressure acts on that. The nearest wall particle tells the depth, which
 * differs between the two faces of a wall that was thickened on one side. */
SHARED_INLINE void carried_water_find(const kernel_context *context, sph_context sph, uint32_t first, lane_mask chosen,
                                      const record_lanes *own, carried_water *water) {
  lanes normal[3] = ZEROED, direction[3], greatest = lanes_splat(0), depth = lanes_splat(0);
  neighbor_walk walk;
  walk_begin(&walk, context, first, chosen);
  WALK_ALL(walk, k) {
    neighbor_pair pair = ZEROED;
    walk_wall_pair(context, sph, &walk, k, own, &pair);
    const lanes code = tag_wall_padding(pair.pressure_term);
    const lanes weight =
        lanes_only(neighbor_is_wall(&pair) & lanes_less(lanes_splat(0), code), neighbor_weight(sph, &pair));
    axes_add_scaled(sph, normal, weight * neighbor_wall_volume(&pair), pair.r);
    const lane_mask is_nearest = lanes_less(greatest, weight);
    greatest = lanes_max(greatest, weight);
    depth = lanes_select(is_nearest, (code - 1) * (1.0F / PADDING_STEPS), depth);
    water->shape = lanes_select(is_nearest, tag_wall_shape(pair.pressure_term), water->shape);
    EACH_AXIS(sph, axis) water->offset[axis] = lanes_select(is_nearest, -pair.r[axis], water->offset[axis]);
  }
  water->depth = depth, water->nearness = axes_direction(sph, normal, direction);
  water->volume = 2 * depth * water->nearness;
  const lanes to_middle = axes_dot(sph, water->offset, direction) + (1 - depth) / 2;
  EACH_AXIS(sph, axis) water->offset[axis] = to_middle * direction[axis];
}

/* Its weight less its inertia, per unit of its mass. Sets its offset from the particle in metres, and the wall's
 * velocity there. */
SHARED_INLINE void carried_water_load(const kernel_context *context, sph_context sph, uint32_t first, int lane,
                                      const carried_water *water, double load[3], double offset[3],
                                      double velocity[3]) {
  const uint32_t index = first + (uint32_t)lane,
                 body = context->physics.moving ? context->buffers.shape_bodies[(uint32_t)LANE(water->shape, lane)]
                                                : NO_BODY;
  const double spacing = sph.constants->lattice.spacing;
  double arm[3] = ZEROED, acceleration[3] = ZEROED;
  if (body != NO_BODY) body_arm(context, index, &context->buffers.records[index], &context->buffers.bodies[body], arm);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    offset[axis] = spacing * LANE(water->offset[axis], lane), arm[axis] += offset[axis], velocity[axis] = 0;
  if (body != NO_BODY) {
    const device_body *moving = &context->buffers.bodies[body];
    body_acceleration_at(moving, arm, false, acceleration);
    add_rotation(moving->velocity, moving->spin, arm, velocity);
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++) load[axis] = sph.conditions->spacing_head[axis] / spacing - acceleration[axis];
}

/* Where that water ends on another wall, as at the foot of a plate that stands on the bed. */
typedef struct {
  lanes shape, force[3]; /* of that wall on the water, per unit of the particle's mass */
} carried_seat;

/* Over the particles in a square corner, the product of the two walls' |Nw| sums to 1 / SEAT_GAIN for each spacing
 * of the corner's length. By that weight they lie SEAT_HEIGHT spacings from either wall. */
#define SEAT_GAIN 4.88F
#define SEAT_HEIGHT 0.64F

/* In spacings. Water finds its way under a wall as the gap opens from the first to the second. */
#define DRY_GAP 0.3F
#define WET_GAP 0.7F

/* Between the thickened walls and the others, along the normal of the latter. */
SHARED_INLINE lanes carried_water_find_gap(const kernel_context *context, sph_context sph, uint32_t first,
                                           lane_mask chosen, const record_lanes *own, const lanes normal[3]) {
  lanes to_foot = lanes_splat(-10), to_seat = lanes_splat(10);
  neighbor_walk walk;
  walk_begin(&walk, context, first, chosen);
  WALK_ALL(walk, k) {
    neighbor_pair pair = ZEROED;
    const lane_mask counts = lanes_less(lanes_splat(0), walk_wall_pair(context, sph, &walk, k, own, &pair));
    const lane_mask is_thickened = lanes_less(lanes_splat(0), tag_wall_padding(pair.pressure_term));
    const lanes below = axes_dot(sph, pair.r, normal);
    to_foot = lanes_select(counts & is_thickened, lanes_max(to_foot, below), to_foot);
    to_seat = lanes_select(counts & lanes_not(is_thickened), lanes_min(to_seat, below), to_seat);
  }
  return to_seat - to_foot - 1;
}

/* The seat has the water's pressure. In a square corner it is as wide as that water is deep. */
SHARED_INLINE void carried_water_find_seat(const kernel_context *context, sph_context sph, uint32_t first,
                                           lane_mask chosen, const record_lanes *own, lanes pressure,
                                           const carried_water *water, carried_seat *seat) {
  lanes normal[3] = ZEROED, direction[3], greatest = lanes_splat(0);
  neighbor_walk walk;
  walk_begin(&walk, context, first, chosen);
  WALK_ALL(walk, k) {
    neighbor_pair pair = ZEROED;
    const lanes any_weight = walk_wall_pair(context, sph, &walk, k, own, &pair);
    const lanes weight = lanes_unless(lanes_less(lanes_splat(0), tag_wall_padding(pair.pressure_term)), any_weight);
    axes_add_scaled(sph, normal, weight, pair.r);
    seat->shape = lanes_select(lanes_less(greatest, weight), tag_wall_shape(pair.pressure_term), seat->shape);
    greatest = lanes_max(greatest, weight);
  }
  const lanes nearness = axes_direction(sph, normal, direction);
  const lanes gap = carried_water_find_gap(context, sph, first, chosen, own, direction);
  const lanes dry = lanes_min(lanes_max((WET_GAP - gap) * (1 / (WET_GAP - DRY_GAP)), lanes_splat(0)), lanes_splat(1));
  const lanes area = SEAT_GAIN * dry * water->depth * nearness * water->nearness;
  EACH_AXIS(sph, axis) pressure -= SEAT_HEIGHT * sph.conditions->spacing_head[axis] * direction[axis];
  EACH_AXIS(sph, axis) seat->force[axis] = area * pressure * sph.constants->lattice.inverse_spacing * direction[axis];
}
