/* The plan as users read it: the lines of a run's log, JSON, and the table of `spume plan`. */
#pragma once

#include "base/log.h"
#include "plan/rank_search.h"

#include <jansson.h>

/* Logs a run's start-up lines: particles, split, lists, memory per particle and cell, what each rank can allocate, its
 * bursts, any warning about --max-device-particles or a poor split, and with --debug bursts the candidates. */
void plan_log(const run_plan *plan);

/* Each shape's particles and volume, and each gauge's bed. Only the first rank need call it. */
void plan_log_shapes(const simulation_case *setup, const case_census *census, log_function *log);

/* A new object with all that `spume plan --json` prints. */
json_t *plan_to_json(const run_plan *plan, const rank_search *search);

/* Prints the plan of the case as a table or as JSON. Fails with SPUME_DOES_NOT_FIT if the case does not fit. */
spume_status plan_command(const char *case_path, const spume_options *options);
