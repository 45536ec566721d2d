/* The files of tests/delimited/, which tests/system/test_delimited.py reads too. */
#include "base/heap.h"
#include "formats/text/table_file.h"
#include "support/suite.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOLDER SPUME_SOURCE_DIR "/tests/delimited/"

static spume_status levels_read(const char *path, numeric_table *table) {
  table_file file;
  delimited_column column = {.quantity = QUANTITY_LENGTH};
  spume_status status = table_file_open(path, NULL, &file);
  if (status == SPUME_OK && table_file_find(&file, "level", column.quantity, &column.index) != SPUME_OK)
    column.index = file.reader.preamble.first + 1;
  if (status == SPUME_OK) status = table_file_take(&file, 0, &column, 1, table);
  table_file_close(&file);
  return status;
}

START_TEST(every_form_gives_the_same_levels) {
  const double wanted[] = {0, 0.25, 90, 1.5, 1800, -0.5};
  glob_t files;
  ck_assert_int_eq(glob(FOLDER "read/*", 0, NULL, &files), 0);
  for (char **path = files.gl_pathv; *path; path++) {
    numeric_table table;
    ck_assert_msg(levels_read(*path, &table) == SPUME_OK, "%s", status_message());
    ck_assert_msg(table.rows == 3, "%s has %zu rows", *path, table.rows);
    for (size_t index = 0; index < COUNT_OF(wanted); index++)
      ck_assert_msg(fabs(table.values[index] - wanted[index]) < 1e-12, "%s gives %g", *path, table.values[index]);
    table_release(&table);
  }
  globfree(&files);
}
END_TEST

/* Calls `check` with the fields of each line. */
static void each_line(const char *path, void (*check)(char *const *fields)) {
  FILE *list = fopen(path, "r");
  ck_assert_ptr_nonnull(list);
  int count = 0;
  for (char line[300]; fgets(line, sizeof line, list);) {
    if (*line == '#') continue;
    line[strcspn(line, "\n")] = '\0';
    char *fields[4] = {line};
    for (size_t index = 1; index < COUNT_OF(fields) && (fields[index] = strstr(fields[index - 1], " | ")); index++)
      *fields[index] = '\0', fields[index] += 3;
    check(fields);
    count++;
  }
  fclose(list);
  ck_assert_int_gt(count, 30);
}

static void check_refusal(char *const *fields) {
  char *path = heap_format(FOLDER "refused/%s", fields[0]);
  char *place = strcmp(fields[1], "0") == 0 ? heap_format("%s: ", path) : heap_format("%s:%s: ", path, fields[1]);
  numeric_table table;
  ck_assert_msg(levels_read(path, &table) == SPUME_BAD_INPUT, "%s is read", path);
  const bool has_cause = strcmp(fields[2], "gap") == 0 || strstr(status_message(), fields[2]);
  ck_assert_msg(strstr(status_message(), place) && has_cause, "%s", status_message());
  free(path);
  free(place);
}

START_TEST(each_fault_is_named_with_its_line) { each_line(FOLDER "refusals.txt", check_refusal); }
END_TEST

static void check_heading(char *const *fields) {
  const struct {
    const char *name;
    quantity wanted;
  } quantities[] = {{"time", QUANTITY_TIME},           {"length", QUANTITY_LENGTH},
                    {"speed", QUANTITY_SPEED},         {"acceleration", QUANTITY_ACCELERATION},
                    {"angle", QUANTITY_ANGLE},         {"pressure", QUANTITY_PRESSURE},
                    {"discharge", QUANTITY_DISCHARGE}, {"discharge_2d", QUANTITY_DISCHARGE_2D}};
  const char *const verdicts[] = {"unstated", "unknown", "unsuitable", "fits", "doubtful"};
  size_t index = 0;
  while (index + 1 < COUNT_OF(quantities) && strcmp(quantities[index].name, fields[1]) != 0) index++;
  const heading_parts parts = heading_read(span_of(fields[0]), quantities[index].wanted);
  const double size = unit_convert(parts.size, 1);
  const bool is_right = parts.verdict == UNIT_FITS ? fabs(strtod(fields[3], NULL) / size - 1) < 1e-12
                                                   : strcmp(verdicts[parts.verdict], fields[3]) == 0;
  ck_assert_msg(is_right && strcmp(parts.name.text, fields[2]) == 0, "\"%s\" is \"%s\", %s, %g", fields[0],
                parts.name.text, verdicts[parts.verdict], size);
}

START_TEST(headings_give_their_names_and_units) { each_line(FOLDER "headings.txt", check_heading); }
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, every_form_gives_the_same_levels);
  tcase_add_test(tests, each_fault_is_named_with_its_line);
  tcase_add_test(tests, headings_give_their_names_and_units);
}
