#include "fixture.h"

#include "base/heap.h"

#include <stdlib.h>

#define TIME "1234.56789012"

START_TEST(a_sample_is_on_disk_when_the_call_returns) {
  run_output *output = open_output();
  EXPECT(SPUME_OK, output_write_sample(output, &sample));
  ck_assert_str_eq(file_text("out/gauges.csv"), "time,H1,H2\n" TIME ",0.123456789,0\n");
  ck_assert_str_eq(file_text("out/probes.csv"),
                   "time,P1.p,P1.vx,P1.vy,P1.vz,P1.p_raw\n" TIME ",9810,1e-12,0,-2,9900\n");
  ck_assert_str_eq(file_text("out/forces.csv"),
                   "time,box.fx,box.fy,box.fz,box.mx,box.my,box.mz\n" TIME ",1,2,3,4,5,6\n");
  ck_assert_str_eq(file_text("out/energy.csv"),
                   "time,kinetic,potential,internal,total,mass\n" TIME ",1.5,-20,0.25,-18.25,1000\n");
  close_output(output);
}

START_TEST(a_series_with_nothing_to_list_has_the_time) {
  setup.gauge_count = setup.probe_count = setup.geometry.shape_count = 0;
  run_output *output = open_output();
  EXPECT(SPUME_OK, output_write_sample(output, &(series_sample){.time = 0}));
  EXPECT(SPUME_OK, output_write_sample(output, &(series_sample){.time = 0.5}));
  close_output(output);
  ck_assert_str_eq(file_text("out/gauges.csv"), "time\n0\n0.5\n");
  ck_assert_str_eq(file_text("out/probes.csv"), "time\n0\n0.5\n");
  ck_assert_str_eq(file_text("out/forces.csv"), "time\n0\n0.5\n");
}

static const struct {
  char *name, *cell;
} headings[] = {
    {"a b-c=é%s", "a b-c=é%s.p"},
    {"a,b", "\"a,b.p\""},
    {"a;b", "\"a;b.p\""},
    {"6\" pipe", "\"6\"\" pipe.p\""},
    {"a\r\nb", "\"a\r\nb.p\""},
    {"=1+1", "'=1+1.p"},
    {"+x", "'+x.p"},
    {"-x", "'-x.p"},
    {"@x", "'@x.p"},
    {" \t=x", "\"' \t=x.p\""},
    {"=SUM(1,2)", "\"'=SUM(1,2).p\""},
};

START_TEST(names_stay_text) {
  setup.probes[0].name = headings[_i].name;
  close_output(open_output());
  char *start = heap_format("time,%s,", headings[_i].cell);
  const char *text = file_text("out/probes.csv");
  ck_assert_msg(strncmp(text, start, strlen(start)) == 0, "the header is %s", text);
  free(start);
}

static int count_rows(const char *path) {
  const char *text = file_text(path);
  ck_assert_int_eq(text[strlen(text) - 1], '\n');
  int lines = 0;
  for (; *text; text++) lines += *text == '\n';
  return lines - 1;
}

START_TEST(a_full_disk_leaves_the_same_whole_rows_in_every_file) {
  run_output *output = open_output();
  limit_file_size(1000);
  int written = 0;
  spume_status status = SPUME_OK;
  while (written < 100 && (status = output_write_sample(output, &sample)) == SPUME_OK) written++;
  limit_file_size(RLIM_INFINITY);
  EXPECT(SPUME_IO_FAILURE, status);
  EXPECT_MESSAGE("out/energy.csv");
  ck_assert_int_gt(written, 10);
  const char *const paths[] = {"out/gauges.csv", "out/probes.csv", "out/forces.csv", "out/energy.csv"};
  for (size_t k = 0; k < COUNT_OF(paths); k++) ck_assert_int_eq(count_rows(paths[k]), written);
  close_output(output);
  EXPECT_MESSAGE("out/energy.csv");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
  tcase_add_test(tests, a_sample_is_on_disk_when_the_call_returns);
  tcase_add_test(tests, a_series_with_nothing_to_list_has_the_time);
  tcase_add_loop_test(tests, names_stay_text, 0, COUNT_OF(headings));
  tcase_add_test(tests, a_full_disk_leaves_the_same_whole_rows_in_every_file);
}
