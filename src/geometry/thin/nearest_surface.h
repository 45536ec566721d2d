/* The nearest thin point to each site that has one close by. */
#pragma once

#include "geometry/thin/thin_parts.h"

typedef struct {
  const thin_points *points;
  size_t count, capacity;
  struct site_block *blocks;
  size_t slot_count;
  uint32_t *slots; /* a hash table of the blocks' numbers, from 1 */
} nearest_points;

/* For the sites at most `reach` from a point along each axis. The points must outlive the result. */
nearest_points nearest_points_make(const thin_points *points, int dimensions, int reach);
void nearest_points_release(nearest_points *nearest);
size_t nearest_points_bytes(const nearest_points *nearest);

/* NULL if there is none. */
thin_point *nearest_point_to(const nearest_points *nearest, const int64_t site[3]);

typedef void nearest_visitor(void *context, const int64_t site[3], const thin_point *point);
void nearest_points_visit(const nearest_points *nearest, nearest_visitor *visit, void *context);

/* A point that lies halfway between two sites belongs to the lower one, wherever rounding has put it. */
static inline void site_nearest(const double at[3], int64_t site[3]) {
  for (int a = 0; a < 3; a++) site[a] = site_above(at[a] - 0.5 - 1e-4);
}
