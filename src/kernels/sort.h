/* A counting sort by cell, then by id within a cell, so that the order follows from the particles alone.
 * In turn: clear cell_starts, locate, import any arrivals, scan, place, arrange, settle, swap the records.
 * Sparse cells have no slots until all particles are there, so they are marked and counted just before the scan. */
#pragma once

#include "base/atomics.h"
#include "kernels/zones.h"

/* How many cells a particle has moved from `place`, or false if it has left the domain. */
SHARED_INLINE bool sort_step(const cell_grid *grid, const cell_place *place, int order, uint32_t reference,
                             int32_t *step) {
  const int64_t along = cell_unwrap(grid, place, order, reference);
  const int32_t cells = grid->cells[order], width = grid->width[order];
  int64_t inside = along - (int64_t)place->at[order] * width;
  int32_t at = place->at[order];
  /* A period's remainder widens its last cell. Few particles go round these loops, and those once. */
  const int64_t last_width = grid->periodic[order] ? grid->high[order] - (int64_t)(cells - 1) * width : width;
  while (inside < 0) inside += --at == -1 ? last_width : width;
  while (inside >= (at == cells - 1 ? last_width : width)) inside -= at++ == cells - 1 ? last_width : width;
  *step = at - place->at[order];
  return grid->periodic[order] || (along >= grid->low[order] && along < grid->high[order]);
}

/* Item: an owned particle. Counts it in its new cell, or lists it as leaving the rank or the domain. */
SHARED_INLINE void stage_locate(const stage_data *data, uint32_t index) {
  const device_buffers *buffers = &data->buffers;
  const cell_place place = cell_decode(data, buffers->cells[index]);
  reference_place(data, index);
  int32_t step[3];
  bool stays = !zones_let_out(data, index, &place);
  UNROLLED
  for (int order = FAST; order <= SLOW; order++)
    stays &= sort_step(&data->grid, &place, order, reference_load(data, index, order), &step[order]);
  stays &= (uint32_t)(step[MIDDLE] + 1) < 3 && (uint32_t)(step[SLOW] + 1) < 3;
  const uint32_t line = stays ? place.line->around[OWN_RUN + step[MIDDLE] + 3 * step[SLOW]] : NO_LINE;
  if (line >= data->owned_lines) {
    buffers->cells[index] |= CELL_LEAVING;
    buffers->order[atomic_add(&buffers->counters->leavers, 1)] = index;
    return;
  }
  const int32_t row = data->grid.cells[FAST];
  int32_t fast = place.at[FAST] + step[FAST];
  while (fast < 0) fast += row;
  while (fast >= row) fast -= row;
  const uint32_t cell = line * (uint32_t)row + (uint32_t)fast;
  buffers->cells[index] = cell;
  if (!data->is_sparse) atomic_add(&buffers->cell_starts[cell], 1);
}

/* Item: a particle before the sort. One that is leaving counts as past all cells. */
SHARED_INLINE void stage_mark_cell(const stage_data *data, uint32_t index) {
  const uint32_t cell = data->buffers.cells[index];
  if (cell < data->sparse_cells) atomic_set_bits(&data->buffers.page_masks[cell / PAGE_CELLS], 1U << cell % PAGE_CELLS);
}

/* Item: a page. A scan then turns the counts into slots. */
SHARED_INLINE void stage_count_page(const stage_data *data, uint32_t page) {
  data->buffers.page_slots[page] = page == 0 ? 0 : bits_count(data->buffers.page_masks[page - 1]);
}

/* Item: a particle before the sort. */
SHARED_INLINE void stage_count_cell(const stage_data *data, uint32_t index) {
  const uint32_t cell = data->buffers.cells[index];
  if (!(cell & CELL_LEAVING)) atomic_add(&data->buffers.cell_starts[cell_slot(data, cell)], 1);
}

/* Item: a particle before the sort. Counting down turns the cells' ends into their starts. */
SHARED_INLINE void stage_place(const stage_data *data, uint32_t index) {
  const uint32_t cell = data->buffers.cells[index];
  if (!(cell & CELL_LEAVING))
    data->buffers.order[atomic_add(&data->buffers.cell_starts[cell_slot(data, cell)], ~0U) - 1] = index;
}

/* A particle's small fields wait in its half record, so that the sort needs no second copy of their arrays. */
typedef struct __attribute__((aligned(16), may_alias)) {
  uint64_t id;
  uint32_t source, cell, references[3], unused;
} sort_ticket;

/* Item: a place in the order. */
SHARED_INLINE void stage_arrange(const stage_data *data, uint32_t slot) {
  const device_buffers *buffers = &data->buffers;
  const uint32_t index = buffers->order[slot], cell = buffers->cells[index];
  const uint32_t *starts = &buffers->cell_starts[cell_slot(data, cell)], first = starts[0], end = starts[1];
  const uint64_t id = buffers->ids[index];
  uint32_t sorted = first;
  if (end - first > RUN_CAPACITY) {
    sorted = slot; /* the run is about to stop: spare it a quadratic wait */
    atomic_raise(&buffers->counters->crowded, slot + 1);
  } else {
    for (uint32_t other = first; other < end; other++) sorted += buffers->ids[buffers->order[other]] < id;
  }
  const sort_ticket ticket = {
      id,
      index,
      cell,
      {buffers->references[FAST][index], buffers->references[MIDDLE][index], buffers->references[SLOW][index]},
      0};
  ((sort_ticket *)buffers->half_records)[sorted] = ticket;
}

/* Item: a sorted particle. */
SHARED_INLINE void stage_settle(const stage_data *data, uint32_t index) {
  const device_buffers *buffers = &data->buffers;
  const sort_ticket ticket = ((const sort_ticket *)buffers->half_records)[index];
  buffers->half_records[index] = buffers->records[ticket.source];
  buffers->ids[index] = ticket.id;
  buffers->cells[index] = ticket.cell;
  buffers->order[index] = ticket.source;
  UNROLLED
  for (int order = FAST; order <= SLOW; order++) buffers->references[order][index] = ticket.references[order];
}

/* Item: a sorted particle. Only one with a wall or its line's end beside it can be the first or last of the fluid. */
SHARED_INLINE void stage_span(const stage_data *data, uint32_t index) {
  const device_buffers *buffers = &data->buffers;
  const uint32_t *tags = buffers->references[SLOW];
  if (tags[index] & 1) return;
  const uint32_t row = (uint32_t)data->grid.cells[FAST], cell = buffers->cells[index], fast = cell % row;
  wet_span *span = &buffers->wet_spans[cell / row];
  if (index == 0 || tags[index - 1] & 1 || buffers->cells[index - 1] < cell - fast)
    atomic_raise(&span->from_first, row - fast);
  if (index + 1 == data->owned || tags[index + 1] & 1 || buffers->cells[index + 1] >= cell - fast + row)
    atomic_raise(&span->through_last, fast + 1);
}

/* Item: a sorted particle. Kept rates follow the swap, by way of the records that it has freed. */
SHARED_INLINE void stage_arrange_rates(const stage_data *data, uint32_t index) {
  ((verlet_rates *)data->buffers.half_records)[index] = data->buffers.rates[data->buffers.order[index]];
}

SHARED_INLINE void stage_settle_rates(const stage_data *data, uint32_t index) {
  data->buffers.rates[index] = ((const verlet_rates *)data->buffers.half_records)[index];
}
