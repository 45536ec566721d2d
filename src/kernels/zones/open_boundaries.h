/* The fluid in and beside inlets and outlets. docs/open-boundaries.md has the method. */
#pragma once

#include "kernels/neighbors/candidates.h"
#include "kernels/neighbors/record_lanes.h"
#include "kernels/zones/lookup.h"
#include "physics/wall_pressure.h"

typedef struct {
  const cell_location *location;
  const int64_t *position;
  const record *read; /* by the force pass */
  record *written;
} boundary_particle;

/* Means over the fluid on one side of a particle: the pressure extrapolated to it, and the speed along the flow. */
typedef struct {
  float weight, pressure, speed;
} extrapolated_flow;

/* `side` is 1 for downstream and -1 for upstream. A neighbour abreast has no weight, and gains it smoothly. */
SHARED_INLINE extrapolated_flow boundary_extrapolate(const kernel_context *context, sph_context sph,
                                                     const flow_zone *zone, boundary_particle item, float side) {
  const record_lanes a = record_splat(item.read);
  extrapolated_flow sums = {0, 0, 0};
  EACH_CANDIDATE(context, item.location, near) {
    const record neighbor = context->buffers.records[near];
    float offset[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
      offset[axis] = (float)(int32_t)(neighbor.position[axis] - item.read->position[axis]);
    const float ahead = -side * zone_along_flow(zone, offset) * sph.constants->minus_inverse_support;
    if (ahead <= 0 || record_is_wall(&neighbor) || !candidate_may_reach(sph, item.read->position, &neighbor)) continue;
    const record_lanes b = record_splat(&neighbor);
    pair_geometry pair;
    pair_measure(sph, &a, &b, &pair);
    const float weight = ahead * lanes_first(pair_kernel_value(sph, &pair));
    sums.weight += weight;
    sums.pressure += weight * lanes_first(pressure_extrapolate(sph, &pair, NULL));
    sums.speed += weight * zone_along_flow(zone, neighbor.velocity);
  }
  const float total = MAX(sums.weight, 1e-30F);
  const extrapolated_flow means = {sums.weight, sums.pressure / total, sums.speed / total};
  return means;
}

/* Moves the particle along the flow from where the force pass read it, and gives it a speed that way. */
SHARED_INLINE void boundary_advect(const cell_grid *grid, const flow_zone *zone, boundary_particle item, double metres,
                                   float speed) {
  record state = *item.read;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    state.position[axis] += (uint32_t)llrint(zone->heading[axis] * metres / grid_unit_along(grid, axis));
    state.velocity[axis] = (float)zone->heading[axis] * speed;
  }
  *item.written = state;
}

/* Sets the pressure to the sum of two parts, but never under 0. The first is over the particle's own rho0, and the
 * second over the densest fluid's. */
SHARED_INLINE void boundary_set_pressure(sph_context sph, float over_own, float over_densest, record *state) {
  record_lanes item = record_splat(state);
  const tait_law law = eos_of(sph, &item);
  const lanes density = material_property(sph, sph.constants->relative_density, tag_of(item.pressure_term));
  const float pressure = over_own + over_densest / lanes_first(density);
  item.density_deviation = eos_density_deviation(&law, lanes_splat(MAX(pressure, 0)));
  eos_apply(sph, &item);
  state->density_deviation = lanes_first(item.density_deviation);
  state->pressure_term = lanes_first(item.pressure_term);
}

/* From the inlet's nearest point, in units; returns its square. */
SHARED_INLINE float inlet_gap(const cell_grid *grid, const flow_zone *inlet, const int64_t position[3], float gap[3]) {
  float across[3], radius_squared = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int64_t image = zone_nearest_image(grid, inlet, axis, position);
    gap[axis] = (float)(image - MIN(MAX(image, inlet->low[axis]), inlet->high[axis]));
    across[axis] = inlet->heading[axis] ? 0 : (float)(image - inlet->mark[axis]);
    radius_squared += across[axis] * inlet->scale[axis] * across[axis] * inlet->scale[axis];
  }
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    if (radius_squared > 1 && !inlet->heading[axis]) gap[axis] = across[axis] * (1 - 1 / sqrtf(radius_squared));
  return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
}

