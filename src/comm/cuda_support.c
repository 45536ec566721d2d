/* What each MPI library says of its support for device pointers. */
#include "comm/comm.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if defined(CRAY_MPICH_VERSION) || defined(MVAPICH2_VERSION)
/* These take device pointers only if the user has asked for it. */
bool comm_is_cuda_aware(void) {
#ifdef CRAY_MPICH_VERSION
  const char *setting = getenv("MPICH_GPU_SUPPORT_ENABLED");
#else
  const char *setting = getenv("MV2_USE_CUDA");
#endif
  return setting && strcmp(setting, "1") == 0;
}
#elif defined(MPIX_GPU_SUPPORT_CUDA)
/* Not MPIX_Query_cuda_support(), which fails an assertion in some releases of MPICH. */
bool comm_is_cuda_aware(void) {
  int is_supported = false;
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported);
  return is_supported;
}
#elif MPIX_CUDA_AWARE_SUPPORT && OMPI_MAJOR_VERSION < 5
/* Its query tells only how it was built, and a site may have turned the support off. */
bool comm_is_cuda_aware(void) {
  int provided, index, count;
  bool is_enabled = false;
  MPI_T_cvar_handle handle;
  MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided);
  if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) == MPI_SUCCESS) {
    MPI_T_cvar_read(handle, &is_enabled);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return is_enabled && MPIX_Query_cuda_support();
}
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
bool comm_is_cuda_aware(void) { return MPIX_Query_cuda_support(); }
#else
bool comm_is_cuda_aware(void) { return false; }
#endif
