#include "base/heap.h"
#include "comm/comm.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RANKS = 3 };

static void join_job(void) {
  comm_start();
  ck_assert_int_eq(comm_size(), RANKS);
}

START_TEST(ranks_of_one_host_share_a_node) {
  ck_assert_int_eq(comm_node_rank(), comm_rank());
  ck_assert_int_eq(comm_node_of(RANKS - 1), 0);
  ck_assert(comm_is_launched());
  ck_assert(comm_is_first_process() == (comm_rank() == 0));
}
END_TEST

START_TEST(a_reduction_carries_maxima_sums_and_the_lowest_failure) {
  const uint64_t me = (uint64_t)comm_rank();
  uint64_t values[22] = {me, [19] = (RANKS - me) << 60, me << 40, 1};
  const spume_status mine =
      me == 0 ? SPUME_OK : status_fail(me == 1 ? SPUME_UNSTABLE : SPUME_BAD_INPUT, "on %d", (int)me);
  ck_assert_int_eq(comm_allreduce(mine, values, 20, 2), SPUME_UNSTABLE);
  ck_assert_str_eq(status_message(), "on 1");
  ck_assert_uint_eq(values[0], RANKS - 1);
  ck_assert_uint_eq(values[19], (uint64_t)RANKS << 60);
  ck_assert_uint_eq(values[20], UINT64_C(3) << 40);
  ck_assert_uint_eq(values[21], RANKS);
  ck_assert_int_eq(comm_reduce_status(SPUME_OK), SPUME_OK);
}
END_TEST

START_TEST(sums_wrap_and_texts_keep_their_order) {
  uint64_t values[] = {(uint64_t)-comm_rank(), UINT64_C(1) << 32};
  comm_sum(values, COUNT_OF(values));
  ck_assert_int_eq((int64_t)values[0], -3);
  ck_assert_uint_eq(values[1], (uint64_t)RANKS << 32);
  ck_assert_uint_eq(comm_sum_before(UINT64_C(1) << 32), (uint64_t)comm_rank() << 32);
  char *all = comm_gather_text((const char *[RANKS]){"first", "", " last"}[comm_rank()]);
  ck_assert_pstr_eq(all, comm_rank() == 0 ? "first last" : NULL);
  free(all);
}
END_TEST

START_TEST(unannounced_messages_never_match_expected_ones) {
  const uint64_t me = (uint64_t)comm_rank(), expected = 100 + me, unannounced[] = {me, me};
  uint64_t from_left = 0, gathered[3] = {0};
  comm_transfers transfers = {0};
  if (me > 0) comm_send_unannounced(&transfers, 0, unannounced, me, sizeof me);
  comm_send(&transfers, (comm_rank() + 1) % RANKS, &expected, 1, sizeof expected);
  comm_receive(&transfers, (comm_rank() + RANKS - 1) % RANKS, &from_left, 1, sizeof from_left);
  for (size_t count = 0; me == 0 && count < COUNT_OF(gathered);)
    count += comm_receive_unannounced(gathered + count, COUNT_OF(gathered) - count, sizeof me);
  while (!comm_progress(&transfers)) continue;
  comm_transfers_release(&transfers);
  ck_assert_uint_eq(from_left, 100 + (me + RANKS - 1) % RANKS);
  ck_assert_uint_eq(gathered[0] + gathered[1] + gathered[2], me == 0 ? 5 : 0);
}
END_TEST

enum { WINDOW = 32 << 20, WINDOWS = 65, ELEMENT = 32 };

/* Over 2 GiB of addresses in little memory: all windows but the last are views of the same pages. */
static unsigned char *map_long_message(void) {
  FILE *file = tmpfile();
  ck_assert(file && ftruncate(fileno(file), WINDOW) == 0);
  const int access = PROT_READ | PROT_WRITE;
  unsigned char *start =
      mmap(NULL, (size_t)WINDOWS * WINDOW, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ck_assert_ptr_ne(start, MAP_FAILED);
  for (size_t k = 0; k < WINDOWS - 1; k++)
    ck_assert_ptr_ne(mmap(start + k * WINDOW, WINDOW, access, MAP_SHARED | MAP_FIXED, fileno(file), 0), MAP_FAILED);
  fclose(file);
  return start;
}

START_TEST(a_message_past_2_gib_arrives_whole) {
  if (comm_rank() == 2) return;
  const size_t bytes = (size_t)WINDOWS * WINDOW, words = 2 * (size_t)WINDOW / sizeof(uint64_t);
  ck_assert_uint_gt(bytes, UINT64_C(1) << 31);
  unsigned char *message = map_long_message();
  uint64_t *tail = (uint64_t *)(message + bytes) - words, seed = 1;
  comm_transfers transfers = {0};
  if (comm_rank() == 0) {
    for (size_t k = 0; k < words; k++) tail[k] = random_bits(&seed);
    comm_send(&transfers, 1, message, bytes / ELEMENT, ELEMENT);
  } else {
    comm_receive(&transfers, 0, message, bytes / ELEMENT, ELEMENT);
  }
  comm_wait(&transfers);
  comm_transfers_release(&transfers);
  size_t wrong = 0;
  seed = 1;
  for (size_t k = 0; k < words; k++) wrong += tail[k] != random_bits(&seed);
  munmap(message, bytes);
  ck_assert_uint_eq(wrong, 0);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_unchecked_fixture(tests, join_job, comm_stop);
  tcase_add_test(tests, ranks_of_one_host_share_a_node);
  tcase_add_test(tests, a_reduction_carries_maxima_sums_and_the_lowest_failure);
  tcase_add_test(tests, sums_wrap_and_texts_keep_their_order);
  tcase_add_test(tests, unannounced_messages_never_match_expected_ones);
  tcase_add_test(tests, a_message_past_2_gib_arrives_whole);
}
