/* The force of the walls on a fluid particle, per unit mass. Walls have no state: the particle's own pressure is
 * continued into them, with the gradient that gravity and its acceleration imply. */
#pragma once

#include "physics/standard/support.h"

/* To the nearest face, in spacings. The mean r^2 of the wall particles tells it in a corner or a slot too. */
SHARED_INLINE lanes wall_distance(sph_context sph, const wall_sums_of_fluid *walls, lanes per_weight) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const lanes squared = tensor_trace(&walls->shape.moment) * per_weight - lattice->wall_spread;
  return lanes_sqrt(lanes_max(squared, lanes_splat(lattice->wall_depth * lattice->wall_depth))) - lattice->wall_depth;
}

/* The wall's shear stress over rho0 and the speed: laminar, or by the power law of Werner and Wengle (1993) for a
 * smooth wall, u+ = 8.3 (y+)^(1/7). Viscosities are over the spacing. */
SHARED_INLINE lanes wall_drag(lanes molecular_viscosity, lanes viscosity, lanes distance, lanes speed) {
  const float power_law = 0.02464F; /* 8.3^(-7/4) */
  const lanes per_distance = lanes_divide(lanes_splat(1), distance);
  const lanes turbulent = power_law * lanes_sqrt(speed * lanes_sqrt(speed * molecular_viscosity * per_distance));
  return lanes_max(viscosity * per_distance, turbulent);
}

/* The wall particles lie behind the face, so the part of u that only comes from the wall's turning is taken out. */
SHARED_INLINE void wall_add_friction(sph_context sph, lane_bits tag, const wall_sums_of_fluid *walls,
                                     const local_flow *flow, lanes viscosity, lanes distance, const lanes normal[3],
                                     lanes area, lanes per_weight, lanes force[3]) {
  const lanes lever = X_TURN * walls->no_slip_weight * area * per_weight;
  lanes slip[3] = ZEROED;
  EACH_AXIS(sph, axis) {
    const lanes column[3] = {flow->gradient[0][axis], flow->gradient[1][axis], flow->gradient[2][axis]};
    slip[axis] = lanes_fma(lever, axes_dot(sph, column, normal), walls->no_slip_velocity[axis]) * per_weight;
  }
  axes_remove_normal(sph, slip, normal);
  const lanes molecular =
      sph.constants->lattice.has_rheology
          ? viscosity
          : material_property(sph, sph.constants->consistency, tag) * sph.constants->lattice.inverse_spacing;
  const lanes drag = wall_drag(molecular, viscosity, lanes_max(distance, lanes_splat(WALL_CLEARANCE)),
                               lanes_sqrt(axes_dot(sph, slip, slip)));
  axes_add_scaled(sph, force, -2 * area * drag, slip);
}

/* All but the part of wall_continue_along(). In m/s^2. */
SHARED_INLINE void wall_force(sph_context sph, const record_lanes *own, const wall_sums_of_fluid *walls,
                              const local_flow *flow, lanes pressure, lanes viscosity, lanes force[3]) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const lanes per_weight = lanes_divide(lanes_splat(1), lanes_max(walls->weight, lanes_splat(1e-12F)));
  const lanes distance = wall_distance(sph, walls, per_weight), exposed = 1 - flow->submergence;
  lanes normal[3], corrected[3], lever[3], stretching[3] = ZEROED, against_gravity[3] = ZEROED, sum[3] = ZEROED;
  const lanes area = axes_direction(sph, walls->shape.normal, normal);
  axes_apply(sph, &flow->correction, walls->shape.normal, corrected);
  axes_apply(sph, &walls->shape.moment, normal, lever);
  EACH_AXIS(sph, axis) {
    stretching[axis] = axes_dot(sph, flow->gradient[axis], normal);
    against_gravity[axis] = walls->acceleration[axis] * per_weight - sph.conditions->gravity[axis];
  }
  /* At the waterline the correction is far from the identity, and with it the walls would feed waves. */
  axes_add_scaled(sph, sum, 2 * pressure * (1 - X_WL * flow->submergence), walls->shape.normal);
  axes_add_scaled(sph, sum, 2 * pressure * X_WL * flow->submergence, corrected);
  axes_add_scaled(sph, sum, lattice->spacing * axes_dot(sph, against_gravity, normal), lever);
  const lanes leaving =
      axes_dot(sph, walls->velocity, normal) * per_weight - X_WG * distance * axes_dot(sph, stretching, normal);
  axes_add_scaled(sph, sum, -WALL_DAMPING * lattice->sound_speed * area * exposed * leaving, normal);
  /* Air can come between the wall and a particle near the surface, so there the wall does not pull. */
  axes_add_scaled(sph, sum, -exposed * lanes_min(axes_dot(sph, sum, normal), lanes_splat(0)), normal);
  wall_add_friction(sph, tag_of(own->pressure_term), walls, flow, viscosity, distance, normal, area, per_weight, sum);

  const lanes intrusion = lanes_max(WALL_CLEARANCE - distance, lanes_splat(0));
  const lanes is_near = lanes_ramp(walls->value, 0, lattice->half_sum / 2); /* far away, `distance` means nothing */
  const lanes penalty = WALL_STIFFNESS * sph.constants->sound_speed_squared * intrusion * intrusion * is_near;
  EACH_AXIS(sph, axis) force[axis] = (flow->contact * sum[axis] + penalty * normal[axis]) * lattice->inverse_spacing;
}

/* Along a wall, the pressure gradient is the one that gives the particle its acceleration. The wall takes the share Mw
 * of the support, so it adds that share of the force. `force` is all the rest, without gravity. */
SHARED_INLINE void wall_continue_along(sph_context sph, const wall_moments *walls, lanes contact, const lanes force[3],
                                       lanes added[3]) {
  lanes normal[3], along[3] = {force[0], force[1], force[2]};
  axes_direction(sph, walls->normal, normal);
  axes_remove_normal(sph, along, normal);
  axes_apply(sph, &walls->moment, along, added);
  const lanes share =
      lanes_divide(contact * axes_dot(sph, added, along), lanes_max(axes_dot(sph, along, along), lanes_splat(1e-20F)));
  const lanes gain = lanes_divide(contact, lanes_max(1 - share, lanes_splat(0.5F)));
  EACH_AXIS(sph, axis) added[axis] *= gain;
}
