/* A case beside that of the run which it is to resume. */
#pragma once

#include "case/schema/schema.h"

/* Refuses the first difference between two resolved records that a resumed run cannot take. Keys with a derived default
 * come last, so that the message names a cause and not its effect. With `skips_file_descriptions`, a key that
 * `describes_file` may differ. Each record starts with its simulation_case, for the messages. */
spume_status schema_compare(const key_spec *top_level, const void *now, const void *before,
                            bool skips_file_descriptions);

/* Gives a record that has been read from `group`, but not resolved, the earlier record's value of each key that it
 * leaves to a default and that may not change. */
void schema_inherit_defaults(const key_spec *keys, const config_setting_t *group, void *record, const void *earlier);
