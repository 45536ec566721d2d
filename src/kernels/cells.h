/* Between a particle's cell, its wrapped position and the runs of cells around it. */
#pragma once

#include "kernels/stages.h"

#include <math.h>

/* With a periodic fastest axis, each line gives a second run: the cells across the seam. */
enum { MAX_RUNS = 2 * LINE_RUNS };

typedef struct {
  const grid_line *line;
  int32_t at[3];  /* by FAST, MIDDLE, SLOW */
  bool is_sparse; /* as in stage_data, but in a register, so that the compiler can carry a test of it */
} cell_place;

SHARED_INLINE cell_place cell_decode(const stage_data *data, uint32_t cell) {
  const uint32_t row = (uint32_t)data->grid.cells[FAST];
  const grid_line *line = &data->buffers.lines[cell / row];
  const cell_place place = {line, {(int32_t)(cell % row), line->middle, line->slow}, data->is_sparse};
  return place;
}

/* An empty sparse cell shares the slot of the next one that is not, as it does its start. */
SHARED_INLINE uint32_t cell_sparse_slot(const stage_data *data, uint32_t cell) {
  if (cell >= data->sparse_cells) return stage_dense_slot(data, cell);
  const uint32_t page = cell / PAGE_CELLS, earlier = (1U << cell % PAGE_CELLS) - 1;
  return data->buffers.page_slots[page] + bits_count(data->buffers.page_masks[page] & earlier);
}

/* The cell's place in cell_starts. */
SHARED_INLINE uint32_t cell_slot(const stage_data *data, uint32_t cell) {
  return data->is_sparse ? cell_sparse_slot(data, cell) : cell;
}

/* The full coordinate along FAST, MIDDLE or SLOW of a wrapped one in or near the cell. */
SHARED_INLINE int64_t cell_unwrap(const cell_grid *grid, const cell_place *place, int order, uint32_t wrapped) {
  return position_unwrap(wrapped, (int64_t)place->at[order] * grid->width[order] + grid->width[order] / 2);
}

/* Selects instead of indexing, which on a GPU would move the array out of registers. */
SHARED_INLINE uint32_t pick_of_three(const uint32_t values[3], int index) {
  const uint32_t first = values[0], second = values[1], third = values[2];
  if (index == 0) return first;
  return index == 1 ? second : third;
}

/* As cell_unwrap(), along x, y or z. */
SHARED_INLINE int64_t cell_unwrap_axis(const cell_grid *grid, const cell_place *place, int axis, uint32_t wrapped) {
  const int order = grid_order_of(grid, axis);
  const int64_t corner = (int64_t)pick_of_three((const uint32_t *)place->at, order) * grid->width[order];
  return position_unwrap(wrapped, corner + grid->width[order] / 2);
}

SHARED_INLINE double grid_unit_along(const cell_grid *grid, int axis) { return grid->unit * grid->stretch[axis]; }

/* Of an owned particle: from the grid's datum, in metres. */
SHARED_INLINE void record_metres(const stage_data *data, uint32_t index, const record *state, double position[3]) {
  const cell_grid *grid = &data->grid;
  const cell_place place = cell_decode(data, data->buffers.cells[index]);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int64_t units = cell_unwrap_axis(grid, &place, axis, state->position[axis]);
    position[axis] = (double)(units - grid->datum_units[axis]) * grid_unit_along(grid, axis);
  }
}

SHARED_INLINE bool reference_is_wall(const stage_data *data, uint32_t index) {
  return data->buffers.references[SLOW][index] & 1;
}

SHARED_INLINE void reference_store(const stage_data *data, uint32_t index, const uint32_t position[3], bool is_wall) {
  UNROLLED
  for (int order = FAST; order <= SLOW; order++) {
    const uint32_t along = pick_of_three(position, data->grid.axis[order]);
    data->buffers.references[order][index] = order == SLOW ? (along & ~1U) | is_wall : along;
  }
}

/* The owner and the ranks that have the particle in their halos all get the same anchor from its record. */
SHARED_INLINE void reference_place(const stage_data *data, uint32_t index) {
  const record state = data->buffers.records[index];
  const bool is_fixed = (float_bits(state.pressure_term) & (TAG_WALL | TAG_MOVES)) == TAG_WALL;
  const float lead = is_fixed ? 0 : data->reference_lead;
  uint32_t ahead[3];
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    ahead[axis] =
        state.position[axis] + (uint32_t)(int32_t)(state.velocity[axis] * (lead * data->physics.units_per_metre[axis]));
  reference_store(data, index, ahead, record_is_wall(&state));
}

SHARED_INLINE uint32_t reference_load(const stage_data *data, uint32_t index, int order) {
  return data->buffers.references[order][index] & (order == SLOW ? ~1U : ~0U);
}

/* The anchors' x, y or z, with the wall bit left in. */
SHARED_INLINE const uint32_t *references_along(const stage_data *data, int axis) {
  return data->buffers.references[grid_order_of(&data->grid, axis)];
}

SHARED_INLINE uint32_t cell_run_count(const stage_data *data, const cell_place *place) {
  const int32_t cell = place->at[FAST];
  const bool near_seam = cell < FAST_CELLS_PER_CUTOFF || cell >= data->grid.cells[FAST] - FAST_CELLS_PER_CUTOFF;
  return data->grid.periodic[FAST] && near_seam ? (uint32_t)MAX_RUNS : (uint32_t)LINE_RUNS;
}

/* The first particle of `run` that is at least `step` cells along the fastest axis from the place. */
SHARED_INLINE uint32_t cell_run_bound(const stage_data *data, const cell_place *place, uint32_t run, int32_t step) {
  const int32_t row = data->grid.cells[FAST];
  int32_t cell = place->at[FAST] + step;
  if (run >= LINE_RUNS) cell += place->at[FAST] < FAST_CELLS_PER_CUTOFF ? row : -row;
  const uint32_t line = place->line->around[run < LINE_RUNS ? run : run - LINE_RUNS];
  if (line == NO_LINE) return 0;
  const uint32_t bound = line * (uint32_t)row + (uint32_t)MIN(MAX(cell, 0), row);
  return data->buffers.cell_starts[place->is_sparse ? cell_sparse_slot(data, bound) : bound];
}

SHARED_INLINE uint32_t cell_run_start(const stage_data *data, const cell_place *place, uint32_t run) {
  return cell_run_bound(data, place, run, -FAST_CELLS_PER_CUTOFF);
}

SHARED_INLINE uint32_t cell_run_end(const stage_data *data, const cell_place *place, uint32_t run) {
  return cell_run_bound(data, place, run, FAST_CELLS_PER_CUTOFF + 1);
}

/* Added to a list entry of this run, gives the neighbour's index. */
SHARED_INLINE uint32_t cell_run_base(const stage_data *data, const cell_place *place, uint32_t run) {
  return cell_run_start(data, place, run) - entry_make(run, 0);
}

/* The base of each run, `stride` words apart. Dense cells pay for one test of sparseness, not one a run. */
SHARED_INLINE void cell_run_bases(const stage_data *data, const cell_place *place, uint32_t *bases, size_t stride) {
  if (!place->is_sparse) {
    UNROLLED
    for (uint32_t run = 0; run < LINE_RUNS; run++) bases[run * stride] = cell_run_base(data, place, run);
  }
  NOT_UNROLLED
  for (uint32_t run = place->is_sparse ? 0 : LINE_RUNS; run < cell_run_count(data, place); run++)
    bases[run * stride] = cell_run_base(data, place, run);
}
