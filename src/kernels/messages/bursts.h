/* Finding the peer that a line, or an entry of the halo's lists, belongs to. `side` is SENT or RECEIVED. */
#pragma once

#include "kernels/context.h"

/* The last peer that starts at or before the line, which skips any that have none. */
SHARED_INLINE uint32_t peer_of_line(const kernel_context *context, int side, uint32_t line) {
  uint32_t peer = 0;
  for (uint32_t span = context->peers; span > 1; span -= span / 2)
    if (context->buffers.bursts[peer + span / 2].first_line[side] <= line) peer += span / 2;
  return peer;
}

SHARED_INLINE const halo_burst *burst_of_entry(const kernel_context *context, int side, uint32_t kind, uint32_t entry) {
  const halo_burst *burst = context->buffers.bursts;
  for (uint32_t span = context->peers; span > 1; span -= span / 2)
    if (burst[span / 2].first[side][kind] <= entry) burst += span / 2;
  return burst;
}
