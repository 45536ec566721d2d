/* The only file that knows the commit, so that a new commit compiles nothing else. */
#include "backend/cuda.h"
#include "comm/comm.h"
#include "io/output.h"

#include <spume_commit.h>
#include <stdio.h>
#include <stdlib.h>

const char *spume_version(void) { return SPUME_VERSION; }

const char *spume_build_description(void) {
  static char text[512];
  char *mpi = comm_library();
  snprintf(text, sizeof text, "commit: " SPUME_COMMIT "\nCUDA architectures: %s (%s)\nMPI: %s\nHDF5: %s",
           cuda_built_architectures(), cuda_built_toolkit(), mpi, output_hdf5_version().text);
  free(mpi);
  return text;
}
