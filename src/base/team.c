#include "base/team.h"

#include "base/clock.h"
#include "base/heap.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

/* Waking a thread takes about as long as a small case's piece, so a thread polls before it sleeps: a worker through the
 * serial work between two kernels, and the caller through a worker's last piece. */
static const double WORKER_POLL_SECONDS = 1e-3, CALLER_POLL_SECONDS = 2e-4;

struct thread_team {
  /* These hold still while a piece is unfinished. */
  team_job *job;
  const void *context;
  uint32_t pieces;

  _Atomic int64_t untaken; /* under 0 if threads have raced for the last piece */
  _Atomic uint32_t unfinished;
  _Atomic int sleepers;
  _Atomic bool caller_sleeps, is_stopping;
  pthread_mutex_t lock;
  pthread_cond_t has_work, is_done;
  int worker_count;
  pthread_t workers[];
};

static void signal_under_lock(thread_team *team, pthread_cond_t *condition) {
  pthread_mutex_lock(&team->lock);
  pthread_mutex_unlock(&team->lock); /* whoever had seen no change is waiting by now */
  pthread_cond_signal(condition);
}

static void take_pieces(thread_team *team) {
  for (int64_t left; (left = team->untaken--) > 0;) {
    team->job(team->context, team->pieces - (uint32_t)left);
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
  thread_team *team = context;
  for (wait_for_work(team); !team->is_stopping; wait_for_work(team)) take_pieces(team);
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
  team->pieces = pieces;
  team->unfinished = pieces;
  team->untaken = pieces;
  /* A small case leaves most of a large team asleep. */
  for (int awake = team->worker_count - team->sleepers; awake < team->worker_count && (uint32_t)awake + 1 < pieces;
       awake++)
    signal_under_lock(team, &team->has_work);
  take_pieces(team);
  wait_until_done(team);
}

thread_team *team_start(int threads) {
  thread_team *team = heap_allocate(1, sizeof *team + (size_t)threads * sizeof *team->workers);
  pthread_mutex_init(&team->lock, NULL);
  pthread_cond_init(&team->has_work, NULL);
  pthread_cond_init(&team->is_done, NULL);
  while (team->worker_count < threads - 1 && pthread_create(&team->workers[team->worker_count], NULL, work, team) == 0)
    team->worker_count++;
  return team;
}

void team_stop(thread_team *team) {
  pthread_mutex_lock(&team->lock);
  team->is_stopping = true;
  pthread_mutex_unlock(&team->lock);
  pthread_cond_broadcast(&team->has_work);
  for (int k = 0; k < team->worker_count; k++) pthread_join(team->workers[k], NULL);
  pthread_cond_destroy(&team->is_done);
  pthread_cond_destroy(&team->has_work);
  pthread_mutex_destroy(&team->lock);
  free(team);
}
