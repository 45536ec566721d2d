/* What --resume chooses, and what it does to the folder. */
#include "toy_run.h"

#include "base/heap.h"
#include "base/log.h"

#include <sys/stat.h>
#include <unistd.h>

static uint64_t unbroken_digest(uint64_t last_step) {
  const spume_options given = options;
  options = (spume_options){.directory = "unbroken"};
  EXPECT(SPUME_OK, toy_run(last_step));
  options = given;
  return folder_digest("unbroken");
}

static void expect_unbroken_end(uint64_t last_step) {
  EXPECT(SPUME_OK, toy_run(last_step));
  const uint64_t expected = unbroken_digest(last_step);
  ck_assert_uint_eq(folder_digest("out"), expected);
}

static void expect_refusal(spume_status status, const char *cause) {
  const uint64_t before = folder_digest("out");
  EXPECT(status, toy_run(9));
  EXPECT_MESSAGE(cause);
  ck_assert_uint_eq(folder_digest("out"), before);
}

static void damage(const char *path) { flip_byte(path, file_size(path) - 1, 1); }

static const struct {
  char *resume, *directory;
} ways[] = {{"auto", "out/"},           {"out", NULL},         {"./out/", "out"},
            {"out/checkpoints/", NULL}, {CHECKPOINT(6), NULL}, {CHECKPOINT(6), "./out"}};

START_TEST(a_resumed_run_ends_as_an_unbroken_one) {
  EXPECT(SPUME_OK, toy_run(8));
  ON_FIRST_RANK(file_put(CHECKPOINT(9) ".part", "cut short"));
  ON_FIRST_RANK(file_put("out/particles/frame_00005.hdf.part", "cut short"));
  options = (spume_options){.resume = ways[_i].resume, .directory = ways[_i].directory};
  expect_unbroken_end(_i % 2 ? 6 : 10);
}

START_TEST(the_log_is_continued_and_the_end_may_move) {
  log_set_enabled(comm_rank() == 0);
  log_to_file("first");
  EXPECT(SPUME_OK, toy_run(3));
  options.resume = "auto";
  toy_override("time.end", "1.0000001");
  EXPECT(SPUME_OK, toy_run(4));
  ck_assert_ptr_nonnull(strstr(file_text("out/log.txt"), "first\nResuming from " CHECKPOINT(3)));
  ck_assert_str_eq(file_text("out/case.cfg"), setup.resolved_text);
}

START_TEST(a_checkpoint_before_any_frame_leaves_none) {
  setup.frame_walls = FRAME_WALLS_ONCE;
  run_output *output = open_output();
  EXPECT(SPUME_OK, toy_checkpoint(output, 1));
  close_output(output);
  const uint64_t before = folder_digest("out");
  options.resume = "auto";
  EXPECT(SPUME_OK, toy_run(2));
  ck_assert_uint_gt(file_size("out/walls.hdf"), 0);
  checkpoint_reader *reader;
  EXPECT(SPUME_OK, checkpoint_open(&setup, &options, &reader, &(run_progress){0}));
  EXPECT(SPUME_OK, output_open(&setup, &options, reader, &output));
  checkpoint_close(reader);
  EXPECT(SPUME_OK, output_begin(output));
  ck_assert_int_ne(access("out/summary.json", F_OK), 0);
  comm_reduce_status(SPUME_OK);
  close_output(output);
  ck_assert_uint_eq(folder_digest("out"), before);
}

START_TEST(damaged_checkpoints_are_set_aside_for_the_one_before) {
  EXPECT(SPUME_OK, toy_run(9));
  damage(CHECKPOINT(9));
  ON_FIRST_RANK(file_put(CHECKPOINT(6), ""));
  options.resume = CHECKPOINT(9);
  expect_refusal(SPUME_IO_FAILURE, "newest whole checkpoint");
  options.resume = _i ? "auto" : "out";
  expect_resumable(3);
  expect_unbroken_end(7);
  ck_assert_str_eq(folder_listing("out/checkpoints"),
                   "checkpoint_000000003.h5 checkpoint_000000006.h5 "
                   "checkpoint_000000006.h5.damaged checkpoint_000000009.h5.damaged ");
}

START_TEST(nothing_is_lost_when_all_are_damaged) {
  EXPECT(SPUME_OK, toy_run(7));
  damage(CHECKPOINT(3));
  damage(CHECKPOINT(6));
  options.resume = "auto";
  expect_refusal(SPUME_IO_FAILURE, "no whole one");
}

START_TEST(auto_starts_afresh_where_there_is_no_checkpoint) {
  options.resume = "auto";
  if (_i > 0) EXPECT(SPUME_OK, toy_run(2));
  if (_i == 2) ON_FIRST_RANK(file_put("out/case.cfg.part", "cut short"));
  if (_i == 3) ON_FIRST_RANK(ck_assert_int_eq(truncate("out/case.cfg", 150), 0));
  if (_i == 4) toy_override("name", "renamed");
  expect_unbroken_end(1);
}

