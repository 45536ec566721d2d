/* The passes that serve every option. Each takes the LANES particles from `first`. */
#pragma once

#include "kernels/forces.h"
#include "kernels/walls.h"
#include "physics/filter.h"
#include "physics/full_pair.h"
#include "physics/gradients.h"

SHARED_INLINE void stage_full_walls(const stage_data *data, uint32_t first) {
  walls_update(data, first, data->physics.terms, data->has_bodies);
}

SHARED_INLINE full_sums full_sum(const stage_data *data, uint32_t first, const particle_profile *self) {
  const unsigned terms = data->physics.terms;
  full_sums sums = full_no_sums();
  neighbor_walk walk;
  walk_begin(&walk, data, first, forces_active_lanes(data, first, terms, self->is_wall));
  WALK_ALL(walk, k) {
    const particle_profile other = profile_load(data, terms, terms, &walk, k);
    full_add(&data->physics, terms, self, &other, &sums);
  }
  return sums;
}

SHARED_INLINE void stage_full_forces(const stage_data *data, uint32_t first) {
  const unsigned terms = data->physics.terms;
  const particle_profile self = profile_load(data, terms, terms, NULL, first);
  const full_sums sums = full_sum(data, first, &self);
  particle_rates rates = pair_total(&data->physics, &sums.basic, self.is_wall);
  lanes transport[3];
  rates.density_deviation += full_transport(&data->physics, terms, &self, &sums, transport);
  forces_integrate(data, first, terms, self.state, &rates, transport);
}

/* The opposite of what each wall particle does to the fluid, per unit of its mass, as its velocity in the records
 * that are not being read. */
SHARED_INLINE void stage_wall_load(const stage_data *data, uint32_t first) {
  lane_mask walls = wall_lanes(data, first);
  if (!lanes_set(walls)) return;
  const unsigned terms = data->physics.terms;
  const particle_profile wall = profile_load(data, terms, terms, NULL, first);
  if (data->loads_bodies_only) walls &= particle_has_tag(&wall.state, TAG_MOVES);
  if (!lanes_set(walls)) return;
  const lanes zero = lanes_splat(0);
  lanes load[3] = {zero, zero, zero};
  neighbor_walk walk;
  walk_begin(&walk, data, first, walls);
  WALK_ALL(walk, k) {
    const particle_profile fluid = profile_load(data, terms, terms, &walk, k);
    const full_pair pair = full_measure(&data->physics, terms, &fluid, &wall);
    lanes force[3] = {zero, zero, zero};
    full_add_force(&data->physics, terms, &fluid, &wall, &pair, force);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) load[axis] -= lanes_unless(fluid.is_wall, force[axis] * fluid.density);
  }
  particle_lanes spare = records_load(&stage_written(data)[first]);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) spare.velocity[axis] = load[axis] * data->physics.gradient_scale;
  records_store(&stage_written(data)[first], &spare, walls);
}

SHARED_INLINE gradient_sums gradients_sum(const stage_data *data, uint32_t first, unsigned terms,
                                          const particle_profile *self) {
  const unsigned noted = terms & (TERM_RHEOLOGY | TERM_SPS) ? terms & TERM_NO_SLIP : 0;
  gradient_sums sums = gradients_no_sums();
  neighbor_walk walk;
  walk_begin(&walk, data, first, fluid_lanes(data, first));
  WALK_ALL(walk, k) {
    const particle_profile other = profile_load(data, terms, noted, &walk, k);
    gradients_add(&data->physics, terms, self, &other, &sums);
  }
  return sums;
}

/* Writes the fluid's notes. Of the neighbours' it uses only the walls', which it leaves alone. */
SHARED_INLINE void stage_gradients(const stage_data *data, uint32_t first) {
  const physics_constants *physics = &data->physics;
  const unsigned terms = physics->terms;
  const lane_mask fluid = fluid_lanes(data, first);
  if (!lanes_set(fluid)) return;
  particle_profile self = profile_load(data, terms, 0, NULL, first);
  const gradient_sums sums = gradients_sum(data, first, terms, &self);
  const flow_gradients flow = gradients_total(physics, &sums);
  tensor strain;
  const lanes shear_rate = gradients_strain(&flow, &strain);
  if (terms & FLOW_NOTE_TERMS) {
    UNROLLED
    for (int axis = 0; axis < 3; axis++) self.flow.density_deviation_gradient[axis] = flow.density_deviation[axis];
    if (terms & TERM_RHEOLOGY) self.flow.viscosity = gradients_viscosity(physics, terms, &self.state, shear_rate);
    self.flow.surface = lanes_only(flow.is_surface, lanes_splat(1));
    notes_store_flow(data, first, &self.flow, fluid);
  }
  if (terms & TERM_SPS) {
    const tensor stress = gradients_stress(physics, &self.state, &strain, shear_rate);
    notes_store_tensor(&data->buffers.notes[NOTES_STRESS][first], &stress, fluid);
  }
  if (terms & TERM_CORRECTION) {
    const tensor half = tensor_scaled(&flow.correction, lanes_splat(0.5F));
    notes_store_tensor(&data->buffers.notes[NOTES_CORRECTION][first], &half, fluid);
  }
}

/* From the records into the half records. */
SHARED_INLINE void stage_filter(const stage_data *data, uint32_t first) {
  const unsigned terms = data->physics.terms;
  particle_profile self = profile_load(data, terms, 0, NULL, first);
  filter_sums sums = filter_own_sums(terms);
  neighbor_walk walk;
  walk_begin(&walk, data, first, fluid_lanes(data, first));
  WALK_ALL(walk, k) {
    const particle_profile other = profile_load(data, terms, 0, &walk, k);
    filter_add(&data->physics, terms, &self, &other, &sums);
  }
  self.state.density_deviation += lanes_unless(self.is_wall, filter_total(&data->physics, &sums));
  state_press(&data->physics, terms, &self.state);
  records_store(&data->buffers.half_records[first], &self.state, owned_lanes(data, first));
}
