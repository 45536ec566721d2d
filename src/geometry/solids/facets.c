#include "geometry/solids/facets.h"

#include "geometry/mesh/lattice_mesh.h"

enum { MOST_FOR_A_SIDE = 256 /* facets that are tested before a zone is taken to lie across the surface */ };

vec facet_nearest(const double *const corners[3], vec at) {
  vec normal, nearest = at;
  triangle_normal(corners[0], corners[1], corners[2], normal.at);
  double least = INFINITY;
  for (int c = 0; c < 3; c++) {
    const vec from = vec_of(corners[c]), along = vec_minus(vec_of(corners[(c + 1) % 3]), from),
              offset = vec_minus(at, from);
    if (vec_dot(vec_cross(along, offset), normal) >= 0) continue;
    const double fraction = vec_dot(offset, along) / vec_dot(along, along);
    const vec point = vec_step(from, MAX(MIN(fraction, 1), 0), along), step = vec_minus(at, point);
    if (vec_dot(step, step) < least) least = vec_dot(step, step), nearest = point;
  }
  if (least < INFINITY) return nearest;
  return vec_step(at, -vec_dot(vec_minus(at, vec_of(corners[0])), normal) / vec_dot(normal, normal), normal);
}

typedef struct {
  const solid_form *form;
  zone area;
  bvh_box box;
  face_list *list; /* NULL to stop at the first facet */
  size_t patience; /* it also stops after testing this many */
  bool has_stopped;
} facet_search;

static void test_facet(void *context, const double *corners[3], uint32_t body) {
  facet_search *search = context;
  const solid_form *form = search->form;
  const zone *area = &search->area;
  vec normal;
  triangle_normal(corners[0], corners[1], corners[2], normal.at);
  const int above = (corners[0][1] > 0) + (corners[1][1] > 0) + (corners[2][1] > 0);
  const bool is_in_section = !form->is_2d || form->kind == FORM_SHEET || above % 3;
  normal = vec_unit(normal);
  const double offset = vec_dot(normal, vec_of(corners[0]));
  const bool meets = is_in_section && vec_dot(normal, normal) > 0 &&
                     fabs(vec_dot(normal, area->center) - offset) <= zone_reach(area, normal) &&
                     vec_distance(facet_nearest(corners, area->center), area->center) <= area->radius;
  if (meets && search->list) {
    solid_face *face = face_list_add(search->list, form, FACE_FACET, form->spec->mesh->weights[body]);
    face->normal = normal, face->offset = offset;
    for (int c = 0; c < 3; c++) face->corners[c] = corners[c];
  }
  search->has_stopped = !--search->patience || (meets && (!search->list || face_list_is_full(search->list)));
  if (search->has_stopped) search->box.low[0] = INFINITY;
}

static bool search_stops(const solid_form *form, const zone *area, double growth, face_list *list, size_t patience) {
  facet_search search = {form, zone_grown(*area, growth), .list = list, .patience = patience};
  const extent box = zone_extent(&search.area);
  for (int a = 0; a < 3; a++) search.box.low[a] = box.low.at[a], search.box.high[a] = box.high.at[a];
  if (form->is_2d && form->kind == FORM_MESH) search.box.low[1] = search.box.high[1] = 0;
  bvh_visit(&form->spec->mesh->surface, form->spec->mesh->bvh, &search.box, test_facet, &search);
  return search.has_stopped;
}

static bool is_deep_in_sheet(const solid_form *form, vec at, double depth) {
  const zone ball = zone_around(at, form->radius - depth);
  return depth < form->radius && search_stops(form, &ball, 0, NULL, SIZE_MAX);
}

bool facets_hold(const solid_form *form, vec at) {
  const lattice_mesh *mesh = form->spec->mesh;
  if (form->kind == FORM_SHEET) return is_deep_in_sheet(form, at, -TIE);
  return mesh->form == MESH_SOLID ? mesh_holds(mesh, at.at) : sheet_distance(mesh, at.at) < 0;
}

zone_side facets_side(const solid_form *form, const zone *area) {
  if (form->kind == FORM_SHEET && is_deep_in_sheet(form, area->center, area->radius)) return INSIDE;
  if (search_stops(form, area, form->radius, NULL, MOST_FOR_A_SIDE)) return ACROSS;
  if (form->kind == FORM_SHEET) return OUTSIDE;
  if (form->spec->mesh->form == MESH_BACKING) return ACROSS; /* which also ends away from its facets */
  return facets_hold(form, area->center) ? INSIDE : OUTSIDE;
}

void facets_add_bare(const solid_form *form, const zone *area, face_list *list) {
  search_stops(form, area, 0, list, SIZE_MAX);
}

void facets_add_faces(const solid_form *form, const zone *area, face_list *list) {
  if (form->kind == FORM_MESH ? list->only_curved : is_deep_in_sheet(form, area->center, area->radius)) return;
  const size_t first = list->count;
  search_stops(form, area, form->radius, list, SIZE_MAX);
  if (form->kind == FORM_MESH) return;
  /* A sheet's flat sides also know a point that has gone through to the other one. */
  for (size_t f = first, end = list->count; f < end; f++) {
    for (int side = -1; side <= 1 && !list->only_curved; side += 2) {
      solid_face *flat = face_list_add(list, form, FACE_FACET, 1);
      *flat = list->items[f];
      flat->sign = side * form->sign, flat->offset += side * form->radius;
    }
    list->items[f].kind = FACE_ROUNDED, list->items[f].sign = form->sign;
  }
}
