#include "base/heap.h"
#include "base/text.h"
#include "formats/foreign_file.h"
#include "formats/mesh_parts.h"

#include <math.h>
#include <stdlib.h>

/* Nearer than this the origin stays at zero, so that a text file gives the same floats as its binary twin. */
#define FAR_FROM_ZERO 1024

spume_status mesh_add(mesh_builder *builder, const double *first, const double *second, const double *third) {
  triangle_mesh *mesh = builder->mesh;
  if (mesh->count == MAX_TRIANGLES)
    return status_fail(SPUME_BAD_INPUT, "%.1000s: a mesh may have at most %s triangles. Export it more coarsely",
                       builder->name, text_count(MAX_TRIANGLES).text);
  mesh->corners = heap_reserve(mesh->corners, &builder->capacity, mesh->count + 1, sizeof *mesh->corners);
  const double *corners[] = {first, second, third};
  for (int axis = 0; axis < 3; axis++) {
    if (mesh->count == 0 && fabs(first[axis]) > FAR_FROM_ZERO) mesh->origin[axis] = trunc(first[axis]);
    for (int corner = 0; corner < 3; corner++)
      mesh->corners[mesh->count][corner][axis] = (float)(corners[corner][axis] - mesh->origin[axis]);
  }
  mesh->count++;
  return SPUME_OK;
}

void mesh_trim(triangle_mesh *mesh) { mesh->corners = heap_resize(mesh->corners, mesh->count, sizeof *mesh->corners); }

static spume_status parse_text(input_file *file, mesh_builder *builder) {
  TRY(input_file_check_whole(builder->name, file));
  scanner text;
  spume_status status = scanner_open_file(builder->name, file, &text);
  if (status == SPUME_OK) status = stl_find_start(&text) ? stl_parse_text(&text, builder) : obj_parse(&text, builder);
  scanner_close(&text);
  return status;
}

static spume_status parse_file(const char *name, input_file *file, triangle_mesh *mesh) {
  *mesh = (triangle_mesh){0};
  mesh_builder builder = {.name = name, .mesh = mesh};
  spume_status status =
      stl_is_binary(file->bytes, file->size) ? stl_parse_binary(file, &builder) : parse_text(file, &builder);
  if (status == SPUME_OK && mesh->count == 0)
    status = status_fail(SPUME_BAD_INPUT,
                         "%.1000s: there are no triangles in this file. Export the surface as STL or OBJ", name);
  if (status == SPUME_OK)
    mesh_trim(mesh);
  else
    mesh_release(mesh);
  return status;
}

spume_status mesh_parse(const char *name, const char *bytes, size_t size, triangle_mesh *mesh) {
  return parse_file(name, &(input_file){.bytes = bytes, .size = size}, mesh);
}

static spume_status read_known(const char *path, const input_head *head, triangle_mesh *mesh) {
  if (stl_is_binary(head->bytes, head->size)) TRY(stl_check_binary_size(path, head->bytes, head->size));
  input_file file;
  TRY(input_file_open(path, UINT64_MAX, &file));
  const spume_status status = parse_file(path, &file, mesh);
  input_file_close(&file);
  return status;
}

spume_status mesh_read(const char *path, triangle_mesh *mesh) {
  *mesh = (triangle_mesh){0};
  input_head head;
  TRY(input_file_peek(path, UINT64_MAX, &head));
  return read_known(path, &head, mesh) == SPUME_OK ? SPUME_OK : foreign_file_explain(path, &head, WANTED_MESH);
}

void mesh_release(triangle_mesh *mesh) {
  free(mesh->corners);
  *mesh = (triangle_mesh){0};
}
