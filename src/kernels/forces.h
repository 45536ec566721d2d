/* The force pass. It takes the LANES particles from `first`. */
#pragma once

#include "base/atomics.h"
#include "kernels/walk.h"
#include "physics/integrator.h"

SHARED_INLINE pair_sums forces_sum(const stage_data *data, unsigned terms, uint32_t first, const particle_lanes *self,
                                   lane_mask chosen) {
  pair_sums sums = pair_no_sums();
  neighbor_walk walk;
  walk_begin(&walk, data, first, chosen);
  for (uint32_t done = 0; done < walk.length; done += WALK_BATCH) {
    const uint32_t count = walk_fetch(&walk, done);
    /* Two short loops keep more pairs in flight than one long chain of dependent operations. */
    pair_geometry pairs[WALK_BATCH];
    WALK_EACH(k, count) {
      const particle_lanes other = walk_neighbor(&walk, data->records, k);
      pair_measure(&data->physics, terms, self, &other, &pairs[k]);
    }
    WALK_EACH(k, count) {
      const pair_weights weights = pair_weigh(&data->physics, self, &pairs[k]);
      pair_add(&data->physics, terms, self, &pairs[k], &weights, &sums);
    }
  }
  return sums;
}

SHARED_INLINE void forces_raise(uint32_t *greatest, lane_mask owned, lanes value) {
  atomic_raise(greatest, lanes_greatest_bits(lanes_magnitude(lanes_only(owned, value))));
}

SHARED_INLINE void forces_report_travel(const stage_data *data, unsigned terms, const lane_bits references[3],
                                        lane_mask owned, const particle_lanes *next) {
  const float to_middle = data->physics.is_verlet ? 0 : data->dt / 2;
  lanes displacement[3], coming[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const float units = data->physics.units_per_metre[axis] * data->physics.stretch[axis];
    displacement[axis] = pair_offset(&data->physics, terms, references[axis], next->position[axis], axis);
    coming[axis] = lanes_fma(next->velocity[axis], lanes_splat(to_middle * units), displacement[axis]);
  }
  device_counters *counters = data->buffers.counters;
  forces_raise(&counters->speed_squared, owned, lanes_dot(next->velocity, next->velocity));
  forces_raise(&counters->displacement_squared, owned,
               lanes_max(lanes_dot(displacement, displacement), lanes_dot(coming, coming)));
}

SHARED_INLINE void forces_report(const stage_data *data, unsigned terms, uint32_t first, const particle_lanes *next,
                                 const particle_rates *rates) {
  const lane_mask owned = owned_lanes(data, first);
  lane_bits references[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++) references[axis] = lanes_load_bits(&references_along(data, axis)[first]);
  forces_report_travel(data, terms, references, owned, next);
  device_counters *counters = data->buffers.counters;
  forces_raise(&counters->acceleration_squared, owned, lanes_dot(rates->acceleration, rates->acceleration));
  forces_raise(&counters->density_deviation, owned, next->density_deviation);
}

/* Follows the rates at once, so that they are never stored. From the step's start it predicts the middle; from the
 * middle it corrects the start in place, which no other particle is reading then. Verlet goes from the start to the end
 * at once, into the half records. `transport` is a velocity that moves the particle over a whole step, or NULL. */
SHARED_INLINE void forces_integrate(const stage_data *data, uint32_t first, unsigned terms, particle_lanes self,
                                    const particle_rates *rates, const lanes transport[3]) {
  const device_buffers *buffers = &data->buffers;
  const bool corrects = data->records == buffers->half_records, predicts = stage_predicts(data);
  if (corrects) self = records_load(&buffers->records[first]);
  if (data->physics.is_verlet) {
    const particle_rates old = rates_exchange(&buffers->rates[first], rates);
    integrator_amend(&self, rates, &old, data->last_dt);
  }
  integrator_advance(&data->physics, terms, &self, rates, predicts ? data->dt / 2 : data->dt, predicts ? 0 : 0.5F);
  if (transport && terms & (TERM_XSPH | TERM_SHIFTING) && !predicts)
    integrator_move(&data->physics, &self, transport, data->dt);
  records_store(&stage_written(data)[first], &self, owned_lanes(data, first));
  if (!predicts) forces_report(data, terms, first, &self, rates);
}

SHARED_INLINE lane_mask forces_active_lanes(const stage_data *data, uint32_t first, unsigned terms, lane_mask is_wall) {
  return terms & PASSIVE_WALL_TERMS ? owned_lanes(data, first) & lanes_not(is_wall) : owned_lanes(data, first);
}

SHARED_INLINE void stage_forces(const stage_data *data, uint32_t first, unsigned terms) {
  const particle_lanes self = records_load(&data->records[first]);
  const lane_mask is_wall = particle_is_wall(&self);
  const pair_sums sums = forces_sum(data, terms, first, &self, forces_active_lanes(data, first, terms, is_wall));
  const particle_rates rates = pair_total(&data->physics, &sums, is_wall);
  forces_integrate(data, first, terms, self, &rates, NULL);
}
