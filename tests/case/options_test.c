#include "case/fixture.h"

static spume_options *options;

static void create(void) { options = spume_options_create(); }
static void destroy(void) { spume_options_destroy(options); }

static void set(const char *name, const char *value) {
  ck_assert_msg(spume_options_set(options, name, value) == SPUME_OK, "%s", status_message());
}

START_TEST(options_fill_their_fields) {
  ck_assert(options->last_step == UINT64_MAX && options->margin_kind == MARGIN_DEFAULT && !options->has_linearization);
  static const char *const flags[][2] = {{"pph", "12.5"},
                                         {"maxiter", "0"},
                                         {"dir", "first"},
                                         {"dir", "second"},
                                         {"overwrite", NULL},
                                         {"nosave", NULL},
                                         {"backend", "CPU"},
                                         {"threads", "2"},
                                         {"simd", "avx2"},
                                         {"device", "2,0"},
                                         {"device", "1"},
                                         {"safety_margin", "2.5%"},
                                         {"linearization", "yzx"},
                                         {"split", "xz"},
                                         {"ranks", "1k"},
                                         {"json", NULL},
                                         {"assume", "network-gbs=25,staging-gbs=0"},
                                         {"debug", "buffer_alloc,nans"},
                                         {"debug", "timing"},
                                         {"num_hosts", "2"}};
  for (size_t index = 0; index < COUNT_OF(flags); index++) set(flags[index][0], flags[index][1]);
  ck_assert(options->particles_per_height == 12.5 && options->last_step == 0 && options->threads == 2);
  ck_assert_str_eq(options->directory, "second");
  ck_assert(options->overwrite && options->last_frame_only && options->json && options->has_placement_flags);
  ck_assert(options->backend == BACKEND_CPU && options->simd == SIMD_AVX2 && options->ranks == 1000);
  ck_assert(options->device_count == 3 && options->devices[0] == 2 && options->devices[2] == 1);
  ck_assert(options->margin_kind == MARGIN_SHARE && options->margin_share == 0.025);
  ck_assert(options->has_linearization && options->linearization[0] == 1 && options->linearization[2] == 0);
  ck_assert_uint_eq(options->split_axes, 5);
  ck_assert_uint_eq(options->debug, DEBUG_BUFFER_ALLOC | DEBUG_NANS | DEBUG_TIMING);
  set("linearization", "auto");
  set("split", "auto");
  set("safety-margin", "0");
  ck_assert(!options->has_linearization && options->split_axes == 0 && options->margin_kind == MARGIN_BYTES);
}
END_TEST

START_TEST(sizes_and_counts) {
  static const struct {
    const char *text;
    uint64_t value;
  } sizes[] = {{"11GB", 11000000000},
               {"10.75GiB", 11542724608},
               {"512mib", 536870912},
               {"0.1 GB", 100000000},
               {"3e9", 3000000000},
               {"7B", 7},
               {"999999999999999999", 999999999999999999}},
    counts[] = {{"30000000", 30000000}, {"3e7", 30000000},  {"30M", 30000000},
                {"1.1M", 1100000},      {"5G", 5000000000}, {"9007199254740993", 9007199254740993}};
  for (size_t index = 0; index < COUNT_OF(sizes); index++) {
    set("device-memory", sizes[index].text);
    ck_assert_uint_eq(options->device_memory, sizes[index].value);
  }
  for (size_t index = 0; index < COUNT_OF(counts); index++) {
    set("max-device-particles", counts[index].text);
    ck_assert_uint_eq(options->max_device_particles, counts[index].value);
  }
}
END_TEST

START_TEST(options_of_long_runs) {
  ck_assert(options->checkpoint_clock == CHECKPOINT_DEFAULT && options->checkpoints == 3 && options->max_walltime == 0);
  ck_assert(!options->resume && options->neighbor_lists == LISTS_AUTO);
  const spume_options before = *options;
  set("striping", NULL);
  set("asyncmpi", NULL);
  ck_assert_mem_eq(options, &before, sizeof before);
  set("resume", "Runs/A");
  ck_assert_str_eq(options->resume, "Runs/A");
  set("resume", "AUTO");
  ck_assert_str_eq(options->resume, "auto");
  set("checkpoints", "0");
  set("neighbor_lists", "streamed");
  set("nobalance", NULL);
  set("gpudirect", NULL);
  set("debug", "no-output");
  ck_assert(options->checkpoints == 0 && options->neighbor_lists == LISTS_STREAMED);
  ck_assert(options->never_balances && options->gpudirect == GPUDIRECT_ON && options->debug == DEBUG_NO_OUTPUT);
}
END_TEST

