/* Walls that move as the case says: a rotation about the body's reference point, and a translation of it. */
#pragma once

#include "base/table.h"
#include "motion/wavemaker.h"

typedef enum {
  MOTION_CONSTANT,
  MOTION_SINUSOIDAL,
  MOTION_TABLE,
  MOTION_PISTON,
  MOTION_FLAP,
  MOTION_CALLBACK
} motion_kind;

/* The degrees of freedom of a motion are x, y, z and this one, in radians. */
enum { DOF_ANGLE = 3, MOTION_DOFS };

/* A zeroed one stays at rest. */
typedef struct {
  motion_kind kind;
  double start, end, ramp;   /* `end` may be infinite */
  double axis[3];            /* of unit length */
  double sizes[MOTION_DOFS]; /* velocities, amplitudes, a table's scales or a paddle's direction; 0 if unused */

  double frequency, phases[MOTION_DOFS]; /* a sinusoid's */

  numeric_table table;
  size_t columns[MOTION_DOFS];
  double zeros[MOTION_DOFS]; /* in the table's units */
  double smoothing;          /* the knot spacing of its splines */

  wavemaker maker;
  absorber_filter absorber;

  /* A callback's answers, which the solver puts here: for time 0, and for the step that is under way. */
  rigid_state callback_start, callback_middle, callback_end;
} motion_spec;

/* At `time`, which is within a step of that of `state`. */
rigid_state prescribed_at(const motion_spec *motion, const body_state *state, double time);

void prescribed_advance(const motion_spec *motion, const body_step *step, body_state *state);

/* One degree of freedom, with no absorption. */
motion_signal prescribed_dof(const motion_spec *motion, int dof, double time);

/* Of the whole motion. Only a constant one with no end depends on `until`, and its rate does not. */
signal_range prescribed_range(const motion_spec *motion, int dof, double until);

static inline bool prescribed_makes_waves(const motion_spec *motion) {
  return motion->kind == MOTION_PISTON || motion->kind == MOTION_FLAP;
}

void prescribed_release(motion_spec *motion);
