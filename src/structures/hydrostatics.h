/* Where a body floats at rest in still water. */
#pragma once

#include "geometry/solids/displacement.h"
#include "motion/floating.h"
#include "structures/mooring.h"

typedef struct {
  const floating_spec *body;
  bool can_turn[2]; /* in roll, and in pitch */
  displacing_body hull;
  double level, density, gravity[3];
  size_t line_count;
  const mooring_spec **lines;
  bed_map *bed;
} floating_problem;

typedef enum { BODY_FLOATS, BODY_SINKS, BODY_NEVER_SETTLES } floating_outcome;

/* Sets the heave and the heel, about the centre of mass, of the stable equilibrium that the body would turn to from
 * where it is. */
floating_outcome hydrostatics_settle(const floating_problem *problem, rigid_state *pose);
