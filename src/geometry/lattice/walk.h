/* Visits the particles of a scene: the sites, as spans along z, and then the points that lie off the lattice.
 * Columns that are alike come as one patch, and columns that no shape covers cost nothing. */
#pragma once

#include "geometry/lattice/stack.h"
#include "geometry/shapes/cloud.h"

/* The columns [first, end) along x and y, which all have these spans: at least one, disjoint, lowest first. */
typedef struct {
  int64_t first[2], end[2];
  size_t span_count;
  const site_span *spans;
  size_t pool_count;
  const site_span *pools; /* the fluid's spans, ignoring walls, up to the top of the scene */
} column_patch;

typedef void patch_visitor(void *context, const column_patch *patch);

/* Visits every site in `region` once, in no stated order. Spans are cut to the region; their surfaces are not. */
void scene_sites_visit(const scene_sites *scene, const site_box *region, patch_visitor *visit, void *context);

/* The same for many small regions near each other. `stack` starts from zero, and keeps what they have in common. */
void scene_sites_visit_with(column_stack *stack, const scene_sites *scene, const site_box *region, patch_visitor *visit,
                            void *context);

/* Visits one rank's share of the scene's columns, at all heights. An interrupt ends it early. */
void scene_sites_visit_share(const scene_sites *scene, int rank, int ranks, patch_visitor *visit, void *context);

typedef struct {
  double sites;
  double sure_sites; /* less what the sampling could have added */
  double work;       /* of a whole walk, in the time that a plain column takes: about a microsecond */
} scene_estimate;

/* In a time that does not grow with the scene: exact for boxes and tanks, and sampled where other shapes cover more
 * than a hundred thousand columns. */
scene_estimate scene_sites_estimate(const scene_sites *scene);

typedef struct {
  bool (*wants)(void *context, const cloud_point *point); /* asked first, being cheap; NULL wants all */
  void (*visit)(void *context, uint32_t shape, const cloud_point *point);
  void *context;
} point_visitor;

/* Visits the wanted points that are kept. A point is dropped where its shape's formula is false, and where its
 * nearest site is taken by a later shape, lies outside the scene's window or, for fluid, is under a terrain. */
void scene_points_visit(const scene_sites *scene, const point_visitor *visitor);
void scene_points_visit_shape(const scene_sites *scene, uint32_t shape, const point_visitor *visitor);
