#include "formats/mesh/triangles.h"

#include "base/heap.h"
#include "base/text.h"
#include "base/vector.h"
#include "formats/input_file.h"

#include <math.h>
#include <stdlib.h>

/* Nearer than this the origin stays at zero, so that a text file gives the same floats as its binary twin. */
#define FAR_FROM_ZERO 1024

spume_status mesh_add(mesh_builder *builder, const double *first, const double *second, const double *third) {
  triangle_mesh *mesh = builder->mesh;
  if (mesh->count == MAX_TRIANGLES)
    return REFUSE_FILE(builder->name, "a mesh may have at most %s triangles. Export it more coarsely",
                       text_count(MAX_TRIANGLES).text);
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

void mesh_release(triangle_mesh *mesh) {
  free(mesh->corners);
  *mesh = (triangle_mesh){0};
}

/* A polygon is cut into triangles by clipping its ears (Meisters 1975), in time quadratic in its corners. */
typedef struct face_corner {
  const double *vertex;
  double x, y; /* in a view from which the face runs anticlockwise */
  struct face_corner *before, *after;
  bool is_ear;
} face_corner;

/* Looks along the axis that is nearest to the face's normal. */
static void face_flatten(face_corner *corners, size_t count) {
  double normal[3] = {0}, part[3];
  for (size_t index = 1; index + 1 < count; index++) {
    triangle_normal(corners->vertex, corners[index].vertex, corners[index + 1].vertex, part);
    for (int axis = 0; axis < 3; axis++) normal[axis] += part[axis];
  }
  int along = 0;
  for (int axis = 1; axis < 3; axis++)
    if (fabs(normal[axis]) > fabs(normal[along])) along = axis;
  for (size_t index = 0; index < count; index++) {
    corners[index].x = corners[index].vertex[(along + 1) % 3];
    corners[index].y = corners[index].vertex[(along + 2) % 3] * copysign(1, normal[along]);
  }
}

/* Twice the area, and positive for a left turn. */
static double signed_area(const face_corner *from, const face_corner *by, const face_corner *to) {
  return (by->x - from->x) * (to->y - from->y) - (by->y - from->y) * (to->x - from->x);
}

static bool coincide(const face_corner *one, const face_corner *other) {
  return one->x == other->x && one->y == other->y;
}

/* A face with a hole visits the ends of the bridge to it twice, so a copy of the ear's own corner is no obstacle. */
static bool is_ear(const face_corner *tip) {
  const face_corner *before = tip->before, *after = tip->after;
  if (signed_area(before, tip, after) <= 0) return false;
  for (const face_corner *other = after->after; other != before; other = other->after)
    if (signed_area(after, before, other) >= 0 && signed_area(before, tip, other) >= 0 &&
        signed_area(tip, after, other) >= 0 && !coincide(other, before) && !coincide(other, tip) &&
        !coincide(other, after))
      return false;
  return true;
}

/* A face that has no area or crosses itself may have no ear. Any corner then keeps its outline, and the mesh closed. */
static face_corner *ear_find(face_corner *start) {
  face_corner *corner = start;
  while (!corner->is_ear && (corner = corner->after) != start) continue;
  return corner;
}

static spume_status ears_clip(mesh_builder *builder, face_corner *corners, size_t count) {
  for (size_t index = 0; index < count; index++) corners[index].is_ear = is_ear(&corners[index]);
  face_corner *tip = corners->after;
  for (; count > 3; count--, tip = tip->after) {
    tip = ear_find(tip);
    TRY(mesh_add(builder, tip->before->vertex, tip->vertex, tip->after->vertex));
    tip->before->after = tip->after;
    tip->after->before = tip->before;
    tip->before->is_ear = is_ear(tip->before);
    tip->after->is_ear = is_ear(tip->after);
  }
  return mesh_add(builder, tip->before->vertex, tip->vertex, tip->after->vertex);
}

spume_status mesh_add_face(mesh_builder *builder, const double *vertices, const size_t *indices, size_t count) {
  if (count == 3)
    return mesh_add(builder, vertices + 3 * indices[0], vertices + 3 * indices[1], vertices + 3 * indices[2]);
  face_corner *corners = heap_allocate(count, sizeof *corners);
  for (size_t index = 0; index < count; index++)
    corners[index] = (face_corner){.vertex = vertices + 3 * indices[index],
                                   .before = &corners[index > 0 ? index - 1 : count - 1],
                                   .after = &corners[index + 1 < count ? index + 1 : 0]};
  face_flatten(corners, count);
  const spume_status status = ears_clip(builder, corners, count);
  free(corners);
  return status;
}