/* For fluid beside or behind an inlet, whose particles move away without end and must not suck it in. Returns whether
 * it was held back. */
SHARED_INLINE bool inlet_prevent_entry(sph_context sph, const flow_zone *inlet, const float gap[3], float gap_squared,
                                       boundary_particle item) {
  record *written = item.written;
  const float q_squared = gap_squared * sph.constants->minus_inverse_support * sph.constants->minus_inverse_support;
  if (q_squared >= 1 || zone_along_flow(inlet, gap) > 0) return false;
  if (written->density_deviation < 0) boundary_set_pressure(sph, 0, 0, written);
  const float clearance = 0.1F; /* of the kernel's radius */
  /* The particle stops at the clearance, however long its step. Like the motion, that is times the gap's length. */
  const float allowed = MAX(1 - clearance / sqrtf(q_squared), 0) * gap_squared;
  float moved = allowed, speed = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    moved += gap[axis] * (float)(int32_t)(written->position[axis] - item.read->position[axis]);
    speed += gap[axis] * written->velocity[axis];
  }
  if (allowed > 0 && moved >= 0) return false;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    written->position[axis] -= (uint32_t)(int32_t)(gap[axis] * (MIN(moved, 0) / gap_squared));
    written->velocity[axis] -= gap[axis] * (MIN(speed, 0) / gap_squared);
  }
  return true;
}

/* A particle that is held moves with the boundary, and has the pressure that this sets. */
typedef enum { BOUNDARY_LEFT_FREE, BOUNDARY_KEPT_OUT, BOUNDARY_HELD } boundary_effect;

/* `advection_time` is from the records that were read to those written.
 * A particle in an outlet that has no fluid upstream is left free, so that spray falls and the last water drains.
 * While the water is repacked no boundary has a speed yet, and an outlet holds it as a closed inlet does. */
SHARED_INLINE boundary_effect open_boundaries_apply(const kernel_context *context, sph_context sph,
                                                    boundary_particle item, float advection_time, bool is_repacking) {
  const flow_zone *zone = first_zone(context, ZONE_INLET), *outlets = first_zone(context, ZONE_OUTLET);
  const flow_zone *end = first_zone(context, ZONE_OUTLET + 1);
  boundary_effect effect = BOUNDARY_LEFT_FREE;
  for (; zone < outlets; zone++) {
    float gap[3];
    const float gap_squared = inlet_gap(&context->grid, zone, item.position, gap);
    if (gap_squared == 0) break;
    if (inlet_prevent_entry(sph, zone, gap, gap_squared, item)) effect = BOUNDARY_KEPT_OUT;
  }
  while (zone >= outlets && zone < end && !zone_holds(zone, item.position)) zone++;
  if (zone == end) return effect;
  const extrapolated_flow flow = boundary_extrapolate(context, sph, zone, item, zone < outlets ? 1 : -1);
  if (zone < outlets || is_repacking) {
    boundary_advect(&context->grid, zone, item, zone->travel, zone->speed);
    boundary_set_pressure(sph, 0, flow.pressure, item.written);
    return BOUNDARY_HELD;
  }
  if (flow.weight == 0) return effect;
  const float speed = MAX(flow.speed, 0);
  boundary_advect(&context->grid, zone, item, speed * advection_time, speed);
  const float per_unit = sph.conditions->hydrostatic_pressure_gradient[2] * sph.constants->stretch[2];
  const float hydrostatic = zone->has_level ? per_unit * (float)(item.position[2] - zone->level) : 0;
  boundary_set_pressure(sph, hydrostatic * (1 + hydrostatic / (2 * sph.constants->sound_speed_squared)), zone->pressure,
                        item.written);
  return BOUNDARY_HELD;
}

/* For the standard scheme, in and near an open boundary. Neighbours appear and vanish there, so the change of the
 * particle's kernel sums says nothing of its density. */
SHARED_INLINE void boundary_mark_sums(const kernel_context *context, uint32_t index, boundary_effect effect) {
  step_history *history = &context->buffers.history[index];
  history->fluid.sums.fluid = effect == BOUNDARY_HELD ? SUMS_HELD : SUMS_UNSTEADY;
  if (effect == BOUNDARY_HELD) history->fluid.exponent = 0; /* no acceleration */
}
