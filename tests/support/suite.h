/* Each test program defines add_tests(), and takes its main() from here. */
#pragma once

#include <check.h>
#include <stdint.h>

void add_tests(TCase *tests);

/* For add_tests(): ends the program so that ctest reports it as skipped. Check itself knows only pass and fail. */
_Noreturn void skip_suite(const char *reason);

/* The trials of a sweep. The plain build runs them all, so the sanitized one needs only enough to reach the code. It
 * leaves out a test that is slow only because its input is huge. */
#ifdef __SANITIZE_ADDRESS__
#define SWEEP(trials) (((trials) + 3) / 4)
#define add_slow_test(tests, test) ((void)(test))
#else
#define SWEEP(trials) (trials)
#define add_slow_test(tests, test) tcase_add_test(tests, test)
#endif

/* Seeded, so that a failure can be repeated. */
static inline uint64_t random_bits(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  const uint64_t folded = (*seed ^ *seed >> 32) * 0xd6e8feb86659fd93U;
  return folded ^ folded >> 32;
}

static inline double random_between(uint64_t *seed, double low, double high) {
  return low + (high - low) * (double)(random_bits(seed) >> 11) * 0x1p-53;
}

/* Check would write to a file for every assertion that holds, which is most of the time of a test that makes millions.
 */
#define _mark_point(file, line) ((void)0)
