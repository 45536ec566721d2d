/* One rank makes a mistake, and all of them hear of it. */
#include "api/flume.h"

#include <unistd.h>

#define ON_ONE(wrong, right) (world_rank() == 1 ? (wrong) : (right))

START_TEST(opening_is_refused_on_all_ranks) {
  spume_case *loaded = flume_load("called.cfg", "refused", NULL), *other;
  spume_simulation *flume;
  REFUSED(spume_case_set_motion(loaded, "tank", flume_move, NULL), "no wall called \"tank\"");
  REFUSED(spume_case_set_motion(loaded, NULL, flume_move, NULL), "NULL");
  REFUSED(spume_case_set_motion(loaded, "raft", NULL, NULL), "NULL");
  REFUSED(spume_case_set_initial_state(NULL, NULL, NULL), "NULL");
  if (world_rank() != 1) PASS(spume_case_set_motion(loaded, "raft", flume_move, NULL));
  REFUSED(spume_open(loaded, &flume), "no callback was set");
  ck_assert_ptr_null(flume);
  REFUSED(spume_open(ON_ONE(NULL, loaded), &flume), "the case is NULL");
  REFUSED(spume_open(loaded, ON_ONE(NULL, &flume)), "handle is NULL");
  REFUSED(spume_open_on(loaded, MPI_COMM_NULL, &flume), "communicator is null");
  other = flume_load("plain.cfg", "refused", NULL);
  REFUSED(spume_open(ON_ONE(other, loaded), &flume), "different cases");
  spume_case_destroy(other);
  spume_case_destroy(loaded);
  REFUSED(spume_run(ON_ONE("absent.cfg", "plain.cfg"), NULL), "absent.cfg");
  REFUSED(spume_run("called.cfg", NULL), "spume_case_set_motion()");
  REFUSED(spume_preview(NULL, NULL), "NULL");
  REFUSED(spume_plan(NULL, NULL), "NULL");
  REFUSED(spume_options_set(NULL, "dir", "a"), "NULL");
  REFUSED(spume_step(NULL), "NULL or closed");
  PASS(spume_close(NULL));
  ck_assert(access("refused", F_OK) != 0 && access("runs", F_OK) != 0);
}
END_TEST

START_TEST(options_that_would_part_the_ranks_are_refused) {
  const char *const settings[][2] = {{"nosave", NULL},
                                     {"nobalance", NULL},
                                     {"debug", "timing"},
                                     {"simd", "baseline"},
                                     {"safety-margin", "1%"},
                                     {"max-device-particles", "9999"},
                                     {"linearization", "xyz"},
                                     {"split", "z"},
                                     {"neighbor-lists", "streamed"},
                                     {"resume", "auto"},
                                     {"checkpoint-every", "0.001"}};
  for (size_t k = 0; k < sizeof settings / sizeof *settings; k++) {
    spume_case *loaded = flume_load("plain.cfg", "refused", ON_ONE(SETTINGS(settings[k][0], settings[k][1]), NULL));
    spume_simulation *flume;
    REFUSED(spume_open(loaded, &flume), settings[k][0]);
    spume_case_destroy(loaded);
  }
}
END_TEST

START_TEST(a_rank_may_have_options_of_its_own) {
  const char *const *own = SETTINGS("debug", "nans,bursts", "checkpoint-every", "2h", "max-walltime", "3h",
                                    "checkpoints", "1", "device-memory", "2GB", "threads", "2");
  spume_simulation *flume = flume_open("own_options", ON_ONE(own, NULL), flume_move, NULL);
  PASS(spume_run_to_end(flume));
  PASS(spume_close(flume));
}
END_TEST

