/* A frame's partitions, which a parallel reader deals out to its processes. Each is a run of rows. Their lengths differ
 * by one at most, and the longer ones come first. No call here is collective. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For a frame that `ranks` write. `wanted` is the case's number, or 0. Only an empty frame has an empty partition. */
uint64_t partitions_choose(uint64_t particles, int ranks, int wanted);

static inline uint64_t partition_length(uint64_t rows, uint64_t partitions, uint64_t number) {
  return rows / partitions + (number < rows % partitions);
}

/* For `count` rows from `first`, out of `rows`: each one's place in its own partition. */
void partitions_number_rows(uint64_t rows, uint64_t partitions, uint64_t first, size_t count, int64_t *places);
