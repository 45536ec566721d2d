/* The halo's lists and messages. A message to a peer holds its fluid, then its moving walls, then its fixed walls, and
 * of each particle only the words that the sender names for that kind. */
#pragma once

#include "kernels/messages/bursts.h"
#include "kernels/messages/words.h"
#include "kernels/neighbors/cells.h"

SHARED_INLINE uint32_t halo_kind_of(const kernel_context *context, uint32_t index) {
  if (!reference_is_wall(context, index)) return HALO_FLUID;
  const bool moves = material_set_has(context->physics.moving, record_tag(&context->buffers.records[index]));
  return moves ? HALO_MOVING_WALL : HALO_FIXED_WALL;
}

/* ---- The send list: count each sent cell, scan, find the bursts' starts, and list each cell ---- */

typedef struct {
  uint32_t cells; /* that are sent, over all peers */
} sent_cell_arguments;

/* No cell of the edge or the halo is sparse. */
SHARED_INLINE const uint32_t *sent_cell_starts(const kernel_context *context, uint32_t item) {
  const uint32_t row = (uint32_t)context->grid.cells[FAST];
  return &context->buffers
              .cell_starts[context_dense_slot(context, context->buffers.sent_lines[item / row] * row + item % row)];
}

/* Item: a sent cell. Each count lies one place late, so that the scan gives starts. */
SHARED_INLINE void count_sent_cell(const kernel_context *context, const sent_cell_arguments *arguments, uint32_t item) {
  const uint32_t *starts = sent_cell_starts(context, item);
  uint32_t counts[HALO_KINDS] = ZEROED;
  for (uint32_t index = starts[0]; index < starts[1]; index++) {
    const uint32_t found = halo_kind_of(context, index);
    UNROLLED
    for (uint32_t kind = 0; kind < HALO_KINDS; kind++) counts[kind] += found == kind;
  }
  if (item == 0) context->buffers.sent_starts[0] = 0;
  UNROLLED
  for (uint32_t kind = 0; kind < HALO_KINDS; kind++)
    context->buffers.sent_starts[kind * arguments->cells + item + 1] = counts[kind];
}

/* Item: a row of the bursts. */
SHARED_INLINE void find_burst_starts(const kernel_context *context, const sent_cell_arguments *arguments,
                                     uint32_t row) {
  halo_burst *burst = &context->buffers.bursts[row];
  const uint32_t cell = burst->first_line[SENT] * (uint32_t)context->grid.cells[FAST];
  UNROLLED
  for (uint32_t kind = 0; kind < HALO_KINDS; kind++)
    burst->first[SENT][kind] = context->buffers.sent_starts[kind * arguments->cells + cell];
}

/* Item: a sent cell. */
SHARED_INLINE void list_sent_cell(const kernel_context *context, const sent_cell_arguments *arguments, uint32_t item) {
  const uint32_t *starts = sent_cell_starts(context, item), row = (uint32_t)context->grid.cells[FAST];
  if (starts[0] == starts[1]) return;
  const halo_burst *burst = &context->buffers.bursts[peer_of_line(context, SENT, item / row)];
  sent_particle sent = {starts[0], 0, item - burst->first_line[SENT] * row};
  uint32_t entries[HALO_KINDS];
  UNROLLED
  for (uint32_t kind = 0; kind < HALO_KINDS; kind++) {
    entries[kind] = context->buffers.sent_starts[kind * arguments->cells + item];
    sent.place += entries[kind] - burst->first[SENT][kind];
  }
  for (; sent.index < starts[1]; sent.index++, sent.place++) {
    const uint32_t found = halo_kind_of(context, sent.index);
    UNROLLED
    for (uint32_t kind = 0; kind < HALO_KINDS; kind++)
      if (found == kind) context->buffers.send_list[entries[kind]++] = sent;
  }
}

/* ---- Messages ---- */

/* The words before a particle's fields. In a new halo they are its place and its cell. A fixed wall that the receiver
 * has kept needs only the first. */
enum { KNOWN_PLACE, NEW_PLACE, NEW_PLACE_AND_CELL };

typedef struct {
  uint32_t kind, leading_words;
  uint32_t lengths[HALO_KINDS]; /* of a particle of each kind, in words */
  word_masks masks;
  bool sets_references; /* which in a rebuild follow from the records, and so need no message */
  reference_arguments references;
} halo_arguments;

