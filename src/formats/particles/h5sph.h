/* The particle files of Crixus, which are HDF5. */
#pragma once

#include "formats/particles/particle_cloud.h"

/* Fills `cloud`, which starts as zeros. Release it whether or not this succeeds. */
spume_status h5sph_read(const char *path, size_t file_bytes, particle_cloud *cloud);
