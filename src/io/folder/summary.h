/* What summary.json says of a run's outcome and warnings. Nothing here is collective. */
#pragma once

#include "io/folder/directory.h"

typedef struct {
  enum { OUTCOME_NONE, OUTCOME_FINISHED, OUTCOME_STOPPED, OUTCOME_FAILED } kind; /* a killed run has none */
  uint64_t steps;
} run_outcome;

/* Of the run in the folder. */
run_outcome summary_read_outcome(const directory *top);

/* Only the first rank has warnings. A new array of {kind, message}: those of the run's `earlier` parts, in such an
 * array or NULL, whose kinds have not come up again, and then those of this process. */
json_t *warnings_json(const json_t *earlier);

/* As json_string(), which refuses what is not UTF-8, as a path may be. Such bytes become question marks. */
json_t *json_any_text(const char *text);
