/* Work on a thread of its own, while the caller goes on. It may call neither MPI nor HDF5, nor write to the log. */
#pragma once

#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef spume_status background_work(void *context);

/* Starts zeroed, and must not move. */
typedef struct {
  background_work *work; /* NULL unless there is something to wait for */
  void *context;
  pthread_t thread;
  bool has_thread;
  atomic_bool is_running;
  saved_status outcome;
  double started, seconds;
} background_task;

/* Earlier work must have been waited for. A process that can have no more threads does the work at once. */
void background_start(background_task *task, background_work *work, void *context);

static inline bool background_is_running(const background_task *task) { return task->is_running; }

/* How long the latest work took, or has taken so far. */
double background_seconds(const background_task *task);

/* The work's status and message, or SPUME_OK if there is none to wait for. */
spume_status background_wait(background_task *task);
