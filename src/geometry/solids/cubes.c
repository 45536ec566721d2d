#include "geometry/solids/cubes.h"

#include "geometry/shapes/cloud.h"

/* The first point from `from` on that is not before a height in a column, in the order of the cloud. */
static size_t skip_to(const lattice_cloud *cloud, size_t from, int64_t i, int64_t j, double z) {
  for (size_t left = cloud->count - from; left > 0;) {
    const double *at = cloud->points[from + left / 2].at;
    const int64_t ahead[2] = {i - cloud_nearest_site(at[0]), j - cloud_nearest_site(at[1])};
    if (ahead[0] ? ahead[0] > 0 : ahead[1] ? ahead[1] > 0 : at[2] < z)
      from += left / 2 + 1, left -= left / 2 + 1;
    else
      left /= 2;
  }
  return from;
}

bool cubes_visit(const solid_form *form, const extent *box, cube_visitor *visit, void *context) {
  const lattice_cloud *cloud = form->spec->cloud;
  const extent near = extent_grown(*box, form->radius);
  const int64_t first_j = cloud_nearest_site(near.low.at[1]), last_j = cloud_nearest_site(near.high.at[1]),
                last_i = cloud_nearest_site(near.high.at[0]);
  solid_form cube = *form;
  cube.kind = FORM_BOX;
  for (size_t p = skip_to(cloud, 0, cloud_nearest_site(near.low.at[0]), first_j, near.low.at[2]); p < cloud->count;) {
    cube.center = vec_of(cloud->points[p].at);
    const int64_t i = cloud_nearest_site(cube.center.at[0]), j = cloud_nearest_site(cube.center.at[1]);
    if (i > last_i) break;
    if (j < first_j || j > last_j) {
      p = skip_to(cloud, p, i + (j > last_j), first_j, near.low.at[2]);
    } else if (cube.center.at[2] < near.low.at[2] || cube.center.at[2] > near.high.at[2]) {
      p = skip_to(cloud, p, i, j + (cube.center.at[2] > near.high.at[2]), near.low.at[2]);
    } else {
      if (extent_holds(&near, cube.center) && !visit(context, &cube)) return false;
      p++;
    }
  }
  return true;
}

static bool is_clear_of(void *area, const solid_form *cube) { return analytic_side(cube, area) == OUTSIDE; }

zone_side cubes_side(const solid_form *form, const zone *area) {
  zone copy = *area;
  const extent box = zone_extent(area);
  return cubes_visit(form, &box, is_clear_of, &copy) ? OUTSIDE : ACROSS;
}

typedef struct {
  const solid_form *form;
  const zone *area;
  face_list *list;
  size_t first;
} face_search;

/* Cubes on a lattice share their planes. Each is kept once, as a side of the nearest cube. */
static bool merges(const face_search *search, const solid_face *face, size_t end) {
  for (solid_face *other = search->list->items + search->first; other < search->list->items + end; other++) {
    if (other->sign != face->sign || fabs(other->offset - face->offset) > TIE ||
        vec_dot(other->normal, face->normal) < 0.5)
      continue;
    if (vec_distance(face->middle, search->area->center) < vec_distance(other->middle, search->area->center))
      *other = *face;
    return true;
  }
  return false;
}

static bool add_cube(void *context, const solid_form *cube) {
  const face_search *search = context;
  face_list *list = search->list;
  size_t kept = list->count;
  analytic_add_faces(cube, search->area, list);
  for (size_t f = kept; f < list->count; f++) {
    list->items[f].form = search->form;
    if (!merges(search, &list->items[f], kept)) list->items[kept++] = list->items[f];
  }
  list->count = kept;
  return !face_list_is_full(list);
}

void cubes_add_faces(const solid_form *form, const zone *area, face_list *list) {
  const extent box = zone_extent(area);
  if (!list->only_curved) cubes_visit(form, &box, add_cube, &(face_search){form, area, list, list->count});
}
