/* What the MPI library says of itself. */
#include "base/heap.h"
#include "comm/comm.h"

#include <mpi.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

comm_phase comm_mpi_phase(void) {
  int has_started, has_ended;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_ended ? COMM_ENDED : has_started ? COMM_RUNNING : COMM_NOT_STARTED;
}

char *comm_library(void) {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(text, &length);
  text[strcspn(text, ",\n")] = '\0';
  const char *label = strstr(text, " Version:"); /* MPICH prints a table */
  if (!label) return heap_copy_text(text);
  const char *version = strchr(label, ':') + 1;
  return heap_format("%.*s %s", (int)(label - text), text, version + strspn(version, " \t"));
}

bool comm_is_cuda_aware(void) {
#if MPI_H_HAS_CUDA_QUERY || (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support();
#else
  return false;
#endif
}
