/* The command line over the real options, with commands that only say how they were called. */
#include "case/fixture.h"

#include "cli/command_line.c" // NOLINT(bugprone-suspicious-include): its library would bring the real commands
#include "cli/stock.c"        // NOLINT(bugprone-suspicious-include)

#include <stdlib.h>

static bool is_first = true;

static spume_status report(const char *name, const char *path, const spume_options *options) {
  if (!path) path = "no case";
  printf("%s(%s) threads=%d overrides=%zu ", name, path, options->threads, options->override_count);
  if (strcmp(path, "long.cfg") == 0) return status_fail(SPUME_STOPPED, "stopped at step 5");
  return strcmp(path, "huge.cfg") == 0 ? status_fail(SPUME_DOES_NOT_FIT, "too large") : SPUME_OK;
}

spume_status spume_run(const char *path, const spume_options *options) { return report("run", path, options); }
spume_status spume_plan(const char *path, const spume_options *options) { return report("plan", path, options); }
spume_status spume_preview(const char *path, const spume_options *options) { return report("preview", path, options); }
spume_status spume_devices(const spume_options *options) { return report("devices", "", options); }
const char *spume_version(void) { return "1.2.3"; }
const char *spume_build_description(void) { return "commit: abc"; }
const char *spume_message(void) { return status_message(); }
bool spume_is_first_process(void) { return is_first; }
void spume_catch_signals(void) {}
void spume_finish(void) { printf("[finish]"); }

/* Returns both streams as one new string, in the order written. */
static char *run_line(const char *line, int wanted_status) {
  char *words = heap_format("spume %s", line), *arguments[32];
  int count = 0;
  for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) arguments[count++] = word;
  FILE *const saved[] = {stdout, stderr}, *capture = tmpfile();
  stdout = stderr = capture;
  const int status = command_line_run(count, arguments);
  stdout = saved[0];
  stderr = saved[1];
  free(words);
  ck_assert_int_eq(status, wanted_status);
  return fixture_read(capture);
}

static const struct {
  const char *line;
  int status;
  const char *part;
} LINES[] = {
    {"run a.cfg --threads 2", 0, "run(a.cfg) threads=2 overrides=0 [finish]"},
    {"--threads=3 a.cfg --set=sph.walls=dynamic --tend 1", 0, "run(a.cfg) threads=3 overrides=2"},
    {"run --nosave -- -a.cfg", 0, "run(-a.cfg)"},
    {"plan a.cfg --ranks 4 --device_memory 11GB --json", 0, "plan(a.cfg)"},
    {"preview a.cfg", 0, "preview(a.cfg)"},
    {"devices --device 0", 0, "devices()"},
    {"run --help", 0, "--max-device-particles N"},
    {"--version", 0, "spume 1.2.3\ncommit: abc\n"},
    {"--debug help", 0, "buffer-alloc: "},
    {"huge.cfg", 3, "spume: error: too large\n[finish]"},
    {"long.cfg", 75, " spume: stopped at step 5\n[finish]"},
    {"plan a.cfg --dir d --resume auto --checkpoint-every 1h --checkpoints 2 --max-walltime 1:00:00 --maxiter 5 "
     "--overwrite --nosave --threads 2 --simd avx2 --device 0 --gpudirect --nobalance --striping --asyncmpi",
     0, "plan(a.cfg)"},
    {"preview a.cfg --neighbor-lists streamed", 0, "preview(a.cfg)"},
    {"preview a.cfg --resume auto", 2, "spume preview does not use --resume"},
    {"preview a.cfg --from-repack old", 0, "preview(a.cfg)"},
    {"", 2, "no command or case file"},
    {"run", 2, "no case file"},
    {"simulate a.cfg", 2, "nor in spume list. See spume --help"},
    {"run --resume old", 0, "run(no case)"},
    {"report old", 2, "Write spume-report"},
    {"run dam_brake", 2, "neither a file nor a stock problem"},
    {"new", 2, "no problem was named"},
    {"new drop a b", 2, "unexpected argument \"b\""},
    {"list --json", 2, "spume list does not use --json"},
    {"lst", 2, "Did you mean \"spume list\"?"},
    {"paln a.cfg", 2, "Did you mean \"spume plan\"?"},
    {"device", 2, "Did you mean \"spume devices\"?"},
    {"run a.cfg b.cfg", 2, "unexpected argument \"b.cfg\""},
    {"devices a.cfg", 2, "takes no case file"},
    {"run a.cfg --tnd=1", 2, "spume: error: unknown option --tnd. Did you mean --tend?\n[finish]"},
    {"run a.cfg -np 2", 2, "unknown option -np"},
    {"run a.cfg --dir --nosave", 2, "--dir needs a value"},
    {"run a.cfg --tend", 2, "--tend needs a value"},
    {"--ranks 2 run a.cfg", 2, "spume run does not use --ranks"},
    {"a.cfg --json", 2, "spume run does not use --json"},
};

START_TEST(lines) {
  char *output = run_line(LINES[_i].line, LINES[_i].status);
  ck_assert_msg(strstr(output, LINES[_i].part), "%s gave: %s", LINES[_i].line, output);
  free(output);
}
END_TEST

START_TEST(only_the_first_process_prints_a_failure) {
  is_first = false;
  char *output = run_line("run", 2);
  is_first = true;
  ck_assert_str_eq(output, "[finish]");
  free(output);
}
END_TEST

START_TEST(commands_name_real_flags) {
  const spume_option_info *info;
  for (const command *each = COMMANDS; each->name; each++)
    for (const char *const *flag = each->unused_flags; *flag; flag++) {
      ck_assert_int_eq(spume_option_find(*flag, &info), SPUME_OK);
      ck_assert_str_eq(info->name, *flag);
    }
  ck_assert_ptr_null(spume_option_at(COUNT_OF((request){0}.flags))); // NOLINT(bugprone-sizeof-expression)
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, lines, 0, COUNT_OF(LINES));
  tcase_add_test(tests, only_the_first_process_prints_a_failure);
  tcase_add_test(tests, commands_name_real_flags);
}
