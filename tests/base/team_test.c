#include "base/team.h"
#include "support/suite.h"

#include <stdbool.h>
#include <unistd.h>

enum { MAX_PIECES = 40 };

typedef struct {
  int *calls;
  bool is_slow;
} counted_job;

static void count_call(const void *context, uint32_t piece) {
  const counted_job *job = context;
  if (job->is_slow) usleep(1000);
  job->calls[piece]++;
}

/* The pauses send the workers to sleep, and the slow pieces the caller. */
START_TEST(each_piece_is_done_once_before_the_team_returns) {
  static const int threads[] = {1, 2, 9};
  thread_team *team = team_start(threads[_i]);
  uint64_t seed = 7;
  for (int round = 0; round < 2000; round++) {
    int calls[MAX_PIECES] = {0};
    const uint32_t pieces = (uint32_t)(random_bits(&seed) % MAX_PIECES);
    if (round % 200 == 0) usleep(3000);
    team_run(team, count_call, &(counted_job){calls, round % 300 == 0}, pieces);
    for (uint32_t piece = 0; piece < MAX_PIECES; piece++)
      if (calls[piece] != (piece < pieces)) ck_abort_msg("piece %u of %u ran %d times", piece, pieces, calls[piece]);
  }
  team_stop(team);
}

void add_tests(TCase *tests) { tcase_add_loop_test(tests, each_piece_is_done_once_before_the_team_returns, 0, 3); }
