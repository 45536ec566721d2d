/* Shapes from files. They are read to find their bounds, and put on the lattice once its origin is known. A file is
 * read once, however many shapes place it, and is freed when the last of them is on the lattice. */
#pragma once

#include "case/sections/parsed_case.h"
#include "formats/particles/particle_file.h"
#include "formats/terrain/height_grid.h"
#include "geometry/mesh/repair.h"
#include "geometry/shapes/shape.h"

typedef struct {
  uint64_t identity[5]; /* device, inode, and the `kind`, `is_scaled` and `layout` that it was read with */
  height_grid grid;     /* whose heights the first terrain owns */
  bool has_terrain;
  particle_cloud cloud;
  size_t cloud_users;
  indexed_mesh meshes[2]; /* as it is, and repaired */
  size_t mesh_users[2];
} stored_file;

/* Start from zero, with `use` set. */
typedef struct {
  memory_use *use;
  void *tree;
} file_store;

void file_store_release(file_store *store);

typedef struct {
  shape_transform transform;
  file_store *store;
  stored_file *file;
  double units[3];       /* that a particle file states, as in particle_cloud */
  indexed_mesh boundary; /* what a wall takes from h5sph, until it is on the lattice */
} shape_source;

/* Reads the entry's file into a source that has its transform and its store, and sets the shape's bounds. */
spume_status shape_file_read(const shape_entry *entry, const scene_geometry *geometry, shape_source *source,
                             shape_spec *shape);

spume_status shape_file_to_lattice(const shape_entry *entry, scene_geometry *geometry, shape_source *source,
                                   shape_spec *shape);