START_TEST(durations) {
  static const struct {
    const char *text;
    double seconds;
  } times[] = {{"90s", 90},      {"30min", 1800},      {"1.5 H", 5400},        {"1d", 86400},    {"5e-1s", 0.5},
               {"0:08:09", 489}, {"48:00:00", 172800}, {"2-03:04:05", 183845}, {"1-12", 129600}, {"1-0:30", 88200}};
  for (size_t index = 0; index < COUNT_OF(times); index++) {
    set("max-walltime", times[index].text);
    set("checkpoint-every", times[index].text);
    ck_assert_double_eq(options->max_walltime, times[index].seconds);
    ck_assert(options->checkpoint_every == times[index].seconds && options->checkpoint_clock == CHECKPOINT_WALL_CLOCK);
  }
  set("max-walltime", "600");
  set("checkpoint-every", "5e-1");
  ck_assert(options->max_walltime == 600 && options->checkpoint_every == 0.5);
  ck_assert(options->checkpoint_clock == CHECKPOINT_SIMULATED);
  for (const char *const *zero = WORDS("0", "0min", "-1"); *zero; zero++) {
    set("checkpoint-every", *zero);
    ck_assert(options->checkpoint_clock == CHECKPOINT_OFF);
  }
}
END_TEST

static const char *const FAULTS[][3] = {
    {"--deltap", "1", "too many dashes"},
    {"detlap", "1", "unknown option --detlap. Did you mean --deltap?"},
    {"margin", "1", "Did you mean --safety-margin?"},
    {"turbo", "1", "unknown option --turbo. spume --help lists"},
    {"hlep", NULL, "Did you mean --help?"},
    {"max_walltime", "1:30", "could be hours and minutes, or minutes and seconds"},
    {"max-walltime", "0", "leaves no time"},
    {"max-walltime", "30m", "expected a time"},
    {"max-walltime", "1:60:00", "expected a time"},
    {"max-walltime", "1:00:00:00", "expected a time"},
    {"max-walltime", "1:00:", "expected a time"},
    {"max-walltime", "1-", "expected a time"},
    {"max-walltime", "-1:00:00", "expected a time"},
    {"max-walltime", "1h30min", "expected a time"},
    {"max-walltime", "99999999999999999999:00:00", "out of range"},
    {"checkpoint-every", "0,5", "expected a time"},
    {"checkpoint-every", "-1h", "out of range"},
    {"checkpoint-every", "1e308d", "out of range"},
    {"checkpoints", "-1", "out of range"},
    {"neighbor-lists", "stream", "Did you mean \"streamed\"?"},
    {"mls", "-1", "--mls -1"},
    {"density-diffusion", "4", "The choices are: none, ferrari"},
    {"debug", "bursts,timng", "Did you mean \"timing\"?"},
    {"json", "1", "--json takes no value"},
    {"assume", "network-gbs", "expected NAME=VALUE"},
    {"assume", "imbalance=0.5", "imbalance must be from 1 to"},
    {"dir", "", "--dir needs a value"},
    {"tend", NULL, "--tend needs a value"},
    {"tend", "1,5", "--tend 1,5: expected a plain number"},
    {"deltap", "inf", "expected a plain number"},
    {"deltap", "1e999", "expected a plain number"},
    {"ppH", "0", "out of range"},
    {"set", "sph.walls", "expected KEY=VALUE"},
    {"set", " =1", "expected KEY=VALUE"},
    {"maxiter", "1.5", "expected a whole number"},
    {"maxiter", "0x10", "expected a whole number"},
    {"maxiter", "-1", "out of range"},
    {"maxiter", "18446744073709551617", "out of range"},
    {"threads", "4294967297", "out of range"},
    {"device", "0,,1", "expected GPU numbers"},
    {"device", "3-1", "expected GPU numbers"},
    {"device", "-1", "expected GPU numbers"},
    {"device", "1-", "expected GPU numbers"},
    {"device", "0-1024", "expected GPU numbers"},
    {"device", "1-2-3", "expected GPU numbers"},
    {"device-memory", "11G", "expected a size"},
    {"device-memory", "10.75", "expected a size"},
    {"device-memory", "GB", "expected a size"},
    {"device-memory", "0", "out of range"},
    {"device-memory", "2e10GB", "out of range"},
    {"safety-margin", "101%", "expected a percentage"},
    {"safety-margin", "-1GB", "out of range"},
    {"linearization", "xxz", "The choices are: auto, xyz"},
};

START_TEST(faults_are_named) {
  ck_assert_int_eq(spume_options_set(options, FAULTS[_i][0], FAULTS[_i][1]), SPUME_BAD_INPUT);
  fixture_expect_message(FAULTS[_i][2]);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, create, destroy);
  tcase_add_test(tests, options_fill_their_fields);
  tcase_add_test(tests, sizes_and_counts);
  tcase_add_test(tests, options_of_long_runs);
  tcase_add_test(tests, durations);
  tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(FAULTS));
}
