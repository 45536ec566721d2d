/* A model of a step's time on many GPUs, from each rank's planned work and halo. docs/scaling.md has the formulas. */
#pragma once

#include "plan/plan.h"

typedef struct {
  double step_seconds; /* of the slowest rank, with a step's share of the rebuilds and rebalances */
  double efficiency;   /* against one GPU that held the whole case */
  double efficiency_without_overlap;
} efficiency_model;

/* About how many steps a rebalance takes. It rests on counts alone, so it is the same on every rank and in every run.
 */
double efficiency_rebalance_steps(const run_plan *plan);

/* With the assumptions of the plan's options. */
efficiency_model efficiency_expected(const run_plan *plan);
