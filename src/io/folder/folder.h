/* Choosing a run's folder, taking it for this run alone, and clearing an earlier run out of it. */
#pragma once

#include "case/case.h"
#include "io/folder/directory.h"

typedef struct {
  directory top, frames; /* open on every rank */
  directory checkpoints; /* likewise, after folder_open_checkpoints() */
  int lock;              /* on rank 0; else -1 */
  /* On rank 0: where the resolved case and its JSON go. They take the spare names where a user's file has the usual. */
  const char *case_file, *json_file;
  bool holds_output; /* an earlier run's files were in it when it was taken */
} run_folder;

bool resume_is_automatic(const spume_options *options); /* --resume auto */

void folder_path_trim(char *path); /* removes final slashes */

/* Collective. Locks the folder of a new run, which starts from `checkpoint` unless that is empty, and refuses one whose
 * files the run may not replace. Changes none of them. Call folder_release() even after a failure. */
spume_status folder_claim(const simulation_case *setup, const spume_options *options, const char *checkpoint,
                          run_folder *folder);

/* Collective. As folder_claim(), for the folder of a run that is to go on. */
spume_status folder_reclaim(const simulation_case *setup, const char *path, run_folder *folder);

/* On rank 0, after folder_claim(). Leaves none of Spume's files in the folder. */
spume_status folder_clear(run_folder *folder);

/* On rank 0, after folder_reclaim(). Removes the earlier run's summary, and the partial files that it left. */
spume_status folder_tidy(run_folder *folder);

/* Collective. Makes the folder of checkpoints if there is none. */
spume_status folder_open_checkpoints(run_folder *folder);

/* Frees disk space that was set aside at the start, so that a run which fills the disk can still say how it ended. */
void folder_free_spare_space(const run_folder *folder);

void folder_release(run_folder *folder);
