#include "grid/location.h"

#include <inttypes.h>
#include <stdio.h>

void particle_metres(const cell_grid *grid, const particle *item, double position[3]) {
  for (int axis = 0; axis < 3; axis++)
    position[axis] = grid_metres(grid, axis, grid_wrap(grid, axis, particle_position(item, axis)));
}

particle_text particle_describe(const cell_grid *grid, const particle *item) {
  double at[3];
  particle_metres(grid, item, at);
  particle_text result;
  snprintf(result.text, sizeof result.text, "%s particle %" PRIu64 " at (%.9g, %.9g, %.9g) m",
           record_is_wall(&item->state) ? "wall" : "fluid", item->id, at[0], at[1], at[2]);
  return result;
}
