/* What the solver asks of a device. Work is queued, and may run at any time up to the wait for its queue.
 *
 * The first failure sticks: later calls do nothing, and every wait returns it. So a rank whose device has failed can
 * go on through the messages of a step, up to the next reduction, and no other rank is left waiting. */
#pragma once

#include "kernels/table.h"

#include <stddef.h>

/* The edge queue has priority, so that halos travel while the interior runs. What arrives has a queue of its own, so
 * that uploads need not wait for downloads. */
typedef enum { QUEUE_MAIN, QUEUE_EDGE, QUEUE_UPLOAD, QUEUE_COUNT } queue_id;

typedef enum { EVENT_PENDING, EVENT_PASSED, EVENT_DEVICE_FAILED } event_state;

typedef struct backend backend;
struct backend {
  const char *name;
  bool is_host; /* memory is the host's, and queued work is done before the call returns */

  /* These give NULL when memory is short, which is no failure of the device. Staging is host memory for transfers. */
  void *(*allocate)(backend *self, size_t bytes);
  void (*release)(backend *self, void *block);
  void *(*allocate_staging)(backend *self, size_t bytes);
  void (*release_staging)(backend *self, void *block);
  uint64_t (*free_memory)(backend *self);

  /* `from` may be reused as soon as upload returns. With upload_staging it must stay untouched until the copy has run.
   */
  void (*upload)(backend *self, queue_id queue, void *to, const void *from, size_t bytes);
  void (*upload_staging)(backend *self, queue_id queue, void *to, const void *from, size_t bytes);
  void (*download)(backend *self, queue_id queue, void *to, const void *from, size_t bytes);
  void (*fill)(backend *self, void *to, int byte, size_t bytes);

  void (*run)(backend *self, queue_id queue, const kernel_context *context, const kernel_call *call, uint32_t first,
              uint32_t end);
  /* Replaces `count` words by their running totals. */
  void (*scan)(backend *self, uint32_t *words, uint32_t count, void *scratch, size_t scratch_bytes);

  /* What `later` is given from now on runs after what `earlier` has been given so far. */
  void (*order)(backend *self, queue_id later, queue_id earlier);
  spume_status (*wait)(backend *self, queue_id queue);

  /* An event, of any small number, passes once the queue has done what it has been given so far. One that was never
   * recorded has passed. Neither call blocks. */
  void (*record)(backend *self, queue_id queue, uint32_t event);
  event_state (*query)(backend *self, uint32_t event);

  /* Frees the backend, and returns its failure if it had one. */
  spume_status (*close)(backend *self);
};
