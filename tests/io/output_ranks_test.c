#include "fixture.h"

#include "base/heap.h"
#include "comm/comm.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RANKS = 3 };

#define FRAME_0 "out/particles/frame_00000.hdf"

static const uint64_t shares[][RANKS] = {{0, 2 * FRAME_CHUNK + 5, 7},
                                         {FRAME_CHUNK, 0, FRAME_CHUNK + 1},
                                         {1, 0, 0},
                                         {0, 0, 0},
                                         {3, 4, 5},
                                         {5, 0, 2 * FRAME_CHUNK - 5},
                                         {FRAME_CHUNK - 2, 1, 9}};

static uint64_t total_of(const uint64_t share[RANKS]) { return share[0] + share[1] + share[2]; }

static spume_status pass_frame(spume_status (*write)(run_output *, double, const frame_source *), run_output *output,
                               double time, const uint64_t share[RANKS], cloud particles) {
  for (int rank = 0; rank < comm_rank() && rank < RANKS; rank++) particles.first_row += share[rank];
  const frame_source source = cloud_source(&particles, share[comm_rank()]);
  return write(output, time, &source);
}

static spume_status write_frame(run_output *output, double time, const uint64_t share[RANKS], cloud particles) {
  return pass_frame(output_write_frame, output, time, share, particles);
}

static spume_status start_frame(run_output *output, size_t number, cloud particles) {
  return pass_frame(output_start_frame, output, 0.1 * (double)number, shares[number], particles);
}

/* The listed frames are those of `shares`, at times 0.1 k. */
static void expect_listed_frames(size_t count) {
  json_t *list = json_load_file("out/particles.hdf.series", 0, NULL), *files;
  const char *version, *name;
  ck_assert_int_eq(json_unpack(list, "{s:s, s:o}", "file-series-version", &version, "files", &files), 0);
  ck_assert_str_eq(version, "1.0");
  ck_assert_uint_eq(json_array_size(files), count);
  for (size_t k = 0; k < count; k++) {
    double time;
    ck_assert_int_eq(json_unpack(json_array_get(files, k), "{s:s, s:f}", "name", &name, "time", &time), 0);
    ck_assert_double_eq(time, 0.1 * (double)k);
    char *path = heap_format("out/%s", name);
    expect_frame(path, total_of(shares[k]), time, 0, false);
    free(path);
  }
  json_decref(list);
}

START_TEST(frames_hold_every_particle_whichever_ranks_are_empty) {
  run_output *output = open_output();
  for (size_t k = 0; k < COUNT_OF(shares); k++) {
    EXPECT(SPUME_OK, write_frame(output, 0.1 * (double)k, shares[k], (cloud){0}));
    if (comm_rank() == 0) expect_listed_frames(k + 1);
  }
  close_output(output);
  ck_assert_str_eq(folder_listing("out/particles"), "frame_00000.hdf frame_00001.hdf frame_00002.hdf frame_00003.hdf "
                                                    "frame_00004.hdf frame_00005.hdf frame_00006.hdf ");
}

START_TEST(the_case_may_set_the_partitions) {
  /* With the last, the offsets end on the border of a chunk. */
  setup.frame_partitions = (int[]){1, 1000, FRAME_CHUNK - 12}[_i / 2];
  setup.frame_compression = _i % 2;
  run_output *output = open_output();
  EXPECT(SPUME_OK, write_frame(output, 0, shares[0], (cloud){0}));
  close_output(output);
  if (comm_rank() == 0) expect_listed_frames(1);
}

START_TEST(a_far_domain_keeps_its_digits) {
  setup.domain_max[0] = 5e6;
  run_output *output = open_output();
  EXPECT(SPUME_OK, write_frame(output, 2, shares[0], (cloud){.origin = 4.9e6}));
  close_output(output);
  expect_frame(FRAME_0, total_of(shares[0]), 2, 4.9e6, true);
}

