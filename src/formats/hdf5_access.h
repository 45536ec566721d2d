#pragma once

#include <hdf5.h>
#include <stdbool.h>
#include <stdlib.h>

/* A new file access list, for reading without a lock: every rank reads the same file, and Lustre may have no locks. */
static inline hid_t hdf5_access_without_locks(void) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
  H5Pset_file_locking(access, false, true);
#else
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0); /* these releases have only this, and read it at each opening */
#endif
  return access;
}
