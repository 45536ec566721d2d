/* For a program that has started MPI itself. This is the only header that needs mpi.h. */
#ifndef SPUME_COMMUNICATOR_H
#define SPUME_COMMUNICATOR_H

#include "spume/simulation.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* As spume_case_load(), collective over the ranks of `communicator`, while no simulation is open. One rank of each node
 * reads the meshes, terrain and particle files, and the others share its copy. The case outlives the communicator, and
 * may be opened on any. */
spume_status spume_case_load_on(const char *path, const spume_options *options, MPI_Comm communicator,
                                spume_case **loaded);

/* As spume_open(), collective over the ranks of `communicator`. Spume works on a copy of it, which spume_close() frees.
 * MPI must run with at least MPI_THREAD_FUNNELED, and its caller finalises it. */
spume_status spume_open_on(spume_case *loaded, MPI_Comm communicator, spume_simulation **opened);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
