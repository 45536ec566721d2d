/* Tables as paths: records with rounded numbers, and a few way points. */
#include "base/heap.h"
#include "formats/text/table_file.h"
#include "motion/spline.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static numeric_table table_of(const char *text) {
  numeric_table table;
  table_file file = {.file = {.name = "table", .bytes = text, .size = strlen(text)}};
  ck_assert_int_eq(table_file_start(&file, NULL), SPUME_OK);
  delimited_column column = {.index = 1, .quantity = QUANTITY_LENGTH};
  ck_assert_int_eq(table_file_take(&file, 0, &column, 1, &table), SPUME_OK);
  table_file_close(&file);
  return table;
}

/* Of 0.05 sin(5 t): the time between rows, their decimals, and the acceleration's error over its amplitude. */
static const struct {
  double interval;
  int decimals;
  double error;
} RECORDS[] = {{0.001, 4, 0.05}, {0.001, 3, 0.1}, {0.01, 4, 0.05}, {0.01, 3, 0.2}, {0.05, 5, 0.1}};

START_TEST(a_rounded_record_gives_its_velocity_and_acceleration) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  for (int row = 0; row * RECORDS[_i].interval < 6; row++)
    fprintf(stream, "%.3f,%.*f\n", row * RECORDS[_i].interval, RECORDS[_i].decimals,
            0.05 * sin(5 * row * RECORDS[_i].interval));
  fclose(stream);
  numeric_table table = table_of(text);
  const double span = spline_knot_spacing(&table, 1, 1);
  for (int step = 0; step < 500; step++) {
    const motion_signal path = spline_at(&table, 1, span, step * 0.0107);
    const motion_signal exact = signal_scale(0.05, signal_sine(5, 0, step * 0.0107));
    ck_assert_double_eq_tol(path.value, exact.value, 0.05 * 0.015);
    ck_assert_double_eq_tol(path.rate, exact.rate, 0.25 * 0.04);
    ck_assert_double_eq_tol(path.acceleration, exact.acceleration, 1.25 * RECORDS[_i].error);
  }
  table_release(&table);
  free(text);
}
END_TEST

START_TEST(way_points_are_joined_by_lines_and_held) {
  numeric_table table = table_of("0,2\n1,2\n1.3,2.45\n5,2.45\n");
  const double span = spline_knot_spacing(&table, 1, 1);
  ck_assert_double_eq_tol(spline_at(&table, 1, span, 0).value, 2, 1e-12);
  ck_assert_double_eq_tol(spline_at(&table, 1, span, 1.15).rate, 1.5, 1e-3);
  for (int step = 0; step < 6000; step++)
    ck_assert_double_eq_tol(spline_at(&table, 1, span, step * 0.001).value, table_at(&table, 1, step * 0.001), 0.0046);
  ck_assert_double_eq_tol(spline_at(&table, 1, span, 0.5).rate, 0, 1e-10);
  ck_assert_double_eq(spline_at(&table, 1, span, 1e9).value, 2.45);
  ck_assert_double_lt(spline_knot_spacing(&table, 1, 1e-4), span / 10);
  const signal_range range = spline_range(&table, 1, span);
  ck_assert_double_eq_tol(range.max - range.min, 0.45, 0.003);
  ck_assert_double_eq_tol(range.rate, 1.5, 0.1);
  table_release(&table);
}
END_TEST

START_TEST(a_period_of_ten_spans_keeps_its_amplitude) {
  char text[20000] = "";
  for (int row = 0; row < 600; row++)
    snprintf(text + strlen(text), 32, "%.2f,%.6f\n", row * 0.01, sin(2 * M_PI * row * 0.01));
  numeric_table table = table_of(text);
  ck_assert_double_eq_tol(spline_at(&table, 1, 0.1, 2.25).value, 1, 0.01);
  table_release(&table);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_rounded_record_gives_its_velocity_and_acceleration, 0, COUNT_OF(RECORDS));
  tcase_add_test(tests, way_points_are_joined_by_lines_and_held);
  tcase_add_test(tests, a_period_of_ten_spans_keeps_its_amplitude);
}
