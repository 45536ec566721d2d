#include "base/log.h"
#include "plan/census_cases.h"

#include <stdlib.h>

static void assert_counts(const simulation_case *setup, const int *linearization, uint64_t fluid, uint64_t wall) {
  case_census census = census_of(setup, linearization);
  ck_assert_uint_eq(census.fluid, fluid);
  ck_assert_uint_eq(census.wall, wall);
  for (int64_t line = 0, lines = grid_line_count(&census.grid); line < lines; line++)
    fluid -= census.line_fluid[line], wall -= census.line_wall[line];
  ck_assert_uint_eq(fluid, 0);
  ck_assert_uint_eq(wall, 0);
  census_release(&census);
}

START_TEST(the_stock_cases_have_their_known_counts) {
  const double side = 1.41421356;
  shape_spec still[] = {open_tank_of(0, 0, 0, side, side, 1.1), box_of(ROLE_FLUID, 0, 0, 0, side, side, 1)};
  shape_spec dam[] = {open_tank_of(0, 0, 0, 1, 0.6, 0.45), box_of(ROLE_FLUID, 0, 0, 0, 0.4, 0.6, 0.4)};
  const simulation_case coarse = CASE_OF(3, 1.0 / 400, still), fine = CASE_OF(3, 1.0 / 2000, still);
  const simulation_case benchmark = CASE_OF(3, 0.01, dam);
  assert_counts(&coarse, LINEARIZATIONS[_i], 128142400, 3985872);
  assert_counts(&fine, LINEARIZATIONS[_i], 2828ULL * 2828 * 2000, 2834ULL * 2834 * 2203 - 2828ULL * 2828 * 2200);
  assert_counts(&benchmark, LINEARIZATIONS[_i], 96000, 65808);
}
END_TEST

START_TEST(tanks_far_apart_are_counted) {
  shape_spec shapes[] = {open_tank_of(0, 0, 0, 1, 1, 1), box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 0.5),
                         open_tank_of(2000, 0, 0, 2001, 1, 1), box_of(ROLE_FLUID, 2000, 0, 0, 2001, 1, 0.5)};
  const simulation_case setup = CASE_OF(3, 0.01, shapes);
  assert_counts(&setup, NULL, 1000000, UINT64_C(2) * (106 * 106 * 103 - 1000000));
}
END_TEST

static const struct {
  int dimensions;
  double y_side; /* x is 2 long */
  spume_options options;
  const char *expected;
} CHOICES[] = {{3, 1, {0}, "zyx"},
               {3, 2, {0}, "zyx"},
               {3, 3, {0}, "zxy"},
               {3, 3, {.split_axes = 1}, "zyx"},
               {3, 1, {.split_axes = 2}, "zxy"},
               {3, 1, {.split_axes = 3}, "zyx"},
               {3, 1, {.split_axes = 4}, "yxz"},
               {3, 1, {.split_axes = 5}, "yzx"},
               {3, 1, {.split_axes = 6}, "xzy"},
               {3, 1, {.split_axes = 1, .has_linearization = true, .linearization = {0, 2, 1}}, "xzy"},
               {2, 0, {0}, "zyx"},
               {2, 0, {.split_axes = 4}, "xyz"},
               {2, 0, {.has_linearization = true, .linearization = {0, 2, 1}}, "xyz"},
               {2, 0, {.has_linearization = true, .linearization = {1, 2, 0}}, "zyx"}};

START_TEST(the_linearization_suits_the_case_and_the_split) {
  shape_spec shapes[] = {box_of(ROLE_FLUID, 0, 0, 0, 2, CHOICES[_i].y_side, 5)};
  const simulation_case setup = CASE_OF(CHOICES[_i].dimensions, 0.1, shapes);
  case_census census;
  ck_assert_int_eq(census_make(&setup, &CHOICES[_i].options, &census), SPUME_OK);
  const axes_text chosen = grid_linearization(&census.grid);
  ck_assert_str_eq(chosen.text, CHOICES[_i].expected);
  census_release(&census);
}
END_TEST

static void assert_refused(simulation_case setup, const char *cause) {
  case_census census;
  ck_assert_int_eq(census_make(&setup, &(spume_options){0}, &census), SPUME_BAD_INPUT);
  ck_assert_msg(strstr(status_message(), cause) && strstr(status_message(), "test.cfg"), "%s", status_message());
}

START_TEST(absurd_sizes_are_refused) {
  shape_spec cube[] = {box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 1)}, sheet[] = {box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 2e-5)};
  shape_spec ball[] = {{.kind = SHAPE_SPHERE, .radius = 0.5}};
  assert_refused(CASE_OF(3, 1e-9, cube), "columns of lattice sites");
  assert_refused(CASE_OF(2, 1e-300, ball), "columns of lattice sites");
  assert_refused(CASE_OF(3, 2e-5, sheet), "2.5e+09 columns");
  assert_refused(CASE_OF(3, 2e-4, cube), "1.25e+11 particles");
  assert_refused(CASE_OF(3, 1e-4, ball), "5.24e+11 particles");
  assert_refused(CASE_OF(3, 1.0 / 2581, cube), "1.72e+10 particles"); /* the least cube past 2^34 */

  simulation_case wide = CASE_OF(3, 0.1, cube), tall = wide;
  wide.domain_max[0] = wide.domain_max[1] = 1e5;
  assert_refused(wide, "too large");
  tall.domain_max[2] = 4e6;
  tall.gauges = (sensor_spec[2]){{.position = {0.5, 0.5}}, {.position = {0.2, 0.2}}};
  tall.gauge_count = 2;
  assert_refused(tall, "gauges need 160,000,000 points");
}
END_TEST

