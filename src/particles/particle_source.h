/* Particles fetched a batch at a time, so that their reader needs no memory in proportion to them. Nothing here is
 * collective. */
#pragma once

#include "base/status.h"
#include "particles/particle.h"

typedef struct {
  uint64_t count;
  /* `count` is at most STAGING_PARTICLES, and `*batch` lasts until the next read. */
  spume_status (*read)(void *context, uint64_t first, size_t count, const particle **batch);
  void *context;
} particle_source;

/* A place in a source. Starts zeroed, but for `source`. */
typedef struct {
  particle_source source;
  uint64_t first; /* the number of items[0] in the source */
  size_t count;
  const particle *items;
  spume_status status;
} particle_batch;

/* Reads the next batch. False at the end, or after a failure, which `status` then holds. */
bool particle_batch_next(particle_batch *batch);

typedef struct {
  particle *items;
  size_t count;
} particle_array;

/* The array as a source, which lasts as long as it does. */
particle_source particle_array_source(particle_array *array);

/* Free the items even after a failure. */
spume_status particle_array_read(const particle_source *source, particle_array *array);
