#pragma once

#include "case/schema.h"

/* Refuses the first difference between two resolved drafts that a resumed run cannot take. Keys with a derived default
 * come last, so that the message names a cause and not its effect. With `is_mending`, keys that `may_mend` are passed
 * over. */
spume_status draft_compare(const case_draft *now, const case_draft *before, bool is_mending);
