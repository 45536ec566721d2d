/* Communicators, for the transfers and for a caller that has its own. */
#pragma once

#include "base/status.h"

#include <mpi.h>

/* Its rank order is that of comm_rank(). */
MPI_Comm comm_world(void);

/* As comm_start(), on a copy of `parent`. MPI must be running. A refusal needs no other rank. */
spume_status comm_start_on(MPI_Comm parent);
