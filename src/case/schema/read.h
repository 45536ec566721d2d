/* From the tree of settings to records, as the tables direct. */
#pragma once

#include "case/schema/schema.h"

/* Fills a zeroed record, checking each key by itself. `dimensions` is the record's field for that key, which comes
 * before any vector. The keys of another scheme are passed over. Release the record with schema_release() whether or
 * not this succeeds. */
spume_status schema_read(case_document *document, const key_spec *top_level, const int *dimensions, scheme_kind scheme,
                         void *record);
