#include "base/vector.h"
#include "geometry/lattice/lookup.h"
#include "geometry/shapes/padding.h"
#include "geometry/thin/thicken.h"
#include "geometry/thin/true_mass.h"
#include "scenes.h"

#include <stdlib.h>

static const double HOME[3] = {0};
enum { HALF = 14 }; /* of the pool's side, in spacings of 1 m */

static shape_spec pool_at(const double middle[3]) {
  return box_of(ROLE_FLUID, middle[0] - HALF, middle[1] - HALF, middle[2] - HALF, middle[0] + HALF, middle[1] + HALF,
                middle[2] + HALF);
}

static shape_spec ball_of(shape_role role, double radius) {
  return (shape_spec){.role = role, .kind = SHAPE_SPHERE, .center = {0.3, 0, 0.1}, .radius = radius};
}

/* Turns a shape at random about the origin, and moves it to near `middle`. */
static void toss(uint64_t seed, int dimensions, const double middle[3], shape_spec *shape) {
  double degrees[3] = {0}, shift[3] = {0};
  for (int a = 0; a < 3; a++) {
    if (dimensions == 3 || a == 1) degrees[a] = random_between(&seed, -180, 180);
    if (dimensions == 3 || a != 1) shift[a] = middle[a] + random_between(&seed, -0.5, 0.5);
  }
  const shape_transform transform = transform_make(1, degrees, HOME, shift);
  transform_shape(&transform, shape);
}

static scene_geometry thickened(int dimensions, shape_spec *shapes, size_t count) {
  scene_geometry geometry = geometry_of(dimensions, 1, shapes, count);
  geometry.has_wall_volumes = true;
  ck_assert(geometry_thicken(&geometry, NULL, &ALL_SITES, &(size_t){0}));
  return geometry;
}

static double particle_volume(const scene_geometry *geometry, uint32_t shape) {
  scene_sites scene = scene_sites_make(geometry);
  site_fitter *fitter = fitter_make(&scene);
  mass_moments moments = mass_moments_about(&scene.shapes[shape].bounds);
  mass_moments_add_shape(&moments, &scene, fitter, shape, 1);
  fitter_release(fitter);
  scene_sites_release(&scene);
  return moments.volume;
}

/* Each site of the pool is a wall's if and only if `rule` says 1. It says -1 where either will do. */
static void expect_walls(const scene_geometry *geometry, int (*rule)(const shape_sites *wall, const double at[3])) {
  scene_sites scene = scene_sites_make(geometry);
  site_lookup sites = {.scene = &scene};
  for (int n = 0; n < 2 * HALF * 2 * HALF * (geometry->dimensions == 3 ? 2 * HALF : 1); n++) {
    const int64_t site[3] = {n / (2 * HALF) % (2 * HALF), n / (4 * HALF * HALF), n % (2 * HALF)};
    double at[3] = {(double)site[0], (double)site[1], (double)site[2]};
    vector_between(scene.shapes[1].center, at, at);
    const site_span *span = lookup_site(&sites, site);
    const int wanted = rule(&scene.shapes[1], at);
    if (wanted >= 0 && wanted != (span && span->shape == 1))
      ck_abort_msg("the site at %g %g %g from the middle should be %d", at[0], at[1], at[2], wanted);
  }
  lookup_release(&sites);
  scene_sites_release(&scene);
}

static int inside_of(double distance, double doubt) { return fabs(distance) < doubt ? -1 : distance < 0; }

static int in_slab(const shape_sites *wall, const double at[3]) {
  double own[3] = {0};
  for (int n = 0; n < 9; n++) own[n % 3] += wall->spec->rotation[n / 3][n % 3] * at[n / 3];
  const double past_edge = fmax(fabs(own[0]) - 8, fabs(own[1]) - 6);
  return fabs(past_edge) < 0.9 && fabs(own[2]) < 1.001 ? -1 : inside_of(fmax(past_edge, fabs(own[2]) - 1), 1e-3);
}

