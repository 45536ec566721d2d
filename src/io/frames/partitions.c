#include "io/frames/partitions.h"

#include "base/portable.h"

/* VTK copies all that it has read each time it adds a partition, so a serial reader pays for every one. */
enum { MAX_PARTITION_PARTICLES = 1 << 21, MAX_SMALL_PARTITIONS = 8 };

uint64_t partitions_choose(uint64_t particles, int ranks, int wanted) {
  uint64_t by_size = 1; /* a power of two, as the number of readers tends to be */
  while (by_size * MAX_PARTITION_PARTICLES < particles) by_size *= 2;
  const uint64_t by_ranks = (uint64_t)MIN(ranks, MAX_SMALL_PARTITIONS);
  const uint64_t count = wanted ? (uint64_t)wanted : MAX(by_size, by_ranks);
  return particles ? MIN(count, particles) : 1;
}

void partitions_number_rows(uint64_t rows, uint64_t partitions, uint64_t first, size_t count, int64_t *places) {
  const uint64_t shorter = rows / partitions, in_longer = rows % partitions * (shorter + 1);
  for (size_t k = 0; k < count;) {
    const uint64_t row = first + k, length = shorter + (row < in_longer);
    for (uint64_t place = (row < in_longer ? row : row - in_longer) % length; place < length && k < count; place++)
      places[k++] = (int64_t)place;
  }
}
