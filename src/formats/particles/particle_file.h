/* Reads particles from xyz text, or from h5sph as Crixus writes it. */
#pragma once

#include "formats/input_file.h"
#include "formats/particles/particle_cloud.h"
#include "formats/text/layout.h"

/* Tells the format from the content, and needs no MPI. A failure names the file and leaves `cloud` empty.
 * Stated units are converted to SI, but not those of positions if the case scales them. `layout` may be NULL. */
spume_status particle_cloud_read(const char *path, bool is_scaled, const delimited_layout *layout,
                                 particle_cloud *cloud);

/* The same, for xyz alone. */
spume_status particle_cloud_parse(input_file *file, bool is_scaled, const delimited_layout *layout,
                                  particle_cloud *cloud);

void particle_cloud_release(particle_cloud *cloud);
