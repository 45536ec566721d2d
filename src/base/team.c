#include "base/team.h"

#include "base/clock.h"
#include "base/heap.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

/* Waking a thread takes about as long as a small case's piece, so a thread polls before it sleeps: a worker through the
 * serial work between two kernels, and the caller through a worker's last piece. */
static const double WORKER_POLL_SECONDS = 1e-3, CALLER_POLL_SECONDS = 2e-4;

typedef struct {
  uint32_t first, end;
} piece_range;

/* A thread starts on a share of adjacent pieces, the same from job to job, so that their data stay in its cache. */
typedef struct {
  _Atomic piece_range share;
  thread_team *team;
  pthread_t thread;
} team_member;

struct thread_team {
  /* These hold still while a piece is unfinished. */
  team_job *job;
  const void *context;

  _Atomic int64_t untaken; /* under 0 if threads have raced for the last piece */
  _Atomic uint32_t unfinished;
  _Atomic int sleepers;
  _Atomic bool caller_sleeps, is_stopping;
  pthread_mutex_t lock;
  pthread_cond_t has_work, is_done;
  int worker_count;
  team_member members[]; /* the caller, then the workers */
};

static void signal_under_lock(thread_team *team, pthread_cond_t *condition) {
  pthread_mutex_lock(&team->lock);
  pthread_mutex_unlock(&team->lock); /* whoever had seen no change is waiting by now */
  pthread_cond_signal(condition);
}

/* A share's owner works from its front, and any other thread from its back. */
static bool take_from(team_member *member, bool is_owner, uint32_t *piece) {
  for (piece_range left = member->share; left.first < left.end;) {
    piece_range rest = left;
    *piece = is_owner ? rest.first++ : --rest.end;
    if (atomic_compare_exchange_weak(&member->share, &left, rest)) return true;
  }
  return false;
}

/* Counting `untaken` down reserves a piece, so the search for it ends. */
static void take_pieces(team_member *self) {
  thread_team *team = self->team;
  for (team_member *from = self; team->untaken-- > 0;) {
    uint32_t piece = 0;
    while (!take_from(from, from == self, &piece))
      from = from < team->members + team->worker_count ? from + 1 : team->members;
    team->job(team->context, piece);
    if (--team->unfinished == 0 && team->caller_sleeps) signal_under_lock(team, &team->is_done);
  }
}

/* Yielding hands a shared core over between pieces, where that holds nobody up. */
static void wait_for_work(thread_team *team) {
  for (const double end = clock_seconds() + WORKER_POLL_SECONDS; clock_seconds() < end; sched_yield())
    if (team->untaken > 0) return;
  pthread_mutex_lock(&team->lock);
  team->sleepers++;
  while (team->untaken <= 0 && !team->is_stopping) pthread_cond_wait(&team->has_work, &team->lock);
  team->sleepers--;
  pthread_mutex_unlock(&team->lock);
}

static void *work(void *context) {
  team_member *self = context;
  for (wait_for_work(self->team); !self->team->is_stopping; wait_for_work(self->team)) take_pieces(self);
  return NULL;
}

/* Sleeping frees this core for a worker that has lost its own in the middle of a piece. */
static void wait_until_done(thread_team *team) {
  for (const double end = clock_seconds() + CALLER_POLL_SECONDS; clock_seconds() < end;)
    if (team->unfinished == 0) return;
  pthread_mutex_lock(&team->lock);
  team->caller_sleeps = true;
  while (team->unfinished > 0) pthread_cond_wait(&team->is_done, &team->lock);
  team->caller_sleeps = false;
  pthread_mutex_unlock(&team->lock);
}

void team_run(thread_team *team, team_job *job, const void *context, uint32_t pieces) {
  team->job = job;
  team->context = context;
  const uint64_t threads = (uint64_t)team->worker_count + 1;
  for (uint64_t k = 0; k < threads; k++)
    team->members[k].share = (piece_range){(uint32_t)(pieces * k / threads), (uint32_t)(pieces * (k + 1) / threads)};
  team->unfinished = pieces;
  team->untaken = pieces;
  /* A small case leaves most of a large team asleep. */
  for (int awake = team->worker_count - team->sleepers; awake < team->worker_count && (uint32_t)awake + 1 < pieces;
       awake++)
    signal_under_lock(team, &team->has_work);
  take_pieces(team->members);
  wait_until_done(team);
}

thread_team *team_start(int threads) {
  thread_team *team = heap_allocate(1, sizeof *team + (size_t)threads * sizeof *team->members);
  pthread_mutex_init(&team->lock, NULL);
  pthread_cond_init(&team->has_work, NULL);
  pthread_cond_init(&team->is_done, NULL);
  for (int k = 0; k < threads; k++) team->members[k].team = team;
  for (team_member *worker = team->members + 1; worker < team->members + threads; worker++, team->worker_count++)
    if (pthread_create(&worker->thread, NULL, work, worker) != 0) break;
  return team;
}

void team_stop(thread_team *team) {
  pthread_mutex_lock(&team->lock);
  team->is_stopping = true;
  pthread_mutex_unlock(&team->lock);
  pthread_cond_broadcast(&team->has_work);
  for (int k = 1; k <= team->worker_count; k++) pthread_join(team->members[k].thread, NULL);
  pthread_cond_destroy(&team->is_done);
  pthread_cond_destroy(&team->has_work);
  pthread_mutex_destroy(&team->lock);
  free(team);
}
