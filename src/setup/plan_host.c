/* The host memory that a plan will take. */
#include "geometry/lake.h"
#include "memory/frame_size.h"
#include "setup/plan_parts.h"

/* The program itself, as measured while it loads a case, and once MPI and HDF5 have started. */
enum { LOADING_PROGRAM_BYTES = 14000000, RUNNING_PROGRAM_BYTES = 26000000 };

/* A rank with few particles fills only part of the buffers for output. */
enum { OUTPUT_BYTES_PER_PARTICLE = 128 };

static uint64_t state_bytes(const rank_plan *rank) {
  const memory_layout layout = layout_make(&rank->extents);
  uint64_t bytes = 0;
  for (size_t k = 0; k < layout.count; k++)
    if (layout.buffers[k].is_state) bytes += layout.buffers[k].bytes;
  return bytes;
}

/* The greater of what growing saves, and what a resume or a move of the cuts holds: each particle with its new owner
 * and its list's length, and a second copy of those that leave, which may be all. */
static uint64_t bytes_in_passing(const case_survey *survey, const run_plan *plan, const rank_plan *rank) {
  const uint64_t held = MAX(rank->owned, (survey->fluid + survey->wall) / (uint64_t)plan->ranks);
  const uint64_t each = (plan->ranks > 1 ? 2 : 1) * sizeof(particle) + sizeof(int) + sizeof(uint16_t);
  return MAX(state_bytes(rank), held * each);
}

/* On the CPU, growing and resuming touch only the buffers that hold the state. A move of the cuts holds them all. */
static uint64_t bytes_of_rank(const case_survey *survey, const run_plan *plan, const rank_plan *rank, bool is_on_host) {
  const uint64_t map = rank->extents.lines * (sizeof(grid_line) + sizeof(uint32_t));
  const uint64_t output = MIN(OUTPUT_BUFFER_BYTES, rank->extents.particles * OUTPUT_BYTES_PER_PARTICLE);
  const uint64_t passing = bytes_in_passing(survey, plan, rank);
  if (!is_on_host) return map + (rank->extents.sent + plan_with_room(rank->halo)) * sizeof(record) + output + passing;
  if (plan->ranks > 1) return map + rank->bytes_planned + MAX(output, passing);
  return map + output + MAX(rank->bytes_planned, state_bytes(rank) + passing);
}

static uint64_t bytes_of_run(const spume_options *options, const case_survey *survey, const run_plan *plan) {
  /* The survey's four, and the work and weights of the cuts. */
  const uint64_t counts = 6 * sizeof(uint64_t) * (uint64_t)grid_line_count(&survey->grid);
  uint64_t greatest = 0;
  for (const rank_plan *rank = plan->per_rank; rank < plan->per_rank + plan->ranks; rank++) {
    const uint64_t bytes = bytes_of_rank(survey, plan, rank, plan->is_on_host || options->backend == BACKEND_CPU);
    greatest = MAX(greatest, bytes);
  }
  return counts + STAGING_PARTICLES * sizeof(particle) + greatest;
}

memory_use plan_geometry_memory(const scene_geometry *geometry) {
  memory_use use = geometry->file_memory;
  for (const shape_spec *shape = geometry->shapes; shape < geometry->shapes + geometry->shape_count; shape++) {
    if (!shape->lake) continue;
    memory_borrow(&use, lake_memory(shape->lake).peak);
    memory_take(&use, lake_memory(shape->lake).held);
  }
  return use;
}

uint64_t plan_host_bytes(const simulation_case *setup, const spume_options *options, const case_survey *survey,
                         const run_plan *plan) {
  memory_use use = plan_geometry_memory(&setup->geometry);
  memory_borrow(&use, RUNNING_PROGRAM_BYTES - LOADING_PROGRAM_BYTES + bytes_of_run(options, survey, plan));
  return LOADING_PROGRAM_BYTES + use.peak;
}
