/* The force of the walls on a fluid particle, per unit mass. Walls have no state: the particle's own pressure is
 * continued into them, with the gradient that gravity and its acceleration imply. */
#pragma once

#include "physics/standard/stress.h"

/* The wall's shear stress over rho0 and the speed: laminar, or by the power law of Werner and Wengle (1993) for a
 * smooth wall, u+ = 8.3 (y+)^(1/7). The viscosities are over the distance from the wall. */
SHARED_INLINE lanes wall_drag(lanes molecular, lanes eddy, lanes speed) {
  const float power_law = 0.02464F; /* 8.3^(-7/4) */
  return lanes_max(molecular + eddy, power_law * lanes_sqrt(speed * lanes_sqrt(speed * molecular)));
}

/* The wall particles lie behind the face, so the part of u that only comes from the wall's turning is taken out. */
SHARED_INLINE void wall_add_friction(sph_context sph, lane_bits tag, const wall_sums_of_fluid *walls,
                                     const surroundings *around, const local_flow *flow, lanes distance,
                                     lanes force[3]) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const lanes lever = walls->no_slip_weight * around->wall_area * around->per_wall_weight;
  lanes slip[3] = ZEROED;
  EACH_AXIS(sph, axis) {
    const lanes column[3] = {flow->gradient[0][axis], flow->gradient[1][axis], flow->gradient[2][axis]};
    slip[axis] = lanes_fma(lever, axes_dot(sph, column, around->wall_normal), walls->no_slip_velocity[axis]) *
                 around->per_wall_weight;
  }
  axes_remove_normal(sph, slip, around->wall_normal);
  const lanes speed = lanes_sqrt(axes_dot(sph, slip, slip));
  const lanes per_distance = lanes_divide(lanes_splat(1), lanes_max(distance, lanes_splat(WALL_CLEARANCE)));
  const lanes viscosity = stress_molecular_viscosity(sph, tag, speed * per_distance * lattice->inverse_spacing);
  const lanes drag = wall_drag(viscosity * per_distance, stress_eddy_viscosity(sph, flow) * per_distance, speed);
  axes_add_scaled(sph, force, -2 * around->wall_area * drag, slip);
}

/* Damps motion to or from the wall near the free surface, so that a drop does not bounce and a seiche cannot grow. */
SHARED_INLINE lanes wall_damping(sph_context sph, const support_sums *sums, const surroundings *around,
                                 const local_flow *flow) {
  return -WALL_DAMPING * flow->sound_speed * around->wall_area * (1 - around->submergence) *
         surroundings_leaving_speed(sph, sums, around);
}

/* Stops a particle whose pressure does not. Far from the wall, `distance` means nothing. */
SHARED_INLINE lanes wall_penalty(sph_context sph, const wall_sums_of_fluid *walls, const local_flow *flow,
                                 lanes distance) {
  const lanes speed = flow->sound_speed * lanes_max(WALL_CLEARANCE - distance, lanes_splat(0));
  return WALL_STIFFNESS * speed * speed * lanes_ramp(walls->value, 0, sph.constants->lattice.half_sum / 2);
}

/* All but the part of wall_continue_along(). In m/s^2. */
SHARED_INLINE void wall_force(sph_context sph, lane_bits tag, const support_sums *sums, const surroundings *around,
                              const local_flow *flow, lanes pressure, lanes force[3]) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const wall_sums_of_fluid *walls = &sums->walls;
  const lanes *normal = around->wall_normal, distance = surroundings_wall_distance(sph, sums, around);
  lanes sum[3], lever[3], against_gravity[3] = ZEROED;
  axes_apply(sph, &flow->correction, walls->shape.normal, sum);
  axes_apply(sph, &walls->shape.moment, normal, lever);
  EACH_AXIS(sph, axis) {
    sum[axis] *= 2 * pressure;
    against_gravity[axis] = walls->acceleration[axis] * around->per_wall_weight - sph.conditions->gravity[axis];
  }
  axes_add_scaled(sph, sum, lattice->spacing * axes_dot(sph, against_gravity, normal), lever);
  axes_add_scaled(sph, sum, wall_damping(sph, sums, around, flow), normal);
  /* Air can come between the wall and a particle near the surface, so there the wall does not pull. */
  axes_add_scaled(sph, sum, (around->submergence - 1) * lanes_min(axes_dot(sph, sum, normal), lanes_splat(0)), normal);
  wall_add_friction(sph, tag, walls, around, flow, distance, sum);
  const lanes penalty = wall_penalty(sph, walls, flow, distance);
  EACH_AXIS(sph, axis) force[axis] = (around->contact * sum[axis] + penalty * normal[axis]) * lattice->inverse_spacing;
}

/* Along a wall, the pressure gradient is the one that gives the particle its acceleration. The wall takes the share Mw
 * of the support, so it adds that share of the force. `force` is all the rest, without gravity. That includes the
 * viscous force, of which an explicit step stands only so much, so a viscosity near its limit at most doubles it. */
SHARED_INLINE void wall_continue_along(sph_context sph, const wall_moments *walls, lanes gain, lanes viscosity,
                                       const lanes force[3], lanes added[3]) {
  lanes normal[3], along[3] = {force[0], force[1], force[2]};
  axes_direction(sph, walls->normal, normal);
  axes_remove_normal(sph, along, normal);
  axes_apply(sph, &walls->moment, along, added);
  const lanes share =
      lanes_divide(gain * axes_dot(sph, added, along), lanes_max(axes_dot(sph, along, along), lanes_splat(1e-20F)));
  const lanes least =
      lanes_min(LEAST_FLUID_SHARE + viscosity * (1 / sph.constants->lattice.sound_speed), lanes_splat(0.5F));
  const lanes scale = lanes_divide(gain, lanes_max(1 - share, least));
  EACH_AXIS(sph, axis) added[axis] *= scale;
}
