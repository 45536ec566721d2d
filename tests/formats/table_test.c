/* Interpolation, and what a table over time asks beyond the rules that delimited_test.c covers. */
#include "base/heap.h"
#include "formats/text/table_file.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

/* Its second column, as a length. */
static spume_status parse(const char *text, size_t size, double shift, numeric_table *table) {
  *table = (numeric_table){0};
  table_file file = {.file = {.name = "t.csv", .bytes = text, .size = size}};
  delimited_column column = {.quantity = QUANTITY_LENGTH};
  spume_status status = table_file_start(&file, NULL);
  if (status == SPUME_OK) status = table_file_find(&file, "2", column.quantity, &column.index);
  if (status == SPUME_OK) status = table_file_take(&file, shift, &column, 1, table);
  table_file_close(&file);
  return status;
}

static numeric_table table_of(const char *text, double shift) {
  numeric_table table;
  ck_assert_msg(parse(text, strlen(text), shift, &table) == SPUME_OK, "%s", status_message());
  return table;
}

static const char *const FAULTS[][2] = {{"", "t.csv: this file is empty"},
                                        {"t\n1\n2\n", "found no row"},
                                        {"0,1\r\n0,2\r\n", "t.csv:2: the time 0 is not after"},
                                        {"0,1,2\n1,2\n", "t.csv:2: \"1,2\" has 2 cells, but other rows have 3"},
                                        {"0,1\n1,2,3\n", "t.csv:2: \"1,2,3\" has 3 cells"},
                                        {"0,,2\n1,1,2\n", "t.csv:1: there is no value in column 2"},
                                        {"0\n1 1\n2 1\n", "t.csv:1: a number alone declares 0 rows"},
                                        {"t,x (km)\n0,1e308\n", "too large"},
                                        {"\xFF\xFE"
                                         "1",
                                         "UTF-16"}};

static void expect_refusal(const char *text, size_t size, const char *part) {
  numeric_table table;
  ck_assert_int_eq(parse(text, size, 0, &table), SPUME_BAD_INPUT);
  ck_assert_msg(strstr(status_message(), part), "%s", status_message());
}

START_TEST(faults_are_named) { expect_refusal(FAULTS[_i][0], strlen(FAULTS[_i][0]), FAULTS[_i][1]); }
END_TEST

START_TEST(wide_and_binary_files_are_refused) {
  char wide[2 * (MAX_COLUMNS + 1)];
  for (size_t index = 0; index < sizeof wide; index++) wide[index] = "1,"[index % 2];
  expect_refusal(wide, sizeof wide, "65 columns");
  expect_refusal("0,1\0", 4, "zero bytes");
  table_file file;
  ck_assert_int_eq(table_file_open(SPUME_SOURCE_DIR, NULL, &file), SPUME_BAD_INPUT);
  ck_assert_ptr_nonnull(strstr(status_message(), "directory"));
  table_file_close(&file);
}
END_TEST

START_TEST(a_converted_value_has_the_bits_of_one_typed_in_metres) {
  numeric_table table = table_of("t (min),x (cm)\n1,35\n2,57\n", -60);
  const double wanted[] = {0, 0.35, 60, 0.57};
  for (size_t index = 0; index < COUNT_OF(wanted); index++) ck_assert_double_eq(table.values[index], wanted[index]);
  table_release(&table);
}
END_TEST

START_TEST(values_are_linear_and_integrals_exact) {
  const char text[] = "1 2\n3 6\n4 0\n";
  numeric_table table = table_of(text, 0);
  const double wanted[][3] = {{-1, 2, -2}, {0, 2, 0}, {1, 2, 2}, {2, 4, 5}, {3, 6, 10}, {3.5, 3, 12.25}, {9, 0, 13}};
  for (size_t index = 0; index < COUNT_OF(wanted); index++) {
    ck_assert_double_eq(table_at(&table, 1, wanted[index][0]), wanted[index][1]);
    ck_assert_double_eq(table_integral(&table, 1, wanted[index][0]), wanted[index][2]);
  }
  table_release(&table);
  table = table_of("-1 0\n1 2", 0);
  ck_assert_double_eq(table_integral(&table, 1, 2), 3.5);
  table_release(&table);
}
END_TEST

START_TEST(a_damaged_table_is_refused_or_still_rises) {
  const char *const forms[] = {"sep=;\nRun 7;;\n\nZeit;a;b c\n[s];cm;m\n0;1,5;-2\n0,5;3;-4\n",
                               "# t a b\n  0.0D0  1.5e0\t-2 # start\n% note\n +.5 3. -4\n",
                               "\"t\",\"a\n(mm)\"\n\"2024-03-01 10:00\",\"1,5\"\n2024-03-01T10:00:01Z,3 mm\n"};
  uint64_t seed = 1;
  for (int trial = 0; trial < SWEEP(6000); trial++) {
    char *text = heap_format("%s", forms[trial % COUNT_OF(forms)]);
    const size_t size = strlen(text);
    for (int change = 0; change <= trial / 3 % 3; change++)
      text[random_bits(&seed) % size] = "\"\n\r\t ,;#.-09e(\xFF"[random_bits(&seed) % 16];
    numeric_table table;
    if (parse(text, size - (size_t)trial % 2, 0, &table) == SPUME_OK)
      ck_assert(table.rows == 1 || table.values[table.columns] > table.values[0]);
    else
      ck_assert(table.rows == 0 && strstr(status_message(), "t.csv"));
    table_release(&table);
    free(text);
  }
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(FAULTS));
  tcase_add_test(tests, wide_and_binary_files_are_refused);
  tcase_add_test(tests, a_converted_value_has_the_bits_of_one_typed_in_metres);
  tcase_add_test(tests, values_are_linear_and_integrals_exact);
  tcase_add_test(tests, a_damaged_table_is_refused_or_still_rises);
}
