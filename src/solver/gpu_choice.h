/* Which of its visible GPUs a rank takes. */
#pragma once

#include "case/options/options.h"

#include <sched.h>

/* If CUDA_VISIBLE_DEVICES lists several MIG instances, leaves only this rank's in it, as a process may see only the
 * first. `turn` is the rank's number on its node, or negative if that is not known yet. Only the first call that knows
 * it counts, and it must come before CUDA starts, which a CUDA-aware MPI does as it starts itself. Not collective. */
void gpu_narrow_to_instance(const spume_options *options, int turn);

typedef struct {
  int ordinal;
  bool is_list_shared; /* all ranks of the node see the same GPUs */
} gpu_choice;

/* Collective. */
spume_status gpu_choose(const spume_options *options, const char *host, const cpu_set_t *cores, int gpus,
                        gpu_choice *choice);
