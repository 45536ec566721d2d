/* The cells halve the piece's bounds along their longest side. What a cell holds depends on its place alone, so the
 * order in which cells are opened changes no result. */
#include "geometry/solids/outline.h"

#include "geometry/solids/creases.h"
#include "geometry/solids/cuts.h"

#include <stdlib.h>
#include <string.h>

enum { LEAF_FACETS = 64, FEW_FEATURES = 20000 };
/* Sides of cells that are not halved for the number of their facets, and for any reason. */
static const double CROWDED_CELL = 0.25, SMALLEST_CELL = 0.05;

typedef struct {
  zone area; /* holds them all */
  size_t count;
  solid_feature features[];
} outline_leaf;

/* An open cell has a leaf or halves, or is known to be empty. */
typedef struct outline_cell {
  bool is_open, is_in_use;
  outline_leaf *leaf;
  struct outline_cell *halves;
} outline_cell;

typedef struct piece_outline {
  feature_list whole; /* of its analytic forms */
  extent bounds;
  double rounding; /* the greatest radius of a sheet */
  outline_cell root;
  size_t added, kept; /* features in its cells: since those out of use were last closed, and then */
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
  const zone area = zone_of(box, 4 * PROBE);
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

static extent half_of(const extent *box, int upper) {
  const int axis = extent_longest_axis(box);
  extent half = *box;
  (upper ? &half.low : &half.high)->at[axis] = (box->low.at[axis] + box->high.at[axis]) / 2;
  return half;
}

/* Along the surface and across it, so that it is thin where that is smooth. */
static zone zone_holding(const feature_list *list) {
  vec axes[3] = {{{0}}};
  for (size_t f = 0; f < list->count; f++) axes[0] = vec_plus(axes[0], list->items[f].ends[0].inward);
  axes[0] = vec_length(axes[0]) > 0.1 ? vec_unit(axes[0]) : vec_axis(2);
  axes[1] = vec_around(axes[0], 0), axes[2] = vec_around(axes[0], 4);
  const placement frame = {{axes[0], axes[1], axes[2]}, {{0}}};
  extent all = NOWHERE;
  for (size_t f = 0; f < list->count; f++) {
    const zone own = zone_placed(&frame, feature_zone(&list->items[f], 0, 1, 0));
    const extent box = zone_extent(&own);
    extent_add(&all, &box);
  }
  return zone_placed_back(&frame, zone_of(&all, 0));
}

static void open_cell(const solid_piece *piece, outline_cell *cell, const extent *box) {
  feature_list found = {0};
  cell->is_open = true;
  if (!find_features(piece, box, &found)) {
    cell->halves = heap_allocate(2, sizeof *cell->halves);
    for (int h = 0; h < 2; h++) {
      const extent half = half_of(box, h);
      const zone area = zone_of(&half, piece->outline->rounding + 4 * PROBE);
      cell->halves[h].is_open = piece_side(piece, &area) != ACROSS;
    }
  } else if (found.count) {
    cell->leaf = heap_allocate(1, sizeof *cell->leaf + found.count * sizeof *found.items);
    cell->leaf->area = zone_holding(&found), cell->leaf->count = found.count;
    memcpy(cell->leaf->features, found.items, found.count * sizeof *found.items);
    piece->outline->added += found.count;
  }
  free(found.items);
}

static bool is_empty(const outline_cell *cell) { return cell->is_open && !cell->leaf && !cell->halves; }

/* Closes the cells that have not been used since the last call, and returns how many features are left. */
static size_t close_unused(outline_cell *cell) {
  size_t kept = cell->leaf ? cell->leaf->count : 0;
  for (int h = 0; h < 2 && cell->halves; h++) kept += close_unused(&cell->halves[h]);
  if (cell->is_in_use || is_empty(cell)) {
    cell->is_in_use = false;
    return kept;
  }
  free(cell->leaf);
  free(cell->halves);
  *cell = (outline_cell){0};
  return 0;
}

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
  cell->is_in_use = true;
  if (cell->leaf && is_near(search, zone_grown(cell->leaf->area, search->margin)))
    add_near(search, cell->leaf->features, cell->leaf->count);
  if (!cell->halves) return;
  for (int h = 0; h < 2; h++) {
    const extent half = half_of(box, h);
    descend(search, &cell->halves[h], &half);
  }
  if (is_empty(&cell->halves[0]) && is_empty(&cell->halves[1])) free(cell->halves), cell->halves = NULL;
}

void outline_add_near(const placed_piece *item, const solid_view *other, double margin, feature_list *found) {
  if (!item->piece->outline) item->piece->outline = outline_make(item->piece);
  piece_outline *outline = item->piece->outline;
  if (outline->added > FEW_FEATURES + outline->kept / 2)
    outline->kept = close_unused(&outline->root), outline->added = 0;
  const outline_search search = {item, other, margin, found};
  add_near(&search, outline->whole.items, outline->whole.count);
  descend(&search, &outline->root, &outline->bounds);
}

void outline_release(solid_piece *piece) {
  if (!piece->outline) return;
  for (int pass = 0; pass < 2; pass++) close_unused(&piece->outline->root); /* after the first, none is in use */
  free(piece->outline->whole.items);
  free(piece->outline);
}
