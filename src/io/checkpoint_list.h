/* The checkpoints in a folder, known by the steps in their names. No call here is collective. */
#pragma once

#include "case/options.h"
#include "io/directory.h"

typedef struct {
  size_t count;
  uint64_t *steps; /* newest first; free() it, after a failure too */
} checkpoint_list;

spume_status checkpoint_list_read(const directory *place, checkpoint_list *list);

/* Removes all but the newest `keep` (0: keeps all), and step 0 with `keeps_packing`. One that will not go is worth only
 * a warning. */
void checkpoint_list_prune(const directory *place, int keep, bool keeps_packing);

/* The checkpoint that a run goes on from. */
typedef struct {
  file_name name;
  uint64_t step;
  uint64_t damaged_through;  /* the later ones up to this step were found damaged; 0 if none was */
  char run_folder[PATH_MAX]; /* its own run's folder if the output continues there; else empty */
} checkpoint_choice;

/* Refuses, without --overwrite, to go back past a checkpoint that is not known to be damaged. */
spume_status checkpoint_list_check_later(const directory *place, const checkpoint_choice *choice,
                                         const spume_options *options);

/* Sets the damaged ones aside, and removes the other later ones. */
spume_status checkpoint_list_drop_later(const directory *place, const checkpoint_choice *choice);