START_TEST(a_void_may_be_of_any_size) {
  shape_spec shapes[] = {box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 1), box_of(ROLE_VOID, -1e30, -1e30, 0.5, 1e30, 1e30, 1e30)};
  const simulation_case setup = CASE_OF(3, 0.1, shapes);
  assert_counts(&setup, NULL, 500, 0);
}
END_TEST

START_TEST(a_shape_outside_the_domain_is_refused) {
  shape_spec cube[] = {box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 1)};
  simulation_case setup = CASE_OF(3, 0.1, cube);
  setup.domain_max[1] = 0.9;
  assert_refused(setup, "outside the domain along y");
}
END_TEST

START_TEST(a_dry_case_is_refused_with_the_cause) {
  shape_spec no_fluid[] = {open_tank_of(0, 0, 0, 1, 1, 1)}, thin[] = {box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 0.04)};
  shape_spec covered[] = {box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 1), box_of(ROLE_WALL, 0, 0, 0, 1, 1, 1)};
  assert_refused(CASE_OF(3, 0.1, no_fluid), "role = \"fluid\"");
  assert_refused(CASE_OF(3, 0.1, thin), "thinner than deltap");
  assert_refused(CASE_OF(3, 0.1, covered), "later shapes take");
}
END_TEST

/* A new text: what is logged while the counts are checked. */
static char *log_of_counting(const simulation_case *setup, uint64_t fluid, uint64_t wall) {
  char *log = NULL;
  size_t size = 0;
  FILE *file = open_memstream(&log, &size);
  log_attach(file);
  assert_counts(setup, NULL, fluid, wall);
  log_attach(NULL);
  fclose(file);
  return log;
}

START_TEST(each_shape_without_particles_gets_one_warning) {
  shape_spec shapes[] = {box_of(ROLE_WALL, 0, 0, 0, 1, 1, 1), box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 1),
                         box_of(ROLE_WALL, 0.5, 0, 0, 0.52, 1, 1), box_of(ROLE_VOID, 0, 0, 2, 1, 1, 3)};
  shapes[2].name = "gate";
  simulation_case setup = CASE_OF(3, 0.1, shapes);
  setup.model.gravity[2] = 0; /* or the water, which no wall holds, gets a warning too */
  char *log = log_of_counting(&setup, 1000, 0);
  int lines = 0;
  for (const char *letter = log; *letter; letter++) lines += *letter == '\n';
  ck_assert_int_eq(lines, 2);
  ck_assert_ptr_nonnull(strstr(log, "shape number 1 gets no particle at deltap = 0.1: later shapes"));
  ck_assert_ptr_nonnull(strstr(log, "shape \"gate\" gets no particle at deltap = 0.1: it is thinner"));
  free(log);
}
END_TEST

static simulation_case channel_of(shape_spec shapes[2], double deltap, double start, double end) {
  shapes[0] = open_tank_of(0, 0, 0, 1, 1, 1);
  shapes[1] = box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 1);
  simulation_case setup = case_of(geometry_of(2, deltap, shapes, 2));
  setup.model.periodic[0] = true;
  setup.domain_min[0] = start;
  setup.domain_max[0] = end;
  return setup;
}

static const struct {
  double start, end;
  uint64_t fluid, wall;
  const char *warning;
} PERIODS[] = {{0, 1, 100, 30, NULL},
               {0, 0.9, 90, 27, "the fluid shape number 2 reaches outside the period along x"},
               {0, 1.03, 100, 30,
                "is 10.3 spacings, so the particles start unevenly spaced at the seam. Make it 1 or "
                "1.1 m, or use --deltap 0.103 or 0.09363636364."},
               {-0.05, 0.95001, 100, 43, "is 10.0001 spacings"}};

START_TEST(a_period_drops_walls_quietly_and_warns_of_the_rest) {
  shape_spec shapes[2];
  const simulation_case setup = channel_of(shapes, 0.1, PERIODS[_i].start, PERIODS[_i].end);
  char *log = log_of_counting(&setup, PERIODS[_i].fluid, PERIODS[_i].wall);
  ck_assert_msg(PERIODS[_i].warning ? !!strstr(log, PERIODS[_i].warning) : !*log, "%s", log);
  free(log);
}
END_TEST

START_TEST(a_short_period_is_refused_with_remedies_that_work) {
  log_set_enabled(false);
  shape_spec shapes[2];
  assert_refused(channel_of(shapes, 0.1, 0, 0.45), "period along x is 0.45 m, and the least is 0.819 m");
  assert_refused(channel_of(shapes, 0.1, 0, 0.45), "to 0.9 m (9 spacings), or use --deltap 0.05 ");
  const simulation_case finer = channel_of(shapes, 0.05, 0, 0.45);
  assert_counts(&finer, NULL, 180, 27);
  assert_refused(channel_of(shapes, 0.1, 5, 6), "no lattice site within the period");
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_period_drops_walls_quietly_and_warns_of_the_rest, 0, COUNT_OF(PERIODS));
  tcase_add_test(tests, a_short_period_is_refused_with_remedies_that_work);
  tcase_add_loop_test(tests, the_stock_cases_have_their_known_counts, 0, COUNT_OF(LINEARIZATIONS));
  tcase_add_test(tests, tanks_far_apart_are_counted);
  tcase_add_loop_test(tests, the_linearization_suits_the_case_and_the_split, 0, COUNT_OF(CHOICES));
  tcase_add_test(tests, absurd_sizes_are_refused);
  tcase_add_test(tests, a_void_may_be_of_any_size);
  tcase_add_test(tests, a_shape_outside_the_domain_is_refused);
  tcase_add_test(tests, a_dry_case_is_refused_with_the_cause);
  tcase_add_test(tests, each_shape_without_particles_gets_one_warning);
}
