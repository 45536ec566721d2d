/* Fills a lake from a point: all the space under its level that is joined to that point. */
#pragma once

#include "geometry/lattice/scene.h"
#include "geometry/terrain/lake.h"

enum { MAX_LAKE_COLUMNS = 250000000 }; /* under its bounds */

typedef enum { LAKE_HELD, LAKE_DRY, LAKE_SPILLS, LAKE_TOO_WIDE, LAKE_DEFERRED } lake_outcome;

typedef struct {
  lake_outcome outcome;
  double place[3]; /* LAKE_SPILLS: the sill, whose z is the highest level that holds */
  double exit[2];  /* LAKE_SPILLS: where the water is then lost */
  bool is_drained; /* LAKE_SPILLS: the sill is no higher than the bed at the point */
} lake_report;

/* Fills `lake`, a shape of the scene, from the x and y of its centre. The water stops at walls and at its dammed sides,
 * and passes round along an axis that the scene's window limits. It spills where it reaches any other side, or a
 * place with nothing under it.
 *
 * With `may_defer`, a lake that would be slow to fill only has its size estimated, and has no site until it is filled
 * again. Without it, only an interrupt defers the fill. The scene's trees know nothing of the water, so make a new one
 * to walk it. */
lake_report lake_fill(const scene_sites *scene, shape_spec *lake, bool may_defer);
