/* The particles of one rank, made from the geometry without visiting those of others. */
#pragma once

#include "case/case.h"
#include "grid/particle.h"
#include "partition/territory.h"

typedef void particle_sink(void *context, const particle *batch, size_t count);

/* Hands `sink` every particle on the owned lines, in batches of at most TRANSIT_PARTICLES. Each has its id, anchor,
 * position, velocity and excess (0 for a wall). The bits of its pressure term are its tag alone. Fails, on this rank
 * only, where a formula gives a value that the fluid cannot have, or on an interrupt. */
spume_status generate_particles(const simulation_case *setup, const cell_grid *grid, const territory *land,
                                particle_sink *sink, void *context);
