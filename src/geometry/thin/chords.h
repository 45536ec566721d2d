/* Where a line along a lattice axis runs through the true solids, however thin. All is in lattice coordinates. */
#pragma once

#include "geometry/lattice/scene.h"

#define GOLDEN_FRACTION 0.6180339887498949 /* its multiples, modulo 1, spread lines evenly */

typedef struct {
  double at[2];        /* where the line enters and leaves */
  double normal[2][3]; /* there: of unit length, out of the solid */
  uint32_t shape;
} chord;

typedef struct {
  size_t count, capacity;
  chord *items; /* disjoint, lowest first */
} chord_list;

typedef struct {
  const scene_geometry *geometry;
  const uint32_t *shape_bodies;
  shape_sites *shapes;
  shape_tree tree;
  shape_list near;
  chord_list found, own, part, scratch;
} chord_finder;

/* `shape_bodies` tells the solids apart, and is NULL if all walls are one. Both must outlive the result. */
chord_finder chord_finder_make(const scene_geometry *geometry, const uint32_t *shape_bodies);
void chord_finder_release(chord_finder *finder);

static inline bool chord_finder_joins(const chord_finder *finder, uint32_t one, uint32_t other) {
  return !finder->shape_bodies || finder->shape_bodies[one] == finder->shape_bodies[other];
}

/* Whether the shape is known as a solid. A terrain, a lake, particles and the layers around a shape are not. */
bool shape_has_chords(const shape_sites *shape);

/* Whether `later` takes its space out of the wall `shape`. */
bool shape_cuts(const shape_sites *later, const shape_sites *shape);

/* The shape's nominal bounds. */
void shape_true_bounds(const shape_sites *shape, double low[3], double high[3]);

/* Whether those overlap a box by more than a touch. */
bool shape_reaches_into(const shape_sites *shape, const double low[3], const double high[3]);

/* The chords within `reach` of a point, of a wall shape and of the others in its solid, less what later shapes cut out.
 * There are none where the line misses that shape. They last until the next call. */
const chord_list *chords_along(chord_finder *finder, uint32_t shape, const double through[3], int axis, double reach);
