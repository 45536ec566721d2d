/* The rate at which damping zones take a particle's velocity. */
#pragma once

#include "kernels/zones/lookup.h"

SHARED_INLINE float damping_rate(const flow_zone *zone, const int64_t position[3]) {
  float share = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const float to_low = 1 - (float)(position[axis] - zone->low[axis]) * zone->scale[axis];
    const float to_high = 1 - (float)(zone->high[axis] - position[axis]) * zone->scale[axis];
    if (zone->sides >> 2 * axis & 1) share = MAX(share, to_low);
    if (zone->sides >> 2 * axis & 2) share = MAX(share, to_high);
  }
  return zone->strength * share * share;
}

/* 1/s. Where zones overlap, the strongest acts. */
SHARED_INLINE float damping_rate_at(const kernel_context *context, const int64_t position[3]) {
  float rate = 0;
  for (const flow_zone *zone = first_zone(context, ZONE_DAMPING); zone < first_zone(context, ZONE_DAMPING + 1); zone++)
    if (zone_holds(zone, position)) rate = fmaxf(rate, damping_rate(zone, position));
  return rate;
}