START_TEST(a_plate_in_water_becomes_a_slab_of_two_spacings_wherever_it_lies) {
  const int dimensions = 2 + _i % 2;
  const double half = (double[]){1e-6, 0.02, 0.3, 0.8}[_i / 2 % 4];
  size_t counts[2];
  for (int is_far = 0; is_far < 2; is_far++) {
    shape_spec shapes[] = {pool_at(is_far ? UTM : HOME), box_of(ROLE_WALL, -8, -6, -half, 8, 6, half)};
    toss((uint64_t)_i, dimensions, is_far ? UTM : HOME, &shapes[1]);
    const scene_geometry geometry = thickened(dimensions, shapes, COUNT_OF(shapes));
    ck_assert_int_eq(shapes[1].padding->way, PADS_BOTH_SIDES);
    expect_walls(&geometry, in_slab);
    ck_assert_double_eq_tol(particle_volume(&geometry, 1) / (dimensions == 3 ? 384 : 32), 1, 0.08);
    counts[is_far] = shapes[1].padding->count;
    free(shapes[1].padding);
  }
  ck_assert_uint_eq(counts[0], counts[1]);
}
END_TEST

static int under_surface(const shape_sites *wall, const double at[3]) {
  return inside_of(fabs(vector_length(at) - (wall->spec->radius - 1)) - 1, 0.12);
}

START_TEST(an_empty_shell_in_water_is_thickened_inwards_and_keeps_its_outer_surface) {
  const int dimensions = 2 + _i % 2;
  const double radius = 5.3 + _i, inner = radius - 2;
  shape_spec shapes[] = {pool_at(HOME), ball_of(ROLE_WALL, radius), ball_of(ROLE_VOID, radius - 0.01 - 0.2 * _i)};
  const scene_geometry geometry = thickened(dimensions, shapes, COUNT_OF(shapes));
  ck_assert_int_eq(shapes[1].padding->way, PADS_DRY_SIDE);
  ck_assert_uint_eq(shapes[1].padding->from_fluid, 0);
  expect_walls(&geometry, under_surface);
  const double volume = (dimensions == 3 ? 4 * M_PI / 3 : M_PI) * (pow(radius, dimensions) - pow(inner, dimensions));
  ck_assert_double_eq_tol(particle_volume(&geometry, 1) / volume, 1, 0.01);
  free(shapes[1].padding);
}
END_TEST

START_TEST(a_small_hull_at_any_heading_and_heel_takes_no_site_from_the_water) {
  const double draught = 1.79 + _i % 3;
  shape_spec shapes[] = {box_of(ROLE_FLUID, -HALF, -HALF, -HALF, HALF, HALF, 0),
                         box_of(ROLE_WALL, -5, -3.33, -draught, 5, 3.33, 3.2),
                         box_of(ROLE_VOID, -4.93, -3.26, 0.07 - draught, 4.93, 3.26, 5)};
  shapes[1].floats = true;
  const shape_transform turn = transform_make(1, (double[]){_i % 2 * 8, 0, 5 * _i}, HOME, HOME);
  for (int s = 1; s < 3; s++) transform_shape(&turn, &shapes[s]);
  thickened(3, shapes, COUNT_OF(shapes));
  ck_assert_int_eq(shapes[1].padding->way, PADS_DRY_SIDE);
  ck_assert_uint_eq(shapes[1].padding->from_fluid, 0);
  free(shapes[1].padding);
}
END_TEST

/* Two layers round the water, with square corners, and nothing above the rim. */
static int round_basin(const shape_sites *wall, const double at[3]) {
  (void)wall;
  const double beyond = fmax(fmax(fabs(at[0]), fabs(at[1])), -at[2]) - 5;
  return beyond > 0 && beyond < 2 && at[2] < 5;
}

START_TEST(a_full_basin_in_air_is_thickened_outwards_and_closed_at_its_corners) {
  shape_spec shapes[] = {pool_at(HOME), box_of(ROLE_WALL, -5.1, -5.1, -5.1, 5.1, 5.1, 5.1),
                         box_of(ROLE_FLUID, -5, -5, -5, 5, 5, 5.1)};
  shapes[0].role = ROLE_VOID;
  const scene_geometry geometry = thickened(2 + _i, shapes, COUNT_OF(shapes));
  expect_walls(&geometry, round_basin);
  free(shapes[1].padding);
}
END_TEST

