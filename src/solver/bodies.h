/* Moving walls and floating bodies: their frames on the device, and their loads from it. Every rank advances every
 * body, with the same bits. */
#pragma once

#include "io/checkpoint/format.h"
#include "solver/mounted_sensors.h"

typedef struct {
  const simulation_case *setup; /* these four are borrowed */
  const run_progress *progress;
  subdomain *local;
  body_state *states;       /* at the start of the step */
  rigid_state *poses;       /* in the records that were written last */
  double (*middle_arms)[3]; /* from each body's reference point to its middle, at the start */
  mounted_set level_gauges; /* of absorbing wavemakers */
  contact_law contact;
  uint32_t first_sum;
  bool warned_of_crushing;
} body_system;

/* Local. Sets the states, unless the run has resumed. */
body_system bodies_make(const simulation_case *setup, const run_progress *progress, body_state *states,
                        subdomain *local);
void bodies_release(body_system *bodies);

/* Before a force pass: to the step's middle, or by the loads in the records that the pass will read, to its end. */
void bodies_predict(body_system *bodies, double dt);
void bodies_advance(body_system *bodies, const step_conditions *conditions, double dt);

/* Before any other pass: the frames say that the bodies stay where they are. */
void bodies_hold(body_system *bodies);

/* Local. A floating body's centre of mass, or the middle of a wall's bounds: from the datum, and within any period. */
void bodies_find_middle(const body_system *bodies, const body_spec *body, double middle[3]);

/* Local. For the subdomain's escaped_shape. */
spume_status bodies_explain_escape(const body_system *bodies);
