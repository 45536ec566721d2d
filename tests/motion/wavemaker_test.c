/* Wavemaker theory against its limits and integrals, and the absorber against a flume of linear long waves. */
#include "base/heap.h"
#include "motion/wavemaker.h"
#include "support/suite.h"

#include <stdlib.h>

static const still_water WATER = {9.81, 0.5};

START_TEST(the_wave_number_solves_the_dispersion_relation) {
  for (int power = -30; power <= 30; power++) {
    const double frequency = pow(10, power / 10.0), wavenumber = wave_number(&WATER, frequency);
    ck_assert_double_eq_tol(9.81 * wavenumber * tanh(wavenumber * 0.5) / (frequency * frequency), 1, 1e-12);
    ck_assert(isfinite(wave_flap_transfer(&WATER, wavenumber, 0.3) + wave_evanescent_transfer(&WATER, frequency, 0)));
  }
}
END_TEST

/* The gain is the paddle's shape projected on the travelling mode. */
START_TEST(gains_are_the_projections_of_the_paddles) {
  const double drafts[] = {INFINITY, 0.5, 0.2, 0.9}, wavenumber = 2.7;
  double overlap = 0, norm = 0;
  for (int slice = 0; slice < 1000; slice++) {
    const double under = (slice + 0.5) * 0.5 / 1000, mode = cosh(wavenumber * (0.5 - under));
    overlap += fmax(1 - under / drafts[_i], 0) * mode;
    norm += mode * mode;
  }
  const double gain =
      _i ? wave_flap_transfer(&WATER, wavenumber, drafts[_i]) : wave_piston_transfer(&WATER, wavenumber);
  ck_assert_double_eq_tol(gain, sinh(wavenumber * 0.5) * overlap / norm, 1e-5);
}
END_TEST

static wavemaker sea_of(int seed) {
  wavemaker maker = {WAVE_IRREGULAR, WATER,        .height = 0.08,        .period = 1.4,
                     .gamma = 3.3,   .seed = seed, .component_count = 200};
  wavemaker_prepare(&maker);
  return maker;
}

START_TEST(a_sea_has_its_height_and_period_and_follows_its_seed) {
  wavemaker sea = sea_of(1), same = sea_of(1), other = sea_of(2);
  const signal_range range = wavemaker_range(&sea);
  const int samples = 10000;
  double variance = 0, covariance = 0, crossings = 0, last = 0;
  for (int k = 0; k < samples; k++) {
    const double time = 0.1 * k, elevation = wavemaker_elevation(&sea, time, 1, 0);
    variance += elevation * elevation / samples;
    covariance += elevation * wavemaker_elevation(&other, time, 1, 0) / samples;
    crossings += last < 0 && elevation >= 0;
    last = elevation;
    if (k % 10 == 0) ck_assert_double_lt(fabs(wavemaker_stroke(&sea, time).value), range.max);
  }
  ck_assert_double_eq_tol(4 * sqrt(variance), 0.08, 0.002);
  ck_assert_double_lt(fabs(covariance), 0.25 * variance);
  ck_assert_double_eq_tol(0.1 * samples / crossings / 1.4, 0.81, 0.04); /* Tz / Tp of this spectrum, cut at 3 */
  ck_assert_mem_eq(sea.components, same.components, 200 * sizeof *sea.components);
  free(sea.components), free(same.components), free(other.components);
}
END_TEST

START_TEST(a_solitary_stroke_displaces_the_volume_of_the_wave) {
  const wavemaker maker = {WAVE_SOLITARY, WATER, .height = 0.15};
  const double volume = 4 * 0.5 * sqrt(0.15 * 0.65 / 3);
  double fastest = 0;
  for (int k = 0; k < 4000; k++) fastest = fmax(fastest, wavemaker_stroke(&maker, k * 0.001).rate);
  ck_assert_double_eq_tol(wavemaker_stroke(&maker, 0).value, 0, 1e-14);
  ck_assert_double_eq_tol(wavemaker_stroke(&maker, 100).value * 0.5 / volume, 1, 0.002);
  ck_assert_double_eq_tol(fastest, sqrt(9.81 * 0.65) * 0.15 / 0.65, 1e-5);
}
END_TEST

/* Under a long wave the water moves at sqrt(g / d) times the elevation, as the piston must for the bound harmonic. */
START_TEST(the_second_order_makes_the_bound_harmonic_of_a_long_wave) {
  wavemaker first = {WAVE_REGULAR, WATER, .height = 0.002, .period = 20, .order = 1}, second = first;
  second.order = 2;
  wavemaker_prepare(&first), wavemaker_prepare(&second);
  const double kd = 0.5 * first.components->wavenumber, bound = 3 * 0.001 * 0.001 / (4 * 0.5 * kd * kd);
  ck_assert_double_eq_tol((wavemaker_elevation(&second, 0, 1, 0) - wavemaker_elevation(&first, 0, 1, 0)) / bound, 1,
                          0.01);
  const double added = wavemaker_stroke(&second, 0).rate - wavemaker_stroke(&first, 0).rate;
  ck_assert_double_eq_tol(added / (bound * sqrt(9.81 / 0.5)), 1, 0.01);
  free(first.components), free(second.components);
}
END_TEST

/* Of the wave that comes in: its frequency over the tuned one, and the greatest fraction that may go out again. */
static const double ABSORBED[][2] = {{1, 0.01}, {0.5, 0.1}, {2, 0.1}};

START_TEST(an_absorber_takes_up_a_long_wave_and_a_wrong_level_does_not_make_it_drift) {
  const wavemaker maker = {WAVE_REGULAR, WATER, .period = 20, .absorbs = true};
  const absorber_filter filter = absorber_design(&maker);
  const double bias = 1e-4, amplitude = 1e-3, frequency = ABSORBED[_i][0] * wavemaker_frequency(&maker);
  body_state state = {0};
  double greatest = 0, mean = 0;
  for (int k = 0; k < 100000; k++) {
    const body_step step = {.time = k * 0.01, .dt = 0.01};
    const motion_signal stroke = absorber_stroke(&filter, &state, step.time);
    const double incoming = amplitude * sin(frequency * step.time),
                 outgoing = incoming + stroke.rate * sqrt(0.5 / 9.81);
    absorber_advance(&filter, &step, incoming + outgoing + bias, &state);
    if (k < 96000) continue;
    greatest = fmax(greatest, fabs(outgoing));
    mean += stroke.value / 4000;
  }
  ck_assert_double_lt(greatest / amplitude, ABSORBED[_i][1]);
  ck_assert_double_eq_tol(mean, -bias * filter.gain / filter.leak, 1e-4);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, the_wave_number_solves_the_dispersion_relation);
  tcase_add_loop_test(tests, gains_are_the_projections_of_the_paddles, 0, 4);
  tcase_add_test(tests, a_sea_has_its_height_and_period_and_follows_its_seed);
  tcase_add_test(tests, a_solitary_stroke_displaces_the_volume_of_the_wave);
  tcase_add_test(tests, the_second_order_makes_the_bound_harmonic_of_a_long_wave);
  tcase_add_loop_test(tests, an_absorber_takes_up_a_long_wave_and_a_wrong_level_does_not_make_it_drift, 0,
                      COUNT_OF(ABSORBED));
}
