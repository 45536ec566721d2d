#include "fixtures.hpp"

START_TEST(a_missing_wait_gives_stale_data) {
  unsigned *word = device_words(1);
  cudaStream_t producer = stream_create(), consumer = stream_create();
  assert_ok(store_launch(word, 7, producer));
  cudaEvent_t stored = event_after(producer);
  assert_ok(store_launch(word, 8, producer));
  ck_assert_uint_eq(word_download(word, consumer), FRESH);
  assert_ok(cudaStreamWaitEvent(consumer, stored));
  assert_ok(cudaEventRecord(stored, producer)); /* too late to change that wait */
  ck_assert_uint_eq(word_download(word, consumer), 7);
  assert_ok(cudaDeviceSynchronize());
  ck_assert_uint_eq(word_download(word, consumer), 8);
}
END_TEST

START_TEST(only_blocking_streams_wait_for_the_default_stream) {
  unsigned *word = device_words(1);
  cudaStream_t blocking = stream_create(cudaStreamDefault);
  assert_ok(store_launch(word, 7));
  ck_assert_uint_eq(word_download(word, stream_create()), FRESH);
  ck_assert_uint_eq(word_download(word, blocking), 7);
  assert_ok(store_launch(word, 8, blocking));
  ck_assert_uint_eq(word_download(word), 8);
}
END_TEST

START_TEST(a_query_is_not_ready_once) {
  unsigned *word = pinned_word();
  cudaStream_t stream = stream_create();
  assert_ok(cudaStreamQuery(stream));
  assert_ok(store_launch(word, 7, stream));
  cudaEvent_t stored = event_after(stream);
  assert_ok(store_launch(word, 8, stream));
  ck_assert_int_eq(cudaEventQuery(stored), cudaErrorNotReady);
  assert_ok(cudaGetLastError());
  ck_assert_uint_eq(*word, FRESH);
  assert_ok(cudaEventQuery(stored));
  ck_assert_uint_eq(*word, 7);
  ck_assert_int_eq(cudaStreamQuery(stream), cudaErrorNotReady);
  assert_ok(cudaStreamQuery(stream));
  ck_assert_uint_eq(*word, 8);
}
END_TEST

START_TEST(a_pageable_source_is_read_late) {
  unsigned *word = device_words(1);
  unsigned value = 7;
  assert_ok(cudaMemcpyAsync(word, &value, sizeof value, cudaMemcpyHostToDevice));
  value = 8;
  ck_assert_uint_eq(word_download(word), value);
}
END_TEST

START_TEST(pinned_copies_are_deferred) {
  unsigned *word = device_words(1), *source = pinned_word(), *target = pinned_word();
  cudaStream_t stream = stream_create();
  *source = 7;
  assert_ok(cudaMemcpyAsync(word, source, sizeof *word, cudaMemcpyHostToDevice, stream));
  assert_ok(cudaMemcpyAsync(target, word, sizeof *word, cudaMemcpyDeviceToHost, stream));
  *source = 8;
  ck_assert_uint_eq(*target, FRESH);
  assert_ok(cudaEventSynchronize(event_after(stream)));
  ck_assert_uint_eq(*target, 8);
}
END_TEST

START_TEST(released_handles_are_refused) {
  cudaStream_t stream = stream_create();
  cudaEvent_t event = event_after(stream);
  assert_ok(cudaStreamDestroy(stream));
  assert_ok(cudaEventDestroy(event));
  ck_assert_int_eq(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle);
  ck_assert_int_eq(cudaStreamDestroy(stream), cudaErrorInvalidResourceHandle);
  ck_assert_int_eq(cudaEventRecord(event), cudaErrorInvalidResourceHandle);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_missing_wait_gives_stale_data);
  tcase_add_test(tests, only_blocking_streams_wait_for_the_default_stream);
  tcase_add_test(tests, a_query_is_not_ready_once);
  tcase_add_test(tests, a_pageable_source_is_read_late);
  tcase_add_test(tests, pinned_copies_are_deferred);
  tcase_add_test(tests, released_handles_are_refused);
}
