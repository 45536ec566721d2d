#include "fixture.h"

#include "base/heap.h"
#include "base/log.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DATE "_20[0-9][0-9]-*-*_*-*-[0-6][0-9]"

static void expect_refusal(spume_status status, const char *cause) {
  run_output *output;
  EXPECT(status, output_open(&setup, &options, NULL, &output));
  EXPECT_MESSAGE(cause);
  ck_assert_ptr_null(output);
}

START_TEST(a_new_folder_gets_the_case_the_log_and_the_summary) {
  options.directory = "a/b//c/";
  log_to_file("before");
  run_output *output = open_output();
  ck_assert_str_eq(output_directory(output), "a/b//c");
  log_to_file("during");
  close_output(output);
  log_to_file("after");
  ck_assert_str_eq(folder_listing("a/b/c"), ".spume.lock case.cfg case.json energy.csv forces.csv gauges.csv log.txt "
                                            "particles probes.csv resume.json summary.json ");
  ck_assert_str_eq(file_text("a/b/c/case.cfg"), RESOLVED_CASE);
  ck_assert_str_eq(file_text("a/b/c/log.txt"), "before\nduring\n");
  ck_assert_str_eq(file_text("a/b/c/summary.json"), "{\n  \"rank\": 0,\n  \"warnings\": []\n}\n");
}

#define TEN_WAVES "波波波波波波波波波波"

static const struct {
  char *name, *pattern;
} names[] = {
    {"dam-break_0.5", "runs/dam-break_0.5" DATE},
    {"../../up", "runs/_._.._up" DATE},
    {"/a b:$(c)\n%s*", "runs/_a_b___c___s_" DATE},
    {"-rf", "runs/_rf" DATE},
    {"", "runs/case" DATE},
    {TEN_WAVES TEN_WAVES TEN_WAVES TEN_WAVES, "runs/" TEN_WAVES TEN_WAVES "波" DATE},
};

START_TEST(the_default_folder_is_named_safely) {
  options.directory = NULL;
  setup.name = names[_i].name;
  run_output *output = open_output();
  ck_assert_msg(fnmatch(names[_i].pattern, output_directory(output), 0) == 0, "%s", output_directory(output));
  close_output(output);
  ck_assert_str_eq(folder_listing("."), "runs ");
}

START_TEST(runs_that_start_together_get_different_folders) {
  options.directory = NULL;
  enum { RUNS = 6 };
  run_output *outputs[RUNS];
  for (size_t k = 0; k < RUNS; k++) {
    outputs[k] = open_output();
    for (size_t earlier = 0; earlier < k; earlier++)
      ck_assert_str_ne(output_directory(outputs[k]), output_directory(outputs[earlier]));
  }
  for (size_t k = 0; k < RUNS; k++) close_output(outputs[k]);
}

START_TEST(an_earlier_run_is_refused_and_kept) {
  close_output(open_output());
  setup.resolved_text = RESOLVED_CASE "second";
  expect_refusal(SPUME_BAD_INPUT, "--overwrite");
  ck_assert_str_eq(file_text("out/case.cfg"), RESOLVED_CASE);
  ck_assert_str_ne(file_text("out/summary.json"), "");
}

static const char *const taken_paths[] = {"out/resume.json", "out/log.txt", "out/gauges.csv", "out/summary.json",
                                          "out/particles/frame_00007.hdf"};

START_TEST(a_users_file_with_one_of_our_names_is_refused_and_kept) {
  mkdir("out", 0777);
  mkdir("out/particles", 0777);
  file_put(taken_paths[_i], "mine");
  char *before = heap_format("%s", folder_listing("out"));
  expect_refusal(SPUME_BAD_INPUT, taken_paths[_i]);
  ck_assert_str_eq(file_text(taken_paths[_i]), "mine");
  ck_assert_str_eq(folder_listing("out"), before);
  free(before);
}

START_TEST(a_folder_with_other_files_is_used) {
  mkdir("out", 0777);
  file_put("out/slurm-1.out", "mine");
  close_output(open_output());
  ck_assert_str_eq(file_text("out/slurm-1.out"), "mine");
}

START_TEST(overwriting_removes_only_what_spume_writes) {
  static const char *const ours[] = {"out/particles/frame_00000.hdf",
                                     "out/particles/frame_123456.hdf",
                                     "out/particles/frame_00001.hdf.part",
                                     "out/particles.hdf.series",
                                     "out/summary.json.part",
                                     "out/walls.hdf",
                                     "out/checkpoints/checkpoint_000000007.h5",
                                     "out/checkpoints/checkpoint_000000008.h5.part",
                                     "out/checkpoints/checkpoint_000000009.h5.damaged",
                                     "out/case.resolved.cfg",
                                     "out/summary.json"};
  static const char *const theirs[] = {"out/particles/frame_1.hdf",
                                       "out/particles/frame_000001.hdf",
                                       "out/particles/frame_00000.hdf.bak",
                                       "out/particles/frame_00000.png",
                                       "out/particles/log.txt",
                                       "out/frame_00000.hdf",
                                       "out/gauges.csv.old",
                                       "out/measured.csv",
                                       "out/checkpoints/checkpoint_7.h5",
                                       "out/checkpoints/checkpoint_000000007.h5.keep",
                                       "linked.txt"};
  close_output(open_output());
  mkdir("out/checkpoints", 0777);
  for (size_t k = 0; k < COUNT_OF(ours); k++) file_put(ours[k], "old");
  for (size_t k = 0; k < COUNT_OF(theirs); k++) file_put(theirs[k], "mine");
  ck_assert_int_eq(unlink("out/log.txt") | symlink("../linked.txt", "out/log.txt"), 0);
  options.overwrite = true;
  setup.resolved_text = RESOLVED_CASE "second";
  run_output *output = open_output();
  for (size_t k = 0; k < COUNT_OF(ours); k++) ck_assert_str_eq(file_text(ours[k]), "old");
  EXPECT(SPUME_OK, output_begin(output));
  for (size_t k = 0; k < COUNT_OF(ours); k++) ck_assert_msg(access(ours[k], F_OK) != 0, "%s is left", ours[k]);
  log_to_file("a line");
  close_output(output);
  for (size_t k = 0; k < COUNT_OF(theirs); k++) ck_assert_str_eq(file_text(theirs[k]), "mine");
  ck_assert_str_eq(file_text("out/case.cfg"), RESOLVED_CASE "second");
}