SHARED_INLINE size_t halo_word_offset(const kernel_context *context, const halo_arguments *arguments, int side,
                                      const halo_burst *burst, uint32_t entry) {
  size_t words = 0;
  UNROLLED
  for (uint32_t kind = 0; kind < HALO_KINDS; kind++) {
    const uint32_t end = kind == arguments->kind ? entry : burst[kind < arguments->kind].first[side][kind];
    words += (size_t)arguments->lengths[kind] * (end - context->buffers.bursts->first[side][kind]);
  }
  return words;
}

/* Item: an entry of the send list. */
SHARED_INLINE void pack_halo(const kernel_context *context, const halo_arguments *arguments, uint32_t entry) {
  const halo_burst *burst = burst_of_entry(context, SENT, arguments->kind, entry);
  message_word *message = context->buffers.send_buffer + halo_word_offset(context, arguments, SENT, burst, entry);
  const sent_particle sent = context->buffers.send_list[entry];
  if (arguments->leading_words >= NEW_PLACE) message[0] = sent.place;
  if (arguments->leading_words == NEW_PLACE_AND_CELL) message[1] = sent.cell;
  words_copy(context, &arguments->masks, sent.index, true, message + arguments->leading_words);
}

SHARED_INLINE halo_wall *halo_kept_wall(const kernel_context *context, uint32_t entry) {
  return &context->buffers.halo_walls[entry - context->buffers.bursts->first[RECEIVED][HALO_FIXED_WALL]];
}

SHARED_INLINE void halo_place(const kernel_context *context, const halo_arguments *arguments, const halo_burst *burst,
                              uint32_t entry, const message_word *message) {
  const device_buffers *buffers = &context->buffers;
  uint32_t index = context->owned + message[0];
  UNROLLED
  for (uint32_t kind = 0; kind < HALO_KINDS; kind++)
    index += burst->first[RECEIVED][kind] - buffers->bursts->first[RECEIVED][kind];
  buffers->receive_list[entry] = index;
  const step_history at_rest = ZEROED;
  if (buffers->history) buffers->history[index] = at_rest;
  if (arguments->leading_words == NEW_PLACE_AND_CELL) {
    buffers->cells[index] = burst->first_line[RECEIVED] * (uint32_t)context->grid.cells[FAST] + message[1];
    return;
  }
  const halo_wall *kept = halo_kept_wall(context, entry);
  buffers->records[index] = kept->state;
  buffers->ids[index] = kept->id;
  buffers->cells[index] = kept->cell;
}

/* Item: an entry of the receive list. */
SHARED_INLINE void unpack_halo(const kernel_context *context, const halo_arguments *arguments, uint32_t entry) {
  const device_buffers *buffers = &context->buffers;
  const halo_burst *burst = burst_of_entry(context, RECEIVED, arguments->kind, entry);
  message_word *message = buffers->receive_buffer + halo_word_offset(context, arguments, RECEIVED, burst, entry);
  if (arguments->leading_words != KNOWN_PLACE) halo_place(context, arguments, burst, entry, message);
  const uint32_t index = buffers->receive_list[entry];
  words_copy(context, &arguments->masks, index, false, message + arguments->leading_words);
  if (arguments->sets_references) set_references(context, &arguments->references, index);
  if (arguments->kind != HALO_FIXED_WALL || arguments->leading_words != NEW_PLACE_AND_CELL) return;
  halo_wall *kept = halo_kept_wall(context, entry);
  kept->state = buffers->records[index];
  kept->id = buffers->ids[index];
  kept->cell = buffers->cells[index];
}

typedef struct {
  uint32_t received;
} halo_cell_arguments;

/* Item: a cell after the halo's first, up to the one past its last. The halo is in the order of its cells. */
SHARED_INLINE void find_halo_cell_start(const kernel_context *context, const halo_cell_arguments *arguments,
                                        uint32_t cell) {
  uint32_t first = context->owned;
  for (uint32_t span = arguments->received + 1; span > 1; span -= span / 2)
    if (context->buffers.cells[first + span / 2 - 1] < cell) first += span / 2;
  context->buffers.cell_starts[context_dense_slot(context, cell)] = first;
}

/* Item: a particle of the halo. What a pass leaves unchanged is not sent, and must outlast the swap of the records. */
SHARED_INLINE void copy_record_to_spare(const kernel_context *context, uint32_t index) {
  context->buffers.spare_records[index] = context->buffers.records[index];
}
