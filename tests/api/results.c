/* What a caller that does everything right gets. */
#include "api/flume.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void run_plain(const char *folder, const char *const *settings) {
  spume_options *options = flume_options(folder, settings);
  PASS(spume_run("plain.cfg", options));
  spume_options_destroy(options);
}

typedef struct {
  double level, probe[5], load[6], place[3];
  spume_motion motion;
  double fluid_mass, fluid_kinetic, raft_count;
} readings;

static readings read_all(spume_simulation *flume) {
  readings now = {0};
  PASS(spume_read_gauge(flume, "Right", &now.level));
  PASS(spume_read_probe(flume, "bed", now.probe, now.probe + 1));
  PASS(spume_read_raw_pressure(flume, "bed", now.probe + 4));
  PASS(spume_read_force(flume, "raft", now.load, now.load + 3));
  PASS(spume_read_body(flume, "raft", now.place, &now.motion));
  double sums[3] = {0};
  spume_particle batch[50];
  uint64_t first = 0;
  for (size_t count = 1; count > 0; first += count) {
    PASS(spume_read_particles(flume, first, 50, batch, &count));
    for (const spume_particle *item = batch; item < batch + count; item++) {
      const double mass = item->is_wall ? 0 : item->mass;
      sums[0] += mass;
      sums[1] += mass * (pow(item->velocity[0], 2) + pow(item->velocity[2], 2)) / 2;
      sums[2] += strcmp(item->shape, "raft") == 0;
    }
  }
  ck_assert_uint_eq(first, spume_particle_count(flume));
  MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  now.fluid_mass = sums[0], now.fluid_kinetic = sums[1], now.raft_count = sums[2];
  return now;
}

static void expect_last_row(const char *folder, const char *name, int column, const double *values, int count) {
  const char *text = flume_read(folder, name), *at = (const char *)memrchr(text, '\n', strlen(text) - 1) + 1;
  for (int k = 0; k < column + count; k++, at += strcspn(at, ",") + 1)
    if (k >= column)
      ck_assert_double_eq_tol(strtod(at, NULL), values[k - column], 1e-12 + 1e-5 * fabs(values[k - column]));
}

START_TEST(stepping_and_reading_give_the_results_of_run) {
  static const char *const methods[] = {"sph.scheme=standard", "sph.scheme=classic", "time.integrator=verlet"};
  const char *const *settings =
      SETTINGS("set", methods[_i], "set", "output.series_every=0", "neighbor-lists", _i ? "streamed" : "stored");
  char plain[32], stepped[32];
  snprintf(plain, sizeof plain, "plain_%d", _i);
  snprintf(stepped, sizeof stepped, "stepped_%d", _i);
  run_plain(plain, settings);
  spume_simulation *flume = flume_open(stepped, settings, flume_move, NULL);
  readings now = read_all(flume);
  for (; !spume_is_finished(flume); now = read_all(flume)) PASS(spume_step(flume));
  const double time = spume_time(flume);
  ck_assert_uint_eq(spume_step_number(flume), LAST_STEP);
  REFUSED(spume_step(flume), "has finished");
  PASS(spume_close(flume));
  expect_same_results(plain, stepped);
  expect_last_row(plain, "gauges.csv", 0, &time, 1);
  expect_last_row(plain, "gauges.csv", 2, &now.level, 1);
  expect_last_row(plain, "probes.csv", 1, now.probe, 5);
  expect_last_row(plain, "forces.csv", 7, now.load, 6);
  expect_last_row(plain, "bodies.csv", 1, now.place, 3);
  expect_last_row(plain, "bodies.csv", 4, now.motion.orientation, 4);
  expect_last_row(plain, "energy.csv", 1, &now.fluid_kinetic, 1);
  expect_last_row(plain, "energy.csv", 5, &now.fluid_mass, 1);
  ck_assert_double_eq(now.raft_count, 25 * 5);
}
END_TEST

