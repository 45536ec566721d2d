#include "io/frames/frame.h"
#include "io/frames/partitions.h"
#include "support/suite.h"

START_TEST(points_are_wide_where_floats_are_too_coarse) {
  /* Floats are 7.6e-6 apart below 128, and 1.5e-5 from there on. */
  simulation_case setup = {.model.deltap = 0.01, .domain_max = {127, 1, 1}};
  ck_assert(!frame_needs_wide_points(setup.domain_min, setup.domain_max, setup.model.deltap));
  setup.domain_min[2] = -129;
  ck_assert(frame_needs_wide_points(setup.domain_min, setup.domain_max, setup.model.deltap));
  setup.model.deltap = 0.02;
  ck_assert(!frame_needs_wide_points(setup.domain_min, setup.domain_max, setup.model.deltap));
  setup.domain_max[1] = 1e300;
  ck_assert(frame_needs_wide_points(setup.domain_min, setup.domain_max, setup.model.deltap));
}

START_TEST(the_size_of_a_frame_is_counted_in_64_bits) {
  simulation_case setup = {.model.deltap = 0.01, .domain_max = {1, 1, 1}, .frame_partitions = 1};
  ck_assert_uint_eq(frame_bytes(&setup, 16000000000), 64 * 16000000000 + 24576);
  setup.domain_max[0] = 5e6;
  ck_assert_uint_eq(frame_bytes(&setup, 16000000000), 76 * 16000000000 + 24576);
  setup.omitted_fields = FRAME_VELOCITY | FRAME_TYPE;
  ck_assert_uint_eq(frame_bytes(&setup, 16000000000), 63 * 16000000000 + 24576);
  setup.frame_partitions = 101;
  ck_assert_uint_eq(frame_bytes(&setup, 16000000000), 63 * 16000000000 + 24576 + 3200);
}

START_TEST(partitions_follow_the_size_the_ranks_or_the_case) {
  static const struct {
    uint64_t particles;
    int ranks, wanted;
    uint64_t expected;
  } frames[] = {{1 << 21, 1, 0, 1},
                {(1 << 21) + 1, 1, 0, 2},
                {5000000, 3, 0, 4},
                {7163, 3, 0, 3},
                {7163, 128, 0, 8},
                {132128272, 4, 0, 64},
                {16000000000, 1, 0, 8192},
                {132128272, 4, 1, 1},
                {7163, 1, 48, 48},
                {2, 3, 0, 2},
                {5, 1, 48, 5},
                {0, 3, 48, 1}};
  for (size_t k = 0; k < COUNT_OF(frames); k++)
    ck_assert_uint_eq(partitions_choose(frames[k].particles, frames[k].ranks, frames[k].wanted), frames[k].expected);
}

START_TEST(rows_are_numbered_in_partitions_longer_than_32_bits) {
  const uint64_t rows = 16000000001;
  int64_t places[2];
  partitions_number_rows(rows, 3, 2 * 5333333334 - 1, 2, places);
  ck_assert(places[0] == 5333333333 && places[1] == 0);
  partitions_number_rows(rows, 3, rows - 1, 1, places);
  ck_assert_int_eq(places[0], 5333333332);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, points_are_wide_where_floats_are_too_coarse);
  tcase_add_test(tests, the_size_of_a_frame_is_counted_in_64_bits);
  tcase_add_test(tests, partitions_follow_the_size_the_ranks_or_the_case);
  tcase_add_test(tests, rows_are_numbered_in_partitions_longer_than_32_bits);
}
