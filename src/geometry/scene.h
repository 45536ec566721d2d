/* The sites of all shapes together, as spans along z, after later shapes have taken the space of earlier ones.
 * Columns that are alike come as one patch, and columns that no shape covers cost nothing. */
#pragma once

#include "geometry/shape_tree.h"

typedef struct {
  size_t shape_count;
  shape_sites *shapes;
  site_box bounds; /* of the fluid and wall shapes; empty if they have no site */
  site_box window;
  shape_tree terrains, lakes, walls, others; /* each shape is in the first of these that suits it */
  bool has_lake, has_floating;
} scene_sites;

/* The geometry must outlive the result. */
scene_sites scene_sites_make(const scene_geometry *geometry);
void scene_sites_release(scene_sites *scene);

/* The same, with every shape cut to `window`. */
scene_sites scene_sites_make_within(const scene_geometry *geometry, const site_box *window);

/* One shape of a scene by itself, as shape 0. Release it as any other. */
scene_sites scene_sites_make_alone(const scene_sites *scene, size_t shape);

/* Sets `found` to the shapes whose extents meet `box`, in the order of the case. */
void scene_shapes_in(const scene_sites *scene, const site_box *box, shape_list *found);

/* Sites [first, end) of a column that a fluid or wall shape holds. */
typedef struct {
  int64_t first, end;
  int64_t surface; /* a fluid's: where the unbroken fluid around it ends above, were there no wall shapes */
  uint32_t shape;
} site_span;

/* The columns [first, end) along x and y, which all have these spans: at least one, disjoint, lowest first. */
typedef struct {
  int64_t first[2], end[2];
  size_t span_count;
  const site_span *spans;
  size_t pool_count;
  const site_span *pools; /* the fluid's spans were there no wall shapes, up to the top of the scene */
} column_patch;

typedef void patch_visitor(void *context, const column_patch *patch);

/* Visits every site in `region` once (points.h has the particles off the lattice), in no stated order. Spans are cut to
 * the region; their surfaces are not. */
void scene_sites_visit(const scene_sites *scene, const site_box *region, patch_visitor *visit, void *context);

/* No fewer than the columns that hold a site. */
double scene_sites_most_columns(const scene_sites *scene);

typedef struct {
  double sites;
  double sure_sites; /* less what the sampling could have added */
  double work;       /* of a whole walk, in the time that a plain column takes: about a microsecond */
} scene_estimate;

/* In a time that does not grow with the scene: exact for boxes and tanks, and sampled where other shapes cover more
 * than a hundred thousand columns. */
scene_estimate scene_sites_estimate(const scene_sites *scene);