START_TEST(another_case_is_refused_with_or_without_a_checkpoint) {
  EXPECT(SPUME_OK, toy_run(_i ? 4 : 2));
  options.resume = "auto";
  toy_override("fluids.water.density", "998");
  expect_refusal(SPUME_BAD_INPUT, "density");
}

START_TEST(auto_keeps_files_that_no_run_wrote) {
  ON_FIRST_RANK(mkdir("out", 0777));
  ON_FIRST_RANK(file_put("out/gauges.csv", "measured"));
  ON_FIRST_RANK(file_put("out/.spume.lock", "")); /* as a command that was refused leaves it */
  options.resume = "auto";
  expect_refusal(SPUME_BAD_INPUT, "out/gauges.csv");
}

START_TEST(what_cannot_be_resumed_is_named) {
  EXPECT(SPUME_OK, toy_run(2));
  options = (spume_options){.resume = "auto"};
  expect_refusal(SPUME_BAD_INPUT, "needs --dir");
  options.resume = "nowhere";
  expect_refusal(SPUME_BAD_INPUT, "nowhere: No such file");
  options.resume = "out";
  expect_refusal(SPUME_BAD_INPUT, "holds no checkpoint");
  options.resume = "out/particles/frame_00000.hdf";
  expect_refusal(SPUME_BAD_INPUT, "is not a checkpoint");
}

START_TEST(going_back_needs_overwrite) {
  EXPECT(SPUME_OK, toy_run(9));
  options = (spume_options){.resume = CHECKPOINT(3)};
  expect_refusal(SPUME_BAD_INPUT, "--overwrite");
  options.overwrite = true;
  expect_unbroken_end(5);
}

START_TEST(another_folder_starts_after_the_checkpoint) {
  EXPECT(SPUME_OK, toy_run(6));
  const uint64_t before = folder_digest("out");
  options = (spume_options){.resume = CHECKPOINT(3), .directory = "branch"};
  EXPECT(SPUME_OK, toy_run(5));
  ck_assert_uint_eq(folder_digest("out"), before);
  ck_assert_str_eq(file_text("branch/gauges.csv"), "time,H1\n0.4,0.123456789\n0.5,0.123456789\n");
  ck_assert_str_eq(folder_listing("branch/particles"), "frame_00000.hdf ");
  expect_refusal(SPUME_BAD_INPUT, "branch/");
}

START_TEST(a_series_that_was_changed_is_refused) {
  static const char *const causes[] = {"energy.csv is shorter", "energy.csv was changed", "energy.csv is missing"};
  EXPECT(SPUME_OK, toy_run(5));
  if (_i == 0) ON_FIRST_RANK(ck_assert_int_eq(truncate("out/energy.csv", 60), 0));
  if (_i == 1) flip_byte("out/energy.csv", 60, 1);
  if (_i == 2) ON_FIRST_RANK(unlink("out/energy.csv"));
  options.resume = "auto";
  expect_refusal(SPUME_IO_FAILURE, causes[_i]);
}

START_TEST(a_live_folder_is_refused_and_so_is_one_that_moved_on) {
  run_output *live = open_output(), *second;
  options.resume = "auto";
  expect_refusal(SPUME_BAD_INPUT, "another run");
  EXPECT(SPUME_OK, toy_checkpoint(live, 1));
  expect_refusal(SPUME_BAD_INPUT, "another run");
  checkpoint_reader *reader;
  EXPECT(SPUME_OK, checkpoint_open(&setup, &options, &reader, &(run_progress){0}));
  EXPECT(SPUME_OK, toy_checkpoint(live, 2));
  close_output(live);
  EXPECT(SPUME_BAD_INPUT, output_open(&setup, &options, reader, &second));
  EXPECT_MESSAGE("is later than");
  EXPECT(SPUME_BAD_INPUT, output_open(&setup, &options, NULL, &second));
  EXPECT_MESSAGE(CHECKPOINT(1));
  checkpoint_close(reader);
}

void add_resume_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_resumed_run_ends_as_an_unbroken_one, 0, COUNT_OF(ways));
  tcase_add_test(tests, the_log_is_continued_and_the_end_may_move);
  tcase_add_test(tests, a_checkpoint_before_any_frame_leaves_none);
  tcase_add_loop_test(tests, damaged_checkpoints_are_set_aside_for_the_one_before, 0, 2);
  tcase_add_test(tests, nothing_is_lost_when_all_are_damaged);
  tcase_add_loop_test(tests, auto_starts_afresh_where_there_is_no_checkpoint, 0, 5);
  tcase_add_loop_test(tests, another_case_is_refused_with_or_without_a_checkpoint, 0, 2);
  tcase_add_test(tests, auto_keeps_files_that_no_run_wrote);
  tcase_add_test(tests, what_cannot_be_resumed_is_named);
  tcase_add_test(tests, going_back_needs_overwrite);
  tcase_add_test(tests, another_folder_starts_after_the_checkpoint);
  tcase_add_loop_test(tests, a_series_that_was_changed_is_refused, 0, 3);
  tcase_add_test(tests, a_live_folder_is_refused_and_so_is_one_that_moved_on);
}
