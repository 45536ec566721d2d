#include "io/background.h"

#include "base/clock.h"

static void *run_task(void *context) {
  background_task *task = context;
  status_divert(&task->outcome);
  task->outcome.status = task->work(task->context);
  status_divert(NULL);
  task->seconds = clock_seconds() - task->started;
  task->is_running = false;
  return NULL;
}

void background_start(background_task *task, background_work *work, void *context) {
  task->work = work;
  task->context = context;
  task->started = clock_seconds();
  task->is_running = true;
  task->has_thread = pthread_create(&task->thread, NULL, run_task, task) == 0;
  if (!task->has_thread) run_task(task);
}

double background_seconds(const background_task *task) {
  return task->is_running ? clock_seconds() - task->started : task->seconds;
}

spume_status background_wait(background_task *task) {
  if (!task->work) return SPUME_OK;
  if (task->has_thread) pthread_join(task->thread, NULL);
  task->work = NULL;
  return status_restore(&task->outcome);
}
