/* The continuity equation, and the pressure with its bulk viscosity. Pressures are over rho0. */
#pragma once

#include "physics/standard/support.h"

/* Member by member as in a kernel_sum_pair. */
typedef struct {
  lanes fluid, wall;
} kernel_sum_lanes;

SHARED_INLINE lane_mask sums_are_held(const kernel_sum_lanes *last) { return lanes_less(last->fluid, lanes_splat(0)); }

SHARED_INLINE lanes density_sound_speed(sph_context sph, const record_lanes *own) {
  return material_property(sph, sph.constants->relative_sound_speed, tag_of(own->pressure_term)) *
         sph.constants->lattice.sound_speed;
}

/* The speed away from the walls times |Nw|, which is how fast their kernel sum falls: m/s per spacing. */
SHARED_INLINE lanes density_wall_expansion(sph_context sph, const wall_sums_of_fluid *walls) {
  return lanes_divide(axes_dot(sph, walls->velocity, walls->shape.normal),
                      lanes_max(walls->weight, lanes_splat(1e-12F)));
}

/* The change of the kernel sums over the last step, which unlike a divergence leaves no drift. Where the last sums are
 * not known, the divergence stands in. Only a submerged particle can be stretched by leaving a wall. */
SHARED_INLINE lanes density_follow_sums(sph_context sph, const support_sums *sums, const local_flow *flow,
                                        const kernel_sum_lanes *last, float last_dt, lanes deviation) {
  const lane_mask is_known =
      lanes_less(lanes_splat(0), last->fluid) & lanes_not(lanes_less(last->wall, lanes_splat(0)));
  const float to_change = -last_dt * sph.constants->lattice.inverse_spacing;
  lanes divergence = lanes_splat(0);
  EACH_AXIS(sph, axis) divergence += sums->fluid.velocity[axis][axis];
  deviation += lanes_select(is_known, sums->fluid.value - last->fluid, to_change * divergence);
  const lanes mean_contact = 0.5F * (flow->contact + exposure_contact(sph, last->fluid, last->wall));
  const lanes by_walls = lanes_select(is_known, mean_contact * (sums->walls.value - last->wall),
                                      to_change * flow->contact * density_wall_expansion(sph, &sums->walls));
  const lanes without_tension = lanes_max(by_walls, lanes_min(-deviation, lanes_splat(0)));
  return deviation + lanes_fma(flow->submergence, by_walls - without_tension, without_tension);
}

/* `relaxation` is VOLUME_RELAXATION or REPACKING_RELAXATION. */
SHARED_INLINE lanes density_advance(sph_context sph, const record_lanes *own, const support_sums *sums,
                                    const local_flow *flow, const kernel_sum_lanes *last, float last_dt,
                                    float relaxation) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const fluid_sums *fluid = &sums->fluid;
  const lanes followed = density_follow_sums(sph, sums, flow, last, last_dt, own->density_deviation);
  /* Against a wall that accelerates the gradient is not hydrostatic, so diffusion spares the fitted one there. */
  const lanes moving = lanes_divide(sums->walls.moving_weight, lanes_max(sums->walls.weight, lanes_splat(1e-12F)));
  const lanes diffusion = fluid->diffusion - (X_FIT + moving * flow->submergence) * flow->trust *
                                                 axes_dot(sph, fluid->plain_normal, flow->psi_gradient);
  const lanes drift = (fluid->plain_value + sums->walls.value) * (1 / lattice->full_sum) - 1 - followed;
  const lanes rate = DENSITY_DIFFUSION * lattice->h * diffusion + relaxation / lattice->h * flow->submergence * drift;
  const lanes deviation =
      lanes_fma(rate, lanes_splat(last_dt * lattice->sound_speed * lattice->inverse_spacing), followed);
  const lanes bound = exposure_max_deviation(sph, fluid->plain_value + sums->walls.value);
  return lanes_select(sums_are_held(last), own->density_deviation, lanes_clamp(deviation, -bound * (X_TE + (1 - X_TE) * (X_TD ? flow->submergence : exposure_enclosure(sph, fluid->value + sums->walls.value))), bound));
}

/* The divergence is that against which the corrected pressure works, so this only ever takes energy away. Where the
 * correction or a wall makes it stiffer, the viscosity is cut to what an explicit step can stand. */
SHARED_INLINE lanes density_bulk_pressure(sph_context sph, const record_lanes *own, const support_sums *sums,
                                          const local_flow *flow) {
  const lattice_constants *lattice = &sph.constants->lattice;
  const fluid_sums *fluid = &sums->fluid;
  lanes divergence = 2 * flow->contact * density_wall_expansion(sph, &sums->walls);
  lanes lever[3] = ZEROED, corrected_lever[3], spread = lanes_splat(0);
  EACH_AXIS(sph, axis) {
    const tensor *matrix = &flow->correction;
    const lanes row[3] = {matrix->part[tensor_index(axis, 0)], matrix->part[tensor_index(axis, 1)],
                          matrix->part[tensor_index(axis, 2)]};
    lanes moment_row[3];
    axes_apply(sph, &fluid->moment, row, moment_row);
    divergence += axes_dot(sph, row, fluid->velocity[axis]);
    spread += axes_dot(sph, row, moment_row);
    lever[axis] = lanes_fma(2 * flow->contact, sums->walls.shape.normal[axis], fluid->normal[axis]);
  }
  axes_apply(sph, &flow->correction, lever, corrected_lever);
  const lanes stiffness = X_LEV * axes_dot(sph, corrected_lever, corrected_lever) + lattice->gradient_variance * spread;
  const lanes viscosity =
      lanes_divide(lattice->h * density_sound_speed(sph, own),
                   lanes_max(stiffness * (X_KAP * lattice->h * lattice->h), lanes_splat(1 / BULK_VISCOSITY)));
  return -viscosity * divergence;
}

SHARED_INLINE lanes density_pressure(sph_context sph, const record_lanes *own, const support_sums *sums,
                                     const local_flow *flow, lane_mask is_held, lanes deviation) {
  const tait_law law = eos_of(sph, own);
  const lanes elastic = eos_pressure(&law, deviation);
  const lanes bound = law.series[0] * exposure_max_deviation(sph, sums->fluid.plain_value + sums->walls.value);
  const lanes pressure = lanes_clamp(elastic + density_bulk_pressure(sph, own, sums, flow), -bound * (X_TQ + (1 - X_TQ) * (X_TD ? flow->submergence : exposure_enclosure(sph, sums->fluid.value + sums->walls.value))), bound);
  return lanes_select(is_held, elastic, pressure);
}
