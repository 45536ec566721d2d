#include "motion/prescribed.h"

#include "motion/spline.h"

#include <stdlib.h>

/* Fades in after the start, and out before the end. */
static motion_signal envelope_at(const motion_spec *motion, double time) {
  motion_signal fade = signal_ramp(motion->ramp, motion->end - time);
  fade.rate = -fade.rate;
  return signal_multiply(signal_ramp(motion->ramp, time - motion->start), fade);
}

/* For a size of 1, between the start and the end. */
static motion_signal unit_at(const motion_spec *motion, int dof, double time) {
  const double since = time - motion->start;
  if (motion->kind == MOTION_CONSTANT)
    return signal_add(signal_ramp_integral(motion->ramp, since), -1,
                      signal_ramp_integral(motion->ramp, time - (motion->end - motion->ramp)));
  motion_signal signal;
  if (motion->kind == MOTION_SINUSOIDAL) {
    signal = signal_sine(motion->frequency, motion->phases[dof], since);
  } else if (motion->kind == MOTION_TABLE) {
    signal = spline_at(&motion->table, motion->columns[dof], motion->smoothing, since);
    signal.value -= motion->zeros[dof];
  } else {
    signal = wavemaker_stroke(&motion->maker, since);
  }
  return signal_multiply(envelope_at(motion, time), signal);
}

motion_signal prescribed_dof(const motion_spec *motion, int dof, double time) {
  if (motion->sizes[dof] == 0 || time < motion->start) return (motion_signal){0};
  motion_signal signal = unit_at(motion, dof, fmin(time, motion->end));
  if (time >= motion->end) signal.rate = signal.acceleration = 0;
  if (motion->kind == MOTION_FLAP) {
    const motion_signal slope = signal_scale(1 / motion->maker.draft, signal);
    const double rate = 1 / (1 + slope.value * slope.value);
    signal = signal_chain(atan(slope.value), rate, -2 * slope.value * rate * rate, slope);
  }
  return signal_scale(motion->sizes[dof], signal);
}

rigid_state prescribed_at(const motion_spec *motion, const body_state *state, double time) {
  const motion_signal angle = prescribed_dof(motion, DOF_ANGLE, time);
  const motion_signal absorption =
      motion->maker.absorbs ? absorber_stroke(&motion->absorber, state, time) : (motion_signal){0};
  rigid_state rigid = {.orientation = {cos(angle.value / 2)}};
  for (int axis = 0; axis < 3; axis++) {
    const motion_signal shift = signal_add(prescribed_dof(motion, axis, time), motion->sizes[axis], absorption);
    rigid.displacement[axis] = shift.value;
    rigid.velocity[axis] = shift.rate;
    rigid.acceleration[axis] = shift.acceleration;
    rigid.orientation[1 + axis] = motion->axis[axis] * sin(angle.value / 2) + 0.0; /* -0 becomes 0 */
    rigid.spin[axis] = motion->axis[axis] * angle.rate;
    rigid.spin_rate[axis] = motion->axis[axis] * angle.acceleration;
  }
  return rigid;
}

static double gauge_error(const motion_spec *motion, const body_step *step, const body_state *state) {
  const double time = step->time + (step->is_at_middle ? step->dt / 2 : 0), *shift = state->rigid.displacement;
  const double stroke = shift[0] * motion->sizes[0] + shift[1] * motion->sizes[1];
  return step->level - motion->maker.level -
         wavemaker_elevation(&motion->maker, time - motion->start, envelope_at(motion, time).value, stroke);
}

void prescribed_advance(const motion_spec *motion, const body_step *step, body_state *state) {
  if (motion->maker.absorbs) absorber_advance(&motion->absorber, step, gauge_error(motion, step, state), state);
  state->rigid = prescribed_at(motion, state, step->time + step->dt);
}

static signal_range unit_range(const motion_spec *motion, int dof, double until) {
  if (motion->kind == MOTION_CONSTANT)
    return (signal_range){0, unit_at(motion, dof, isinf(motion->end) ? until : motion->end).value, 1};
  signal_range range = {-1, 1, motion->frequency};
  if (motion->kind == MOTION_TABLE) {
    range = spline_range(&motion->table, motion->columns[dof], motion->smoothing);
    range =
        (signal_range){fmin(range.min - motion->zeros[dof], 0), fmax(range.max - motion->zeros[dof], 0), range.rate};
  }
  if (prescribed_makes_waves(motion)) range = wavemaker_range(&motion->maker);
  if (motion->ramp > 0)
    range.rate = hypot(range.rate, fmax(-range.min, range.max) * signal_ramp(motion->ramp, motion->ramp / 2).rate);
  return range;
}

signal_range prescribed_range(const motion_spec *motion, int dof, double until) {
  const double size = motion->sizes[dof], draft = motion->maker.draft, absorption = motion->absorber.limit;
  if (size == 0) return (signal_range){0};
  signal_range range = unit_range(motion, dof, until);
  if (motion->kind == MOTION_FLAP)
    range = (signal_range){atan(range.min / draft), atan(range.max / draft), range.rate / draft};
  const double one = size * (range.min - absorption), other = size * (range.max + absorption);
  return (signal_range){fmin(one, other), fmax(one, other), fabs(size) * range.rate};
}

void prescribed_release(motion_spec *motion) {
  table_release(&motion->table);
  free(motion->maker.components);
}
