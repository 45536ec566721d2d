/* The exchange on the CPU, and on the test runtime both staged and direct, with bursts of several pieces. */
#include "backend/cpu.h"
#include "backend/cuda.h"
#include "base/heap.h"
#include "domain/exchange.h"
#include "support/suite.h"

#include <stdlib.h>

enum { RANKS = 3, PEERS = RANKS - 1, BUFFER_WORDS = 3 << 19 };
enum { ON_CPU, STAGED, DIRECT, TRANSPORTS };

typedef struct {
  workspace space;
  exchange_state exchange;
  exchange_burst bursts[PEERS];
} test_link;

/* Unequal, with one that is empty and one that is a whole number of staged pieces. */
static size_t burst_words(int from, int to) {
  static const size_t words[RANKS][RANKS] = {{0, 700001, 3}, {1 << 19, 0, 300000}, {0, 20000, 0}};
  return words[from][to];
}

static uint32_t word_of(int from, int to, size_t place, uint32_t round) {
  return (uint32_t)place * 2654435761U + (uint32_t)(from * RANKS + to) + 16 * round;
}

static void join_job(void) {
  comm_start();
  ck_assert_int_eq(comm_size(), RANKS);
}

static void link_open(test_link *link, int transport) {
  *link = (test_link){.exchange.is_direct = transport != STAGED};
  gpu_description gpu;
  if (transport == ON_CPU)
    link->space.device = cpu_open(CPU_BASELINE, 1);
  else
    ck_assert(cuda_open(0, &link->space.device, &gpu) == SPUME_OK);
  backend *device = link->space.device;
  link->space.context.buffers.send_buffer = device->allocate(device, BUFFER_WORDS * sizeof(uint32_t));
  link->space.context.buffers.receive_buffer = device->allocate(device, BUFFER_WORDS * sizeof(uint32_t));
  ck_assert(exchange_reserve(&link->exchange, &link->space, BUFFER_WORDS * sizeof(uint32_t)) == SPUME_OK);
  for (int p = 0, me = comm_rank(); p < PEERS; p++) {
    const int peer = p + (p >= me);
    link->bursts[p] =
        (exchange_burst){peer, {burst_words(me, peer) * sizeof(uint32_t), burst_words(peer, me) * sizeof(uint32_t)}};
  }
}

static void link_close(test_link *link) {
  backend *device = link->space.device;
  exchange_release(&link->exchange, &link->space);
  device->release(device, link->space.context.buffers.send_buffer);
  device->release(device, link->space.context.buffers.receive_buffer);
  ck_assert(device->close(device) == SPUME_OK);
}

/* Returns how many words came wrong, or SIZE_MAX if some did not come. */
static size_t exchange_once(test_link *link, uint32_t round, bool has_room) {
  backend *device = link->space.device;
  const device_buffers *buffers = &link->space.context.buffers;
  uint32_t *words = heap_allocate(BUFFER_WORDS, sizeof *words), *next = words;
  for (int p = 0; p < PEERS; p++)
    for (size_t k = 0; k < link->bursts[p].bytes[SENT] / sizeof *words; k++)
      *next++ = word_of(comm_rank(), link->bursts[p].rank, k, round);
  device->upload(device, QUEUE_EDGE, buffers->send_buffer, words, (size_t)(next - words) * sizeof *words);
  memset(words, 0, BUFFER_WORDS * sizeof *words); /* an upload's source is free at once */

  exchange_start(&link->exchange, &link->space, link->bursts, PEERS, has_room);
  exchange_flush(&link->exchange, &link->space);
  if (comm_rank() == 0) exchange_wait(&link->exchange, &link->space); /* while the others block elsewhere */
  comm_reduce_status(SPUME_OK);
  exchange_wait(&link->exchange, &link->space);
  device->download(device, QUEUE_EDGE, words, buffers->receive_buffer, BUFFER_WORDS * sizeof *words);
  exchange_end(&link->exchange, &link->space);
  ck_assert(workspace_wait(&link->space, QUEUE_EDGE) == SPUME_OK);

  size_t wrong = 0;
  next = words;
  for (int p = 0; p < PEERS; p++)
    for (size_t k = 0; k < link->bursts[p].bytes[RECEIVED] / sizeof *words; k++)
      wrong += *next++ != word_of(link->bursts[p].rank, comm_rank(), k, round);
  free(words);
  return link->exchange.is_whole ? wrong : SIZE_MAX;
}

START_TEST(every_word_arrives_in_its_place_time_after_time) {
  test_link link;
  link_open(&link, _i);
  for (uint32_t round = 0; round < 3; round++) ck_assert_uint_eq(exchange_once(&link, round, true), 0);
  const uint64_t pieces[TRANSPORTS][RANKS] = {{47, 55, 2}, {4, 4, 1}, {2, 2, 1}};
  ck_assert_uint_eq(link.exchange.messages, 3 * pieces[_i][comm_rank()]);
  link_close(&link);
}
END_TEST

/* Rank 2 sends to rank 1 alone, and both send to it. */
START_TEST(a_rank_without_room_keeps_no_peer_waiting_and_deceives_none) {
  test_link link;
  link_open(&link, _i);
  ck_assert_uint_eq(exchange_once(&link, 0, comm_rank() != 2), comm_rank() == 0 ? 0 : SIZE_MAX);
  ck_assert_uint_eq(exchange_once(&link, 1, true), 0);
  link_close(&link);
}
END_TEST

void add_tests(TCase *tests) {
  setenv("MOCK_CUDA_AWARE_MPI", "1", true);
  tcase_add_unchecked_fixture(tests, join_job, comm_stop);
  tcase_add_loop_test(tests, every_word_arrives_in_its_place_time_after_time, 0, TRANSPORTS);
  tcase_add_loop_test(tests, a_rank_without_room_keeps_no_peer_waiting_and_deceives_none, 0, TRANSPORTS);
}
