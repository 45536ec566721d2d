/* A run's warnings, as summary.json lists them. Only the first rank has any. */
#pragma once

#include <jansson.h>

/* A new array of {kind, message}: those of the run's `earlier` parts, in such an array or NULL, whose kinds have not
 * come up again, and then those of this process. */
json_t *warnings_json(const json_t *earlier);

/* As json_string(), which refuses what is not UTF-8, as a path may be. Such bytes become question marks. */
json_t *json_any_text(const char *text);
