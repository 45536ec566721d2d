/* All the shapes of a case on the lattice, in trees of their bounds, so that far shapes cost next to nothing. */
#pragma once

#include "geometry/shapes/shape_sites.h"

/* Shapes by number. Start from zero, and release `numbers` with free(). */
typedef struct {
  size_t count, capacity;
  uint32_t *numbers;
} shape_list;

void shape_list_add(shape_list *list, uint32_t number);
void shape_list_sort(shape_list *list); /* into the order of the case */

typedef struct {
  size_t count;
  struct tree_shape *shapes;
  site_box *nodes;
} shape_tree;

/* Of the shapes that `belongs` takes. */
shape_tree shape_tree_make(const shape_sites *shapes, size_t count, bool (*belongs)(const shape_sites *shape));
void shape_tree_release(shape_tree *tree);

/* Adds to `found`, in no stated order, each shape whose extent starts before the end of `box` and ends after its start.
 */
void shape_tree_find(const shape_tree *tree, const site_box *box, shape_list *found);

typedef struct {
  size_t shape_count;
  shape_sites *shapes;
  site_box bounds; /* of the fluid and wall shapes; empty if they have no site */
  site_box window;
  shape_tree terrains, lakes, walls, others; /* each shape is in the first of these that suits it */
  bool has_lake, has_floating, has_padding, has_hold;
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

/* No fewer than the columns that hold a site. */
double scene_sites_max_columns(const scene_sites *scene);

/* Frees all that the shape owns, of whatever kind. */
void shape_release(shape_spec *shape);