START_TEST(a_long_path_with_a_colon_works) {
  options.directory = heap_format("nfs:12:30 %%s/%0200d/%0200d", 1, 2);
  run_output *output = open_output();
  EXPECT(SPUME_OK, write_frame(output, 0, shares[4], (cloud){0}));
  close_output(output);
  char *path = heap_format("%s/particles/frame_00000.hdf", options.directory);
  expect_frame(path, total_of(shares[4]), 0, 0, false);
  free(path);
  free(options.directory);
}

START_TEST(each_field_can_be_left_out) {
  setup.omitted_fields = _i < 6 ? 1U << _i : FRAME_DEFAULTS;
  run_output *output = open_output();
  EXPECT(SPUME_OK, write_frame(output, 0, shares[0], (cloud){0}));
  close_output(output);
  expect_listed_frames(1);
}

START_TEST(each_optional_field_can_be_added) {
  setup.added_fields = _i < 6 ? (unsigned)FRAME_VORTICITY << _i : (2 * FRAME_FORCES - 1) & ~FRAME_DEFAULTS;
  run_output *output = open_output();
  EXPECT(SPUME_OK, write_frame(output, 0, shares[0], (cloud){0}));
  close_output(output);
  expect_listed_frames(1);
}

START_TEST(walls_can_be_left_out_or_written_once) {
  static const uint64_t uneven[RANKS] = {2 * FRAME_CHUNK + 11, 1, UINT64_C(3) * FRAME_CHUNK};
  setup.frame_walls = _i % 2 ? FRAME_WALLS_ONCE : FRAME_WALLS_NEVER;
  setup.frame_compression = _i / 2;
  run_output *output = open_output();
  EXPECT(SPUME_OK, write_frame(output, 0.5, uneven, (cloud){0}));
  EXPECT(SPUME_OK, write_frame(output, 1, shares[2], (cloud){0})); /* a lone wall, so no fluid */
  close_output(output);
  expect_subset(FRAME_0, SUBSET_FLUID, total_of(uneven), 0.5, 0, false);
  expect_subset("out/particles/frame_00001.hdf", SUBSET_FLUID, 1, 1, 0, false);
  if (setup.frame_walls == FRAME_WALLS_ONCE)
    expect_subset("out/walls.hdf", SUBSET_WALLS, total_of(uneven), 0.5, 0, false);
  else
    ck_assert_int_ne(access("out/walls.hdf", F_OK), 0);
}

START_TEST(miscounted_walls_are_a_failure) {
  setup.frame_walls = FRAME_WALLS_NEVER;
  run_output *output = open_output();
  frame_source source = cloud_source(&(cloud){0}, 30);
  if (comm_rank() == 1) source.wall_count += _i ? 1 : -1;
  EXPECT(SPUME_IO_FAILURE, output_write_frame(output, 0, &source));
  EXPECT_MESSAGE("miscounted");
  close_output(output);
}

START_TEST(compressed_frames_are_smaller_and_hold_the_same) {
  setup.frame_compression = 4;
  run_output *output = open_output();
  for (size_t k = 0; k < COUNT_OF(shares); k++)
    EXPECT(SPUME_OK, write_frame(output, 0.1 * (double)k, shares[k], (cloud){0}));
  close_output(output);
  expect_listed_frames(COUNT_OF(shares));
  struct stat about;
  ck_assert_int_eq(stat(FRAME_0, &about), 0);
  ck_assert_uint_lt(about.st_size, 20 * total_of(shares[0]));
}

static spume_status lose_device(void) { return status_fail(SPUME_DEVICE_FAILURE, "the device is lost"); }

static spume_status fill_disk(void) {
  limit_file_size(1 << 14);
  return SPUME_OK;
}

