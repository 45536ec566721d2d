#include "domain/rebuild.h"

#include "domain/departures.h"
#include "domain/halo.h"
#include "domain/migration.h"
#include "domain/new_halo.h"
#include "domain/pass.h"

#define FITS_IN_RECORD(NAME, member, type, ...)                                                                        \
  _Static_assert(sizeof(type) <= sizeof(record), "the sort takes " #member " through the spare records");
CONSERVED_FIELDS(FITS_IN_RECORD)

/* The slots of the owned cells, and one more. */
static uint32_t owned_slots(const kernel_context *context) {
  return context_dense_slot(context, context->owned_lines * (uint32_t)context->grid.cells[FAST]) + 1;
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
    workspace_scan(space, context->buffers.page_slots, pages);
  }
  clear_cell_counts(space);
  workspace_run(space, CALL_PLAIN(sort_count_cell), 0, context->owned);
}

void rebuild_wet_spans(subdomain *local) {
  workspace *space = &local->space;
  workspace_clear(space, space->context.buffers.wet_spans, space->context.owned_lines * sizeof(wet_span));
  workspace_run(space, CALL_PLAIN(find_wet_spans), 0, space->context.owned);
}

/* Drops the `outgoing` particles that are marked. */
static void sort_particles(subdomain *local, uint32_t outgoing) {
  workspace *space = &local->space;
  kernel_context *context = &space->context;
  if (context->is_sparse) count_sparse_cells(space, outgoing);
  workspace_scan(space, context->buffers.cell_starts, owned_slots(context));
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
  rebuild_wet_spans(local);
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
static kernel_call search_call(const workspace *space) {
  const uint32_t pool_rows = space->extents.streams_lists ? 0 : (uint32_t)space->extents.list_rows;
  const bool of_walls = !(space->context.physics.terms & TERM_STANDARD);
  return *CALL(build_lists, {.of_fluid = true, .of_walls = of_walls, .pool_rows = pool_rows});
}

static void queue_search(workspace *space, queue_id queue, uint32_t first, uint32_t end) {
  const kernel_call search = search_call(space);
  workspace_run_on(space, queue, &search, first, end);
}

void rebuild_list_lengths(subdomain *local) {
  /* The last pass left out the lists that it did not read. */
  if (local->space.extents.streams_lists) queue_search(&local->space, QUEUE_MAIN, 0, subdomain_owned(local));
}

/* `queue` must follow all of the search. */
static spume_status read_search(subdomain *local, queue_id queue) {
  workspace *space = &local->space;
  workspace_download_counters(space, queue);
  TRY(workspace_wait_for_counters(space, queue));
  const device_counters found = *space->counters;
  if (found.crowded) return explain_crowding(local, found.crowded - 1);
  local->work = found.list_entries + (uint64_t)WORK_PER_PARTICLE * space->context.owned;
  const uint64_t slices_in_pool = space->extents.list_rows / MAX(found.slice_rows, 1);
  local->streamed_particles = (uint32_t)MIN(slices_in_pool * SLICE_PARTICLES, MAX_RANK_PARTICLES);
  return SPUME_OK;
}

/* If the pool was too small, it grows and the lists are made again. */
static spume_status confirm_lists(subdomain *local, queue_id queue) {
  workspace *space = &local->space;
  TRY(read_search(local, queue));
  if (space->extents.streams_lists || space->counters->list_rows <= space->extents.list_rows) return SPUME_OK;
  memory_extents needs = subdomain_needs(local);
  needs.list_rows = space->counters->list_rows;
  pass_abandon(local);
  TRY(workspace_reserve(space, &needs));
  new_halo_clear_walls(local);
  queue_search(space, QUEUE_MAIN, 0, subdomain_owned(local));
  return read_search(local, QUEUE_MAIN);
}

/* Polls until the interior's lists are built, or the halo has come. True if the lists came first, and are whole. */
static bool interior_is_early(subdomain *local) {
  workspace *space = &local->space;
  backend *device = space->device;
  workspace_download_counters(space, QUEUE_MAIN);
  device->record(device, QUEUE_MAIN, EVENT_INTERIOR_LISTS);
  event_state lists = EVENT_PENDING;
  while (lists == EVENT_PENDING && !halo_poll(local)) lists = device->query(device, EVENT_INTERIOR_LISTS);
  return lists == EVENT_PASSED && !space->counters->crowded && space->counters->list_rows <= space->extents.list_rows;
}

typedef struct {
  uint32_t outgoing;                     /* particles that are marked */
  const reference_arguments *references; /* NULL if they stay */
  const kernel_call *next;
  bool has_failed; /* so no lists are wanted */
} sort_job;

/* While the halo travels the interior's lists are built, and if it takes longer still, the next pass begins. */
static spume_status search_with_peers(subdomain *local, const sort_job *job) {
  workspace *space = &local->space;
  new_halo_count(local, job->has_failed);
  const uint32_t edge = local->halo.edge_first;
  const unsigned resizes = space->resizes;
  uint32_t done = space->device->is_host ? 0 : edge; /* a GPU has work even while the peers swap their counts */
  queue_search(space, QUEUE_MAIN, 0, done);
  const spume_status status = new_halo_send(local, job->references);
  if (space->resizes != resizes) done = 0;
  const kernel_call *next = space->extents.streams_lists ? NULL : job->next;
  if (local->halo.is_sound) {
    const kernel_call search = search_call(space);
    new_halo_clear_walls(local);
    done = pass_overlap(local, &search, done);
    if (next && done == edge && interior_is_early(local)) pass_begin(local, next);
  }
  halo_wait(local);
  const bool has_halo = new_halo_complete(local);
  if (has_halo) {
    queue_search(space, QUEUE_MAIN, done, edge);
    queue_search(space, QUEUE_EDGE, edge, subdomain_owned(local));
  }
  halo_finish(local);
  TRY(status);
  if (!has_halo) return workspace_wait(space, QUEUE_MAIN); /* the rank that failed says why */
  TRY(confirm_lists(local, pass_has_begun(local) ? QUEUE_EDGE : QUEUE_MAIN));
  /* For the time of the reduction. The main queue has just been waited for, so the edge queue follows it. */
  if (next && !pass_has_begun(local) && !space->extents.streams_lists && !space->device->is_host)
    pass_begin(local, next);
  return SPUME_OK;
}

static spume_status sort_and_search(subdomain *local, const sort_job *job) {
  pass_abandon(local);
  sort_particles(local, job->outgoing);
  if (local->map.peer_count == 0) {
    if (job->has_failed) return SPUME_OK;
    queue_search(&local->space, QUEUE_MAIN, 0, subdomain_owned(local));
    return confirm_lists(local, QUEUE_MAIN);
  }
  const spume_status status = search_with_peers(local, job);
  local->halo.keeps_walls = local->walls_are_settled;
  return status;
}

spume_status rebuild_after_import(subdomain *local, uint32_t outgoing) {
  return subdomain_reduce_status(local, sort_and_search(local, &(sort_job){.outgoing = outgoing}));
}

spume_status rebuild_lists(subdomain *local, double lead, const kernel_call *next) {
  workspace *space = &local->space;
  const reference_arguments references = {(float)lead};
  if (!space->context.is_sparse) clear_cell_counts(space);
  workspace_clear_counters(space);
  workspace_clear(space, space->context.buffers.migrants, space->context.peers * sizeof(migrant_counts));
  workspace_run(space, CALL(sort_locate, references), 0, subdomain_owned(local));
  local->walls_are_settled = true;
  const outgoing_counts outgoing = migration_exchange(local);
  departures departed = departures_read(local, outgoing.departing);
  const sort_job job = {outgoing.migrants + departed.dropped, &references, next, departed.is_fatal};
  return departures_reduce(local, &departed, sort_and_search(local, &job));
}
