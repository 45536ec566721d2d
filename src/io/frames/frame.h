/* One VTKHDF file of particles: an unstructured grid with a vertex cell for each, in partitions. */
#pragma once

#include "case/case.h"
#include "io/folder/directory.h"
#include "particles/frame_layout.h"

/* A rank's particles, fetched a chunk at a time so that a frame takes no memory in proportion to them. */
typedef struct {
  uint64_t count;
  spume_status (*read)(void *context, uint64_t first, size_t count, frame_chunk *chunk); /* not collective */
  void *context;
  uint64_t wall_count; /* how many of `count` are walls; read only if the case keeps walls out of its frames */
} frame_source;

typedef enum { SUBSET_ALL, SUBSET_FLUID, SUBSET_WALLS } frame_subset;

/* A frame's size on disk, at most, even while it is being written. */
uint64_t frame_bytes(const simulation_case *setup, uint64_t particles);

/* Collective. The particles are stored in rank order. `setup` gives the arrays, partitions and compression. */
spume_status frame_write(const directory *place, const char *name, const simulation_case *setup,
                         const frame_source *source, frame_subset subset, double time);
