/* Keys that name a file, by way of the table of gravity. */
#include "case/fixture.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHAKEN SMALL_CASE "gravity_table = \"g.csv\";"
#define RAMP "t,gx,gy,gz\n-1,0,0,0\n1,0,0,-4\n3,2,0,-1\n4,0,0,-16\n"

START_TEST(gravity_follows_its_table) {
  fixture_write("g.csv", RAMP);
  simulation_case setup = fixture_load(SHAKEN, NULL);
  double gravity[3];
  case_gravity_at(&setup, 2, gravity);
  ck_assert(gravity[0] == 1 && gravity[1] == 0 && gravity[2] == -2.5 && setup.model.gravity[2] == -2);
  ck_assert_double_ge(setup.model.fluids[0].sound_speed, 10 * sqrt(2 * 16 * 0.5));
  ck_assert_double_lt(setup.domain_min[0] + 1, 1 - setup.domain_max[0]); /* room to splash against gx */
  fixture_expect_same(setup, fixture_load(setup.resolved_text, NULL));
}
END_TEST

START_TEST(the_resolved_text_loads_from_elsewhere_until_the_file_changes) {
  ck_assert_int_eq(mkdir(fixture_path("a \"b\"\n"), 0700), 0);
  fixture_write("a \"b\"\n/g.csv", RAMP);
  simulation_case setup;
  ck_assert_int_eq(
      fixture_try_file(fixture_write("a \"b\"\n/b.cfg", SMALL_CASE), WORDS("set", "gravity_table=g.csv"), &setup),
      SPUME_OK);
  char *text = heap_format("%s", setup.resolved_text);
  fixture_expect_same(setup, fixture_load(text, NULL));
  fixture_write("a \"b\"\n/g.csv", RAMP "5,0,0,0\n");
  fixture_expect_refusal(text, NULL, "g.csv has changed since");
  free(text);
}
END_TEST

START_TEST(a_resume_minds_the_contents_and_not_the_place) {
  fixture_write("g.csv", RAMP);
  simulation_case first = fixture_load(SHAKEN, NULL);
  ck_assert_int_eq(unlink(fixture_path("g.csv")), 0);
  fixture_write("moved.csv", _i ? RAMP "5,0,0,-16\n" : RAMP);
  simulation_case second = fixture_load(SHAKEN, WORDS("set", "gravity_table=moved.csv"));
  ck_assert_int_eq(unlink(fixture_path("moved.csv")), 0);
  ck_assert_int_eq(case_check_resume(&second, first.resolved_text, "old.h5"), _i ? SPUME_BAD_INPUT : SPUME_OK);
  if (_i) fixture_expect_message("cannot resume: gravity_table: the contents of ");
  case_release(&first);
  case_release(&second);
}
END_TEST

START_TEST(a_file_past_the_limit_is_not_read) {
  ck_assert_int_eq(truncate(fixture_write("g.csv", RAMP), MAX_TABLE_BYTES + 1), 0);
  fixture_expect_refusal(SHAKEN, NULL, "over the limit of 64 MiB");
}
END_TEST

static const char *const FAULTS[][3] = {
    {RAMP, SHAKEN "gravity = [0, 0, -1];", "gravity: this key does not go with gravity_table"},
    {RAMP, SMALL_CASE "gravity_table = \"data\\tilt.csv\";", "Write the path with / between its folders"},
    {RAMP, SMALL_CASE "gravity_table = \"h.csv\";", "h.csv: cannot read this file: No such file"},
    {RAMP, SMALL_CASE "gravity_table = 1;", "expected a file's path"},
    {"0,0,-1\n", SHAKEN, "it has 3 columns, with no headings. A 3D case needs time, gx, gy, gz"},
    {"0,0,0,-1e7\n", SHAKEN, "out of range"},
    {RAMP "4,0,0,0\n", SHAKEN, "g.csv:6: the time 4 is not after"}};

START_TEST(faults_are_named) {
  fixture_write("g.csv", FAULTS[_i][0]);
  fixture_expect_refusal(FAULTS[_i][1], NULL, FAULTS[_i][2]);
}
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_test(tests, gravity_follows_its_table);
  tcase_add_test(tests, the_resolved_text_loads_from_elsewhere_until_the_file_changes);
  tcase_add_loop_test(tests, a_resume_minds_the_contents_and_not_the_place, 0, 2);
  tcase_add_test(tests, a_file_past_the_limit_is_not_read);
  tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(FAULTS));
}
