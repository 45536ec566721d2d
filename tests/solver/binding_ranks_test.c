#include "comm/comm.h"
#include "solver/binding.h"
#include "support/suite.h"

#include <stdlib.h>

/* Each rank's cores, as bits, which no real machine need have. */
static uint64_t pretended_cores;

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset) {
  (void)pid;
  CPU_ZERO_S(cpusetsize, cpuset);
  for (int core = 0; core < 64; core++)
    if ((pretended_cores ? pretended_cores : 1) >> core & 1) CPU_SET_S(core, cpusetsize, cpuset);
  return 0;
}

static void check_speeds(spume_options *options, const uint32_t expected[3]) {
  job_binding binding;
  ck_assert_int_eq(binding_make(options, &binding), SPUME_OK);
  for (int rank = 0; rank < 3; rank++) ck_assert_uint_eq(binding.ranks[rank].speed, expected[rank]);
  ck_assert(binding.is_direct == (options->backend == BACKEND_CPU));
  ck_assert_int_eq(binding_release(&binding), SPUME_OK);
  spume_options_destroy(options);
}

START_TEST(a_cpu_rank_is_as_fast_as_its_threads_on_cores_of_its_own) {
  const struct {
    uint64_t cores[3];
    int threads;
    uint32_t speeds[3];
  } rows[] = {{{0x1, 0x6, 0x78}, 0, {1, 2, 4}},   {{0x1, 0x6, 0x78}, 3, {1, 2, 3}}, {{0x3f, 0x3f, 0x3f}, 0, {2, 2, 2}},
              {{0x3f, 0x3f, 0x3f}, 6, {2, 2, 2}}, {{0x1, 0x1, 0x1}, 0, {1, 1, 1}},  {{0xff, 0xf, 0x100}, 8, {6, 2, 1}}};
  unsetenv("OMP_NUM_THREADS");
  pretended_cores = rows[_i].cores[comm_rank()];
  spume_options *options = spume_options_create();
  options->backend = BACKEND_CPU;
  options->threads = rows[_i].threads;
  check_speeds(options, rows[_i].speeds);
}
END_TEST

START_TEST(a_gpu_rank_is_as_fast_as_its_share_of_the_multiprocessors) {
  setenv("MOCK_CUDA_DEVICES", "2", 1);
  setenv("MOCK_CUDA_MULTIPROCESSORS", comm_rank() == 1 ? "10" : "4", 1);
  check_speeds(spume_options_create(), (const uint32_t[]){4 * 1500 / 2, 10 * 1500, 4 * 1500 / 2});
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_unchecked_fixture(tests, comm_start, comm_stop);
  tcase_add_loop_test(tests, a_cpu_rank_is_as_fast_as_its_threads_on_cores_of_its_own, 0, 6);
  tcase_add_test(tests, a_gpu_rank_is_as_fast_as_its_share_of_the_multiprocessors);
}
