/* Moving walls and floating bodies: their motion on the device, and their loads from it. Every rank advances every
 * body, with the same bits. */
#pragma once

#include "io/checkpoint/format.h"
#include "solver/moorings.h"
#include "solver/mounted_sensors.h"

typedef struct {
  const simulation_case *setup; /* these five are borrowed */
  const run_progress *progress;
  subdomain *local;
  body_state *states;          /* at the start of the step */
  const structure_state *held; /* their joints and contacts */
  structure *structure;
  rigid_state *poses;       /* in the records that were written last */
  double (*centre_arms)[3]; /* from each body's reference point to its centre, at the start */
  mounted_set level_gauges; /* of absorbing wavemakers */
  mooring_system moorings;
  bool has_floating;
  uint32_t first_sum;
  bool warned_of_crushing, warned_of_opening;
} body_system;

/* Local. Sets the states, unless the run has resumed. */
body_system bodies_make(const simulation_case *setup, const run_progress *progress, run_forcing *forcing,
                        subdomain *local);
void bodies_release(body_system *bodies);

/* Before the predictor: moves the bodies to the step's middle by their present velocities. */
void bodies_predict(body_system *bodies, double dt);

/* Before the corrector, or Verlet's force pass: moves the bodies to the step's end. For floating ones it first runs a
 * pass for the loads in the present records, waits for it, and sums them over the ranks. */
void bodies_advance(body_system *bodies, const step_conditions *conditions, double dt);

/* Before any other pass: tells the device that the bodies stay where they are. */
void bodies_hold(body_system *bodies);

/* Local. A floating body's centre of mass, or the middle of a wall's bounds: from the datum, and within any period. */
void bodies_find_centre(const body_system *bodies, const body_spec *body, double centre[3]);

/* Local. With that of the mooring lines. */
structure_energy bodies_energy(const body_system *bodies, double time);

/* Local. For the subdomain's escaped_shape. */
spume_status bodies_explain_escape(const body_system *bodies);

/* Adds the water films' loads to the sums of the bodies, with what film_advance() needs, or to those of the shapes. */
void bodies_sum_films(const body_system *bodies, const step_conditions *conditions, bool of_bodies);
