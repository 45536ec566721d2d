#include "domain/pass.h"

#include "domain/halo.h"

/* How many particles the CPU works through between two chances for MPI to move its messages on. */
enum { PARTICLES_PER_POLL = 128 * SLICE_PARTICLES };

static bool is_forces(stage_id stage) { return stage == STAGE_FORCES || stage == STAGE_FULL_FORCES; }

/* A streamed pass builds only the lists that it reads. */
static void choose_lists(stage_data *data, stage_id stage) {
  data->skips_lists[TAG_FLUID] = stage == STAGE_WALL_PRESSURE || stage == STAGE_FULL_WALLS || stage == STAGE_WALL_LOAD;
  data->skips_lists[TAG_WALL] = stage == STAGE_GRADIENTS || stage == STAGE_FILTER ||
                                (is_forces(stage) && data->physics.terms & PASSIVE_WALL_TERMS);
}

static void walk_lists(subdomain *local, stage_id stage, uint32_t first, uint32_t end) {
  workspace *space = &local->space;
  stage_data *data = &space->data;
  if (!space->extents.streams_lists) {
    workspace_run(space, QUEUE_MAIN, stage, first, end);
    return;
  }
  choose_lists(data, stage);
  while (first < end) {
    const uint32_t chunk_end = first + MIN(end - first, local->streamed_particles);
    space->device->fill(space->device, &data->buffers.counters->list_rows, 0, sizeof(uint32_t));
    workspace_run(space, QUEUE_MAIN, STAGE_BUILD_LISTS, first, chunk_end);
    workspace_run(space, QUEUE_MAIN, stage, first, chunk_end);
    first = chunk_end;
  }
  data->skips_lists[TAG_FLUID] = data->skips_lists[TAG_WALL] = false;
}

void pass_run_range(subdomain *local, stage_id stage, uint32_t first, uint32_t end) {
  walk_lists(local, stage, first, end);
  if (is_forces(stage) && local->space.data.steers) workspace_run(&local->space, QUEUE_MAIN, STAGE_STEER, first, end);
}

void pass_run_alone(subdomain *local, stage_id stage) { pass_run_range(local, stage, 0, local->space.data.owned); }

/* Works on interior particles from `first` on while messages travel, and returns where it stopped. A host that
 * computes must keep calling MPI, or large messages would stall; it stops as soon as they are through. */
static uint32_t run_meanwhile(subdomain *local, stage_id stage, uint32_t first, uint32_t end) {
  if (!local->space.device->is_host) {
    pass_run_range(local, stage, first, end);
    return end;
  }
  while (first < end && !halo_has_arrived(local)) {
    const uint32_t next = MIN(first + PARTICLES_PER_POLL, end);
    pass_run_range(local, stage, first, next);
    first = next;
  }
  return first;
}

void pass_start(subdomain *local, stage_id stage, record *written) {
  if (local->map.peer_count == 0) {
    pass_run_alone(local, stage);
    return;
  }
  const uint32_t half = local->edge_first / 2 / SLICE_PARTICLES * SLICE_PARTICLES;
  uint32_t done = local->awaited ? run_meanwhile(local, stage, 0, half) : 0;
  halo_finish(local);
  pass_run_range(local, stage, local->edge_first, local->space.data.owned);
  halo_pack(local, written);
  /* Posting waits for the device, which must have its interior to go on with by then. */
  if (local->space.device->is_host) halo_post(local, written);
  done = run_meanwhile(local, stage, done, local->edge_first);
  if (!local->space.device->is_host) halo_post(local, written);
  if (done < local->edge_first) pass_run_range(local, stage, done, local->edge_first);
}

void pass_send_too(subdomain *local, record *written) {
  if (local->map.peer_count == 0) return;
  halo_finish(local);
  halo_pack(local, written);
  halo_post(local, written);
}

void pass_finish(subdomain *local) { halo_finish(local); }
