/* What a run takes beside device memory: host memory, steps and disk space. */
#pragma once

#include "plan/plan.h"

/* What every rank holds of meshes, terrain, particle files and lakes, and the most that making them takes. */
memory_use plan_geometry_memory(const scene_geometry *geometry);

/* An estimate of the greatest rank's host memory at its peak, less what CUDA takes for itself. */
uint64_t plan_host_bytes(const simulation_case *setup, const spume_options *options, const case_census *census,
                         const run_plan *plan);

/* Before any compression. */
uint64_t plan_frame_bytes(const simulation_case *setup, const case_census *census);

/* From t = 0 to the end time. The step is that of fluid at rest; any flow shortens it, unless it is fixed. */
typedef struct {
  double max_dt;
  uint64_t min_steps, frames, checkpoint_bytes;
} run_length;

run_length plan_length(const simulation_case *setup, const spume_options *options, const case_census *census);
