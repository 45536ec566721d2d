/* A frame's arrays in memory and their sizes, which the plan predicts and io/ writes. */
#pragma once

#include "particles/frame_arrays.h"
#include "particles/particle.h"

#include <stddef.h>

enum { FRAME_CHUNK = 1 << 15 };

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are declared
#define FRAME_MEMBER(BIT, key, name, member, type, shape) type member[FRAME_CHUNK] shape;

/* Up to FRAME_CHUNK particles in the units of a frame. Only the arrays that the frame holds need be filled. */
typedef struct {
  double position[FRAME_CHUNK][3];
  FRAME_ARRAYS(FRAME_MEMBER, FRAME_MEMBER)
  field_set fields;     /* the conserved fields that it was made for; none in a chunk that is only zeroed */
  float field_values[]; /* their arrays */
} frame_chunk;

/* A new chunk, with room for those of `fields` that frames hold. Release it with free(). */
frame_chunk *frame_chunk_make(field_set fields);

/* Fills the arrays of the chunk's conserved fields. */
void frame_chunk_fill_fields(frame_chunk *chunk, const particle *batch, size_t count);

typedef struct {
  const char *name;
  bool is_float;
  size_t value_bytes;
  size_t bytes;  /* of one particle */
  size_t offset; /* in a frame_chunk */
} frame_array;

enum { MAX_FRAME_ARRAYS = 2 * FRAME_BIT_COUNT + FIELD_COUNT };

/* The point arrays of a run's frames, in the order in which they are stored. */
typedef struct {
  size_t count;
  frame_array arrays[MAX_FRAME_ARRAYS + 1]; /* the one after the last has no name */
} frame_layout;

/* `bits` are those of the chosen arrays, and `fields` those that the run stores. */
frame_layout frame_layout_make(unsigned bits, field_set fields);

/* Whether a float would not resolve deltap / 1000 somewhere in the domain. */
bool frame_needs_wide_points(const double domain_min[3], const double domain_max[3], double deltap);

/* On disk, before any compression. */
uint64_t frame_bytes_per_particle(const frame_layout *layout, bool wide_points);

/* The host memory that a rank uses to write a frame, or to write or read a checkpoint, is at most OUTPUT_BUFFER_BYTES,
 * and the arrays of the conserved fields in FRAME_CHUNKS_HELD chunks. A frame that is written in the background also
 * takes the rank's share of its file. */
enum { OUTPUT_BUFFER_BYTES = 14 << 20, FRAME_CHUNKS_HELD = 3 };

/* What `fields` add to one particle in a frame or in a chunk. */
size_t frame_field_bytes(field_set fields);
