/* Where a particle is, in the user's terms. */
#pragma once

#include "grid/grid.h"
#include "particles/particle.h"

/* In metres, and within the period along a periodic axis. */
void particle_metres(const cell_grid *grid, const particle *item, double position[3]);

/* "fluid particle 1099511627776 at (0.1, 0.2, 0.3) m" */
typedef struct {
  char text[128];
} particle_text;
particle_text particle_describe(const cell_grid *grid, const particle *item);
