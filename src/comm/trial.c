#include "comm/trial.h"

#include "base/heap.h"
#include "comm/comm.h"
#include "comm/world.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LIMIT_SECONDS = 60, SECONDS_FOR_FIRST_RANK = 5 };

static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGABRT};

static struct {
  spume_status status;
  char *crash_message;
} trial;

static char *message_for(const char *event, const char *advice) {
  return heap_format("spume: error: rank %d: MPI %s in a test with GPU buffers. %s\n", comm_rank(), event, advice);
}

/* Safe in a signal handler. Most often all ranks get here, and the launcher ends the rest once the first has spoken. */
static _Noreturn void give_up(const char *message) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  if (comm_rank() > 0) sleep(SECONDS_FOR_FIRST_RANK);
  (void)!write(STDERR_FILENO, message, strlen(message));
  _exit(trial.status);
}

static void on_crash(int number) {
  (void)number;
  give_up(trial.crash_message);
}

static void check(int error, const char *advice) {
  if (error == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length;
  MPI_Error_string(error, text, &length);
  give_up(message_for(heap_format("failed (%.*s)", (int)strcspn(text, "\n"), text), advice));
}

static void await(MPI_Request *request, double deadline, const char *advice) {
  for (int is_complete = false; !is_complete;) {
    if (MPI_Wtime() > deadline) give_up(message_for("got stuck", advice));
    check(MPI_Test(request, &is_complete, MPI_STATUS_IGNORE), advice);
  }
}

/* The barrier keeps every rank under the time limit until the last has its message. */
static void exchange(const void *outgoing, void *incoming, int bytes, int shift, const char *advice) {
  const int above = (comm_rank() + shift) % comm_size(), below = (comm_rank() + comm_size() - shift) % comm_size();
  const double deadline = MPI_Wtime() + LIMIT_SECONDS;
  MPI_Request receive, send, barrier;
  check(MPI_Irecv(incoming, bytes, MPI_BYTE, below, 0, comm_world(), &receive), advice);
  check(MPI_Isend(outgoing, bytes, MPI_BYTE, above, 0, comm_world(), &send), advice);
  await(&receive, deadline, advice);
  await(&send, deadline, advice);
  check(MPI_Ibarrier(comm_world(), &barrier), advice);
  await(&barrier, deadline, advice);
}

void comm_try_shift(const void *outgoing, void *incoming, size_t bytes, int shift, spume_status status,
                    const char *advice) {
  trial.status = status;
  trial.crash_message = message_for("crashed", advice);
  const struct sigaction guard = {.sa_handler = on_crash};
  struct sigaction former[COUNT_OF(CRASHES)];
  for (size_t k = 0; k < COUNT_OF(CRASHES); k++) sigaction(CRASHES[k], &guard, &former[k]);
  MPI_Comm_set_errhandler(comm_world(), MPI_ERRORS_RETURN);
  exchange(outgoing, incoming, (int)bytes, shift, advice);
  MPI_Comm_set_errhandler(comm_world(), MPI_ERRORS_ARE_FATAL);
  for (size_t k = 0; k < COUNT_OF(CRASHES); k++) sigaction(CRASHES[k], &former[k], NULL);
  free(trial.crash_message);
}
