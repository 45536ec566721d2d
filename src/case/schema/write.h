/* From a resolved record to the text of a case file, and from that to JSON. */
#pragma once

#include "case/schema/schema.h"

#include <stdio.h>

/* `*text` is a new string, to be freed even after a failure. Fails if a value that was worked out is past its key's
 * range, since the text would then not load. */
spume_status schema_write(const key_spec *top_level, const void *record, const physics_model *model, char **text);

/* A key's value, as that text has it. For a list, `record` is the one entry to write. */
void schema_write_value(FILE *output, const key_spec *key, const void *record, const physics_model *model);

#define RESOLVED_JSON_HEADING "{\n  \"written_by\": \"spume\","

/* A new string with the keys and values of such a text, after RESOLVED_JSON_HEADING. NULL if memory runs out. */
char *schema_write_json(const key_spec *top_level, const case_document *resolved);
