#include "domain/pass.h"

#include "domain/halo.h"

/* How many particles the CPU works through between two chances for MPI to move its messages on. */
enum { PARTICLES_PER_POLL = 128 * SLICE_PARTICLES };

typedef struct {
  const kernel_call *call, *then;
  pass_declaration declared;
  bool streams_lists;
} pass_job;

/* Builds the lists that the pass reads, a chunk at a time. */
static void run_streamed(subdomain *local, const pass_job *pass, uint32_t first, uint32_t end) {
  workspace *space = &local->space;
  const list_arguments lists = {pass->declared.on_fluid, pass->declared.on_walls, (uint32_t)space->extents.list_rows};
  while (first < end) {
    const uint32_t chunk_end = first + MIN(end - first, local->streamed_particles);
    workspace_clear(space, &space->context.buffers.counters->list_rows, sizeof(uint32_t));
    workspace_run(space, CALL(build_lists, lists), first, chunk_end);
    workspace_run(space, pass->call, first, chunk_end);
    first = chunk_end;
  }
}

/* Streamed lists share one pool, and so only the main queue has them. */
static void run_range(subdomain *local, const pass_job *pass, queue_id queue, uint32_t first, uint32_t end) {
  if (pass->streams_lists)
    run_streamed(local, pass, first, end);
  else
    workspace_run_on(&local->space, queue, pass->call, first, end);
  if (pass->then) workspace_run_on(&local->space, queue, pass->then, first, end);
}

/* Works on interior particles from `first` on while messages travel, and returns where it stopped. A host that
 * computes must keep calling MPI, or large messages would stall; it stops as soon as they are through. */
static uint32_t run_during_exchange(subdomain *local, const pass_job *pass, uint32_t first, uint32_t end) {
  if (!local->space.device->is_host) {
    run_range(local, pass, QUEUE_MAIN, first, end);
    return MAX(first, end);
  }
  while (!halo_poll(local) && first < end) {
    const uint32_t next = MIN(first + PARTICLES_PER_POLL, end);
    run_range(local, pass, QUEUE_MAIN, first, next);
    first = next;
  }
  return first;
}

uint32_t pass_overlap(subdomain *local, const kernel_call *call, uint32_t first) {
  return run_during_exchange(local, &(pass_job){.call = call}, first, local->halo.edge_first);
}

static void run_edge(subdomain *local, const pass_job *pass) {
  workspace *space = &local->space;
  const queue_id queue = pass->streams_lists ? QUEUE_MAIN : QUEUE_EDGE;
  const uint32_t owned = subdomain_owned(local);
  if (field_set_has(pass->declared.writes, FIELD_SPARE_RECORDS))
    workspace_run_on(space, QUEUE_EDGE, CALL_PLAIN(copy_record_to_spare), owned, owned + local->halo.received);
  workspace_order(space, queue, QUEUE_EDGE);
  run_range(local, pass, queue, local->halo.edge_first, owned);
  workspace_order(space, queue == QUEUE_MAIN ? QUEUE_EDGE : QUEUE_MAIN, queue);
  const halo_words changed = words_changed_by(&pass->declared, space->context.physics.terms);
  halo_outdate(local, &changed);
}

/* The interior is queued up to `done`. */
static void run_with_peers(subdomain *local, const pass_job *pass, uint32_t done, bool sends) {
  const uint32_t edge = local->halo.edge_first;
  /* A GPU's edge would wait behind all that the same queue has, so then half the interior is kept for later. */
  const bool keeps_half = pass->streams_lists && sends && !local->space.device->is_host;
  halo_request(local, pass->declared.reads);
  done = run_during_exchange(local, pass, done, keeps_half ? edge / 2 / SLICE_PARTICLES * SLICE_PARTICLES : edge);
  halo_wait(local);
  run_edge(local, pass);
  if (sends) halo_request(local, pass->declared.writes);
  done = run_during_exchange(local, pass, done, edge);
  run_range(local, pass, QUEUE_MAIN, done, edge);
}

static pass_job job_of(const subdomain *local, const kernel_call *call, const kernel_call *then) {
  const workspace *space = &local->space;
  return (pass_job){call, then, kernel_pass(call->kernel, space->context.physics.terms), space->extents.streams_lists};
}

static void run_whole(subdomain *local, const pass_job *pass, bool sends) {
  const uint32_t done = local->begun_particles;
  local->begun_particles = 0;
  if (local->map.peer_count == 0) {
    run_range(local, pass, QUEUE_MAIN, done, subdomain_owned(local));
    return;
  }
  if (done == 0) workspace_order(&local->space, QUEUE_EDGE, QUEUE_MAIN);
  run_with_peers(local, pass, done, sends);
}

void pass_run(subdomain *local, const kernel_call *pass, const kernel_call *then) {
  const pass_job job = job_of(local, pass, then);
  run_whole(local, &job, true);
}

void pass_run_without_sending(subdomain *local, const kernel_call *pass, const kernel_call *then) {
  const pass_job job = job_of(local, pass, then);
  run_whole(local, &job, false);
}

void pass_begin(subdomain *local, const kernel_call *pass) {
  const uint32_t end = local->map.peer_count ? local->halo.edge_first : subdomain_owned(local);
  local->begun_particles = run_during_exchange(local, &(pass_job){.call = pass}, 0, end);
}

void pass_run_locally(subdomain *local, const kernel_call *pass, uint32_t first, uint32_t end) {
  const pass_job job = job_of(local, pass, NULL);
  halo_finish(local);
  run_range(local, &job, QUEUE_MAIN, first, end);
}
