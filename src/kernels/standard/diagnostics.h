/* The pass behind a frame's optional arrays and its pressure on the walls, which the steps do not need. */
#pragma once

#include "kernels/diagnostics.h"
#include "kernels/standard/forces.h"
#include "kernels/standard/stresses.h"
#include "physics/wall_pressure.h"

/* Over the densest fluid's rho0: the fluid's, continued to the wall. It is negative only away from the free surface. */
SHARED_INLINE lanes diagnostics_wall_pressure(const kernel_context *context, sph_context sph, uint32_t first,
                                              const record_lanes *own) {
  lanes inertial[3] = ZEROED, weight = lanes_splat(0), pressure = lanes_splat(0);
  EACH_LANE(lane) EACH_AXIS(sph, axis) {
    LANE(inertial[axis], lane) = -context->buffers.rates[first + lane].acceleration[axis] * (float)context->grid.unit;
  }
  lane_mask is_aerated = lanes_all(false);
  neighbor_walk walk;
  walk_begin(&walk, context, first, wall_lanes(context, first));
  WALK_ALL(walk, k) {
    const record_lanes b = walk_record(&walk, context, k);
    pair_geometry pair;
    pair_measure(sph, own, &b, &pair);
    const lanes value = lanes_unless(tag_is_wall(b.pressure_term), pair_kernel_value(sph, &pair));
    weight += value;
    pressure = lanes_fma(value, pressure_extrapolate(sph, &pair, inertial), pressure);
    is_aerated |= record_is_surface(&b) & lanes_less(lanes_splat(0), value);
  }
  pressure = lanes_divide(pressure, lanes_max(weight, lanes_splat(1e-30F)));
  return lanes_unless(is_aerated & lanes_less(pressure, lanes_splat(0)), pressure);
}

SHARED_INLINE void diagnostics_of_flow(const kernel_context *context, sph_context sph, uint32_t first,
                                       const record_lanes *own, diagnostic_lanes *found) {
  const lane_mask fluid = fluid_lanes(context, first);
  support_sums sums = ZEROED;
  support_sum(context, sph, first, fluid, own, &sums);
  local_flow flow = ZEROED;
  flow_fit_velocity(sph, &sums.fluid, &flow);
  surroundings around;
  surroundings_find(sph, &sums, &around);
  const lane_mask is_surface = fluid & around.is_surface;
  lanes sparseness[3] = ZEROED, outward[3];
  EACH_AXIS(sph, axis) sparseness[axis] = sums.fluid.plain_normal[axis] + sums.walls.shape.normal[axis];
  axes_direction(sph, sparseness, outward);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    const lanes curl = flow.gradient[last][next] - flow.gradient[next][last];
    found->vorticity[axis] = lanes_only(fluid, curl * sph.constants->lattice.inverse_spacing);
    found->normal[axis] = lanes_only(is_surface, outward[axis]);
  }
  found->is_surface = lanes_only(is_surface, lanes_splat(1));
}

SHARED_INLINE void compute_standard_diagnostics(const kernel_context *context, const diagnostic_arguments *arguments,
                                                uint32_t first, term_set loop_terms) {
  const sph_context sph = sph_of(context, &arguments->conditions, loop_terms);
  const record_lanes own = records_load(&context->buffers.records[first]);
  diagnostic_lanes found = ZEROED;
  found.wall_pressure = diagnostics_wall_pressure(context, sph_of(context, sph.conditions, ANY_TERMS), first, &own);
  if (arguments->has_optional_arrays) {
    const lane_mask fluid = fluid_lanes(context, first);
    diagnostics_of_flow(context, sph, first, &own, &found);
    found.neighbors = count_neighbors(context, sph_of(context, sph.conditions, ANY_TERMS), first, &own);
    const step_term_lanes terms = step_terms_load(&context->buffers.step_terms[first], fluid);
    particle_forces forces = ZEROED;
    forces_find(context, sph, first, fluid, &own, &terms, false, &forces);
    EACH_AXIS(sph, axis)
    found.acceleration[axis] = lanes_only(fluid, forces.total[axis] + sph.conditions->gravity[axis]);
    const float per_second = arguments->last_dt > 0 ? 1 / arguments->last_dt : 0;
    found.density_rate = lanes_only(fluid, (terms.density_deviation - own.density_deviation) * per_second);
  }
  diagnostics_store(context, arguments, first, &found);
}
