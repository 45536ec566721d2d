/* The cells halve the piece's bounds along their longest side. What a cell holds depends on its place alone, so the
 * order in which cells are opened changes no result. */
#include "geometry/solids/outline.h"

#include "geometry/solids/creases.h"
#include "geometry/solids/cuts.h"

#include <stdlib.h>

enum { LEAF_FACETS = 32 };
/* Sides of cells that are not halved for the number of their facets, and for any reason. */
static const double CROWDED_CELL = 1, SMALLEST_CELL = 0.05;

typedef struct outline_cell {
  bool is_open;
  uint32_t count;
  solid_feature *features;
  struct outline_cell *halves; /* NULL if it has features, or is known to hold none */
} outline_cell;

typedef struct piece_outline {
  feature_list whole; /* of its analytic forms */
  extent bounds;
  double rounding; /* the greatest radius of a feature in a cell */
  outline_cell root;
} piece_outline;

static const solid_region *region_of(const solid_piece *piece, size_t number) {
  return number ? piece->carvers[number - 1] : piece->region;
}

static piece_outline *outline_make(const solid_piece *piece) {
  piece_outline *outline = heap_allocate(1, sizeof *outline);
  for (size_t r = 0; r <= piece->carver_count; r++) {
    const solid_region *region = region_of(piece, r);
    for (const solid_form *form = region->forms; form < region->forms + region->count; form++) {
      if (form->is_unedged || form->sign != (r ? -1 : 1)) continue;
      features_add_analytic(&outline->whole, form);
      if (form->kind == FORM_SHEET) outline->rounding = fmax(outline->rounding, form->radius);
    }
  }
  /* Unevenly, so that no face is likely to lie between two cells. */
  outline->bounds = (extent){extent_grown(piece->region->bounds, 0.1 * M_SQRT2).low,
                             extent_grown(piece->region->bounds, 0.1 * M_PI).high};
  if (piece->region->forms->is_2d) outline->bounds.low.at[1] = outline->bounds.high.at[1] = 0;
  return outline;
}

/* False if the cell has to be halved first. */
static bool find_features(const solid_piece *piece, const extent *box, feature_list *found) {
  const zone area = zone_of(box, 4 * PROBE), rounded = zone_of(box, piece->outline->rounding + 4 * PROBE);
  if (piece_side(piece, &rounded) != ACROSS) return true;
  const int axis = extent_longest_axis(box);
  const double side = box->high.at[axis] - box->low.at[axis];
  const size_t limit = side > CROWDED_CELL ? LEAF_FACETS : 0;
  face_list faces = {.limit = 8 * limit};
  piece_add_faces(piece, &area, &faces);
  const bool has_cuts = cuts_are_possible(&faces);
  bool fits = !face_list_is_full(&faces) && !(has_cuts && limit && faces.count > limit) &&
              !(has_cuts && side > fmax(cuts_longest_cell(&faces, &area), SMALLEST_CELL));
  for (size_t r = 0; r <= piece->carver_count && fits; r++) {
    const solid_region *region = region_of(piece, r);
    for (int f = 0; f < region->count && fits && extents_meet(&region->bounds, box); f++)
      fits = creases_add(found, piece, &region->forms[f], r ? -1 : 1, box, limit);
  }
  if (fits && has_cuts) cuts_add(found, piece, &faces, box);
  free(faces.items);
  return fits;
}

static void open_cell(const solid_piece *piece, outline_cell *cell, const extent *box) {
  feature_list found = {0};
  cell->is_open = true;
  if (!find_features(piece, box, &found)) cell->halves = heap_allocate(2, sizeof *cell->halves);
  if (cell->halves || !found.count) {
    free(found.items);
    return;
  }
  cell->count = (uint32_t)found.count;
  cell->features = heap_resize(found.items, found.count, sizeof *found.items);
}

static bool is_empty(const outline_cell *cell) { return cell->is_open && !cell->count && !cell->halves; }

typedef struct {
  const placed_piece *item;
  const solid_view *other;
  double margin;
  feature_list *found;
} outline_search;

static bool is_near(const outline_search *search, zone area) {
  area = zone_placed(&search->item->place, area);
  return view_pieces_in(search->other, &area, 1);
}

static void add_near(const outline_search *search, const solid_feature *features, size_t count) {
  for (size_t f = 0; f < count; f++) {
    if (!is_near(search, feature_zone(&features[f], 0, 1, search->margin))) continue;
    const solid_feature feature = feature_placed(&search->item->place, features[f]);
    feature_list_add(search->found, &feature);
  }
}

static void descend(const outline_search *search, outline_cell *cell, const extent *box) {
  const solid_piece *piece = search->item->piece;
  if (is_empty(cell) || !is_near(search, zone_of(box, search->margin + piece->outline->rounding))) return;
  if (!cell->is_open) open_cell(piece, cell, box);
  add_near(search, cell->features, cell->count);
  if (!cell->halves) return;
  const int axis = extent_longest_axis(box);
  for (int h = 0; h < 2; h++) {
    extent half = *box;
    (h ? &half.low : &half.high)->at[axis] = (box->low.at[axis] + box->high.at[axis]) / 2;
    descend(search, &cell->halves[h], &half);
  }
  if (is_empty(&cell->halves[0]) && is_empty(&cell->halves[1])) free(cell->halves), cell->halves = NULL;
}

void outline_add_near(const placed_piece *item, const solid_view *other, double margin, feature_list *found) {
  if (!item->piece->outline) item->piece->outline = outline_make(item->piece);
  piece_outline *outline = item->piece->outline;
  const outline_search search = {item, other, margin, found};
  add_near(&search, outline->whole.items, outline->whole.count);
  descend(&search, &outline->root, &outline->bounds);
}

static void release_cell(outline_cell *cell) {
  for (int h = 0; h < 2 && cell->halves; h++) release_cell(&cell->halves[h]);
  free(cell->halves);
  free(cell->features);
}

void outline_release(solid_piece *piece) {
  if (!piece->outline) return;
  release_cell(&piece->outline->root);
  free(piece->outline->whole.items);
  free(piece->outline);
}
