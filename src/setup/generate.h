/* The particles of one rank, made from the geometry without visiting those of others. */
#pragma once

#include "case/case.h"
#include "grid/subdomain_map.h"
#include "particles/particle.h"

typedef void particle_sink(void *context, const particle *batch, size_t count);

/* Hands `sink` every particle on the owned lines, on the calling thread, in no stated order and in batches of at most
 * STAGING_PARTICLES. Each has its id, reference position, position, velocity and density deviation. A wall has its
 * volume in cubes of a spacing, less 1, in place of that. The bits of the pressure term are the tag alone. Fails, on
 * this rank only, where a formula gives a value that the fluid cannot have, or on an interrupt. */
spume_status generate_particles(const simulation_case *setup, const cell_grid *grid, const subdomain_map *map,
                                int threads, particle_sink *sink, void *context);
