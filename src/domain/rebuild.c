#include "domain/rebuild.h"

#include "domain/halo.h"
#include "domain/migration.h"

#define FITS_IN_RECORD(NAME, member, type, ...)                                                                        \
  _Static_assert(sizeof(type) <= sizeof(record), "the sort takes " #member " through the spare records");
CONSERVED_FIELDS(FITS_IN_RECORD)

/* The slots of the owned cells, and one more. */
static uint32_t owned_slots(const kernel_context *context) {
  return context_dense_slot(context, context->owned_lines * (uint32_t)context->grid.cells[FAST]) + 1;
}

static void scan(workspace *space, uint32_t *words, uint32_t count) {
  uint64_t *scratch = space->context.buffers.scan_scratch;
  space->device->scan(space->device, words, count, scratch, layout_scan_words(&space->extents) * sizeof *scratch);
}

static void clear_cell_counts(workspace *space) {
  workspace_clear(space, space->context.buffers.cell_starts, owned_slots(&space->context) * sizeof(uint32_t));
}

static void count_sparse_cells(workspace *space, uint32_t outgoing) {
  kernel_context *context = &space->context;
  const uint32_t pages = (uint32_t)layout_cell_pages(&space->extents);
  context->sparse_slots = context->owned - outgoing;
  if (pages > 0) {
    workspace_clear(space, context->buffers.page_masks, pages * sizeof(uint32_t));
    workspace_run(space, CALL_PLAIN(sort_mark_cell), 0, context->owned);
    workspace_run(space, CALL_PLAIN(sort_count_page), 0, pages);
    scan(space, context->buffers.page_slots, pages);
  }
  clear_cell_counts(space);
  workspace_run(space, CALL_PLAIN(sort_count_cell), 0, context->owned);
}

/* Drops the `outgoing` particles that sort_locate() has marked. */
static void sort_particles(subdomain *local, uint32_t outgoing) {
  workspace *space = &local->space;
  kernel_context *context = &space->context;
  if (context->is_sparse) count_sparse_cells(space, outgoing);
  scan(space, context->buffers.cell_starts, owned_slots(context));
  workspace_run(space, CALL_PLAIN(sort_scatter), 0, context->owned);
  context->owned -= outgoing;
  workspace_run(space, CALL_PLAIN(sort_rank), 0, context->owned);
  workspace_run(space, CALL_PLAIN(sort_permute), 0, context->owned);
  swap_fields(local, FIELD_RECORDS, FIELD_SPARE_RECORDS);
  for (field_id field = 0; field < FIELD_COUNT; field++) {
    if (!field_set_has(space->extents.fields & FIELDS_OF(CONSERVED_FIELDS), field)) continue;
    workspace_run(space, CALL(sort_gather_field, {field}), 0, context->owned);
    workspace_run(space, CALL(sort_restore_field, {field}), 0, context->owned);
  }
  workspace_clear(space, context->buffers.wet_spans, context->owned_lines * sizeof(wet_span));
  workspace_run(space, CALL_PLAIN(find_wet_spans), 0, context->owned);
}

static spume_status explain_crowding(subdomain *local, uint32_t index) {
  const particle_source source = subdomain_particles(local);
  const particle *crowded;
  TRY(source.read(source.context, index, 1, &crowded));
  return status_fail(SPUME_UNSTABLE,
                     "%s has more neighbours than a list can encode (%d, or %d in a run of cells). Particles have "
                     "collapsed onto each other: raise the sound speed or lower the time step.",
                     particle_describe(&local->space.context.grid, crowded).text, LIST_CAPACITY, RUN_CAPACITY);
}

/* Streamed lists are only measured here. The standard scheme's walls have no pass, and so no lists. */
static void queue_search(workspace *space) {
  const uint32_t pool_rows = space->extents.streams_lists ? 0 : (uint32_t)space->extents.list_rows;
  const bool of_walls = !(space->context.physics.terms & TERM_STANDARD);
  workspace_run(space, CALL(build_lists, {.of_fluid = true, .of_walls = of_walls, .pool_rows = pool_rows}), 0,
                space->context.owned);
}

spume_status rebuild_read_list_lengths(subdomain *local, uint16_t *lengths) {
  workspace *space = &local->space;
  if (space->extents.streams_lists) queue_search(space); /* the last pass left out the lists that it did not read */
  return workspace_read(space, lengths, space->context.buffers.list_lengths, space->context.owned * sizeof *lengths);
}

static spume_status search(subdomain *local) {
  workspace *space = &local->space;
  queue_search(space);
  TRY(workspace_read_counters(space));
  const device_counters found = *space->counters;
  if (found.crowded) return explain_crowding(local, found.crowded - 1);
  local->work = found.list_entries + (uint64_t)WORK_PER_PARTICLE * space->context.owned;
  const uint64_t slices_in_pool = space->extents.list_rows / MAX(found.slice_rows, 1);
  local->streamed_particles = (uint32_t)MIN(slices_in_pool * SLICE_PARTICLES, MAX_RANK_PARTICLES);
  return SPUME_OK;
}

static spume_status search_and_grow(subdomain *local) {
  workspace *space = &local->space;
  TRY(search(local));
  if (space->extents.streams_lists || space->counters->list_rows <= space->extents.list_rows) return SPUME_OK;
  memory_extents needs = subdomain_needs(local);
  needs.list_rows = space->counters->list_rows;
  TRY(workspace_reserve(space, &needs));
  return search(local);
}

static spume_status sort_and_fill_halo(subdomain *local, uint32_t outgoing) {
  sort_particles(local, outgoing);
  TRY(subdomain_reduce_status(local, halo_arrange(local)));
  halo_update(local, FIELD(RECORDS));
  return SPUME_OK;
}

spume_status rebuild_after_import(subdomain *local) {
  TRY(sort_and_fill_halo(local, 0));
  halo_update(local, FIELD(REFERENCE_FAST) | FIELD(REFERENCE_MIDDLE) | FIELD(REFERENCE_SLOW));
  return subdomain_reduce_status(local, search_and_grow(local));
}

spume_status rebuild_lists(subdomain *local, double lead) {
  workspace *space = &local->space;
  const reference_arguments references = {(float)lead};
  if (!space->context.is_sparse) clear_cell_counts(space);
  workspace_clear_counters(space);
  workspace_run(space, CALL(sort_locate, references), 0, subdomain_owned(local));
  uint32_t outgoing;
  TRY(migration_exchange(local, &outgoing));
  TRY(sort_and_fill_halo(local, outgoing));
  /* The halo's reference positions follow from its records, and so need no message. */
  workspace_run(space, CALL(set_references, references), subdomain_owned(local),
                subdomain_owned(local) + local->halo.received);
  return subdomain_reduce_status(local, search_and_grow(local));
}
