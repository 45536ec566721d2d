/* Where a body floats at rest in still water. */
#pragma once

#include "geometry/solids/displacement.h"
#include "motion/floating.h"
#include "structures/mooring.h"

typedef struct {
  const floating_spec *body;
  bool can_turn[2];              /* in roll, and in pitch */
  displacing_body hull, flooded; /* the second is the holds that nothing keeps dry */
  double level, density, gravity[3];
  size_t line_count;
  const mooring_spec **lines;
  bed_map *bed;
} floating_problem;

typedef enum { BODY_FLOATS, BODY_FLOODS, BODY_SINKS, BODY_NEVER_SETTLES } floating_outcome;

/* Sets the heave and the heel, about the centre of mass, of the stable equilibrium that the body would turn to from
 * where it is. It floods if the water then stands in a hold, or if it sinks for want of one. A hold that is right under
 * the water of a floating body is only a recess. */
floating_outcome hydrostatics_settle(const floating_problem *problem, rigid_state *pose);
