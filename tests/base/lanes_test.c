#include "base/simd/lanes.h"
#include "support/suite.h"

#include <float.h>

START_TEST(powers_agree_with_libm) {
  uint64_t seed = 1;
  for (int trial = 0; trial < 100000; trial++) {
    const float power = (float)(random_between(&seed, -1, 1) * (trial % 2 ? 100 : 1));
    ck_assert_double_eq_tol(lanes_exp2(power) / exp2((double)power), 1, 2 * FLT_EPSILON);
  }
  for (int whole = -100; whole <= 100; whole++) ck_assert_float_eq(lanes_exp2((float)whole), ldexpf(1, whole));
  ck_assert_float_eq(lanes_exp2(-INFINITY), 0x1p-100F);
  ck_assert_float_eq(lanes_exp2(1e30F), 0x1p100F);
}
END_TEST

START_TEST(logarithms_agree_with_libm) {
  uint64_t seed = 2;
  for (int trial = 0; trial < 100000; trial++) {
    const float value = (float)exp2(random_between(&seed, -1, 1) * (trial % 2 ? 126 : 1));
    const double expected = log2((double)value);
    ck_assert_double_le(fabs(lanes_log2(value) - expected), 3 * FLT_EPSILON * fabs(expected));
  }
  for (int whole = -126; whole <= 127; whole++) ck_assert_float_eq(lanes_log2(ldexpf(1, whole)), (float)whole);
}
END_TEST

START_TEST(ramps_run_either_way_and_level_off) {
  const float values[] = {-INFINITY, 1, 2, 3, 6, 7, INFINITY}, rising[] = {0, 0, 0, 0.25F, 1, 1, 1};
  for (size_t k = 0; k < sizeof values / sizeof *values; k++) {
    ck_assert_float_eq(lanes_ramp(values[k], 2, 6), rising[k]);
    ck_assert_float_eq(lanes_ramp(values[k], 6, 2), 1 - rising[k]);
    ck_assert_float_eq(lanes_clamp(values[k], 2, 6), 2 + 4 * rising[k]);
  }
}
END_TEST

START_TEST(shorts_round_to_the_nearest_and_share_a_word) {
  uint64_t seed = 3;
  for (int trial = 0; trial < 100000; trial++) {
    const float value = (float)(random_between(&seed, -1, 1) * exp2(random_between(&seed, -60, 60)));
    const float rounded = lanes_round_to_short(value), other = lanes_round_to_short(trial % 2 ? 1 / value : 0);
    const double step = ldexp(1, ilogbf(value) - 7);
    ck_assert_double_eq(rounded, step * round(value / step));
    ck_assert_float_eq(lanes_low_short(lanes_pack_shorts(rounded, other)), rounded);
    ck_assert_float_eq(lanes_high_short(lanes_pack_shorts(rounded, other)), other);
  }
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, ramps_run_either_way_and_level_off);
  tcase_add_test(tests, shorts_round_to_the_nearest_and_share_a_word);
  tcase_add_test(tests, powers_agree_with_libm);
  tcase_add_test(tests, logarithms_agree_with_libm);
}
