/* The checkpoints in a folder, known by the steps in their names: which to resume, and which to remove. */
#pragma once

#include "io/checkpoint/file.h"

/* Collective, unlike the rest. Finds what options->resume names and verifies all of it, falling back with a warning
 * from a damaged checkpoint to the one before. Refuses a case that differs from the stored one in physics or geometry.
 * Changes nothing on disk. `*reader` is NULL if the run is to start from the beginning. */
spume_status checkpoint_open(const simulation_case *setup, const spume_options *options, checkpoint_reader **reader,
                             run_progress *progress);

/* The one that options->resume names, or the newest there, unopened. Its path is empty if there is none, and its
 * `run_folder` if it is kept outside its run's. `*count` is of the checkpoints in its folder. */
spume_status checkpoint_locate(const spume_options *options, checkpoint_choice *newest, size_t *count);

/* Removes all but the newest `keep` (0: keeps all), and step 0 with `keeps_packing`. One that will not go is worth only
 * a warning. */
void checkpoint_prune(const directory *place, int keep, bool keeps_packing);

/* Refuses, without --overwrite, to go back past a checkpoint that is not known to be damaged. */
spume_status checkpoint_check_later(const directory *place, const checkpoint_choice *choice,
                                    const spume_options *options);

/* Sets the damaged ones aside, and removes the other later ones. */
spume_status checkpoint_drop_later(const directory *place, const checkpoint_choice *choice);
