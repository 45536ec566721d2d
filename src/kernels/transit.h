/* Particles on their way to and from the host and other ranks. */
#pragma once

#include "base/atomics.h"
#include "kernels/cells.h"
#include "kernels/record_lanes.h"
#include "physics/state.h"

/* Item: a place in `transit`, holding an arrival. Also counts it in its cell, as stage_locate() does. */
SHARED_INLINE void stage_import(const stage_data *data, uint32_t item) {
  const device_buffers *buffers = &data->buffers;
  const incoming_particle *from = (const incoming_particle *)buffers->staging + item;
  const uint32_t index = data->staging_first + item;
  particle_lanes pressed = record_splat(&from->state);
  state_press(&data->physics, data->physics.terms, &pressed);
  record state = from->state;
  state.pressure_term = lanes_first(pressed.pressure_term);
  buffers->records[index] = state;
  if (data->physics.is_verlet) buffers->rates[index] = from->rates;
  buffers->ids[index] = from->id;
  buffers->cells[index] = from->cell;
  reference_store(data, index, from->reference, record_is_wall(&state));
  if (!data->is_sparse) atomic_add(&buffers->cell_starts[from->cell], 1);
}

SHARED_INLINE void staging_export(const stage_data *data, uint32_t index, particle *to) {
  const cell_place place = cell_decode(data, data->buffers.cells[index] & ~CELL_LEAVING);
  to->state = data->buffers.records[index];
  const verlet_rates none = {{0, 0, 0}, 0};
  to->rates = data->physics.is_verlet ? data->buffers.rates[index] : none;
  to->id = data->buffers.ids[index];
  UNROLLED
  for (int order = FAST; order <= SLOW; order++)
    to->reference[data->grid.axis[order]] = cell_unwrap(&data->grid, &place, order, reference_load(data, index, order));
}

/* Item: a place in `transit`. */
SHARED_INLINE void stage_export(const stage_data *data, uint32_t item) {
  staging_export(data, data->staging_first + item, &data->buffers.staging[item]);
}

/* Item: a place in `transit`, to be filled from the list that stage_locate() made. */
SHARED_INLINE void stage_export_leavers(const stage_data *data, uint32_t item) {
  staging_export(data, data->buffers.order[data->staging_first + item], &data->buffers.staging[item]);
}

/* Item: a place in the send buffer. */
SHARED_INLINE void stage_pack(const stage_data *data, uint32_t item) {
  const send_strip *strip = data->buffers.strips;
  for (uint32_t span = data->strip_count; span > 1; span -= span / 2)
    if (strip[span / 2].destination <= item) strip += span / 2;
  const uint32_t index = strip->source + (item - strip->destination);
  record state = data->records[index];
  if (data->sends_references) {
    UNROLLED
    for (int axis = 0; axis < 3; axis++) state.position[axis] = references_along(data, axis)[index];
  }
  if (data->sends_ids) {
    state.position[0] = (uint32_t)data->buffers.ids[index];
    state.position[1] = (uint32_t)(data->buffers.ids[index] >> 32);
  }
  data->buffers.send_records[item] = state;
}

/* Item: a halo particle. */
SHARED_INLINE void stage_anchor_halo(const stage_data *data, uint32_t index) {
  reference_place(data, index);
  const uint32_t *halves = data->buffers.half_records[index].position;
  if (data->sends_ids) data->buffers.ids[index] = (uint64_t)halves[1] << 32 | halves[0];
}
