#include "io/frames/frame.h"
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
  simulation_case setup = {.model.deltap = 0.01, .domain_max = {1, 1, 1}};
  ck_assert_uint_eq(frame_bytes(&setup, 16000000000), 62 * 16000000000 + 24576);
  setup.domain_max[0] = 5e6;
  ck_assert_uint_eq(frame_bytes(&setup, 16000000000), 74 * 16000000000 + 24576);
  setup.omitted_fields = FRAME_VELOCITY | FRAME_TYPE;
  ck_assert_uint_eq(frame_bytes(&setup, 16000000000), 61 * 16000000000 + 24576);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, points_are_wide_where_floats_are_too_coarse);
  tcase_add_test(tests, the_size_of_a_frame_is_counted_in_64_bits);
}
