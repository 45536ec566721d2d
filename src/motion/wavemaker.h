/* Linear wavemaker theory over a flat bed: the stroke of a paddle that makes a given wave, and active absorption.
 * A stroke is the paddle's advance at the still level. docs/waves.md has the equations. */
#pragma once

#include "motion/rigid.h"
#include "motion/signal.h"

#include <stdbool.h>

typedef struct {
  double gravity, depth;
} still_water;

/* Frequencies are in radians per second. */
double wave_number(const still_water *water, double frequency);

/* The greatest height that a steady wave can have (Miche 1944). */
double wave_breaking_height(const still_water *water, double number);

/* The wave's height over the stroke at the still level (Biesel and Suquet 1951). `draft` is the depth of a flap's
 * hinge. */
double wave_piston_gain(const still_water *water, double number);
double wave_flap_gain(const still_water *water, double number, double draft);

/* The rise of the surface that does not travel, `distance` in front of a piston, over the piston's displacement. */
double wave_local_gain(const still_water *water, double frequency, double distance);

/* The JONSWAP spectrum's shape, at a frequency over that of its peak (Hasselmann et al. 1973). */
double wave_jonswap(double ratio, double gamma);

typedef enum { WAVE_REGULAR, WAVE_IRREGULAR, WAVE_SOLITARY } wave_kind;

/* The stroke is stroke sin(frequency t + phase), and the surface rise cos(frequency t + phase - number x). */
typedef struct {
  double frequency, phase, number;
  double stroke, rise;
  double local_rise; /* in step with the stroke, at the gauge */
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

/* The rise at the gauge if nothing were reflected, when the paddle is at `stroke`. `share` is that of a ramp. */
double wavemaker_target(const wavemaker *maker, double time, double share, double stroke);

/* An absorbing piston yields to the part of the level at its face that it did not make.
 * The added travel X obeys lag X'' + X' + leak X = -gain * (the level's excess). */
typedef struct {
  double gain, lag, leak;
  double limit; /* that the travel is eased into */
} absorber_filter;

/* By linear theory it reflects nothing at the wavemaker's period. */
absorber_filter absorber_design(const wavemaker *maker);

/* What it adds to the stroke at `time`, which is within a step of that of `state`. */
motion_signal absorber_stroke(const absorber_filter *law, const body_state *state, double time);

/* Changes only the state's memory. */
void absorber_advance(const absorber_filter *law, const body_step *step, double excess, body_state *state);
