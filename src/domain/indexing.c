#include "domain/indexing.h"

#include "domain/halo.h"

/* The slots of the owned cells, and one more. */
static uint32_t owned_slots(const stage_data *data) {
  return stage_dense_slot(data, data->owned_lines * (uint32_t)data->grid.cells[FAST]) + 1;
}

static void scan(workspace *space, uint32_t *words, uint32_t count) {
  uint64_t *scratch = space->data.buffers.scan_scratch;
  space->device->scan(space->device, words, count, scratch, layout_scan_words(&space->extents) * sizeof *scratch);
}

static void clear_slots(workspace *space) {
  space->device->fill(space->device, space->data.buffers.cell_starts, 0, owned_slots(&space->data) * sizeof(uint32_t));
}

void indexing_begin(workspace *space) {
  if (!space->data.is_sparse) clear_slots(space);
}

static void count_sparse_cells(workspace *space, uint32_t leavers) {
  stage_data *data = &space->data;
  const uint32_t pages = (uint32_t)layout_cell_pages(&space->extents);
  data->sparse_slots = data->owned - leavers;
  if (pages > 0) {
    space->device->fill(space->device, data->buffers.page_masks, 0, pages * sizeof(uint32_t));
    workspace_run(space, QUEUE_MAIN, STAGE_MARK_CELL, 0, data->owned);
    workspace_run(space, QUEUE_MAIN, STAGE_COUNT_PAGE, 0, pages);
    scan(space, data->buffers.page_slots, pages);
  }
  clear_slots(space);
  workspace_run(space, QUEUE_MAIN, STAGE_COUNT_CELL, 0, data->owned);
}

static void sort_particles(subdomain *local, uint32_t leavers) {
  workspace *space = &local->space;
  stage_data *data = &space->data;
  device_buffers *buffers = &data->buffers;
  if (data->is_sparse) count_sparse_cells(space, leavers);
  scan(space, buffers->cell_starts, owned_slots(data));
  workspace_run(space, QUEUE_MAIN, STAGE_PLACE, 0, data->owned);
  data->owned -= leavers;
  workspace_run(space, QUEUE_MAIN, STAGE_ARRANGE, 0, data->owned);
  workspace_run(space, QUEUE_MAIN, STAGE_SETTLE, 0, data->owned);
  workspace_swap_records(space);
  space->device->fill(space->device, buffers->wet_spans, 0, data->owned_lines * sizeof(wet_span));
  workspace_run(space, QUEUE_MAIN, STAGE_SPAN, 0, data->owned);
  if (!data->physics.is_verlet) return;
  workspace_run(space, QUEUE_MAIN, STAGE_ARRANGE_RATES, 0, data->owned);
  workspace_run(space, QUEUE_MAIN, STAGE_SETTLE_RATES, 0, data->owned);
}

static spume_status explain_crowding(subdomain *local, uint32_t index) {
  const particle_source source = subdomain_particles(local);
  const particle *crowded;
  TRY(source.read(source.context, index, 1, &crowded));
  return status_fail(SPUME_UNSTABLE,
                     "%s has more neighbours than a list can encode (%d, or %d in a run of cells). Particles have "
                     "collapsed onto each other: raise the sound speed or lower the time step.",
                     particle_describe(&local->space.data.grid, crowded).text, LIST_CAPACITY, RUN_CAPACITY);
}

/* Streamed lists are only measured here, by a build that finds no pool to write to. */
static void queue_lists(workspace *space) {
  if (space->extents.streams_lists) space->data.list_rows = 0;
  workspace_run(space, QUEUE_MAIN, STAGE_BUILD_LISTS, 0, space->data.owned);
  space->data.list_rows = (uint32_t)space->extents.list_rows;
}

spume_status subdomain_read_list_lengths(subdomain *local, uint16_t *lengths) {
  workspace *space = &local->space;
  if (space->extents.streams_lists) queue_lists(space); /* the last pass left out the lists that it did not read */
  return workspace_read(space, lengths, space->data.buffers.list_lengths, space->data.owned * sizeof *lengths);
}

static spume_status build_lists(subdomain *local) {
  workspace *space = &local->space;
  queue_lists(space);
  TRY(workspace_read_counters(space));
  const device_counters found = *space->counters;
  if (found.crowded) return explain_crowding(local, found.crowded - 1);
  local->work = found.list_entries + (uint64_t)WORK_PER_PARTICLE * space->data.owned;
  const uint64_t slices_in_pool = space->extents.list_rows / MAX(found.slice_rows, 1);
  local->streamed_particles = (uint32_t)MIN(slices_in_pool * SLICE_PARTICLES, MAX_RANK_PARTICLES);
  return SPUME_OK;
}

static spume_status build_lists_growing(subdomain *local) {
  workspace *space = &local->space;
  TRY(build_lists(local));
  if (space->extents.streams_lists || space->counters->list_rows <= space->extents.list_rows) return SPUME_OK;
  memory_extents needs = subdomain_needs(local);
  needs.list_rows = space->counters->list_rows;
  TRY(workspace_reserve(space, &needs));
  return build_lists(local);
}

spume_status indexing_run(subdomain *local, uint32_t leavers, bool has_drifted) {
  workspace *space = &local->space;
  sort_particles(local, leavers);
  TRY(subdomain_allreduce(local, halo_arrange(local), NULL));
  space->data.sends_references = has_drifted;
  if (has_drifted) space->data.reference_lead = 0;
  halo_exchange(local, space->data.buffers.records);
  space->data.sends_references = false;
  space->data.sends_ids = space->data.contact.spacing > 0; /* contact must know whose a particle is */
  if (space->data.sends_ids) halo_exchange(local, space->data.buffers.half_records);
  workspace_run(space, QUEUE_MAIN, STAGE_ANCHOR_HALO, space->data.owned, space->data.owned + local->halo);
  space->data.sends_ids = false;
  if (has_drifted) halo_exchange(local, space->data.buffers.records);
  return subdomain_allreduce(local, build_lists_growing(local), NULL);
}

spume_status subdomain_index(subdomain *local) { return indexing_run(local, 0, true); }
