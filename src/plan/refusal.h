/* Refusing a case that does not fit, with what would make it fit. Nothing here is collective. */
#pragma once

#include "plan/rank_search.h"

/* Fails with SPUME_DOES_NOT_FIT: what is needed and available, the largest buffers, and remedies with numbers. */
spume_status plan_refuse(const run_plan *plan, const rank_search *search);

/* After census_start(): fails with SPUME_DOES_NOT_FIT if the case would be slow to count and plan, and plainly could
 * not fit on `ranks` with `free_bytes` each. It then sets `*least` to the fewest ranks that might do, or 0. */
spume_status plan_check_roughly(const simulation_case *setup, const spume_options *options, const case_census *census,
                                int ranks, uint64_t free_bytes, int *least);
