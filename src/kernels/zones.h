/* Finding the zones that a particle is in. */
#pragma once

#include "kernels/cells.h"

/* The full x, y and z of an owned particle's position or anchor. */
SHARED_INLINE void zones_unwrap(const stage_data *data, const cell_place *place, const uint32_t wrapped[3],
                                int64_t position[3]) {
  const cell_grid *grid = &data->grid;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int order = grid_order_of(grid, axis);
    int64_t units = cell_unwrap_axis(grid, place, axis, wrapped[axis]);
    if (grid->periodic[order]) units += ((units < 0) - (units >= grid->high[order])) * grid->high[order];
    position[axis] = units;
  }
}

/* The position's image that is nearest to the zone along this axis, for a zone that acts across a periodic face. */
SHARED_INLINE int64_t zones_image(const cell_grid *grid, const flow_zone *zone, int axis, const int64_t position[3]) {
  const int order = grid_order_of(grid, axis);
  if (!grid->periodic[order]) return position[axis];
  const int64_t period = grid->high[order], twice_past = 2 * position[axis] - zone->low[axis] - zone->high[axis];
  return position[axis] + ((twice_past < -period) - (twice_past > period)) * period;
}

SHARED_INLINE const flow_zone *zones_from(const stage_data *data, int kind) {
  return data->buffers.zones + data->zone_starts[kind];
}

/* Spares most particles the rest. For the kinds from `first` to `last`. */
SHARED_INLINE bool zones_are_near(const stage_data *data, int first, int last, const cell_place *place) {
  for (const flow_zone *zone = zones_from(data, first); zone < zones_from(data, last + 1); zone++) {
    bool is_near = true;
    UNROLLED
    for (int order = SLOW; order >= FAST; order--)
      is_near = is_near && place->at[order] >= zone->first_cell[order] && place->at[order] <= zone->last_cell[order];
    if (is_near) return true;
  }
  return false;
}

SHARED_INLINE bool zones_let_out(const stage_data *data, uint32_t index, const cell_place *place) {
  if (!zones_are_near(data, ZONE_OUTLET, ZONE_OUTLET, place) || reference_is_wall(data, index)) return false;
  const uint32_t wrapped[3] = {references_along(data, 0)[index], references_along(data, 1)[index],
                               references_along(data, 2)[index]};
  int64_t reference[3];
  zones_unwrap(data, place, wrapped, reference);
  for (const flow_zone *zone = zones_from(data, ZONE_OUTLET); zone < zones_from(data, ZONE_OUTLET + 1); zone++)
    if (zone_lets_out(zone, reference)) return true;
  return false;
}

SHARED_INLINE float zones_along(const flow_zone *zone, const float vector[3]) {
  return (float)zone->heading[0] * vector[0] + (float)zone->heading[1] * vector[1] +
         (float)zone->heading[2] * vector[2];
}
