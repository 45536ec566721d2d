/* What a run's folder remembers, so that a resume needs nothing else. No call here is collective, or needs MPI. */
#pragma once

#include "case/case.h"
#include "io/folder/directory.h"

/* Fills options->earlier from the run that options->resume names, if any, and the options that were not given. With no
 * case of its own, the command takes that run's, and fails if there is none. */
spume_status resume_settings_load(spume_options *options, bool has_case);

spume_status resume_settings_write(const directory *top, const simulation_case *setup, const spume_options *options);