START_TEST(wrong_arguments_change_nothing_and_different_calls_end_the_run) {
  spume_simulation *flume = flume_open("misused", NULL, flume_move, NULL), *second;
  double value, vector[3];
  REFUSED(spume_step(ON_ONE(NULL, flume)), "NULL or closed");
  REFUSED(spume_close(ON_ONE(NULL, flume)), "NULL or closed");
  REFUSED(spume_read_gauge(flume, ON_ONE("lefft", "left"), &value), "Did you mean \"left\"?");
  REFUSED(spume_read_gauge(ON_ONE(NULL, flume), "left", &value), "NULL or closed");
  REFUSED(spume_read_probe(flume, "bed", ON_ONE(NULL, &value), vector), "NULL");
  REFUSED(spume_read_force(flume, "water", vector, vector), "no wall or body");
  REFUSED(spume_read_body(flume, NULL, vector, &(spume_motion){0}), "NULL");
  REFUSED(spume_read_particles(flume, 0, 1, NULL, &(size_t){0}), "NULL");
  REFUSED(spume_open(NULL, &second), "one at a time");
  REFUSED(spume_plan("plain.cfg", NULL), "one at a time");
  ck_assert(isnan(spume_time(NULL)) && spume_is_finished(NULL) && spume_particle_count(NULL) == 0);
  PASS(spume_step(flume));
  ck_assert_uint_eq(spume_step_number(flume), 1);
  REFUSED(spume_write_preview(flume), "neither stepped");
  REFUSED(ON_ONE(spume_read_gauge(flume, "left", &value), spume_step(flume)), "different functions");
  if (world_rank() == 1) REFUSED(spume_step(flume), "different functions");
  REFUSED(spume_close(flume), "different functions");
  ck_assert_ptr_nonnull(strstr(flume_read("misused", "summary.json"), "\"failed\""));
}
END_TEST

static const char *const MOTION_FAULTS[] = {"NaN",         "returned 7", "jump",      "jump",
                                            "sound speed", "quaternion", "the plane", "different motions"};

static int move_badly(void *fault, double time, spume_motion *motion) {
  flume_move(NULL, time, motion);
  if (world_rank() != 1) return 0;
  switch (*(int *)fault) {
  case 0: motion->acceleration[2] = NAN; break;
  case 1: return spume_step(NULL) == SPUME_BAD_INPUT && strstr(spume_message(), "a callback cannot") ? 7 : 8;
  case 2: motion->displacement[2] = 0.001; break;
  case 3: memcpy(motion->orientation, (double[4]){0.8, 0, 0.6}, sizeof motion->orientation); break;
  case 4: motion->velocity[0] = 30; break;
  case 5: motion->orientation[0] = 2; break;
  case 6: motion->spin[0] = 1; break;
  case 7: motion->acceleration[0] = 1e-9; break;
  default: break;
  }
  return 0;
}

START_TEST(a_bad_motion_leaves_a_checkpoint_to_go_on_from) {
  for (uint64_t k = 0; k < sizeof MOTION_FAULTS / sizeof *MOTION_FAULTS; k++) {
    int fault = -1;
    spume_simulation *flume = flume_open("mended", SETTINGS("resume", "auto"), move_badly, &fault);
    PASS(spume_step(flume));
    fault = (int)k;
    REFUSED(spume_run_to_end(flume), MOTION_FAULTS[k]);
    ck_assert_uint_eq(spume_step_number(flume), k + 1);
    REFUSED(spume_close(flume), "A checkpoint is written");
  }
  for (const char *const *folder = SETTINGS("mended", "unbroken"); *folder; folder++) {
    spume_simulation *flume = flume_open(*folder, SETTINGS("resume", "auto"), flume_move, NULL);
    PASS(spume_run_to_end(flume));
    PASS(spume_close(flume));
  }
  expect_same_results("mended", "unbroken");
}
END_TEST

static const char *const STATE_FAULTS[] = {"velocity of nan", "pressure of inf", "equation of state", "2D",
                                           "returned 1"};

static int start_badly(void *fault, spume_particle *item) {
  if (world_rank() != 2) return 0;
  switch (*(int *)fault) {
  case 0: item->velocity[2] = NAN; break;
  case 1: item->pressure = INFINITY; break;
  case 2: item->pressure = -1e9; break;
  case 3: item->velocity[1] = 1; break;
  default: return 1;
  }
  return 0;
}

START_TEST(a_bad_initial_state_is_refused) {
  spume_case *loaded = flume_load("plain.cfg", "unstarted", SETTINGS("overwrite", NULL));
  spume_simulation *flume;
  int fault = _i;
  PASS(spume_case_set_initial_state(loaded, start_badly, &fault));
  REFUSED(spume_open(loaded, &flume), STATE_FAULTS[_i]);
  spume_case_destroy(loaded);
}
END_TEST

void add_misuse_tests(TCase *tests) {
  tcase_add_test(tests, opening_is_refused_on_all_ranks);
  tcase_add_test(tests, options_that_would_part_the_ranks_are_refused);
  tcase_add_test(tests, a_rank_may_have_options_of_its_own);
  tcase_add_test(tests, wrong_arguments_change_nothing_and_different_calls_end_the_run);
  tcase_add_test(tests, a_bad_motion_leaves_a_checkpoint_to_go_on_from);
  tcase_add_loop_test(tests, a_bad_initial_state_is_refused, 0, sizeof STATE_FAULTS / sizeof *STATE_FAULTS);
}
