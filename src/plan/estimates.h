/* What a run takes beside device memory: host memory, steps and disk space. */
#pragma once

#include "plan/plan.h"

typedef struct {
  /* What a node holds of meshes, terrain, particle files and lakes, and the most that making them takes. */
  memory_use geometry;
  uint64_t host_bytes;         /* of the greatest rank at its peak, less what CUDA takes for itself */
  uint64_t further_host_bytes; /* what each rank after a node's first adds, as it shares the geometry */
  /* From t = 0 to the end time. The step is that of fluid at rest; any flow shortens it, unless it is fixed. */
  double max_dt;
  uint64_t min_steps, frames;
  uint64_t frame_bytes, checkpoint_bytes; /* of each, before any compression */
} run_estimates;

run_estimates plan_estimates(const run_plan *plan);
