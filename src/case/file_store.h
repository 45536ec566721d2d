/* The contents of the files that shapes name. Each is read once, however many shapes place it, and is freed when the
 * last of them has been laid on the lattice. */
#pragma once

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

/* Reads the file for a mesh, a terrain or particles, unless the store has it. `is_scaled` and `layout` are as for
 * particle_cloud_read(). */
spume_status file_store_read(file_store *store, const char *path, shape_kind kind, bool is_scaled,
                             const delimited_layout *layout, stored_file **file);

/* For each of the users that were counted in the file: a mesh of its own, and an end to its use of the cloud. */
indexed_mesh file_store_take_mesh(file_store *store, stored_file *file, bool repaired);
void file_store_leave_cloud(file_store *store, stored_file *file);

void file_store_release(file_store *store);
