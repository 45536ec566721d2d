#include "motion/wavemaker.h"

#include "base/hash.h"
#include "base/heap.h"

#include <math.h>

enum { ITERATIONS = 12, EVANESCENT_MODES = 40 };

/* Newton's method on k h tanh(k h) = deep. */
double wave_number(const still_water *water, double frequency) {
  const double deep = frequency * frequency * water->depth / water->gravity;
  double kh = deep / sqrt(tanh(deep));
  for (int k = 0; k < ITERATIONS; k++) kh -= (kh * tanh(kh) - deep) / (tanh(kh) + kh * (1 - tanh(kh) * tanh(kh)));
  return kh / water->depth;
}

double wave_breaking_height(const still_water *water, double wavenumber) {
  return 0.142 * 2 * M_PI / wavenumber * tanh(wavenumber * water->depth);
}

double wave_piston_transfer(const still_water *water, double wavenumber) {
  const double kh = wavenumber * water->depth;
  return 2 * tanh(kh) / (1 + 2 * kh / sinh(2 * kh));
}

double wave_flap_transfer(const still_water *water, double wavenumber, double draft) {
  const double kh = wavenumber * water->depth, hinge = wavenumber * fmax(water->depth - draft, 0);
  /* (cosh(hinge) - cosh(kh)) / sinh(kh), in a form that cannot overflow. */
  const double missing = (exp(hinge - kh) + exp(-hinge - kh) - 1 - exp(-2 * kh)) / (1 - exp(-2 * kh));
  return wave_piston_transfer(water, wavenumber) * (1 + missing / (wavenumber * draft));
}

double wave_evanescent_transfer(const still_water *water, double frequency, double distance) {
  const double deep = frequency * frequency * water->depth / water->gravity;
  double gain = 0;
  for (int mode = 1; mode <= EVANESCENT_MODES; mode++) {
    double kh = mode * M_PI;
    for (int k = 0; k < ITERATIONS; k++) kh = mode * M_PI - atan(deep / kh);
    gain += 4 * sin(kh) * sin(kh) / (2 * kh + sin(2 * kh)) * exp(-kh * distance / water->depth);
  }
  return gain;
}

/* The JONSWAP spectrum's shape, at a frequency over that of its peak (Hasselmann et al. 1973). */
static double wave_jonswap(double ratio, double gamma) {
  const double offset = (ratio - 1) / (ratio < 1 ? 0.07 : 0.09);
  return pow(ratio, -5) * exp(-1.25 * pow(ratio, -4)) * pow(gamma, exp(-offset * offset / 2));
}

/* A sea's band, over its peak frequency. It holds 99% of the energy for gamma = 3.3. */
static const double LOWEST_RATIO = 0.5, HIGHEST_RATIO = 3;

/* The solitary stroke runs from -SOLITARY_PHASE to SOLITARY_PHASE, which is 99.9% of the endless one. */
static const double SOLITARY_PHASE = 3.8;

static double random_uniform(int seed, int component, int draw) {
  return hash_uniform(hash_add(hash_add(hash_add(0, seed), component), draw));
}

/* Each frequency lies anywhere in its own band, so that the sea never repeats. */
static void sample_spectrum(wavemaker *maker) {
  wave_component *waves = maker->components;
  const double band = (HIGHEST_RATIO - LOWEST_RATIO) / maker->component_count;
  double variance = 0;
  for (int k = 0; k < maker->component_count; k++) {
    const double ratio = LOWEST_RATIO + band * (k + random_uniform(maker->seed, k, 0));
    waves[k] = (wave_component){.frequency = ratio * wavemaker_frequency(maker),
                                .phase = 2 * M_PI * random_uniform(maker->seed, k, 1),
                                .amplitude = sqrt(wave_jonswap(ratio, maker->gamma))};
    variance += waves[k].amplitude * waves[k].amplitude / 2;
  }
  for (int k = 0; k < maker->component_count; k++) waves[k].amplitude *= maker->height / (4 * sqrt(variance));
}

