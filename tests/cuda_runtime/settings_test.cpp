#include "fixtures.hpp"

#include <jansson.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(a_missing_device_or_driver_is_told_apart) {
  const struct {
    const char *devices;
    int error, version;
  } rows[] = {{"0", 100, 13000}, {"-1", 35, 0}, {"-2", 35, 11040}};
  setenv("MOCK_CUDA_DEVICES", rows[_i].devices, 1);
  int count = -7, version = -7;
  ck_assert_int_eq(cudaGetDeviceCount(&count), rows[_i].error);
  ck_assert_int_eq(count, -7);
  assert_ok(cudaDriverGetVersion(&version));
  ck_assert_int_eq(version, rows[_i].version);
}
END_TEST

START_TEST(visible_devices_keep_their_uuids) {
  setenv("MOCK_CUDA_DEVICES", "4", 1);
  setenv("MOCK_CUDA_WATCHDOG", "1", 1);
  setenv("CUDA_VISIBLE_DEVICES", "1,GPU-9dd8134e-89,9,2", 1);
  int count = 0, watchdog = 0;
  cudaDeviceProp first{}, second{};
  assert_ok(cudaGetDeviceCount(&count));
  ck_assert_int_eq(count, 2);
  assert_ok(cudaGetDeviceProperties(&first, 0));
  assert_ok(cudaGetDeviceProperties(&second, 1));
  ck_assert_mem_eq(first.uuid.bytes, "\xc2\xfd", 2);
  ck_assert_mem_eq(second.uuid.bytes, "\x9d\xd8", 2);
  ck_assert_int_eq(cudaSetDevice(2), cudaErrorInvalidDevice);
  assert_ok(cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, 1));
  ck_assert_int_eq(watchdog, 1);
}
END_TEST

START_TEST(a_process_sees_one_mig_instance_whose_uuid_only_the_driver_gives) {
  setenv("MOCK_CUDA_MIG", "2", 1);
  setenv("CUDA_VISIBLE_DEVICES", "MIG-9f,MIG-9e", 1);
  int count = 0;
  cudaDeviceProp properties{};
  assert_ok(cudaGetDeviceCount(&count));
  ck_assert_int_eq(count, 1);
  assert_ok(cudaGetDeviceProperties(&properties, 0));
  ck_assert_mem_eq(properties.uuid.bytes, "\x9d", 1);
  void *function = nullptr;
  cudaUUID_t uuid{};
  assert_ok(cudaGetDriverEntryPointByVersion("cuDeviceGetUuid", &function, _i ? 11040 : 11030, cudaEnableDefault));
  ck_assert_int_eq(reinterpret_cast<int (*)(cudaUUID_t *, int)>(function)(&uuid, 0), 0);
  ck_assert_mem_eq(uuid.bytes, _i ? "\x9f" : "\x9d", 1);
}
END_TEST

START_TEST(kernels_come_from_a_binary_from_ptx_or_not_at_all) {
  const struct {
    const char *capability;
    int error, binary;
  } rows[] = {{"86", 0, 80}, {"120", 0, 120}, {"75", 209, 0}};
  setenv("MOCK_CUDA_CAPABILITY", rows[_i].capability, 1);
  setenv("MOCK_CUDA_BUILT_FOR", "80", 1);
  cudaFuncAttributes attributes{};
  ck_assert_int_eq(cudaFuncGetAttributes(&attributes, store_kernel), rows[_i].error);
  ck_assert_int_eq(attributes.binaryVersion, rows[_i].binary);
  ck_assert_int_eq(store_launch(device_words(1), 7), rows[_i].error);
}
END_TEST

START_TEST(a_failed_allocation_is_not_sticky) {
  setenv("MOCK_CUDA_FAIL", "2", 1);
  void *pointer = device_words(1);
  ck_assert_int_eq(cudaMalloc(&pointer, 4), cudaErrorMemoryAllocation);
  assert_ok(cudaMalloc(&pointer, 4));
}
END_TEST

START_TEST(a_kernel_faults_when_it_runs_and_for_good) {
  setenv("MOCK_CUDA_FAIL_KERNEL", "2:702", 1);
  unsigned *word = pinned_word();
  for (unsigned value = 1; value <= 3; value++) assert_ok(store_launch(word, value));
  assert_ok(cudaGetLastError());
  ck_assert_int_eq(cudaStreamSynchronize(nullptr), cudaErrorLaunchTimeout);
  ck_assert_uint_eq(*word, 1);
  ck_assert_str_eq(cudaGetErrorName(cudaGetLastError()), "cudaErrorLaunchTimeout");
  ck_assert_int_eq(cudaGetLastError(), cudaErrorLaunchTimeout);
  ck_assert_int_eq(store_launch(word, 4), cudaErrorLaunchTimeout);
}
END_TEST

START_TEST(failures_can_be_kept_to_one_rank) {
  setenv("OMPI_COMM_WORLD_RANK", _i == 0 ? "0" : "1", 1);
  setenv("MOCK_CUDA_RANK", "1", 1);
  setenv("MOCK_CUDA_FAIL", "1", 1);
  ck_assert_int_eq(cudaSetDevice(0), _i == 0 ? cudaSuccess : cudaErrorLaunchFailure);
}
END_TEST

[[noreturn]] static void leaky_program_run() {
  unsigned *released = device_words(1);
  store_launch(device_words(1), 7, stream_create());
  std::exit(cudaFree(released) == cudaErrorLaunchFailure ? 0 : 1);
}

START_TEST(the_report_counts_calls_and_leaks) {
  char folder[] = "/tmp/mock_cuda_XXXXXX";
  const std::string path = std::string(mkdtemp(folder)) + "/report";
  setenv("MOCK_CUDA_REPORT", path.c_str(), 1);
  setenv("MOCK_CUDA_FAIL", "5", 1);
  setenv("OMPI_COMM_WORLD_RANK", "3", 1);
  if (fork() == 0) leaky_program_run();
  int status = -1;
  wait(&status);
  json_t *report = json_load_file((path + ".3").c_str(), 0, nullptr);
  unlink((path + ".3").c_str());
  rmdir(folder);
  json_t *expected = json_loads(R"({"calls": 5, "launches": 1, "failed_call": "cudaFree", "peak_device_bytes": 4194304,
                                    "polls": 0, "device_sends": 0, "leaked_allocations": 1, "leaked_streams": 1,
                                    "leaked_events": 0})",
                                0, nullptr);
  ck_assert_int_eq(status, 0);
  ck_assert(json_equal(report, expected));
  json_decref(report);
  json_decref(expected);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_missing_device_or_driver_is_told_apart, 0, 3);
  tcase_add_test(tests, visible_devices_keep_their_uuids);
  tcase_add_loop_test(tests, a_process_sees_one_mig_instance_whose_uuid_only_the_driver_gives, 0, 2);
  tcase_add_loop_test(tests, kernels_come_from_a_binary_from_ptx_or_not_at_all, 0, 3);
  tcase_add_test(tests, a_failed_allocation_is_not_sticky);
  tcase_add_test(tests, a_kernel_faults_when_it_runs_and_for_good);
  tcase_add_loop_test(tests, failures_can_be_kept_to_one_rank, 0, 2);
  tcase_add_test(tests, the_report_counts_calls_and_leaks);
}
