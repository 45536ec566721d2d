/* Shapes elsewhere must cost nothing. */
#include "base/heap.h"
#include "geometry/lattice/fit.h"
#include "geometry/lattice/stack.h"
#include "geometry/lattice/walk.h"
#include "geometry/scenes.h"
#include "geometry/shapes/shape.h"

#include <stdlib.h>

enum { SIDE = 20, SHAPES = SIDE * SIDE + 1, NEAR_SITES = 40 };

/* Turned boxes of each role in turn, a metre apart, in one body of water. */
static scene_geometry field_of_boxes(void) {
  shape_spec *shapes = heap_allocate(SHAPES, sizeof *shapes);
  shapes[0] = box_of(ROLE_FLUID, 0, 0, 0, SIDE, SIDE, 1);
  for (int s = 1; s < SHAPES; s++) {
    const int row = s / SIDE;
    shapes[s] = box_of(s % 3, -0.2, -0.2, -0.2, 0.2, 0.2, 0.2);
    const shape_transform transform =
        transform_make(1, (double[]){10, 20, 30}, (double[3]){0}, (double[]){s % SIDE + 0.5, row + 0.5, 0.5});
    transform_shape(&transform, &shapes[s]);
  }
  return geometry_of(3, 0.1, shapes, SHAPES);
}

static bool meet(const site_box *one, const site_box *other) {
  bool meets = true;
  for (int a = 0; a < 3; a++) meets &= one->first[a] < other->end[a] && one->end[a] > other->first[a];
  return meets;
}

START_TEST(the_trees_find_what_testing_every_shape_finds) {
  const scene_geometry geometry = field_of_boxes();
  scene_sites scene = scene_sites_make(&geometry);
  shape_list found = {0};
  uint64_t seed = 1;
  for (int trial = 0; trial < 300; trial++) {
    int64_t site[3];
    for (int a = 0; a < 3; a++) site[a] = (int64_t)(random_bits(&seed) % (a < 2 ? 10 * SIDE : 12));
    const site_box box = site_box_around(site, (int64_t)(random_bits(&seed) % 20));
    scene_shapes_in(&scene, &box, &found);
    size_t count = 0;
    for (uint32_t s = 0; s < SHAPES; s++)
      if (meet(&scene.shapes[s].bounds, &box)) ck_assert(count < found.count && found.numbers[count++] == s);
    ck_assert_uint_eq(count, found.count);
  }
  free(found.numbers);
  scene_sites_release(&scene);
  free(geometry.shapes);
}
END_TEST

typedef struct {
  site_fitter *fitter;
  column_stack stack;
  double sum;
} corner_walk;

static void add_patch(void *context, const column_patch *patch) {
  corner_walk *walk = context;
  stack_find_walls(&walk->stack, patch->first[0], patch->first[1]);
  walk->sum += (double)walk->stack.walls.count;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++) {
    const fitted_site site = fitter_place(walk->fitter, (int64_t[]){patch->first[0], patch->first[1], span->first});
    walk->sum += span->shape + fabs(site.shift[0]) + fabs(site.shift[1]) + fabs(site.shift[2]);
  }
}

/* A spoiled shape covers everything, and crashes whatever asks for its sites. */
static double walk_corner(const scene_geometry *geometry, bool spoils_far_shapes) {
  scene_sites scene = scene_sites_make(geometry);
  corner_walk walk = {fitter_make(&scene), {.scene = &scene}, 0};
  for (shape_sites *shape = scene.shapes; shape < scene.shapes + SHAPES && spoils_far_shapes; shape++)
    if (shape->bounds.first[0] > NEAR_SITES || shape->bounds.first[1] > NEAR_SITES)
      *shape = (shape_sites){.role = ROLE_WALL, .bounds = scene.bounds};
  scene_sites_visit(&scene, &(site_box){{0}, {NEAR_SITES / 2, NEAR_SITES / 2, 10}}, add_patch, &walk);
  fitter_release(walk.fitter);
  stack_release(&walk.stack);
  scene_sites_release(&scene);
  return walk.sum;
}

START_TEST(walking_and_fitting_one_corner_never_looks_at_a_far_shape) {
  const scene_geometry geometry = field_of_boxes();
  const double whole = walk_corner(&geometry, false);
  ck_assert_double_gt(whole, 0);
  ck_assert_double_eq(walk_corner(&geometry, true), whole);
  free(geometry.shapes);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, the_trees_find_what_testing_every_shape_finds);
  tcase_add_test(tests, walking_and_fitting_one_corner_never_looks_at_a_far_shape);
}
