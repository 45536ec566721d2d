/* `spume plan`. */
#pragma once

#include "case/options/options.h"

/* Prints the plan of the case as a table or as JSON. Fails with SPUME_DOES_NOT_FIT if the case does not fit. */
spume_status plan_command(const char *case_path, const spume_options *options);
