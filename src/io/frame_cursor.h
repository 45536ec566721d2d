/* Picks the fluid or the walls out of a frame's source, in pieces of any length. No call here is collective. */
#pragma once

#include "io/output.h"

typedef enum { SUBSET_ALL, SUBSET_FLUID, SUBSET_WALLS } frame_subset;

/* Starts zeroed, but for the first three members. */
typedef struct {
  const frame_source *source;
  frame_subset subset;
  unsigned fields;   /* FRAME_ bits */
  uint64_t fetched;  /* from the source */
  size_t next, held; /* in `incoming` */
  frame_chunk incoming;
} frame_cursor;

uint64_t frame_cursor_count(const frame_cursor *cursor); /* of the whole subset */

/* The subset's next `count` particles, at most FRAME_CHUNK. */
spume_status frame_cursor_take(frame_cursor *cursor, size_t count, frame_chunk *piece);

/* Fails if any of the subset are left, which a wrong wall_count would otherwise drop in silence. */
spume_status frame_cursor_finish(frame_cursor *cursor);
