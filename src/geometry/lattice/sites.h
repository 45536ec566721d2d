/* Sets of lattice sites: boxes, and runs along a column. In lattice coordinates, site (i, j, k) is that point. */
#pragma once

#include "geometry/shapes/shape.h"

#define SITE_TOLERANCE 1e-6 /* in spacings */

/* Sites [first, end) along x, y and z. A column is the sites that share i and j. */
typedef struct {
  int64_t first[3], end[3];
} site_box;

extern const site_box ALL_SITES;

typedef struct {
  int64_t first, end;
} site_run;

/* The first site at or above a lattice coordinate. Indices stop at 2^52, so that a shape of any size converts to
 * integers and can then be refused. */
int64_t site_above(double at);

/* The first site at or past a coordinate, in metres, along an axis. */
int64_t site_at_or_past(const scene_geometry *geometry, int axis, double coordinate);

static inline bool site_box_holds_column(const site_box *box, int64_t i, int64_t j) {
  return i >= box->first[0] && i < box->end[0] && j >= box->first[1] && j < box->end[1];
}

static inline bool site_box_holds(const site_box *box, const int64_t site[3]) {
  return site_box_holds_column(box, site[0], site[1]) && site[2] >= box->first[2] && site[2] < box->end[2];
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

/* A column that stands for `columns` of a box's. Start from zero. */
typedef struct {
  int64_t i, j, columns, passed;
} column_sample;

/* Goes on to the next of at most `most` columns that are scattered evenly over the box. False after the last. */
bool site_box_next_sample(const site_box *box, double most, column_sample *sample);

#define FAR_SITE (INT64_C(1) << 60) /* beyond every shape, and safe to add to */

/* A run in a list. The last two members are 0 unless shapes were laid there. */
typedef struct {
  int64_t first, end;
  int64_t surface; /* a fluid's: the free surface above it, ignoring walls */
  uint32_t shape;
} site_span;

static inline site_run run_of(site_span span) { return (site_run){span.first, span.end}; }

typedef struct {
  size_t count, capacity;
  site_span *items; /* disjoint, lowest first and none empty; release with free() */
} run_list;

/* Each takes any run, an empty one too. Adding joins runs that touch, and laying gives the sites to a shape. */
void run_list_add(run_list *list, site_run run);
void run_list_lay(run_list *list, site_run run, uint32_t shape);
void run_list_remove(run_list *list, site_run run);
void run_list_clip(run_list *list, site_run kept);

void run_list_add_all(run_list *list, const run_list *other);
void run_list_remove_all(run_list *list, const run_list *other);

/* The first span that ends above site k, or the count. */
size_t run_list_first_ending_above(const run_list *list, int64_t k);

/* The span that holds site k, or NULL. */
const site_span *run_list_find(const run_list *list, int64_t k);
