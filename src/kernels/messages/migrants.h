/* Particles that change owner, because they cross a cut or because the cuts move. */
#pragma once

#include "kernels/messages/words.h"
#include "kernels/neighbors/sort.h"

/* A cell as every rank knows it. It leads a migrant's message. */
typedef struct __attribute__((may_alias)) {
  uint32_t line, fast;
} global_cell;

SHARED_INLINE uint32_t global_line_of(const kernel_context *context, const grid_line *line) {
  return (uint32_t)line->slow * (uint32_t)context->grid.cells[MIDDLE] + (uint32_t)line->middle;
}

SHARED_INLINE global_cell global_cell_of(const kernel_context *context, uint32_t cell) {
  const cell_location location = cell_decode(context, cell);
  const global_cell found = {global_line_of(context, location.line), (uint32_t)location.at[FAST]};
  return found;
}

/* Among the stored lines from `first` up to `end`, which are in the grid's order; or NO_LINE. */
SHARED_INLINE uint32_t local_line_among(const kernel_context *context, uint32_t first, uint32_t end, uint32_t line) {
  if (first == end) return NO_LINE;
  for (uint32_t span = end - first; span > 1; span -= span / 2)
    if (global_line_of(context, &context->buffers.lines[first + span / 2]) <= line) first += span / 2;
  return global_line_of(context, &context->buffers.lines[first]) == line ? first : NO_LINE;
}

/* Counts the particle in its cell, as sort_locate() does, or marks it as outgoing if its line is not owned. */
SHARED_INLINE void enter_global_cell(const kernel_context *context, uint32_t index, global_cell cell) {
  uint32_t line = local_line_among(context, 0, context->interior_lines, cell.line);
  if (line == NO_LINE) line = local_line_among(context, context->interior_lines, context->owned_lines, cell.line);
  if (line == NO_LINE) {
    context->buffers.cells[index] = CELL_OUTGOING;
    return;
  }
  context->buffers.cells[index] = line * (uint32_t)context->grid.cells[FAST] + cell.fast;
  sort_count(context, context->buffers.cells[index]);
}

typedef struct {
  word_masks masks;
  uint32_t length; /* of a migrant, in words */
  uint32_t first;  /* the index that the first to be unpacked gets */
  uint32_t round;  /* of a handover */
} migrant_arguments;

SHARED_INLINE void migrant_write(const kernel_context *context, const migrant_arguments *arguments, uint32_t index,
                                 global_cell cell, uint32_t slot) {
  message_word *message = context->buffers.send_buffer + (size_t)slot * arguments->length;
  *(global_cell *)message = cell;
  words_copy(context, &arguments->masks, index, true, message + sizeof cell / sizeof *message);
}

/* Item: an owned particle that sort_locate() may have found on a peer's line. */
SHARED_INLINE void pack_migrant(const kernel_context *context, const migrant_arguments *arguments, uint32_t index) {
  const uint32_t cell = context->buffers.cells[index] & ~CELL_OUTGOING,
                 line = cell / (uint32_t)context->grid.cells[FAST];
  if (line < context->owned_lines) return;
  const uint32_t peer = peer_of_line(context, RECEIVED, line);
  uint32_t slot = atomic_add(&context->buffers.migrants[peer].packed, 1);
  for (uint32_t earlier = 0; earlier < peer; earlier++) slot += context->buffers.migrants[earlier].count;
  migrant_write(context, arguments, index, global_cell_of(context, cell), slot);
}

/* Item: a migrant in the receive buffer. */
SHARED_INLINE void unpack_migrant(const kernel_context *context, const migrant_arguments *arguments, uint32_t slot) {
  message_word *message = context->buffers.receive_buffer + (size_t)slot * arguments->length;
  words_copy(context, &arguments->masks, arguments->first + slot, false,
             message + sizeof(global_cell) / sizeof *message);
  enter_global_cell(context, arguments->first + slot, *(const global_cell *)message);
}

/* ---- Moving the cuts ---- */

/* Views of wet_spans, which the sort that follows fills again. */
typedef union __attribute__((may_alias)) {
  struct {
    uint32_t fluid, walls;
  } counts;
  uint64_t list_entries;
  struct {
    uint32_t round;  /* in which the line is handed over, from 1; or 0 */
    uint32_t offset; /* from its particles' indices to their slots in the send buffer */
  } handover;
} line_note;

SHARED_INLINE line_note *line_notes(const kernel_context *context) { return (line_note *)context->buffers.wet_spans; }

/* A view of the spare records: each owned particle's cell, while the rank's lines are numbered anew. */
SHARED_INLINE global_cell *noted_cells(const kernel_context *context) {
  return (global_cell *)context->buffers.spare_records;
}

typedef struct {
  bool of_lists; /* their entries, or else the particles */
} line_count_arguments;

/* Item: a slice. It seldom spans two lines, so it mostly takes one atomic. */
SHARED_INLINE void count_line(const kernel_context *context, const line_count_arguments *arguments, uint32_t slice) {
  const uint32_t row = (uint32_t)context->grid.cells[FAST], end = MIN((slice + 1) * SLICE_PARTICLES, context->owned);
  for (uint32_t index = slice * SLICE_PARTICLES; index < end;) {
    const uint32_t line = context->buffers.cells[index] / row, first = index;
    uint32_t sum = 0;
    for (; index < end && context->buffers.cells[index] < (line + 1) * row; index++)
      sum += arguments->of_lists ? context->buffers.list_lengths[index] : reference_is_wall(context, index);
    line_note *note = &line_notes(context)[line];
    if (arguments->of_lists) {
      atomic_add_wide(&note->list_entries, sum);
      continue;
    }
    atomic_add(&note->counts.fluid, index - first - sum);
    atomic_add(&note->counts.walls, sum);
  }
}

/* Item: an owned particle, with the old lines. */
SHARED_INLINE void note_global_cell(const kernel_context *context, uint32_t index) {
  noted_cells(context)[index] = global_cell_of(context, context->buffers.cells[index]);
}

/* Item: the same, once the new lines are in place but before renumber_cell(). */
SHARED_INLINE void pack_handover(const kernel_context *context, const migrant_arguments *arguments, uint32_t index) {
  const line_note *note = &line_notes(context)[context->buffers.cells[index] / (uint32_t)context->grid.cells[FAST]];
  if (note->handover.round == arguments->round)
    migrant_write(context, arguments, index, noted_cells(context)[index], index + note->handover.offset);
}

/* Item: a particle that was owned before. */
SHARED_INLINE void renumber_cell(const kernel_context *context, uint32_t index) {
  enter_global_cell(context, index, noted_cells(context)[index]);
}