START_TEST(a_full_vessel_at_any_angle_has_no_gap_at_its_edges) {
  const double thickness = (double[]){0.003, 0.1, 0.6}[_i % 3];
  shape_spec shapes[3] = {pool_at(HOME)};
  shapes[0].role = ROLE_VOID;
  for (int s = 1; s < 3; s++) {
    const double more = s == 1 ? thickness : 0;
    const shape_role role = s == 1 ? ROLE_WALL : ROLE_FLUID;
    const shape_spec cone = {.role = role,
                             .kind = SHAPE_CONE,
                             .radius = 7 + 1.3 * more,
                             .top_radius = 4 + 0.8 * more,
                             .base[2] = -6 - more,
                             .top[2] = 6 + more};
    shapes[s] = _i % 2 ? cone : box_of(role, -4 - more, -5 - more, -6 - more, 4 + more, 5 + more, 6 + more);
    toss((uint64_t)_i, 3, HOME, &shapes[s]);
  }
  const scene_geometry geometry = thickened(3, shapes, COUNT_OF(shapes));
  scene_sites scene = scene_sites_make(&geometry);
  site_lookup sites = {.scene = &scene};
  int gaps = 0;
  for (int n = 0; n < 8 * HALF * HALF * HALF; n++) {
    const int64_t site[3] = {n / (4 * HALF * HALF), n / (2 * HALF) % (2 * HALF), n % (2 * HALF)};
    const site_span *span = lookup_site(&sites, site);
    for (int near = span && span->shape == 2 ? 0 : 27; near < 27; near++)
      gaps +=
          !lookup_site(&sites, (int64_t[]){site[0] + near / 9 - 1, site[1] + near / 3 % 3 - 1, site[2] + near % 3 - 1});
  }
  ck_assert_int_eq(gaps, 0);
  lookup_release(&sites);
  scene_sites_release(&scene);
  free(shapes[1].padding);
}
END_TEST

START_TEST(a_thick_shape_gets_no_padding_at_its_tips_and_edges_or_from_a_flush_cut) {
  const int dimensions = 2 + _i / 5 % 2;
  const shape_spec kinds[] = {box_of(ROLE_WALL, -6, -1, -1, 6, 1, 1),
                              ball_of(ROLE_WALL, 1.1),
                              {.role = ROLE_WALL, .kind = SHAPE_CYLINDER, .radius = 1.05, .top[2] = 9},
                              {.role = ROLE_WALL, .kind = SHAPE_CONE, .radius = 1.5, .top[2] = 12},
                              {.role = ROLE_WALL, .kind = SHAPE_TORUS, .radius = 5, .tube_radius = 1.1, .axis[2] = 1}};
  /* A formula that is always true has the shape searched. */
  shape_spec shapes[] = {pool_at(UTM), kinds[_i % 5], box_of(ROLE_WALL, -6, -6, 20, 6, 6, 26),
                         box_of(ROLE_VOID, -4, -6, 22, 4, 6, 26)};
  ck_assert_int_eq(formula_parse("x > -1e9", (const char *[]){"x", "y", "z", NULL}, &shapes[1].where), SPUME_OK);
  for (int s = 1; s < 4; s++) toss((uint64_t)_i, dimensions, UTM, &shapes[s]);
  thickened(dimensions, shapes, COUNT_OF(shapes));
  ck_assert_ptr_null(shapes[1].padding);
  ck_assert_ptr_null(shapes[2].padding);
  free(shapes[1].where);
}
END_TEST

START_TEST(a_lining_is_as_thick_as_its_wall_unless_it_is_another_body) {
  shape_spec shapes[] = {pool_at(HOME), box_of(ROLE_WALL, -9, -9, -4, 9, 9, 0),
                         box_of(ROLE_WALL, -5, -5, 0, 5, 5, 0.2)};
  scene_geometry geometry = thickened(3, shapes, COUNT_OF(shapes));
  ck_assert_ptr_null(shapes[2].padding);
  ck_assert(geometry_thicken(&geometry, (uint32_t[]){UINT32_MAX, UINT32_MAX, 0}, &ALL_SITES, &(size_t){0}));
  ck_assert_int_eq(shapes[2].padding->way, PADS_FREE_SIDE);
  ck_assert_uint_eq(shapes[2].padding->added, 200);
  free(shapes[2].padding);
}
END_TEST

