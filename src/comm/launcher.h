/* What mpirun or srun says of this process, in its environment. Nothing here needs MPI to be running. */
#pragma once

#include "base/status.h"

/* The rank that a launcher offers to MPI, or NULL. */
const char *launcher_rank(void);

/* The process's number on its node: 0 without a launcher, and -1 if the launcher does not say. */
int launcher_node_rank(void);

/* Calls `start`, which starts MPI, in an environment that suits the launcher or the lack of one. */
void launcher_start_mpi(void (*start)(void));

/* For a process whose MPI world has no other. Fails if it was started as one of several. */
spume_status launcher_check_alone(const char *mpi_library);
