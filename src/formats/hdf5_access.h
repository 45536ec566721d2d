#pragma once

#include <hdf5.h>

/* A new file access list, for reading without a lock: every rank reads the same file, and Lustre may have no locks. */
hid_t hdf5_access_without_locks(void);
