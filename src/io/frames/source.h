/* Where a frame's particles and lines come from. */
#pragma once

#include "base/status.h"
#include "particles/frame_layout.h"

/* A rank's particles, fetched a chunk at a time. */
typedef struct {
  uint64_t count;
  spume_status (*read)(void *context, uint64_t first, size_t count, frame_chunk *chunk); /* not collective */
  void *context;
  uint64_t wall_count; /* how many of `count` are walls; read only if the case keeps walls out of its frames */
  const char *lines;   /* on rank 0, lines_text() if the case has moorings; else NULL */
} frame_source;
