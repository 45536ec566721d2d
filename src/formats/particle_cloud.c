#include "formats/particle_cloud.h"

#include "base/input_file.h"
#include "formats/h5sph.h"

#include <stdlib.h>
#include <string.h>

spume_status particle_cloud_read(const char *path, bool is_scaled, particle_cloud *cloud) {
  *cloud = (particle_cloud){0};
  input_file file;
  TRY(input_file_open(path, UINT64_MAX, &file));
  const spume_status status = strncmp(file.bytes, "\x89HDF", 4) == 0
                                  ? h5sph_read(path, file.size, cloud)
                                  : particle_cloud_parse(path, file.bytes, file.size, is_scaled, cloud);
  input_file_close(&file);
  return status;
}

void particle_cloud_release(particle_cloud *cloud) {
  free(cloud->positions);
  free(cloud->velocities);
  free(cloud->pressures);
  free(cloud->types);
  free(cloud->normals);
  free(cloud->patches);
  mesh_release(&cloud->segments);
  *cloud = (particle_cloud){0};
}
