/* What the case of a run that goes on takes over from the earlier run. case.h declares the rest. */
#pragma once

#include "case/document.h"

/* Gives the document the earlier run's end time, unless a flag or an edit of the file has set another since.
 * `*file_end` is what the next resumption needs to tell that. */
spume_status continuing_end_time(case_document *document, const earlier_run *earlier, double *file_end);

/* Gives a record that has been read, but not resolved, the earlier record's value of each key that it leaves to be
 * worked out. The spacing and the keys of output are left alone. */
void continuing_defaults(const key_spec *keys, void *record, const void *earlier);
