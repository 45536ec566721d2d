/* Preloaded in the tests, which run many more ranks than there are cores. A rank that waits in MPI yields in a loop,
 * and so takes most of the time that the others need. This makes it sleep instead. */
#include <sched.h>
#include <time.h>

int sched_yield(void) {
  nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
  return 0;
}
