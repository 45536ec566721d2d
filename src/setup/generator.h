/* Makes the particles of a scene's sites and points. It has caches, so each thread needs its own. */
#pragma once

#include "case/case.h"
#include "geometry/lattice/walk.h"
#include "grid/grid.h"

typedef struct generator generator;

/* Starts from zero, and grows. */
typedef struct {
  particle *items;
  size_t count, capacity;
} made_particles;

/* The last is of carried_water.h. */
generator *generator_make(const simulation_case *setup, const cell_grid *grid, const scene_sites *scene,
                          const double *carried_scales);
void generator_release(generator *maker);

/* These append to `made`. The first is for `count` lines that lie side by side along the middle axis. They fail where
 * a formula gives a value that the fluid cannot have. */
spume_status generator_fill_lines(generator *maker, const grid_line *first, uint32_t count, made_particles *made);
spume_status generator_fill_point(generator *maker, uint32_t shape, const cloud_point *point, made_particles *made);
