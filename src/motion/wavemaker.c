#include "motion/wavemaker.h"

#include "base/hash.h"
#include "base/heap.h"

#include <math.h>

enum { ITERATIONS = 12, LOCAL_MODES = 40 };

/* Newton's method on k h tanh(k h) = deep. */
double wave_number(const still_water *water, double frequency) {
  const double deep = frequency * frequency * water->depth / water->gravity;
  double kh = deep / sqrt(tanh(deep));
  for (int k = 0; k < ITERATIONS; k++) kh -= (kh * tanh(kh) - deep) / (tanh(kh) + kh * (1 - tanh(kh) * tanh(kh)));
  return kh / water->depth;
}

double wave_breaking_height(const still_water *water, double number) {
  return 0.142 * 2 * M_PI / number * tanh(number * water->depth);
}

double wave_piston_gain(const still_water *water, double number) {
  const double kh = number * water->depth;
  return 2 * tanh(kh) / (1 + 2 * kh / sinh(2 * kh));
}

double wave_flap_gain(const still_water *water, double number, double draft) {
  const double kh = number * water->depth, hinge = number * fmax(water->depth - draft, 0);
  /* (cosh(hinge) - cosh(kh)) / sinh(kh), in a form that cannot overflow. */
  const double missing = (exp(hinge - kh) + exp(-hinge - kh) - 1 - exp(-2 * kh)) / (1 - exp(-2 * kh));
  return wave_piston_gain(water, number) * (1 + missing / (number * draft));
}

double wave_local_gain(const still_water *water, double frequency, double distance) {
  const double deep = frequency * frequency * water->depth / water->gravity;
  double gain = 0;
  for (int mode = 1; mode <= LOCAL_MODES; mode++) {
    double kh = mode * M_PI;
    for (int k = 0; k < ITERATIONS; k++) kh = mode * M_PI - atan(deep / kh);
    gain += 4 * sin(kh) * sin(kh) / (2 * kh + sin(2 * kh)) * exp(-kh * distance / water->depth);
  }
  return gain;
}

double wave_jonswap(double ratio, double gamma) {
  const double offset = (ratio - 1) / (ratio < 1 ? 0.07 : 0.09);
  return pow(ratio, -5) * exp(-1.25 * pow(ratio, -4)) * pow(gamma, exp(-offset * offset / 2));
}

/* A sea's band, over its peak frequency. It holds 99% of the energy for gamma = 3.3. */
static const double LOWEST_RATIO = 0.5, HIGHEST_RATIO = 3;

/* The solitary stroke runs from -SOLITARY_PHASE to SOLITARY_PHASE, which is 99.9% of the endless one. */
static const double SOLITARY_PHASE = 3.8;

static double random_share(int seed, int component, int draw) {
  return hash_uniform(hash_add(hash_add(hash_add(0, seed), component), draw));
}

/* Each frequency lies anywhere in its own band, so that the sea never repeats. */
static void draw_sea(wavemaker *maker) {
  wave_component *waves = maker->components;
  const double band = (HIGHEST_RATIO - LOWEST_RATIO) / maker->component_count;
  double variance = 0;
  for (int k = 0; k < maker->component_count; k++) {
    const double ratio = LOWEST_RATIO + band * (k + random_share(maker->seed, k, 0));
    waves[k] = (wave_component){.frequency = ratio * wavemaker_frequency(maker),
                                .phase = 2 * M_PI * random_share(maker->seed, k, 1),
                                .rise = sqrt(wave_jonswap(ratio, maker->gamma))};
    variance += waves[k].rise * waves[k].rise / 2;
  }
  for (int k = 0; k < maker->component_count; k++) waves[k].rise *= maker->height / (4 * sqrt(variance));
}

void wavemaker_prepare(wavemaker *maker) {
  if (maker->kind == WAVE_SOLITARY) return;
  if (maker->kind == WAVE_REGULAR) maker->component_count = 1;
  maker->components = heap_allocate(maker->component_count, sizeof *maker->components);
  if (maker->kind == WAVE_REGULAR)
    *maker->components = (wave_component){.frequency = wavemaker_frequency(maker), .rise = maker->height / 2};
  else
    draw_sea(maker);
  const still_water *water = &maker->water;
  for (wave_component *wave = maker->components; wave < maker->components + maker->component_count; wave++) {
    wave->number = wave_number(water, wave->frequency);
    wave->stroke = wave->rise / (maker->draft > 0 ? wave_flap_gain(water, wave->number, maker->draft)
                                                  : wave_piston_gain(water, wave->number));
    if (maker->absorbs)
      wave->local_rise = wave->stroke * wave_local_gain(water, wave->frequency, maker->gauge_distance);
  }
}

