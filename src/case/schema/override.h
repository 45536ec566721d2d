/* Applies --set, and the flags that stand for keys, to the tree of settings. */
#pragma once

#include "case/options/options.h"
#include "case/schema/schema.h"

/* The override's flag must outlive the document. */
spume_status schema_override(case_document *document, const key_spec *top_level, const case_override *override);
