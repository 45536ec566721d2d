/* A solid is the union of its pieces, and a piece is what later voids and fluids leave of one wall shape. */
#pragma once

#include "geometry/solids/regions.h"

typedef struct {
  uint32_t shape;
  const solid_region *region;
  size_t carver_count;
  const solid_region **carvers;
  struct piece_outline *outline; /* NULL until it is needed */
} solid_piece;

/* In the solid's own coordinates. */
bool piece_holds(const solid_piece *piece, vec at);
zone_side piece_side(const solid_piece *piece, const zone *area);
void piece_add_faces(const solid_piece *piece, const zone *area, face_list *list);

/* Whether it is known to be that thick, where a solid lies against it. */
bool piece_is_thicker(const solid_piece *piece, double than);

/* Whether the faces with these normals meet in a convex edge of the piece at that point. */
bool piece_has_edge(const solid_piece *piece, vec at, const vec normals[2]);

typedef struct {
  solid_piece *piece;
  placement place;
  solid_piece near; /* the same, with only the carvers that are near */
} placed_piece;

/* The pieces of one solid, and their periodic images, that lie near some place. Start from zero, and release both
 * arrays with free(). */
typedef struct {
  size_t count, capacity;
  placed_piece *items;
  size_t carver_count, carver_capacity;
  const solid_region **carvers; /* of all the items */
} solid_view;

/* Adds the piece if it may meet the zone. The view then holds good in and around the zone alone. */
void view_add(solid_view *view, solid_piece *piece, const placement *place, const zone *area);

/* The last piece that holds the point; NULL if none does. */
const placed_piece *view_holder(const solid_view *view, vec at);

/* How many pieces the zone may meet, counted up to `most`. */
size_t view_pieces_in(const solid_view *view, const zone *area, size_t most);

/* Sets `list` to the faces that may pass through the zone. */
void view_find_faces(const solid_view *view, const zone *area, face_list *list);