START_TEST(a_step_returns_with_its_frame_in_the_list) {
  spume_simulation *flume = flume_open("listed", SETTINGS("set", "output.frames_every=1e-9"), flume_move, NULL);
  PASS(spume_step(flume));
  ck_assert_ptr_nonnull(strstr(flume_read("listed", "particles.hdf.series"), "frame_00001.hdf"));
  PASS(spume_close(flume));
}
END_TEST

START_TEST(a_probe_reads_the_same_between_rows_and_after_a_run) {
  run_plain("every_step", SETTINGS("set", "output.series_every=0"));
  for (int takes_steps = 0; takes_steps < 2; takes_steps++) {
    spume_simulation *flume = flume_open(takes_steps ? "no_rows_stepped" : "no_rows",
                                         SETTINGS("set", "output.series_every=100"), flume_move, NULL);
    while (!spume_is_finished(flume)) PASS((takes_steps ? spume_step : spume_run_to_end)(flume));
    const readings now = read_all(flume);
    PASS(spume_close(flume));
    expect_last_row("every_step", "probes.csv", 1, now.probe, 5);
  }
}
END_TEST

static int stir(void *calls, spume_particle *item) {
  ++*(int *)calls;
  item->velocity[0] = item->position[2];
  item->pressure += 100;
  return item->is_wall || strcmp(item->shape, "water") != 0;
}

static spume_simulation *open_stirred(const char *folder, const char *const *settings, MPI_Comm team, int *calls) {
  spume_case *loaded = flume_load("called.cfg", folder, settings);
  spume_simulation *flume;
  PASS(spume_case_set_motion(loaded, "raft", flume_move, NULL));
  PASS(spume_case_set_initial_state(loaded, stir, calls));
  PASS(spume_open_on(loaded, team, &flume));
  REFUSED(spume_case_set_initial_state(loaded, stir, NULL), "before opening");
  spume_case_destroy(loaded);
  return flume;
}

static void expect_stirred(spume_simulation *flume, int calls) {
  static spume_particle all[2000];
  size_t count;
  PASS(spume_read_particles(flume, 0, 2000, all, &count));
  for (const spume_particle *item = all; item < all + count; item++) {
    if (item->is_wall) continue;
    calls--;
    ck_assert_double_eq_tol(item->velocity[0], item->position[2], 1e-6);
    if (item->position[0] < 0.2) ck_assert_double_eq_tol(item->pressure, 100 + 9810 * (0.2 - item->position[2]), 10);
  }
  ck_assert_int_eq(calls, 0);
}

START_TEST(two_teams_run_side_by_side_and_one_resumes_on_all_ranks) {
  const bool is_alone = world_rank() == 0;
  MPI_Comm team;
  MPI_Comm_split(MPI_COMM_WORLD, is_alone, -world_rank(), &team);
  int calls = 0;
  spume_simulation *flume = open_stirred(is_alone ? "alone" : "pair", NULL, team, &calls);
  expect_stirred(flume, calls);
  for (int step = 0; step < 5; step++) PASS(spume_step(flume));
  if (is_alone) PASS(spume_run_to_end(flume));
  PASS(spume_close(flume));
  ck_assert(spume_is_first_process() == (world_rank() != 1));
  MPI_Comm_free(&team);

  calls = 0;
  flume = open_stirred("pair", SETTINGS("resume", "auto"), MPI_COMM_WORLD, &calls);
  ck_assert_uint_eq(spume_step_number(flume), 5);
  PASS(spume_run_to_end(flume));
  PASS(spume_close(flume));
  ck_assert_int_eq(calls, 0);
  expect_same_results("alone", "pair");
}
END_TEST

static void write_text(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  fputs(text, file);
  fclose(file);
}

/* MPI's own segments are writable. */
static int count_shared_blocks(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int count = 0;
  for (char line[512]; fgets(line, sizeof line, maps);) count += strstr(line, " r--s ") && strstr(line, "/SYSV");
  fclose(maps);
  return count;
}

static void run_on(spume_case *loaded, MPI_Comm team) {
  spume_simulation *pond;
  PASS(spume_open_on(loaded, team, &pond));
  PASS(spume_run_to_end(pond));
  PASS(spume_close(pond));
}

