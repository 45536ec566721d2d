/* Adding to the exact sums. memory/buffers.h has their order. */
#pragma once

#include "base/atomics.h"
#include "kernels/stages.h"

SHARED_INLINE void sums_add(const stage_data *data, uint32_t sum, int64_t terms) {
  if (terms == 0) return;
  const exact_sum limbs = exact_split(terms);
  atomic_add_wide(&data->buffers.sensor_sums[sum].high, limbs.high);
  atomic_add_wide(&data->buffers.sensor_sums[sum].low, limbs.low);
}

/* Adds `count` terms to the sums from `first` on, and clears them. */
SHARED_INLINE void sums_flush(const stage_data *data, uint32_t first, int64_t *terms, uint32_t count) {
  UNROLLED
  for (uint32_t k = 0; k < count; k++) {
    sums_add(data, first + k, terms[k]);
    terms[k] = 0;
  }
}
