#include "geometry/lattice/walk.h"
#include "geometry/scenes.h"
#include "geometry/site_map.h"

#include <stdlib.h>
#include <string.h>

static const double HOME[3] = {0};

static bool in_box(const scene_geometry *geometry, const double min[3], const double max[3], const double at[3]) {
  for (int a = 0; a < 3; a += geometry->dimensions == 2 ? 2 : 1) {
    const double nudged = at[a] + SITE_TOLERANCE * geometry->deltap;
    if (nudged < min[a] || nudged >= max[a]) return false;
  }
  return true;
}

static bool in_cylinder(const shape_spec *shape, const double at[3], double tolerance) {
  double axis[3], length = 0, along = 0, squared = 0;
  for (int a = 0; a < 3; a++) axis[a] = shape->top[a] - shape->base[a], length += axis[a] * axis[a];
  length = sqrt(length);
  for (int a = 0; a < 3; a++) along += (at[a] - shape->base[a]) * axis[a] / length;
  for (int a = 0; a < 3; a++) squared += pow(at[a] - shape->base[a] - along * axis[a] / length, 2);
  along += axis[0] + M_SQRT2 * axis[1] + M_E * axis[2] < 0 ? -tolerance : tolerance;
  return along >= 0 && along < length && sqrt(squared) < shape->radius - tolerance;
}

static bool in_shape(const scene_geometry *geometry, const shape_spec *shape, const double at[3]) {
  const double tolerance = SITE_TOLERANCE * geometry->deltap, *center = shape->center;
  double min[3], max[3];
  switch (shape->kind) {
  case SHAPE_BOX: return in_box(geometry, shape->min, shape->max, at);
  case SHAPE_TANK:
    shape_bounds(geometry, shape, min, max);
    return in_box(geometry, min, max, at) && !in_box(geometry, shape->min, shape->max, at);
  case SHAPE_SPHERE:
    return hypot(hypot(at[0] - center[0], at[1] - center[1]), at[2] - center[2]) < shape->radius - tolerance;
  case SHAPE_CYLINDER: return in_cylinder(shape, at, tolerance);
  default: return false;
  }
}

/* 1 + the shape that has the site, or 0. */
static int owner_of(const scene_geometry *geometry, const int64_t site[3], bool with_walls) {
  double at[3];
  for (int a = 0; a < 3; a++) at[a] = geometry->origin[a] + ((double)site[a] + 0.5) * geometry->deltap;
  if (geometry->dimensions == 2) at[1] = 0;
  for (size_t s = geometry->shape_count; s-- > 0;) {
    const shape_spec *shape = &geometry->shapes[s];
    if ((with_walls || shape->role != ROLE_WALL) && in_shape(geometry, shape, at))
      return shape->role == ROLE_VOID ? 0 : (int)s + 1;
  }
  return 0;
}

/* thin_test.c has the surfaces in a scene with a hold. */
static void compare_column(const scene_geometry *geometry, const site_map *map, bool has_hold, int64_t i, int64_t j) {
  for (int64_t k = REACH - 1, surface = REACH; k >= -REACH; k--) {
    const int64_t site[3] = {i, j, k};
    const int owner = owner_of(geometry, site, true);
    if (!owner_of(geometry, site, false)) surface = k;
    const bool is_fluid = owner && geometry->shapes[owner - 1].role == ROLE_FLUID;
    if (map->owner[i + REACH][j + REACH][k + REACH] != owner ||
        (is_fluid && !has_hold && map->surface[i + REACH][j + REACH][k + REACH] != surface))
      ck_abort_msg("site %d %d %d should have owner %d and surface %d", (int)i, (int)j, (int)k, owner, (int)surface);
  }
}

START_TEST(spans_agree_with_testing_every_site) {
  const int dimensions = _i < 12 ? 3 : 2;
  shape_spec shapes[RANDOM_SHAPES];
  const scene_geometry geometry = random_geometry((uint64_t)_i, dimensions, HOME, shapes);
  site_map *map = map_of(&geometry);
  scene_sites scene = scene_sites_make(&geometry);
  for (int64_t i = -REACH; i < REACH; i++)
    for (int64_t j = -REACH; j < REACH; j++)
      if (dimensions == 3 || j == 0) compare_column(&geometry, map, scene.has_hold, i, j);
  scene_sites_release(&scene);
  free(map);
}
END_TEST

START_TEST(utm_coordinates_give_the_same_sites) {
  shape_spec home_shapes[RANDOM_SHAPES], far_shapes[RANDOM_SHAPES];
  const scene_geometry home = random_geometry((uint64_t)_i, 2 + _i % 2, HOME, home_shapes);
  const scene_geometry far = random_geometry((uint64_t)_i, 2 + _i % 2, UTM, far_shapes);
  site_map *expected = map_of(&home), *found = map_of(&far);
  ck_assert(memcmp(expected, found, sizeof *found) == 0);
  free(expected), free(found);
}
END_TEST

