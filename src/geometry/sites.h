/* One shape in lattice coordinates, where site (i, j, k) is the point (i, j, k), and the runs of the kinds that have
 * a closed form. column.h has those of any shape.
 *
 * Flat faces follow [min, max), and a site on a curved surface is outside, both to within SITE_TOLERANCE. */
#pragma once

#include "geometry/geometry.h"

#define SITE_TOLERANCE 1e-6 /* in spacings */

/* Sites [first, end) along x, y and z. A column is the sites that share i and j. */
typedef struct {
  int64_t first[3], end[3];
} site_box;

extern const site_box ALL_SITES;

typedef struct {
  int64_t first, end;
} site_run;

typedef struct {
  const scene_geometry *geometry; /* both must outlive this */
  const shape_spec *spec;
  shape_role role;
  shape_kind kind;
  bool has_direct_runs; /* shape_sites_runs() gives its solid */
  bool is_plain;        /* and that is what it fills */
  site_box bounds;
  site_box whole;                 /* the bounds of the solid, which no window cuts */
  site_box hollow;                /* a tank's inside; empty for other kinds */
  double start[3];                /* a sphere's centre, or one end of a cylinder's axis */
  double radius;                  /* less the tolerance */
  double length;                  /* of the axis */
  double heading[2];              /* of the axis seen from above, as a unit vector */
  double level, rise;             /* the cosine and sine of the axis's slope */
  double anchor[3], direction[3]; /* a field's centre or base, and the unit vector of its axis */
  double axis_length;             /* in metres */
} shape_sites;

shape_sites shape_sites_make(const scene_geometry *geometry, const shape_spec *shape);

/* Holds all of the shape's sites. It is the bounds, but for a filled lake, whose water may cover far less. */
const site_box *shape_sites_extent(const shape_sites *shape);

/* Drops the shape's sites outside `window`. */
void shape_sites_clip(shape_sites *shape, const site_box *window);

/* How a shape lies over a block of columns that no side of its bounds or hollow cuts through. COVER_UNEVEN is always a
 * correct answer, and the others save work. */
typedef enum { COVER_NONE, COVER_EVEN, COVER_UNEVEN } shape_cover;
shape_cover shape_sites_cover(const shape_sites *shape, const site_box *block);

/* The solid's runs along z, lowest first and none empty, and not cut to a window. Returns how many. */
enum { MAX_SHAPE_RUNS = 2 };
int shape_sites_runs(const shape_sites *shape, int64_t i, int64_t j, site_run runs[MAX_SHAPE_RUNS]);

/* The first site at or above a lattice coordinate. Indices stop at 2^52, so that a shape of any size converts to
 * integers and can then be refused. */
int64_t site_above(double at);

/* The first site at or past a coordinate, in metres, along an axis. */
int64_t site_at_or_past(const scene_geometry *geometry, int axis, double coordinate);

static inline bool site_box_holds_column(const site_box *box, int64_t i, int64_t j) {
  return i >= box->first[0] && i < box->end[0] && j >= box->first[1] && j < box->end[1];
}

/* The sites at most `margin` columns from column (i, j) along x and y, at any height. */
static inline site_box site_box_around_column(int64_t i, int64_t j, int64_t margin) {
  return (site_box){{i - margin, j - margin, INT64_MIN}, {i + margin + 1, j + margin + 1, INT64_MAX}};
}

/* The sites at most `margin` from one along each axis. */
static inline site_box site_box_around(const int64_t site[3], int64_t margin) {
  site_box box = site_box_around_column(site[0], site[1], margin);
  box.first[2] = site[2] - margin, box.end[2] = site[2] + margin + 1;
  return box;
}

/* Widens `box`, which may be empty, to hold `other`, which may not. */
void site_box_add(site_box *box, const site_box *other);

/* As doubles, because an absurd case overflows any integer. Both are 0 for an empty box. */
double site_box_columns(const site_box *box);
double site_box_sites(const site_box *box);
