/* A length or an angle at some time, with its first two derivatives. */
#pragma once

#include <math.h>

typedef struct {
  double value, rate, acceleration;
} motion_signal;

/* Bounds on a signal over a span of time. */
typedef struct {
  double min, max, rate;
} signal_range;

static inline motion_signal signal_add(motion_signal a, double factor, motion_signal b) {
  return (motion_signal){a.value + factor * b.value, a.rate + factor * b.rate,
                         a.acceleration + factor * b.acceleration};
}

static inline motion_signal signal_scale(double factor, motion_signal a) {
  return signal_add((motion_signal){0}, factor, a);
}

static inline motion_signal signal_multiply(motion_signal a, motion_signal b) {
  return (motion_signal){a.value * b.value, a.rate * b.value + a.value * b.rate,
                         a.acceleration * b.value + 2 * a.rate * b.rate + a.value * b.acceleration};
}

/* f(inner), from f and its two derivatives at the inner value. */
static inline motion_signal signal_chain(double f, double slope, double curvature, motion_signal inner) {
  return (motion_signal){f, slope * inner.rate, slope * inner.acceleration + curvature * inner.rate * inner.rate};
}

static inline motion_signal signal_sine(double frequency, double phase, double time) {
  const double angle = frequency * time + phase, sine = sin(angle);
  return (motion_signal){sine, frequency * cos(angle), -frequency * frequency * sine};
}

/* From 0 to 1 between the times 0 and `length`, with no jump in rate or acceleration unless that is 0. */
static inline motion_signal signal_ramp(double length, double time) {
  if (time < 0 || time >= length) return (motion_signal){.value = time >= 0};
  const double u = time / length;
  return (motion_signal){u * u * u * (10 - 15 * u + 6 * u * u), 30 * u * u * (1 - u) * (1 - u) / length,
                         60 * u * (1 - u) * (1 - 2 * u) / (length * length)};
}

/* The integral of signal_ramp(). */
static inline motion_signal signal_ramp_integral(double length, double time) {
  const motion_signal ramp = signal_ramp(length, time);
  if (time < 0) return ramp;
  if (time >= length) return (motion_signal){time - length / 2, 1, 0};
  const double u = time / length;
  return (motion_signal){length * u * u * u * u * (2.5 - 3 * u + u * u), ramp.value, ramp.rate};
}
