#include "domain/pass.h"

#include "domain/halo.h"

/* How many particles the CPU works through between two chances for MPI to move its messages on. */
enum { PARTICLES_PER_POLL = 128 * SLICE_PARTICLES };

typedef struct {
  const kernel_call *call, *then;
  pass_declaration declared;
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

static void run_range(subdomain *local, const pass_job *pass, uint32_t first, uint32_t end) {
  if (local->space.extents.streams_lists)
    run_streamed(local, pass, first, end);
  else
    workspace_run(&local->space, pass->call, first, end);
  if (pass->then) workspace_run(&local->space, pass->then, first, end);
}

/* Works on interior particles from `first` on while messages travel, and returns where it stopped. A host that
 * computes must keep calling MPI, or large messages would stall; it stops as soon as they are through. */
static uint32_t run_during_exchange(subdomain *local, const pass_job *pass, uint32_t first, uint32_t end) {
  if (!local->space.device->is_host) {
    run_range(local, pass, first, end);
    return end;
  }
  while (first < end && !halo_has_arrived(local)) {
    const uint32_t next = MIN(first + PARTICLES_PER_POLL, end);
    run_range(local, pass, first, next);
    first = next;
  }
  return first;
}

static void run_and_send(subdomain *local, const pass_job *pass, field_set sent) {
  const uint32_t edge = local->halo.edge_first, half_of_interior = edge / 2 / SLICE_PARTICLES * SLICE_PARTICLES;
  const bool is_host = local->space.device->is_host;
  uint32_t done = local->halo.in_flight ? run_during_exchange(local, pass, 0, half_of_interior) : 0;
  halo_finish(local);
  run_range(local, pass, edge, subdomain_owned(local));
  halo_pack(local, sent);
  /* Posting waits for the device, which must have its interior to go on with by then. */
  if (is_host) halo_post(local, sent);
  done = run_during_exchange(local, pass, done, edge);
  if (!is_host) halo_post(local, sent);
  if (done < edge) run_range(local, pass, done, edge);
}

static pass_job job_of(const subdomain *local, const kernel_call *call, const kernel_call *then) {
  return (pass_job){call, then, kernel_pass(call->kernel, local->space.context.physics.terms)};
}

void pass_run(subdomain *local, const kernel_call *pass, const kernel_call *then) {
  const pass_job job = job_of(local, pass, then);
  const field_set sent = job.declared.writes & HALO_FIELDS;
  halo_update(local, job.declared.reads);
  if (sent && local->map.peer_count > 0) {
    run_and_send(local, &job, sent);
    return;
  }
  halo_finish(local);
  run_range(local, &job, 0, subdomain_owned(local));
}

void pass_run_locally(subdomain *local, const kernel_call *pass, uint32_t first, uint32_t end) {
  const pass_job job = job_of(local, pass, NULL);
  halo_finish(local);
  run_range(local, &job, first, end);
}