START_TEST(a_case_that_is_loaded_together_is_shared_and_opens_on_any_ranks) {
  if (world_rank() == 0) {
    write_text("bed.asc", "ncols 3\nnrows 2\nxllcorner 0\nyllcorner -1\ncellsize 1\n1 0 1\n1 0 1\n");
    write_text("pond.cfg", "dimensions = 2; deltap = 0.05; time = { end = 1; repack_steps = 0; }; geometry = (\n"
                           "{ role = \"wall\"; shape = \"terrain\"; file = \"bed.asc\"; },\n"
                           "{ role = \"fluid\"; shape = \"lake\"; level = 0.6; point = [1.5]; } );\n");
  }
  MPI_Barrier(MPI_COMM_WORLD);
  spume_options *options = flume_options("pond", SETTINGS("overwrite", NULL));
  spume_case *loaded;
  REFUSED(spume_case_load_on(world_rank() == 1 ? "absent.cfg" : "pond.cfg", options, MPI_COMM_WORLD, &loaded),
          "absent");
  ck_assert_ptr_null(loaded);
  REFUSED(spume_case_load_on("pond.cfg", options, MPI_COMM_WORLD, world_rank() == 1 ? NULL : &loaded), "is NULL");
  REFUSED(spume_case_load_on("pond.cfg", options, MPI_COMM_NULL, &loaded), "communicator is null");
  ck_assert_int_eq(count_shared_blocks(), 0);
  PASS(spume_case_load_on("pond.cfg", options, MPI_COMM_WORLD, &loaded));
  spume_options_destroy(options);
  ck_assert_int_eq(count_shared_blocks(), 1);

  /* Only the pair has its lake in a block when all three meet. */
  MPI_Comm pair;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() == 0, 0, &pair);
  if (world_rank() > 0) run_on(loaded, pair);
  MPI_Comm_free(&pair);
  ck_assert_int_eq(count_shared_blocks(), world_rank() > 0 ? 2 : 1);
  char *energies = strdup(flume_read("pond", "energy.csv"));
  run_on(loaded, MPI_COMM_WORLD);
  ck_assert_str_eq(flume_read("pond", "energy.csv"), energies);
  free(energies);
  spume_case_destroy(loaded);
  ck_assert_int_eq(count_shared_blocks(), 0);
}
END_TEST

static bool is_default(int number) {
  struct sigaction action;
  sigaction(number, NULL, &action);
  return action.sa_handler == SIG_DFL;
}

START_TEST(signals_are_caught_only_on_request) {
  const int numbers[] = {SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGXFSZ};
  for (int k = 0; k < 5; k++) signal(numbers[k], SIG_DFL);
  spume_simulation *flume = flume_open("signalled", NULL, flume_move, NULL);
  PASS(spume_step(flume));
  for (int k = 0; k < 5; k++) ck_assert(is_default(numbers[k]));
  spume_catch_signals();
  if (world_rank() == 1) raise(SIGTERM);
  ck_assert_int_eq(spume_run_to_end(flume), SPUME_STOPPED);
  ck_assert_uint_eq(spume_step_number(flume), 2);
  ck_assert_int_eq(spume_close(flume), SPUME_STOPPED);
  spume_release_signals();
  ck_assert(is_default(SIGTERM));
}
END_TEST

void add_result_tests(TCase *tests) {
  tcase_add_loop_test(tests, stepping_and_reading_give_the_results_of_run, 0, 3);
  tcase_add_test(tests, a_step_returns_with_its_frame_in_the_list);
  tcase_add_test(tests, a_probe_reads_the_same_between_rows_and_after_a_run);
  tcase_add_test(tests, two_teams_run_side_by_side_and_one_resumes_on_all_ranks);
  tcase_add_test(tests, a_case_that_is_loaded_together_is_shared_and_opens_on_any_ranks);
  tcase_add_test(tests, signals_are_caught_only_on_request);
}
