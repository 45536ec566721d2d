/* A run's folder: the names in it, choosing it, taking it for this run alone, and clearing an earlier run out of it. */
#pragma once

#include "case/case.h"
#include "io/folder/directory.h"

/* All that Spume writes there. is_output() must know each name, so that --overwrite removes the file. */
#define SUMMARY_FILE "summary.json"
#define CASE_FILE "case.cfg"
#define SPARE_CASE_FILE "case.resolved.cfg" /* when CASE_FILE is the run's input */
#define CASE_JSON_FILE "case.json"
#define SPARE_CASE_JSON_FILE "case.resolved.json" /* when CASE_JSON_FILE is a user's */
#define RESUME_FILE "resume.json"
#define LOG_FILE "log.txt"
#define LOCK_FILE ".spume.lock"

#define GAUGES_FILE "gauges.csv"
#define PROBES_FILE "probes.csv"
#define FORCES_FILE "forces.csv"
#define ENERGY_FILE "energy.csv"
#define BODIES_FILE "bodies.csv"
#define JOINTS_FILE "joints.csv"
#define FLOWS_FILE "flows.csv"

#define FRAME_LIST_FILE "particles.hdf.series"
#define LINE_LIST_FILE "lines.vtp.series"
#define FRAME_FOLDER "particles"
#define WALLS_FILE "walls.hdf"

#define CHECKPOINT_FOLDER "checkpoints"
#define DAMAGED_SUFFIX ".damaged" /* of a checkpoint that was set aside */

typedef enum { NUMBERED_FRAME, NUMBERED_LINES, NUMBERED_CHECKPOINT } numbered_kind;

/* frame_00012.hdf, lines_00012.vtp, checkpoint_000004000.h5 */
file_name numbered_name(numbered_kind kind, uint64_t number);

/* Whether `name` is a numbered_name() followed by `ending`. `*number` is then its number. */
bool numbered_name_parse(numbered_kind kind, const char *name, const char *ending, uint64_t *number);

typedef struct {
  enum { OUTCOME_NONE, OUTCOME_FINISHED, OUTCOME_STOPPED, OUTCOME_FAILED } kind; /* a killed run has none */
  uint64_t steps;
} run_outcome;

/* What summary.json says of the run in the folder. */
run_outcome folder_read_outcome(const directory *top);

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
