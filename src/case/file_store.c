#include "case/file_store.h"

#include "base/heap.h"
#include "formats/input_file.h"
#include "formats/mesh/mesh_file.h"
#include "formats/particles/particle_file.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_identities(const void *one, const void *other) { return memcmp(one, other, sizeof(uint64_t[5])); }

static size_t cloud_bytes(const particle_cloud *cloud) {
  const size_t vectors = 1 + !!cloud->velocities + !!cloud->normals, numbers = !!cloud->types + !!cloud->patches;
  const size_t each = (3 * vectors + !!cloud->pressures) * sizeof(double) + numbers * sizeof(int);
  return cloud->count * each + cloud->segments.count * sizeof *cloud->segments.corners;
}

/* UTF-16 is decoded whole, to about half its size. Other text is let go as it is read. */
static size_t decoding_bytes(const input_preview *head) {
  return bytes_are_utf16(head->bytes, head->size) ? head->size + head->size / 2 : 0;
}

static spume_status read_mesh(const char *path, const input_preview *head, memory_use *use, stored_file *file) {
  triangle_mesh triangles;
  TRY(mesh_read(path, &triangles));
  memory_count_scratch(use, decoding_bytes(head) + triangles.count * sizeof *triangles.corners);
  file->meshes[0] = mesh_index(&triangles, use);
  return SPUME_OK;
}

static spume_status read_grid(const char *path, const input_preview *head, memory_use *use, stored_file *file) {
  TRY(height_grid_read(path, &file->grid));
  memory_count_block(use, file->grid.columns * file->grid.rows * sizeof *file->grid.heights);
  memory_count_scratch(use, decoding_bytes(head));
  return SPUME_OK;
}

/* An xyz file stays mapped while it is read. The segments of h5sph are joined through four indices a particle. */
static spume_status read_cloud(const char *path, bool is_scaled, const delimited_layout *layout,
                               const input_preview *head, memory_use *use, stored_file *file) {
  const particle_cloud *cloud = &file->cloud;
  TRY(particle_cloud_read(path, is_scaled, layout, &file->cloud));
  memory_count_block(use, cloud_bytes(cloud));
  if (cloud->segments.count) memory_count_scratch(use, cloud->count * sizeof(int64_t[4]));
  if (!cloud->types) memory_count_scratch(use, decoding_bytes(head) ? decoding_bytes(head) : head->size);
  return SPUME_OK;
}

spume_status file_store_read(file_store *store, const char *path, shape_kind kind, bool is_scaled,
                             const delimited_layout *layout, stored_file **file) {
  input_preview head;
  TRY(input_file_peek(path, UINT64_MAX, &head));
  const stored_file sought = {
      .identity = {head.device, head.inode, kind, kind == SHAPE_PARTICLES && is_scaled, (uintptr_t)layout}};
  stored_file *const *known = tfind(&sought, &store->tree, compare_identities);
  *file = known ? *known : memcpy(heap_allocate(1, sizeof sought), &sought, sizeof sought);
  if (known) return SPUME_OK;
  if (!tsearch(*file, &store->tree, compare_identities)) {
    free(*file);
    return status_fail(SPUME_DOES_NOT_FIT, "the host has no memory left to read %.1000s", path);
  }
  if (kind == SHAPE_PARTICLES) return read_cloud(path, is_scaled, layout, &head, store->use, *file);
  return (kind == SHAPE_MESH ? read_mesh : read_grid)(path, &head, store->use, *file);
}

static indexed_mesh copy_or_take(indexed_mesh *mesh, bool is_still_needed, memory_use *use) {
  if (is_still_needed) return indexed_mesh_copy(mesh, use);
  const indexed_mesh taken = *mesh;
  *mesh = (indexed_mesh){0};
  return taken;
}

indexed_mesh file_store_take_mesh(file_store *store, stored_file *file, bool repaired) {
  size_t *users = file->mesh_users;
  if (users[1] && !file->meshes[1].vertices) {
    file->meshes[1] = copy_or_take(&file->meshes[0], users[0], store->use);
    mesh_repair(&file->meshes[1], store->use);
  }
  return copy_or_take(&file->meshes[repaired], --users[repaired], store->use);
}

void file_store_leave_cloud(file_store *store, stored_file *file) {
  if (--file->cloud_users) return;
  memory_count_free(store->use, cloud_bytes(&file->cloud));
  particle_cloud_release(&file->cloud);
}

/* Only a case that is refused leaves anything here. */
static void release_file(void *stored) {
  stored_file *file = stored;
  for (int form = 0; form < 2; form++) indexed_mesh_release(&file->meshes[form]);
  particle_cloud_release(&file->cloud);
  free(file);
}

void file_store_release(file_store *store) {
  tdestroy(store->tree, release_file);
  store->tree = NULL;
}