static const struct {
  int rank;
  bool is_full_from_start;
  spume_status (*midway)(void);
  spume_status status;
  const char *cause;
  int compression;
} faults[] = {
    {2, false, lose_device, SPUME_DEVICE_FAILURE, "the device is lost", 1},
    {1, true, NULL, SPUME_IO_FAILURE, "frame_00001.hdf: File too large", 1},
    {2, false, lose_device, SPUME_DEVICE_FAILURE, "the device is lost", 0},
    {0, true, NULL, SPUME_IO_FAILURE, "frame_00001.hdf: File too large", 0},
    {1, true, NULL, SPUME_IO_FAILURE, "frame_00001.hdf: File too large", 0},
    {2, false, fill_disk, SPUME_IO_FAILURE, "frame_00001.hdf: File too large", 0},
    {2, false, fill_disk, SPUME_IO_FAILURE, "frame_00001.hdf: File too large", 1},
};

START_TEST(a_fault_on_one_rank_fails_all_and_spoils_nothing) {
  setup.frame_compression = faults[_i].compression;
  run_output *output = open_output();
  EXPECT(SPUME_OK, write_frame(output, 0, shares[0], (cloud){0}));
  const bool is_faulty = comm_rank() == faults[_i].rank;
  if (is_faulty && faults[_i].is_full_from_start) fill_disk();
  const spume_status status =
      write_frame(output, 0.1, shares[1], (cloud){.after_first_chunk = is_faulty ? faults[_i].midway : NULL});
  limit_file_size(RLIM_INFINITY);
  EXPECT(faults[_i].status, status);
  EXPECT_MESSAGE(faults[_i].cause);
  if (comm_rank() == 0) {
    ck_assert_str_eq(folder_listing("out/particles"), "frame_00000.hdf ");
    expect_listed_frames(1);
  }
  EXPECT(SPUME_OK, write_frame(output, 0.1, shares[1], (cloud){0}));
  close_output(output);
  expect_listed_frames(2);
}

START_TEST(a_pending_frame_is_completed_by_the_next_and_by_closing) {
  setup.frame_compression = _i;
  run_output *output = open_output();
  for (size_t k = 0; k < COUNT_OF(shares); k++) {
    EXPECT(SPUME_OK, start_frame(output, k, (cloud){0}));
    ck_assert(output_has_frame_at(output, 0.1 * (double)k));
    if (k > 0 && comm_rank() == 0) expect_listed_frames(k);
  }
  close_output(output);
  if (comm_rank() == 0) expect_listed_frames(COUNT_OF(shares));
}

static void set_thread_stacks(size_t bytes) {
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  ck_assert_int_eq(pthread_attr_setstacksize(&settings, bytes), 0);
  ck_assert_int_eq(pthread_setattr_default_np(&settings), 0);
  pthread_attr_destroy(&settings);
}

START_TEST(a_rank_that_can_start_no_thread_writes_at_once) {
  run_output *output = open_output();
  if (comm_rank() == 1) set_thread_stacks(SIZE_MAX / 4);
  EXPECT(SPUME_OK, start_frame(output, 0, (cloud){0}));
  if (comm_rank() == 1) ck_assert(!output_is_writing(output));
  set_thread_stacks(8 << 20);
  close_output(output);
  if (comm_rank() == 0) expect_listed_frames(1);
}

/* The disk fills during the snapshot, which therefore succeeds only if it writes nothing. */
START_TEST(a_fault_in_the_background_fails_all_and_spoils_nothing) {
  setup.frame_compression = _i;
  run_output *output = open_output();
  EXPECT(SPUME_OK, start_frame(output, 0, (cloud){0}));
  const spume_status started = start_frame(output, 1, (cloud){.after_first_chunk = fill_disk});
  const spume_status status = output_complete_frame(output);
  limit_file_size(RLIM_INFINITY);
  EXPECT(SPUME_OK, started);
  EXPECT(SPUME_IO_FAILURE, status);
  EXPECT_MESSAGE("frame_00001.hdf: File too large");
  ck_assert(output_has_frame_at(output, 0));
  close_output(output);
  ck_assert_str_eq(folder_listing("out/particles"), "frame_00000.hdf ");
  if (comm_rank() == 0) expect_listed_frames(1);
}

