/* Loading prints nothing, so it keeps its warnings in the case, for case_log_warnings(). */
#pragma once

#include "case/document.h"

/* With the place and the key of a message of document_fail(). */
void case_warn(const case_document *document, simulation_case *setup, const config_setting_t *group, const char *key,
               const char *format, ...) __attribute__((format(printf, 5, 6)));

/* A scale takes the place of the units that a file states, so one that is not their size gets a warning. `units` are
 * `count` sizes, with 0 where none is stated. */
void case_warn_of_scale(const case_document *document, simulation_case *setup, const config_setting_t *group,
                        const char *key, double scale, const double *units, size_t count);
