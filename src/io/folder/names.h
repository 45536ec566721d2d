/* The names of all that Spume writes into a run's folder. folder.c lists those that --overwrite removes. */
#pragma once

#include "io/folder/directory.h"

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
#define FLOWS_FILE "flows.csv"

#define FRAME_LIST_FILE "particles.hdf.series"
#define FRAME_FOLDER "particles"
#define WALLS_FILE "walls.hdf"

#define CHECKPOINT_FOLDER "checkpoints"
#define DAMAGED_SUFFIX ".damaged" /* of a checkpoint that was set aside */

typedef enum { NUMBERED_FRAME, NUMBERED_CHECKPOINT } numbered_kind;

/* frame_00012.hdf, checkpoint_000004000.h5 */
file_name numbered_name(numbered_kind kind, uint64_t number);

/* Whether `name` is a numbered_name() followed by `ending`. `*number` is then its number. */
bool numbered_name_parse(numbered_kind kind, const char *name, const char *ending, uint64_t *number);