START_TEST(only_the_first_rank_gives_samples_and_the_summary) {
  run_output *output = open_output();
  const series_sample *mine = comm_rank() == 0 ? &sample : &(series_sample){0};
  EXPECT(SPUME_OK, output_write_sample(output, mine));
  if (comm_rank() == 0) limit_file_size(50);
  const spume_status status = output_write_sample(output, mine);
  limit_file_size(RLIM_INFINITY);
  EXPECT(SPUME_IO_FAILURE, status);
  EXPECT_MESSAGE("gauges.csv");
  close_output(output);
  ck_assert_str_eq(file_text("out/gauges.csv"), "time,H1,H2\n1234.56789012,0.123456789,0\n");
  ck_assert_str_eq(file_text("out/summary.json"), "{\n  \"rank\": 0,\n  \"warnings\": []\n}\n");
}

START_TEST(all_ranks_share_a_folder_and_its_refusal) {
  options.directory = NULL;
  run_output *output = open_output(), *second;
  char path[256];
  snprintf(path, sizeof path, "%s", output_directory(output));
  comm_broadcast(path, sizeof path, 0);
  ck_assert_str_eq(output_directory(output), path);
  options.directory = path;
  EXPECT(SPUME_BAD_INPUT, output_open(&setup, &options, NULL, &second));
  EXPECT_MESSAGE("another run");
  close_output(output);
  EXPECT(SPUME_BAD_INPUT, output_open(&setup, &options, NULL, &second));
  EXPECT_MESSAGE("--overwrite");
  options.overwrite = true;
  close_output(open_output());
}

START_TEST(a_folder_that_one_rank_cannot_see_is_a_failure) {
  if (comm_rank() == 2) ck_assert_int_eq(chdir(mkdtemp((char[]){"elsewhere_XXXXXX"})), 0);
  run_output *output;
  EXPECT(SPUME_IO_FAILURE, output_open(&setup, &options, NULL, &output));
  EXPECT_MESSAGE("rank 2 cannot open");
}

static void start_ranks(void) {
  comm_start();
  ck_assert_int_eq(comm_size(), RANKS);
}

void add_tests(TCase *tests) {
  tcase_add_unchecked_fixture(tests, start_ranks, comm_stop);
  tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
  tcase_add_test(tests, frames_hold_every_particle_whichever_ranks_are_empty);
  tcase_add_loop_test(tests, the_case_may_set_the_partitions, 0, 6);
  tcase_add_test(tests, a_far_domain_keeps_its_digits);
  tcase_add_test(tests, a_long_path_with_a_colon_works);
  tcase_add_loop_test(tests, each_field_can_be_left_out, 0, 7);
  tcase_add_loop_test(tests, each_optional_field_can_be_added, 0, 7);
  tcase_add_loop_test(tests, walls_can_be_left_out_or_written_once, 0, 4);
  tcase_add_loop_test(tests, miscounted_walls_are_a_failure, 0, 2);
  tcase_add_test(tests, compressed_frames_are_smaller_and_hold_the_same);
  tcase_add_loop_test(tests, a_fault_on_one_rank_fails_all_and_spoils_nothing, 0, COUNT_OF(faults));
  tcase_add_loop_test(tests, a_pending_frame_is_completed_by_the_next_and_by_closing, 0, 2);
  tcase_add_test(tests, a_rank_that_can_start_no_thread_writes_at_once);
  tcase_add_loop_test(tests, a_fault_in_the_background_fails_all_and_spoils_nothing, 0, 2);
  tcase_add_test(tests, only_the_first_rank_gives_samples_and_the_summary);
  tcase_add_test(tests, all_ranks_share_a_folder_and_its_refusal);
  tcase_add_test(tests, a_folder_that_one_rank_cannot_see_is_a_failure);
}