/* Madsen (1971). */
static double second_stroke(const wavemaker *maker) {
  if (maker->order != 2) return 0;
  const double number = maker->components->number, kh = number * maker->water.depth;
  return maker->height * maker->height / (32 * maker->water.depth) *
         (3 / (tanh(kh) * sinh(kh) * sinh(kh)) - 2 / wave_piston_gain(&maker->water, number));
}

/* Stokes's bound harmonic. */
static double second_rise(const wavemaker *maker) {
  if (maker->order != 2) return 0;
  const double number = maker->components->number, slope = tanh(number * maker->water.depth);
  return number * maker->height * maker->height / 16 * (3 - slope * slope) / (slope * slope * slope);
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
  const double rise = maker->height * (1 - tanh(phase) * tanh(phase)), speed = wave.speed * rise / (depth + rise);
  const double rise_rate = -2 * rise * tanh(phase) * wave.decay * (wave.speed - speed);
  return (motion_signal){wave.half_stroke * (tanh(phase) + edge), speed,
                         wave.speed * depth * rise_rate / ((depth + rise) * (depth + rise))};
}

motion_signal wavemaker_stroke(const wavemaker *maker, double time) {
  if (maker->kind == WAVE_SOLITARY) return solitary_stroke(maker, time);
  motion_signal stroke = signal_scale(second_stroke(maker), signal_sine(2 * wavemaker_frequency(maker), 0, time));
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
  double reach = fabs(second_stroke(maker)), speed = 2 * wavemaker_frequency(maker) * reach;
  double variance = 0, speed_variance = 0;
  for (const wave_component *wave = maker->components; wave < maker->components + maker->component_count; wave++) {
    reach += wave->stroke;
    speed += wave->stroke * wave->frequency;
    variance += pow(wave->stroke, 2) / 2;
    speed_variance += pow(wave->stroke * wave->frequency, 2) / 2;
  }
  reach = fmin(reach, 7 * sqrt(variance));
  return (signal_range){-reach, reach, fmin(speed, 4 * sqrt(speed_variance))};
}

double wavemaker_target(const wavemaker *maker, double time, double share, double stroke) {
  double rise = 0;
  for (const wave_component *wave = maker->components; wave < maker->components + maker->component_count; wave++) {
    const double at_paddle = wave->frequency * time + wave->phase;
    const double at_gauge = at_paddle - wave->number * (stroke + maker->gauge_distance);
    rise += wave->rise * cos(at_gauge) + wave->local_rise * sin(at_paddle);
    if (maker->order == 2) rise += share * second_rise(maker) * cos(2 * at_gauge);
  }
  return share * rise;
}

enum { MEMORY_TIME, MEMORY_TRAVEL, MEMORY_SPEED, MEMORY_ACCELERATION };

/* Over the wave's frequency. More brings the paddle back sooner, and absorbs long waves less well. */
static const double LEAK_SHARE = 0.1;

/* The gauge's distance, the local rise and the leak each put the paddle out of step with the wave. The lag undoes that,
 * and filters the gauge's noise. */
absorber_filter absorber_design(const wavemaker *maker) {
  const still_water *water = &maker->water;
  const double frequency = wavemaker_frequency(maker), number = wave_number(water, frequency);
  const double gain = wave_piston_gain(water, number), delay = fmin(number * maker->gauge_distance, 1);
  const double local = wave_local_gain(water, frequency, maker->gauge_distance) / gain;
  return (absorber_filter){.gain = frequency / (gain * cos(delay)),
                           .lag = (LEAK_SHARE + (sin(delay) + local) / cos(delay)) / frequency,
                           .leak = LEAK_SHARE * frequency,
                           .limit = water->depth};
}

static motion_signal travel_at(const double *memory, double time) {
  const double dt = time - memory[MEMORY_TIME], speed = memory[MEMORY_SPEED] + dt * memory[MEMORY_ACCELERATION];
  return (motion_signal){memory[MEMORY_TRAVEL] + dt * (memory[MEMORY_SPEED] + speed) / 2, speed,
                         memory[MEMORY_ACCELERATION]};
}

motion_signal absorber_stroke(const absorber_filter *law, const body_state *state, double time) {
  const motion_signal travel = travel_at(state->memory, time);
  const double share = tanh(travel.value / law->limit), slope = 1 - share * share;
  return signal_chain(law->limit * share, slope, -2 * share * slope / law->limit, travel);
}

void absorber_advance(const absorber_filter *law, const body_step *step, double excess, body_state *state) {
  double *memory = state->memory;
  memory[MEMORY_ACCELERATION] =
      -(law->gain * excess + memory[MEMORY_SPEED] + law->leak * memory[MEMORY_TRAVEL]) / (law->lag + step->dt / 2);
  const motion_signal travel = travel_at(memory, step->time + step->dt);
  memory[MEMORY_TIME] = step->time + step->dt;
  memory[MEMORY_TRAVEL] = travel.value;
  memory[MEMORY_SPEED] = travel.rate;
}
