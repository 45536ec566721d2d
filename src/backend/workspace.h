/* A rank's buffers on its device, and the kernels that run on them. Nothing here is collective. */
#pragma once

#include "backend/backend.h"
#include "memory/growth.h"

typedef struct {
  backend *device;
  kernel_context context;
  memory_limits limits;
  memory_extents extents;
  memory_layout layout; /* has no buffers while nothing is allocated */
  void *arena;
  uint64_t bytes_allocated, bytes_peak;
  uint64_t free_before; /* the last workspace_allocate() */
  unsigned resizes;
  uint64_t waits; /* for the device, but not those of `times_kernels` */

  /* Staging, on the host. */
  staging_slot *staging;
  device_counters *counters;

  /* Gives each buffer its own block, full of NaN: an arena hides overruns and unset values from the sanitizers. */
  bool separates_buffers;
  /* Waits for each kernel, to time it. */
  bool times_kernels;
  double kernel_seconds[KERNEL_COUNT];
} workspace;

/* Takes `planned`, or if the device no longer has that much, the best smaller size that holds `needs`. */
spume_status workspace_allocate(workspace *space, const memory_extents *planned, const memory_extents *needs);

/* Makes sure that the buffers hold `needs`, which must cover all that is in use. Growing keeps the state and drops the
 * lists. It goes by way of the host, so that the device never holds two arenas. If it fails, the old size stays. */
spume_status workspace_reserve(workspace *space, const memory_extents *needs);

bool workspace_holds(const workspace *space, const memory_extents *needs);

void workspace_free(workspace *space);

/* These queue work on the main queue. */
void workspace_run(workspace *space, const kernel_call *call, uint32_t first, uint32_t end);
void workspace_upload(workspace *space, void *to, const void *from, size_t bytes);
void workspace_clear(workspace *space, void *to, size_t bytes);
void workspace_clear_counters(workspace *space);

void workspace_run_on(workspace *space, queue_id queue, const kernel_call *call, uint32_t first, uint32_t end);

/* Replaces `count` words by their running totals. */
void workspace_scan(workspace *space, uint32_t *words, uint32_t count);

/* What `later` is given from now on runs after what `earlier` has been given so far. */
void workspace_order(workspace *space, queue_id later, queue_id earlier);
spume_status workspace_wait(workspace *space, queue_id queue);

/* Waits for the main queue, and leaves the counters in space->counters: zeros if the device has failed. */
spume_status workspace_read_counters(workspace *space);

/* The same in two parts, on any queue. */
void workspace_download_counters(workspace *space, queue_id queue);
spume_status workspace_wait_for_counters(workspace *space, queue_id queue);

/* Downloads on the main queue and waits. */
spume_status workspace_read(workspace *space, void *to, const void *from, size_t bytes);