void wavemaker_prepare(wavemaker *maker) {
  if (maker->kind == WAVE_SOLITARY) return;
  if (maker->kind == WAVE_REGULAR) maker->component_count = 1;
  maker->components = heap_allocate(maker->component_count, sizeof *maker->components);
  if (maker->kind == WAVE_REGULAR)
    *maker->components = (wave_component){.frequency = wavemaker_frequency(maker), .amplitude = maker->height / 2};
  else
    sample_spectrum(maker);
  const still_water *water = &maker->water;
  for (wave_component *wave = maker->components; wave < maker->components + maker->component_count; wave++) {
    wave->wavenumber = wave_number(water, wave->frequency);
    wave->stroke = wave->amplitude / (maker->draft > 0 ? wave_flap_transfer(water, wave->wavenumber, maker->draft)
                                                       : wave_piston_transfer(water, wave->wavenumber));
    if (maker->absorbs)
      wave->evanescent_amplitude =
          wave->stroke * wave_evanescent_transfer(water, wave->frequency, maker->gauge_distance);
  }
}

/* Madsen (1971). */
static double second_order_stroke(const wavemaker *maker) {
  if (maker->order != 2) return 0;
  const double wavenumber = maker->components->wavenumber, kh = wavenumber * maker->water.depth;
  return maker->height * maker->height / (32 * maker->water.depth) *
         (3 / (tanh(kh) * sinh(kh) * sinh(kh)) - 2 / wave_piston_transfer(&maker->water, wavenumber));
}

/* Stokes's bound harmonic. */
static double second_order_amplitude(const wavemaker *maker) {
  if (maker->order != 2) return 0;
  const double wavenumber = maker->components->wavenumber, slope = tanh(wavenumber * maker->water.depth);
  return wavenumber * maker->height * maker->height / 16 * (3 - slope * slope) / (slope * slope * slope);
}

/* Rayleigh's solitary wave, which is height sech^2(decay (x - speed t)). */
typedef struct {
  double decay, speed, half_stroke;
} solitary_wave;

static solitary_wave solitary_of(const wavemaker *maker) {
  const double depth = maker->water.depth, total = depth + maker->height;
  const double decay = sqrt(3 * maker->height / (4 * total)) / depth;
  return (solitary_wave){decay, sqrt(maker->water.gravity * total), maker->height / (decay * depth)};
}

/* The paddle keeps pace with the water at its face (Goring 1978), so its phase solves
 * phase + (height / depth) tanh(phase) = decay speed t, with t from the crest. */
static motion_signal solitary_stroke(const wavemaker *maker, double time) {
  const solitary_wave wave = solitary_of(maker);
  const double depth = maker->water.depth, ratio = maker->height / depth, edge = tanh(SOLITARY_PHASE);
  const double half = SOLITARY_PHASE + ratio * edge, target = wave.decay * wave.speed * time - half;
  if (target >= half) return (motion_signal){.value = 2 * edge * wave.half_stroke};
  double phase = target / (1 + ratio);
  for (int k = 0; k < 8; k++)
    phase -= (phase + ratio * tanh(phase) - target) / (1 + ratio * (1 - tanh(phase) * tanh(phase)));
  const double elevation = maker->height * (1 - tanh(phase) * tanh(phase)),
               speed = wave.speed * elevation / (depth + elevation);
  const double elevation_rate = -2 * elevation * tanh(phase) * wave.decay * (wave.speed - speed);
  return (motion_signal){wave.half_stroke * (tanh(phase) + edge), speed,
                         wave.speed * depth * elevation_rate / ((depth + elevation) * (depth + elevation))};
}

motion_signal wavemaker_stroke(const wavemaker *maker, double time) {
  if (maker->kind == WAVE_SOLITARY) return solitary_stroke(maker, time);
  motion_signal stroke = signal_scale(second_order_stroke(maker), signal_sine(2 * wavemaker_frequency(maker), 0, time));
  for (const wave_component *wave = maker->components; wave < maker->components + maker->component_count; wave++)
    stroke = signal_add(stroke, wave->stroke, signal_sine(wave->frequency, wave->phase, time));
  return stroke;
}