START_TEST(the_input_case_is_never_replaced) {
  mkdir("out", 0777);
  file_put("out/case.cfg", "# with comments");
  ck_assert_int_eq(symlink("out/case.cfg", "link.cfg"), 0);
  char *inputs[] = {_i ? "link.cfg" : "./out/../out/case.cfg"};
  setup.inputs = inputs;
  setup.input_count = 1;
  close_output(open_output());
  expect_refusal(SPUME_BAD_INPUT, "--overwrite");
  options.overwrite = true;
  close_output(open_output());
  inputs[0] = "out/case.resolved.cfg";
  expect_refusal(SPUME_BAD_INPUT, "is an input");
  ck_assert_str_eq(file_text("out/case.cfg"), "# with comments");
  ck_assert_str_eq(file_text("out/case.resolved.cfg"), RESOLVED_CASE);
}

static void overwrite_output(void) {
  options.overwrite = true;
  run_output *output = open_output();
  EXPECT(SPUME_OK, output_begin(output));
  close_output(output);
}

START_TEST(a_users_case_json_is_never_replaced) {
  mkdir("out", 0777);
  file_put("out/case.json", "{}");
  close_output(open_output());
  overwrite_output();
  ck_assert_str_eq(file_text("out/case.json"), "{}");
  ck_assert_ptr_nonnull(strstr(file_text("out/case.resolved.json"), "\"lake\""));
  ck_assert_int_eq(unlink("out/case.json"), 0);
  overwrite_output();
  ck_assert_ptr_nonnull(strstr(file_text("out/case.json"), "\"lake\""));
  ck_assert_int_ne(access("out/case.resolved.json", F_OK), 0);
}

START_TEST(a_folder_is_locked_until_its_process_dies) {
  const pid_t child = fork();
  if (child == 0) {
    run_output *output;
    if (output_open(&setup, &options, NULL, &output) == SPUME_OK && output_write_sample(output, &sample) == SPUME_OK)
      raise(SIGSTOP);
    _exit(1);
  }
  int state;
  waitpid(child, &state, WUNTRACED);
  ck_assert(WIFSTOPPED(state));
  options.overwrite = true;
  expect_refusal(SPUME_BAD_INPUT, "another run");
  kill(child, SIGKILL);
  waitpid(child, &state, 0);
  ck_assert_str_eq(file_text("out/gauges.csv"), "time,H1,H2\n1234.56789012,0.123456789,0\n");
  close_output(open_output());
}

START_TEST(a_folder_that_cannot_be_made_is_a_failure) {
  file_put("file", "mine");
  options.directory = "file";
  expect_refusal(SPUME_IO_FAILURE, "Not a directory");
  options.directory = "file/out";
  expect_refusal(SPUME_IO_FAILURE, "file/out");
  options.directory = heap_format("%05000d", 0);
  expect_refusal(SPUME_IO_FAILURE, "too long");
  free(options.directory);
  ck_assert_str_eq(folder_listing("."), "file ");
}

START_TEST(a_summary_that_fails_still_closes_the_run) {
  run_output *output = open_output();
  json_t *summary = json_pack("{s:s}", "status", "finished");
  limit_file_size(8);
  const spume_status status = output_close(output, summary);
  limit_file_size(RLIM_INFINITY);
  json_decref(summary);
  EXPECT(SPUME_IO_FAILURE, status);
  EXPECT_MESSAGE("out/summary.json");
  ck_assert_ptr_null(strstr(folder_listing("out"), "summary"));
  options.overwrite = true;
  close_output(open_output());
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
  tcase_add_test(tests, a_new_folder_gets_the_case_the_log_and_the_summary);
  tcase_add_loop_test(tests, the_default_folder_is_named_safely, 0, COUNT_OF(names));
  tcase_add_test(tests, runs_that_start_together_get_different_folders);
  tcase_add_test(tests, an_earlier_run_is_refused_and_kept);
  tcase_add_loop_test(tests, a_users_file_with_one_of_our_names_is_refused_and_kept, 0, COUNT_OF(taken_paths));
  tcase_add_test(tests, a_folder_with_other_files_is_used);
  tcase_add_test(tests, overwriting_removes_only_what_spume_writes);
  tcase_add_loop_test(tests, the_input_case_is_never_replaced, 0, 2);
  tcase_add_test(tests, a_users_case_json_is_never_replaced);
  tcase_add_test(tests, a_folder_is_locked_until_its_process_dies);
  tcase_add_test(tests, a_folder_that_cannot_be_made_is_a_failure);
  tcase_add_test(tests, a_summary_that_fails_still_closes_the_run);
}
