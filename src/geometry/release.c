#include "geometry/cloud.h"
#include "geometry/lake.h"
#include "geometry/mesh.h"
#include "geometry/terrain.h"

#include <stdlib.h>

void shape_release(shape_spec *shape) {
  free(shape->name);
  free(shape->level_key);
  for (int a = 0; a < 3; a++) free(shape->varying_velocity[a]);
  free(shape->pressure);
  free(shape->where);
  lattice_mesh_release(shape->mesh);
  terrain_release(shape->terrain);
  lake_release(shape->lake);
  lattice_cloud_release(shape->cloud);
  *shape = (shape_spec){0};
}