/* A sea is bounded at 7 standard deviations, which one wave in 10^10 would pass, and its speed at 4. */
signal_range wavemaker_range(const wavemaker *maker) {
  if (maker->kind == WAVE_SOLITARY) {
    const solitary_wave wave = solitary_of(maker);
    return (signal_range){0, 2 * wave.half_stroke, wave.speed * maker->height / (maker->water.depth + maker->height)};
  }
  double amplitude = fabs(second_order_stroke(maker)), speed = 2 * wavemaker_frequency(maker) * amplitude;
  double variance = 0, speed_variance = 0;
  for (const wave_component *wave = maker->components; wave < maker->components + maker->component_count; wave++) {
    amplitude += wave->stroke;
    speed += wave->stroke * wave->frequency;
    variance += pow(wave->stroke, 2) / 2;
    speed_variance += pow(wave->stroke * wave->frequency, 2) / 2;
  }
  amplitude = fmin(amplitude, 7 * sqrt(variance));
  return (signal_range){-amplitude, amplitude, fmin(speed, 4 * sqrt(speed_variance))};
}

double wavemaker_elevation(const wavemaker *maker, double time, double fraction, double stroke) {
  double elevation = 0;
  for (const wave_component *wave = maker->components; wave < maker->components + maker->component_count; wave++) {
    const double at_paddle = wave->frequency * time + wave->phase;
    const double at_gauge = at_paddle - wave->wavenumber * (stroke + maker->gauge_distance);
    elevation += wave->amplitude * cos(at_gauge) + wave->evanescent_amplitude * sin(at_paddle);
    if (maker->order == 2) elevation += fraction * second_order_amplitude(maker) * cos(2 * at_gauge);
  }
  return fraction * elevation;
}

enum { MEMORY_TIME, MEMORY_TRAVEL, MEMORY_SPEED, MEMORY_ACCELERATION };

/* Over the wave's frequency. More brings the paddle back sooner, and absorbs long waves less well. */
static const double LEAK_FRACTION = 0.1;

/* The gauge's distance, the evanescent modes and the leak each put the paddle out of phase with the wave. The lag
 * undoes that, and filters the gauge's noise. */
absorber_filter absorber_design(const wavemaker *maker) {
  const still_water *water = &maker->water;
  const double frequency = wavemaker_frequency(maker), wavenumber = wave_number(water, frequency);
  const double gain = wave_piston_transfer(water, wavenumber), delay = fmin(wavenumber * maker->gauge_distance, 1);
  const double evanescent = wave_evanescent_transfer(water, frequency, maker->gauge_distance) / gain;
  return (absorber_filter){.gain = frequency / (gain * cos(delay)),
                           .lag = (LEAK_FRACTION + (sin(delay) + evanescent) / cos(delay)) / frequency,
                           .leak = LEAK_FRACTION * frequency,
                           .limit = water->depth};
}

static motion_signal travel_at(const double *memory, double time) {
  const double dt = time - memory[MEMORY_TIME], speed = memory[MEMORY_SPEED] + dt * memory[MEMORY_ACCELERATION];
  return (motion_signal){memory[MEMORY_TRAVEL] + dt * (memory[MEMORY_SPEED] + speed) / 2, speed,
                         memory[MEMORY_ACCELERATION]};
}

motion_signal absorber_stroke(const absorber_filter *filter, const body_state *state, double time) {
  const motion_signal travel = travel_at(state->memory, time);
  const double fraction = tanh(travel.value / filter->limit), slope = 1 - fraction * fraction;
  return signal_chain(filter->limit * fraction, slope, -2 * fraction * slope / filter->limit, travel);
}

void absorber_advance(const absorber_filter *filter, const body_step *step, double level_error, body_state *state) {
  double *memory = state->memory;
  memory[MEMORY_ACCELERATION] =
      -(filter->gain * level_error + memory[MEMORY_SPEED] + filter->leak * memory[MEMORY_TRAVEL]) /
      (filter->lag + step->dt / 2);
  const motion_signal travel = travel_at(memory, step->time + step->dt);
  memory[MEMORY_TIME] = step->time + step->dt;
  memory[MEMORY_TRAVEL] = travel.value;
  memory[MEMORY_SPEED] = travel.rate;
}
