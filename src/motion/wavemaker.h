/* Linear wavemaker theory over a flat bed: the stroke of a paddle that makes a given wave, and active absorption.
 * A stroke is the paddle's advance at the still level. docs/waves.md has the equations. */
#pragma once

#include "motion/rigid.h"
#include "motion/signal.h"

#include <stdbool.h>

typedef struct {
  double gravity, depth;
} still_water;

/* The dispersion relation. Frequencies are in radians per second. */
double wave_number(const still_water *water, double frequency);

/* The greatest height that a steady wave can have (Miche 1944). */
double wave_breaking_height(const still_water *water, double wavenumber);

/* The transfer function: wave height over stroke (Biesel and Suquet 1951). `draft` is the depth of a flap's hinge. */
double wave_piston_transfer(const still_water *water, double wavenumber);
double wave_flap_transfer(const still_water *water, double wavenumber, double draft);

/* The amplitude of the evanescent modes, `distance` in front of a piston, over the piston's displacement. */
double wave_evanescent_transfer(const still_water *water, double frequency, double distance);

typedef enum { WAVE_REGULAR, WAVE_IRREGULAR, WAVE_SOLITARY } wave_kind;

/* With a = frequency t + phase, the paddle is at stroke sin(a), and the surface at amplitude cos(a - wavenumber x). */
typedef struct {
  double frequency, phase, wavenumber;
  double stroke, amplitude;
  double evanescent_amplitude; /* in phase with the stroke, at the gauge */
} wave_component;

typedef struct {
  wave_kind kind;
  still_water water;
  double height, period; /* of an irregular sea: Hm0, and the peak's */
  double draft;          /* of a flap's hinge; 0 for a piston */
  int order;             /* 2 adds the stroke that cancels a regular wave's free second harmonic */
  double gamma;
  int seed, component_count;
  bool absorbs;
  double level, gauge_distance; /* the still water's z, and how far in front of the paddle an absorber reads it */
  wave_component *components;   /* owned */
} wavemaker;

/* Works out the components from the rest. */
void wavemaker_prepare(wavemaker *maker);

static inline double wavemaker_frequency(const wavemaker *maker) { return 2 * M_PI / maker->period; }

/* With no ramp and no absorption, at a `time` from 0. */
motion_signal wavemaker_stroke(const wavemaker *maker, double time);
signal_range wavemaker_range(const wavemaker *maker);

/* The elevation at the gauge if nothing were reflected, when the paddle is at `stroke`. `fraction` is the ramp's. */
double wavemaker_elevation(const wavemaker *maker, double time, double fraction, double stroke);

/* An absorbing piston yields to the part of the level at its face that it did not make.
 * The added travel X obeys lag X'' + X' + leak X = -gain * (measured level - wanted level). */
typedef struct {
  double gain, lag, leak;
  double limit; /* of the travel, which saturates smoothly */
} absorber_filter;

/* By linear theory it reflects nothing at the wavemaker's period. */
absorber_filter absorber_design(const wavemaker *maker);

/* What it adds to the stroke at `time`, which is within a step of that of `state`. */
motion_signal absorber_stroke(const absorber_filter *filter, const body_state *state, double time);

/* Changes only the state's memory. */
void absorber_advance(const absorber_filter *filter, const body_step *step, double level_error, body_state *state);
