#include "formats/particle_cloud.h"

#include "formats/foreign_file.h"
#include "formats/h5sph.h"

#include <stdlib.h>
#include <string.h>

static spume_status read_text(const char *path, bool is_scaled, const delimited_layout *layout, particle_cloud *cloud) {
  input_file file;
  TRY(input_file_open(path, UINT64_MAX, &file));
  spume_status status = input_file_check_whole(path, &file);
  if (status == SPUME_OK) status = particle_cloud_parse(path, file.bytes, file.size, is_scaled, layout, cloud);
  input_file_close(&file);
  return status;
}

spume_status particle_cloud_read(const char *path, bool is_scaled, const delimited_layout *layout,
                                 particle_cloud *cloud) {
  *cloud = (particle_cloud){0};
  input_head head;
  TRY(input_file_peek(path, UINT64_MAX, &head));
  if (strncmp(head.bytes, "\x89HDF", 4) == 0) return h5sph_read(path, head.size - head.hole_bytes, cloud);
  return read_text(path, is_scaled, layout, cloud) == SPUME_OK ? SPUME_OK
                                                               : foreign_file_explain(path, &head, WANTED_PARTICLES);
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
