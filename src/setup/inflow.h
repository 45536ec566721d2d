/* What inlets bring: their layers of particles, and the room to plan for them. */
#pragma once

#include "case/case.h"
#include "grid/grid.h"
#include "particles/particle.h"

typedef struct {
  int64_t position[3]; /* in units */
  uint64_t index;      /* within the layer's bounds */
  float density_deviation;
} inflow_site;

typedef struct {
  size_t count;
  inflow_site *sites;
} inflow_layer;

/* The upstream layer as it starts. The caller frees its sites. */
inflow_layer inflow_layer_make(const simulation_case *setup, const cell_grid *grid, const zone_spec *inlet);

/* The particle that the site gives to the inlet's added layer `number`, from 0, once its fluid has moved by `travel`.
 */
particle inflow_particle(const simulation_case *setup, const cell_grid *grid, const zone_spec *inlet,
                         const inflow_site *site, uint64_t number, double travel, double speed);

/* The volume that inlets may add to the `fluid_volume` that a run starts with. docs/memory.md has the rule. */
double inflow_volume(const simulation_case *setup, double fluid_volume);
