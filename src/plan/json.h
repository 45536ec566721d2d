/* The plan as JSON, for `spume plan --json` and summary.json. */
#pragma once

#include "plan/rank_search.h"

#include <jansson.h>

/* A new object with all that `spume plan --json` prints. */
json_t *plan_to_json(const simulation_case *setup, const spume_options *options, const case_census *census,
                     const run_plan *plan, const rank_search *search);
