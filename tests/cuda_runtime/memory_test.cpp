#include "fixtures.hpp"

static size_t free_bytes() {
  size_t bytes = 0, total = 0;
  assert_ok(cudaMemGetInfo(&bytes, &total));
  return bytes;
}

START_TEST(the_host_cannot_read_device_memory) {
  unsigned *word = device_words(1);
  if (_i == 1) ck_assert_uint_eq(word_download(word), FRESH); /* which opens the pages for a while */
  ck_assert_uint_eq(*word, FRESH);
}
END_TEST

static __global__ void overrun_kernel(unsigned *words, unsigned index) { words[index] = 0; }

/* Test 0 reaches the guard page, and test 1 stops short of it. */
START_TEST(an_overrun_is_caught) {
  const unsigned count = _i == 0 ? 64 : 3;
  unsigned *words = device_words(count);
  const cudaLaunchConfig_t config{1, 1, 0, nullptr};
  assert_ok(cudaLaunchKernelEx(&config, overrun_kernel, words, count));
  assert_ok(cudaFree(words));
}
END_TEST

START_TEST(capacity_is_finite_and_granular) {
  setenv("MOCK_CUDA_MEMORY", "273678336", 1); /* the context and 5 MiB */
  ck_assert_uint_eq(free_bytes(), 5 * MIB);
  unsigned *first = device_words(1);
  ck_assert_uint_eq(free_bytes(), 3 * MIB);
  void *second = nullptr;
  ck_assert_int_eq(cudaMalloc(&second, 2 * MIB + 1), cudaErrorMemoryAllocation);
  ck_assert_int_eq(cudaMalloc(&second, SIZE_MAX), cudaErrorMemoryAllocation);
  assert_ok(cudaFree(first));
  assert_ok(cudaMalloc(&second, 4 * MIB));
  ck_assert_uint_eq(free_bytes(), MIB);
}
END_TEST

START_TEST(memory_vanishes_once) {
  setenv("MOCK_CUDA_VANISH", "1000", 1);
  const size_t before = free_bytes();
  ck_assert_uint_eq(free_bytes(), before - 1000);
  ck_assert_uint_eq(free_bytes(), before - 1000);
}
END_TEST

START_TEST(ranges_and_directions_are_checked) {
  unsigned *words = device_words(4), *pinned = pinned_word();
  unsigned host[8] = {};
  ck_assert_int_eq(cudaMemcpyAsync(words + 1, host, 16, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaMemcpyAsync(pinned, words, 8, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaMemcpyAsync(words, host, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaMemcpyAsync(words, pinned, 4, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaMemcpyAsync(words, words + 1, 8, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaMemsetAsync(words, 0, 17), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaFree(pinned), cudaErrorInvalidValue);
  assert_ok(cudaMemsetAsync(words, 1, 8));
  assert_ok(cudaMemcpyAsync(words + 2, words, 8, cudaMemcpyDeviceToDevice));
  ck_assert_uint_eq(word_download(words + 3), 0x01010101);
  assert_ok(cudaFree(words));
  ck_assert_int_eq(cudaFree(words), cudaErrorInvalidValue);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test_raise_signal(tests, the_host_cannot_read_device_memory, SIGSEGV, 0, 2);
  tcase_add_loop_test_raise_signal(tests, an_overrun_is_caught, SIGSEGV, 0, 1);
#ifdef __SANITIZE_ADDRESS__
  tcase_add_loop_exit_test(tests, an_overrun_is_caught, 1, 1, 2);
#else
  tcase_add_loop_test_raise_signal(tests, an_overrun_is_caught, SIGABRT, 1, 2);
#endif
  tcase_add_test(tests, capacity_is_finite_and_granular);
  tcase_add_test(tests, memory_vanishes_once);
  tcase_add_test(tests, ranges_and_directions_are_checked);
}