static double sites_of(int dimensions, double deltap, shape_spec *shapes, size_t count) {
  const scene_geometry geometry = geometry_of(dimensions, deltap, shapes, count);
  scene_sites scene = scene_sites_make(&geometry);
  const double sites = scene_sites_estimate(&scene).sites;
  scene_sites_release(&scene);
  return sites;
}

static void assert_volume(int dimensions, double deltap, shape_spec shape, double volume) {
  ck_assert_double_eq_tol(sites_of(dimensions, deltap, &shape, 1) * pow(deltap, dimensions) / volume, 1, 2e-3);
}

/* The finer spacing is sampled. */
START_TEST(round_shapes_have_their_volumes) {
  const double deltap = _i ? 1e-4 : 5e-3;
  const shape_spec sphere = {.kind = SHAPE_SPHERE, .center = {1, 2, 3}, .radius = 0.5};
  assert_volume(3, deltap, sphere, M_PI / 6);
  assert_volume(2, deltap / 100, sphere, M_PI / 4);
  const double tops[][3] = {{0, 0, 1}, {-1, 0, 0}, {0.6, 0, -0.8}, {0.6, 0.8, 0}, {-0.48, 0.6, 0.64}};
  for (size_t t = 0; t < COUNT_OF(tops); t++) {
    const shape_spec cylinder = {.kind = SHAPE_CYLINDER, .top = {tops[t][0], tops[t][1], tops[t][2]}, .radius = 0.3};
    assert_volume(3, deltap, cylinder, M_PI * 0.09);
    if (tops[t][1] == 0) assert_volume(2, deltap / 100, cylinder, 0.6);
  }
}
END_TEST

START_TEST(a_tank_stops_at_its_open_face_and_carves_nothing) {
  shape_spec shapes[] = {box_of(ROLE_FLUID, 0, 0, 0, 1, 1, 0.5), open_tank_of(0, 0, 0, 1, 1, 1)};
  ck_assert_double_eq(sites_of(3, 0.1, shapes, 2), 500 + 16 * 16 * 13 - 1000);
  ck_assert_double_eq(sites_of(2, 0.1, shapes, 2), 50 + 16 * 13 - 100);
}
END_TEST

START_TEST(a_face_on_a_site_is_closed_below_and_open_above) {
  shape_spec shapes[] = {box_of(ROLE_VOID, 0, 0, 0, 1, 1, 1), box_of(ROLE_FLUID, 0.15, 0.15, 0.15, 0.35, 0.35, 0.35)};
  const scene_geometry geometry = geometry_of(3, 0.1, shapes, 2);
  const site_box bounds = shape_sites_make(&geometry, &shapes[1]).bounds;
  ck_assert_mem_eq(&bounds, (&(site_box){{1, 1, 1}, {3, 3, 3}}), sizeof bounds);
}
END_TEST

START_TEST(thousands_of_shapes_each_keep_their_sites) {
  shape_spec *shapes = heap_allocate(MAX_SHAPES, sizeof *shapes);
  for (int s = 0; s < MAX_SHAPES; s++) {
    const int x = s % 16 * 3, y = s / 16 % 16 * 3, z = (15 - s / 256) * 3;
    shapes[s] = box_of(s % 2 ? ROLE_WALL : ROLE_FLUID, x, y, z, x + 4, y + 2, z + 4);
  }
  ck_assert_double_eq(sites_of(3, 1, shapes, MAX_SHAPES), 49 * 32 * 49);
  free(shapes);
}
END_TEST

START_TEST(a_sloping_cylinder_has_tight_bounds) {
  const shape_spec cylinder = {.kind = SHAPE_CYLINDER, .base = {3, 0, 0}, .top = {0, 0, 4}, .radius = 1};
  const double low[3] = {-0.8, -1, -0.6}, high[3] = {3.8, 1, 4.6};
  double min[3], max[3];
  shape_nominal_bounds(&cylinder, 3, min, max);
  for (int a = 0; a < 3; a++) {
    ck_assert_double_eq_tol(min[a], low[a], 1e-12);
    ck_assert_double_eq_tol(max[a], high[a], 1e-12);
  }
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, spans_agree_with_testing_every_site, 0, SWEEP(100));
  tcase_add_loop_test(tests, utm_coordinates_give_the_same_sites, 0, SWEEP(40));
  tcase_add_loop_test(tests, round_shapes_have_their_volumes, 0, 2);
  tcase_add_test(tests, a_tank_stops_at_its_open_face_and_carves_nothing);
  tcase_add_test(tests, a_face_on_a_site_is_closed_below_and_open_above);
  tcase_add_test(tests, thousands_of_shapes_each_keep_their_sites);
  tcase_add_test(tests, a_sloping_cylinder_has_tight_bounds);
}
