/* The sizes of a frame and a checkpoint, which the plan predicts and io/ writes. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether a float would not resolve deltap / 1000 somewhere in the domain. */
static inline bool frame_size_needs_wide_points(const double min[3], const double max[3], double deltap) {
  float farthest = 0;
  for (int axis = 0; axis < 3; axis++) farthest = fmaxf(farthest, (float)fmax(fabs(min[axis]), fabs(max[axis])));
  return !(nextafterf(farthest, INFINITY) - farthest <= deltap / 1000);
}

/* The host memory that a rank uses to write a frame, or to write or read a checkpoint, at most. */
enum { OUTPUT_BUFFER_BYTES = 14 << 20 };

/* Before any compression. `fields` has the FRAME_ bits of the arrays that are written. */
static inline uint64_t frame_size_of_particle(bool wide_points, unsigned fields) {
  /* Pressure, velocity, density, mass, type, id; vorticity, surface, fluid, rank; neighbours, forces. */
  const uint8_t sizes[] = {4, 12, 4, 4, 1, 8, 12, 1 + 12, 1, 4, 2, 12 + 4};
  const uint64_t cell = 2 * sizeof(int64_t) + sizeof(uint8_t); /* connectivity, offset, cell type */
  uint64_t bytes = cell + 3 * (wide_points ? sizeof(double) : sizeof(float));
  for (unsigned bit = 0; bit < sizeof sizes; bit++)
    if (fields >> bit & 1) bytes += sizes[bit];
  return bytes;
}

/* Id, anchor, position, velocity, excess and tag. */
static inline uint64_t checkpoint_size_of_particle(bool has_rates) {
  return 8 + 24 + 12 + 12 + 4 + 1 + (has_rates ? 16 : 0);
}
