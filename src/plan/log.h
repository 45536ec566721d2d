/* The plan's lines in a run's log, some of which `spume plan` prints too. */
#pragma once

#include "plan/plan.h"

/* Up to this many ranks are listed one by one; more are summarised. */
enum { MAX_LISTED_RANKS = 16 };

/* Logs a run's start-up lines: particles, split, lists, memory per particle and cell, what each rank can allocate, its
 * bursts, any warning about --max-device-particles or a poor split, and with --debug bursts the candidates. */
void plan_log(const simulation_case *setup, const spume_options *options, const case_census *census,
              const run_plan *plan);

/* Parts of that. */
void plan_log_bodies(const simulation_case *setup); /* the floating ones' masses */
void plan_log_overview(const simulation_case *setup, const spume_options *options, const case_census *census,
                       const run_plan *plan);
void plan_log_candidates(const case_census *census, const run_plan *plan);
void plan_log_warnings(const simulation_case *setup, const spume_options *options, const case_census *census,
                       const run_plan *plan);
