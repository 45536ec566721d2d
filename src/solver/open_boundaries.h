/* Inlets and outlets: what they impose in each substep, and the particles that inlets add.
 * Outlets remove theirs in domain/migration.c. */
#pragma once

#include "domain/subdomain.h"
#include "io/checkpoint/format.h"
#include "setup/inflow.h"

typedef struct {
  const simulation_case *setup; /* these five are borrowed */
  subdomain *local;
  flow_zone *zones; /* the inlets come first, then the outlets */
  double *travels;  /* as in run_forcing */
  uint64_t *passed;
  size_t inlets, outlets;
  inflow_layer *layers; /* per inlet */
} boundary_system;

/* Local. */
boundary_system boundaries_make(const simulation_case *setup, flow_zone *zones, const run_forcing *forcing,
                                subdomain *local);
void boundaries_release(boundary_system *boundaries);

/* Before a force pass of the step from `time`: sets the inlets' speed and travel, and the outlets' level or pressure.
 */
void boundaries_aim(boundary_system *boundaries, substep kind, double time, double dt);

/* Adds the layers that are due at the inlets, on all ranks or on none. A rebuild must follow. */
spume_status boundaries_emit(boundary_system *boundaries, double time);

/* Local. The particles that have passed all inlets, and all outlets. */
uint64_t boundaries_entered(const boundary_system *boundaries);
uint64_t boundaries_left(const boundary_system *boundaries);
