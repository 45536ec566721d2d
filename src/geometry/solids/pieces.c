#include "geometry/solids/pieces.h"

static const double AROUND_A_VIEW = 3;

bool piece_holds(const solid_piece *piece, vec at) {
  if (!region_holds(piece->region, at)) return false;
  for (size_t c = 0; c < piece->carver_count; c++)
    if (region_holds(piece->carvers[c], at)) return false;
  return true;
}

zone_side piece_side(const solid_piece *piece, const zone *area) {
  zone_side side = region_side(piece->region, area);
  for (size_t c = 0; c < piece->carver_count && side != OUTSIDE; c++) {
    const zone_side left = -region_side(piece->carvers[c], area);
    side = MAX(side, left);
  }
  return side;
}

void piece_add_faces(const solid_piece *piece, const zone *area, face_list *list) {
  const extent box = zone_extent(area);
  if (!extents_meet(&piece->region->bounds, &box)) return;
  for (size_t r = 0; r <= piece->carver_count; r++) {
    const solid_region *region = r ? piece->carvers[r - 1] : piece->region;
    if (!extents_meet(&region->bounds, &box)) continue;
    const size_t first = list->count;
    region_add_faces(region, area, list);
    for (size_t f = first; f < list->count && r; f++) list->items[f].sign *= -1;
  }
}

bool piece_is_thicker(const solid_piece *piece, double than) {
  const shape_spec *shape = piece->region->forms->spec;
  if (piece->carver_count || shape->where) return false;
  const solid_form *form = piece->region->forms;
  if (shape->kind != SHAPE_BOX) return shape->kind == SHAPE_TANK || shape->kind == SHAPE_PLANE || shape->terrain;
  return fmin(fmin(form->high[0] - form->low[0], form->high[1] - form->low[1]), form->high[2] - form->low[2]) > than;
}

bool piece_has_edge(const solid_piece *piece, vec at, const vec normals[2]) {
  const double cosine = vec_dot(normals[0], normals[1]);
  const vec between = vec_scaled(vec_plus(normals[0], normals[1]), PROBE / (1 + cosine)),
            aside = vec_scaled(vec_minus(normals[0], normals[1]), PROBE / (1 - cosine));
  /* Each of these points is a probe's length from both faces. */
  return piece_holds(piece, vec_minus(at, between)) && !piece_holds(piece, vec_plus(at, aside)) &&
         !piece_holds(piece, vec_minus(at, aside));
}

void view_add(solid_view *view, solid_piece *piece, const placement *place, const zone *area) {
  const zone own = zone_placed_back(place, *area);
  if (region_side(piece->region, &own) == OUTSIDE) return;
  if (!view->count) view->carver_count = 0;
  view->carvers = heap_reserve((void *)view->carvers, &view->carver_capacity,
                               view->carver_count + piece->carver_count + 1, sizeof(const solid_region *));
  view->items = heap_reserve(view->items, &view->capacity, view->count + 1, sizeof *view->items);
  view->items[view->count] = (placed_piece){piece, *place, {piece->shape, .region = piece->region}};
  for (size_t p = 0, first = 0; p <= view->count; first += view->items[p++].near.carver_count)
    view->items[p].near.carvers = view->carvers + first; /* as they may have moved */
  solid_piece *near = &view->items[view->count].near;
  const extent around = extent_grown(zone_extent(&own), AROUND_A_VIEW);
  for (size_t c = 0; c < piece->carver_count; c++)
    if (extents_meet(&piece->carvers[c]->bounds, &around)) near->carvers[near->carver_count++] = piece->carvers[c];
  if (near->carver_count && piece_side(near, &own) == OUTSIDE) return;
  view->count++, view->carver_count += near->carver_count;
}

const placed_piece *view_holder(const solid_view *view, vec at) {
  for (size_t p = view->count; p-- > 0;)
    if (piece_holds(&view->items[p].near, placed_back(&view->items[p].place, at))) return &view->items[p];
  return NULL;
}

size_t view_pieces_in(const solid_view *view, const zone *area, size_t most) {
  size_t count = 0;
  for (size_t p = 0; p < view->count && count < most; p++) {
    const zone own = zone_placed_back(&view->items[p].place, *area);
    count += piece_side(&view->items[p].near, &own) != OUTSIDE;
  }
  return count;
}

void view_find_faces(const solid_view *view, const zone *area, face_list *list) {
  list->count = 0;
  for (size_t p = 0; p < view->count; p++) {
    const zone own = zone_placed_back(&view->items[p].place, *area);
    const size_t first = list->count;
    piece_add_faces(&view->items[p].near, &own, list);
    for (size_t f = first; f < list->count; f++) list->items[f].place = &view->items[p].place;
  }
}
