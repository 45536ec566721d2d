/* Each test is an MPI job of one process, which sends to itself. */
#include "fixtures.hpp"

#include <mpi.h>

extern "C" {
#include "comm/comm.h"
}

/* The runtime has read its rank by the time that MPI could take the variable for a launcher's. */
static void job_start(const char *mode, const char *rank = "0") {
  setenv("MOCK_CUDA_AWARE_MPI", mode, 1);
  setenv("PMI_RANK", rank, 1);
  assert_ok(cudaSetDevice(0));
  unsetenv("PMI_RANK");
  comm_start();
  for (const int number : {SIGSEGV, SIGABRT}) signal(number, SIG_DFL); /* without MPI's backtraces */
}

static MPI_Request send_post(const unsigned *words, int count) {
  MPI_Request request;
  MPI_Isend(words, count, MPI_UNSIGNED, 0, 0, MPI_COMM_WORLD, &request);
  return request;
}

/* In elements of one word, whose type is freed at once. */
static MPI_Request receive_post(unsigned *words, int count) {
  MPI_Datatype element;
  MPI_Request request;
  MPI_Type_contiguous(1, MPI_UNSIGNED, &element);
  MPI_Type_commit(&element);
  MPI_Irecv(words, count, element, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Type_free(&element);
  return request;
}

static unsigned *device_word_of(unsigned value) {
  unsigned *word = device_words(1);
  assert_ok(store_launch(word, value));
  assert_ok(cudaDeviceSynchronize());
  return word;
}

START_TEST(a_message_arrives_only_when_its_completion_is_reported) {
  job_start(_i % 2 ? "silent" : "1");
  ck_assert(comm_is_cuda_aware() == (_i % 2 == 0));
  unsigned *to = device_word_of(5);
  MPI_Request requests[] = {receive_post(to, 1), send_post(device_word_of(7), 1)};
  MPI_Status statuses[2];
  ck_assert_uint_eq(word_download(to), FRESH);
  int is_complete = false;
  while (_i == 0 && !is_complete) MPI_Test(requests, &is_complete, statuses);
  while (_i == 1 && !is_complete) MPI_Testall(2, requests, &is_complete, statuses);
  if (_i == 2) MPI_Wait(requests, MPI_STATUS_IGNORE);
  if (_i == 3) MPI_Waitall(2, requests, statuses);
  ck_assert_uint_eq(word_download(to), 7);
  MPI_Wait(requests + 1, MPI_STATUS_IGNORE);
  comm_stop();
}
END_TEST

START_TEST(a_short_or_empty_message_from_the_host_leaves_the_rest) {
  job_start("1");
  unsigned *to = device_words(2);
  assert_ok(cudaMemsetAsync(to, 0, 2 * sizeof *to));
  assert_ok(cudaDeviceSynchronize());
  const unsigned value = 7;
  MPI_Request requests[] = {receive_post(to, 2), send_post(&value, _i)};
  MPI_Status statuses[2];
  MPI_Waitall(2, requests, statuses);
  int count = -1;
  MPI_Get_count(statuses, MPI_UNSIGNED, &count);
  ck_assert_int_eq(count, _i);
  ck_assert_uint_eq(word_download(to), _i ? value : 0);
  ck_assert_uint_eq(word_download(to + 1), 0);
  comm_stop();
}
END_TEST

/* On an odd rank, the queued work then runs, and changes the buffer of a send that is not complete. */
START_TEST(a_send_does_not_wait_for_queued_work) {
  job_start("1", _i ? "1" : "0");
  unsigned *from = device_word_of(7), arrived = 0;
  assert_ok(store_launch(from, 8));
  MPI_Request requests[] = {receive_post(&arrived, 1), send_post(from, 1)};
  MPI_Status statuses[2];
  MPI_Waitall(2, requests, statuses);
  ck_assert_uint_eq(arrived, 7);
  comm_stop();
}
END_TEST

START_TEST(a_buffer_that_is_written_freed_or_too_short_ends_the_program) {
  job_start("1");
  unsigned *from = device_word_of(7), *to = device_words(1);
  MPI_Request requests[] = {receive_post(to, _i == 3 ? 2 : 1), send_post(from, 1)};
  if (_i < 2) assert_ok(store_launch(_i ? from : to, 8));
  assert_ok(_i == 2 ? cudaFree(to) : cudaDeviceSynchronize());
  MPI_Status statuses[2];
  MPI_Waitall(2, requests, statuses);
}
END_TEST

START_TEST(without_the_setting_a_device_pointer_faults) {
  job_start("");
  ck_assert(!comm_is_cuda_aware());
  unsigned arrived = 0;
  MPI_Request requests[] = {receive_post(&arrived, 1), send_post(device_word_of(7), 1)};
  MPI_Status statuses[2];
  MPI_Waitall(2, requests, statuses);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_message_arrives_only_when_its_completion_is_reported, 0, 4);
  tcase_add_loop_test(tests, a_short_or_empty_message_from_the_host_leaves_the_rest, 0, 2);
  tcase_add_loop_test(tests, a_send_does_not_wait_for_queued_work, 0, 1);
  tcase_add_loop_test_raise_signal(tests, a_send_does_not_wait_for_queued_work, SIGABRT, 1, 2);
  tcase_add_loop_test_raise_signal(tests, a_buffer_that_is_written_freed_or_too_short_ends_the_program, SIGABRT, 0, 4);
  tcase_add_test_raise_signal(tests, without_the_setting_a_device_pointer_faults, SIGSEGV);
}
