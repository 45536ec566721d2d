/* The nearest point lies on one face, or where two or three meet. An inside test tells which of those points are real.
 */
#include "geometry/solids/nearest.h"

#include "geometry/solids/faces.h"

#include <stdlib.h>

enum { MOST_THAT_MEET = 16 /* of the nearest faces */ };
static const double FIRST_RADIUS = 0.5, LAST_RADIUS = 1e9;

typedef struct face_foot {
  const solid_face *face;
  double distance;
  vec point, within, normal;
} face_foot;

typedef struct {
  const solid_view *view;
  vec at;
  int sign; /* -1 inside */
  double distance;
  vec normal;
} best_point;

static int compare_feet(const void *one, const void *other) {
  const face_foot *first = one, *second = other;
  if (first->distance != second->distance) return first->distance < second->distance ? -1 : 1;
  return (first->face > second->face) - (first->face < second->face);
}

/* Takes the point if the other side of the surface begins there, at `within`. */
static bool try_point(best_point *best, vec point, vec within, vec normal, double depth) {
  const vec step = vec_minus(best->at, point);
  const double distance = vec_length(step);
  if (!(distance < best->distance)) return true;
  if ((view_holder(best->view, vec_step(within, -best->sign * depth, normal)) != NULL) != (best->sign > 0))
    return false;
  best->distance = distance;
  best->normal = distance > PROBE ? vec_scaled(step, best->sign / distance) : normal;
  return true;
}

/* Returns whether they meet nearer than the best point, though not on the surface. */
static bool try_meeting(best_point *best, const solid_face *const *faces, int count) {
  vec point = best->at, normals[3], sum = {{0}};
  if (!faces_meet(faces, count, &point, normals)) return false;
  for (int f = 0; f < count; f++) sum = vec_plus(sum, normals[f]);
  if (count == 3) { /* the direction that leaves all three faces alike */
    sum = vec_cross(vec_minus(normals[1], normals[0]), vec_minus(normals[2], normals[0]));
    sum = vec_scaled(sum, vec_dot(sum, normals[0]));
  }
  sum = vec_unit(sum);
  return !try_point(best, point, point, sum, PROBE / fmax(vec_dot(sum, normals[0]), 0.02));
}

static void try_faces(best_point *best, nearest_search *search) {
  const face_list *faces = &search->faces;
  face_foot *feet = search->feet = heap_reserve(search->feet, &search->capacity, faces->count, sizeof *feet);
  size_t count = 0, buried = 0;
  for (size_t f = 0; f < faces->count; f++) {
    face_foot *foot = &feet[count];
    foot->face = &faces->items[f];
    foot->point = face_nearest(foot->face, best->at, &foot->normal, &foot->within);
    foot->distance = vec_distance(foot->point, best->at);
    count += foot->distance < best->distance;
  }
  if (count > 1) qsort(feet, count, sizeof *feet, compare_feet);
  for (; buried < count; buried++)
    if (try_point(best, feet[buried].point, feet[buried].within, feet[buried].normal, PROBE)) break;
  for (size_t i = 1; i < MIN(buried, MOST_THAT_MEET); i++)
    for (size_t j = 0; j < i; j++) {
      const solid_face *meeting[3] = {feet[i].face, feet[j].face};
      if (!try_meeting(best, meeting, 2) || meeting[0]->form->is_2d) continue;
      for (size_t k = 0; k < j; k++) meeting[2] = feet[k].face, try_meeting(best, meeting, 3);
    }
}

double view_distance(const solid_view *view, vec at, double reach, nearest_search *search, vec *normal) {
  best_point best = {view, at, view_holder(view, at) ? -1 : 1, INFINITY, vec_axis(2)};
  const double limit = best.sign > 0 ? fmin(reach, LAST_RADIUS) : LAST_RADIUS;
  for (double radius = 0; best.distance > radius && radius < limit;) {
    radius = fmin(fmin(fmax(2 * radius, FIRST_RADIUS), best.distance), limit);
    const zone ball = zone_around(at, radius);
    view_find_faces(view, &ball, &search->faces);
    try_faces(&best, search);
  }
  *normal = best.normal;
  return best.sign > 0 ? fmin(best.distance, reach) : isinf(best.distance) ? 0 : -best.distance;
}

void nearest_release(nearest_search *search) {
  free(search->faces.items);
  free(search->feet);
}