START_TEST(a_thin_shape_has_its_true_volume_centre_and_inertia) {
  const struct {
    int dimensions;
    shape_spec shape;
    double volume, gyration; /* the second is the mean squared distance from the centre */
  } cases[] = {
      {2, box_of(ROLE_WALL, -8, -1, -0.005, 8, 1, 0.005), 0.16, 256 / 12.0},
      {3, box_of(ROLE_WALL, -8, -6, -0.005, 8, 6, 0.005), 1.92, 400 / 12.0},
      {3, box_of(ROLE_WALL, -0.01, -10, -0.02, 0.01, 10, 0.02), 0.016, 400 / 12.0},
      {3,
       {.role = ROLE_WALL, .kind = SHAPE_CYLINDER, .radius = 0.01, .base[2] = -10, .top[2] = 10},
       0.002 * M_PI,
       400 / 12.0},
      {3, {.role = ROLE_WALL, .kind = SHAPE_CYLINDER, .radius = 8, .base[2] = -0.05, .top[2] = 0.05}, 6.4 * M_PI, 32},
      {3, {.role = ROLE_WALL, .kind = SHAPE_SPHERE, .radius = 0.1}, 0.004 * M_PI / 3, 0.006}};
  shape_spec shapes[] = {pool_at(HOME), cases[_i].shape};
  toss((uint64_t)_i, cases[_i].dimensions, HOME, &shapes[1]);
  const scene_geometry geometry = thickened(cases[_i].dimensions, shapes, COUNT_OF(shapes));
  ck_assert_uint_gt(shapes[1].padding->added, 0);
  chord_finder finder = chord_finder_make(&geometry, NULL);
  mass_moments moments = {0};
  double low[3], high[3];
  shape_true_bounds(&finder.shapes[1], low, high);
  for (int a = 0; a < 3; a++) moments.origin[a] = (low[a] + high[a]) / 2;
  ck_assert(true_mass_add_shape(&moments, &finder, 1, 1));
  ck_assert_double_eq_tol(moments.volume / cases[_i].volume, 1, 2e-3);
  ck_assert_double_lt(vector_length(moments.first) / moments.mass, 0.01);
  const double second = moments.second[0][0] + moments.second[1][1] + moments.second[2][2];
  ck_assert_double_eq_tol(second / moments.mass / cases[_i].gyration, 1, 3e-3);
  chord_finder_release(&finder);
  free(shapes[1].padding);
}
END_TEST

START_TEST(water_under_a_hold_has_the_outer_level_and_water_in_it_has_its_own) {
  shape_spec shapes[] = {box_of(ROLE_FLUID, 0, 0, 0, 20, 1, 15), box_of(ROLE_WALL, 4, 0, 4, 16, 1, 18),
                         box_of(ROLE_VOID, 7, 0, 7, 13, 1, 20), box_of(ROLE_FLUID, 7, 0, 7, 13, 1, 10)};
  if (_i) shapes[2].min[0] = 0, shapes[2].max[0] = 20; /* no hold, as it takes the top off everything */
  const scene_geometry geometry = geometry_of(2, 1, shapes, COUNT_OF(shapes));
  scene_sites scene = scene_sites_make(&geometry);
  site_lookup sites = {.scene = &scene};
  ck_assert_int_eq(lookup_site(&sites, (int64_t[]){_i ? 5 : 10, 0, 2})->surface, _i ? 7 : 15);
  ck_assert_int_eq(lookup_site(&sites, (int64_t[]){10, 0, 8})->surface, 10);
  lookup_release(&sites);
  scene_sites_release(&scene);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_plate_in_water_becomes_a_slab_of_two_spacings_wherever_it_lies, 0, 16);
  tcase_add_loop_test(tests, an_empty_shell_in_water_is_thickened_inwards_and_keeps_its_outer_surface, 0, 8);
  tcase_add_loop_test(tests, a_small_hull_at_any_heading_and_heel_takes_no_site_from_the_water, 0, 36);
  tcase_add_loop_test(tests, a_full_basin_in_air_is_thickened_outwards_and_closed_at_its_corners, 0, 2);
  tcase_add_loop_test(tests, a_full_vessel_at_any_angle_has_no_gap_at_its_edges, 0, 12);
  tcase_add_loop_test(tests, a_thick_shape_gets_no_padding_at_its_tips_and_edges_or_from_a_flush_cut, 0, 20);
  tcase_add_test(tests, a_lining_is_as_thick_as_its_wall_unless_it_is_another_body);
  tcase_add_loop_test(tests, a_thin_shape_has_its_true_volume_centre_and_inertia, 0, 6);
  tcase_add_loop_test(tests, water_under_a_hold_has_the_outer_level_and_water_in_it_has_its_own, 0, 2);
}
