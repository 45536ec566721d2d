/* Walls with volumes, against the exact solid: their sums of the kernel, and their moments of mass. */
#include "base/vector.h"
#include "geometry/lattice/mass.h"
#include "geometry/lattice/walk.h"
#include "geometry/scenes.h"

#include <stdlib.h>

static const double SUPPORT = 2.8;
enum { MAX_CELLS = 20000, POINTS = 150, RINGS = 200 };

typedef struct {
  const scene_sites *scene;
  site_fitter *fitter;
  int count;
  struct {
    double at[3], volume;
  } cells[MAX_CELLS];
  mass_moments moments; /* of shape 1, about the origin of the case */
  double volume;
} fitted_wall;

static void add_cells(void *context, const column_patch *patch) {
  fitted_wall *wall = context;
  for (const site_span *span = patch->spans; span < patch->spans + patch->span_count; span++)
    for (int64_t i = patch->first[0]; i < patch->end[0] && wall->scene->shapes[span->shape].role == ROLE_WALL; i++)
      for (int64_t j = patch->first[1]; j < patch->end[1]; j++)
        for (int64_t k = span->first; k < span->end; k++) {
          const int64_t site[3] = {i, j, k};
          const fitted_site cell = fitter_place(wall->fitter, site);
          if (wall->count == MAX_CELLS) ck_abort_msg("the wall is too large");
          const scene_geometry *geometry = wall->scene->shapes->geometry;
          for (int a = 0; a < 3; a += geometry->dimensions == 2 ? 2 : 1)
            wall->cells[wall->count].at[a] = lattice_to_metres(geometry, a, (double)site[a] + cell.shift[a]);
          wall->volume += wall->cells[wall->count++].volume = cell.volume;
        }
}

/* The shapes after the first, at a spacing of 1. The first becomes a speck of fluid that sets the lattice. */
static fitted_wall *wall_of(int dimensions, shape_spec *shapes, size_t count) {
  shapes[0] = box_of(ROLE_FLUID, -30, dimensions == 3 ? -30 : 0, -30, -29, dimensions == 3 ? -29 : 0, -29);
  scene_geometry geometry = geometry_of(dimensions, 1, shapes, count);
  geometry.has_wall_volumes = true;
  scene_sites scene = scene_sites_make(&geometry);
  fitted_wall *wall = heap_allocate(1, sizeof *wall);
  wall->scene = &scene, wall->fitter = fitter_make(&scene);
  scene_sites_visit(&scene, &scene.bounds, add_cells, wall);
  for (int a = 0; a < 3; a++) wall->moments.origin[a] = lattice_coordinate(&geometry, a, 0);
  mass_moments_add_shape(&wall->moments, &scene, wall->fitter, 1, 1);
  fitter_release(wall->fitter);
  scene_sites_release(&scene);
  wall->scene = NULL;
  return wall;
}

/* Wendland's, and its slope over the distance, to a common scale. */
static double kernel(double distance) { return pow(fmax(1 - distance / SUPPORT, 0), 4) * (1 + 4 * distance / SUPPORT); }
static double kernel_slope(double distance) {
  return 20 / (SUPPORT * SUPPORT) * pow(fmax(1 - distance / SUPPORT, 0), 3);
}

/* The kernel's integral over a ball, from `gap` outside it. With a negative radius, over all but the ball. */
static double ball_integral(int dimensions, double radius, double gap) {
  double sum = 0;
  for (int ring = 0; ring < RINGS; ring++) {
    const double r = (ring + 0.5) * SUPPORT / RINGS, center = radius + gap;
    const double cosine = fmin((r * r + center * center - radius * radius) / (2 * r * center), 1);
    sum += kernel(r) * (dimensions == 2 ? 2 * r * acos(cosine) : 2 * M_PI * r * r * (1 - cosine)) * SUPPORT / RINGS;
  }
  return sum;
}

/* With the error of the midpoint rule, -1/24 of the Laplacian, which a flat wall along the lattice has too. */
static double ball_sum(int dimensions, double radius, double gap) {
  const double step = 0.1, at = ball_integral(dimensions, radius, gap);
  const double near = ball_integral(dimensions, radius, gap - step),
               far = ball_integral(dimensions, radius, gap + step);
  return at -
         ((near - 2 * at + far) / (step * step) + (dimensions - 1) * (far - near) / (2 * step * (radius + gap))) / 24;
}

typedef struct {
  double offset, tilt; /* sums of squares: of where the surface seems to be, and of the angle of its normal */
  int count;
} surface_errors;

/* At `gap` from a point on a surface of that radius. */
static void add_errors(const fitted_wall *wall, int dimensions, double radius, const double point[3],
                       const double normal[3], double gap, surface_errors *errors) {
  double sum = 0, gradient[3] = {0}, aside[3];
  for (int c = 0; c < wall->count; c++) {
    double r[3];
    for (int a = 0; a < 3; a++) r[a] = point[a] + gap * normal[a] - wall->cells[c].at[a];
    const double distance = vector_length(r);
    if (distance >= SUPPORT) continue;
    sum += wall->cells[c].volume * kernel(distance);
    for (int a = 0; a < 3; a++) gradient[a] += wall->cells[c].volume * kernel_slope(distance) * r[a];
  }
  vector_cross(gradient, normal, aside);
  errors->offset += pow((sum - ball_sum(dimensions, radius, gap)) / vector_length(gradient), 2);
  errors->tilt += vector_dot(aside, aside) / vector_dot(gradient, gradient);
  errors->count++;
}

static void assert_errors_under(surface_errors errors, double offset, double tilt) {
  ck_assert_double_lt(sqrt(errors.offset / errors.count), offset);
  ck_assert_double_lt(sqrt(errors.tilt / errors.count), tilt);
}

static void random_direction(uint64_t *seed, int dimensions, double direction[3]) {
  for (int a = 0; a < 3; a++) direction[a] = dimensions == 2 && a == 1 ? 0 : random_between(seed, -1, 1);
  vector_normalize(direction);
}

/* The first seeds centre it on a corner of the lattice's cells, where its sites are 5% too many. */
static shape_spec random_ball(uint64_t *seed, int dimensions, shape_role role, double radius) {
  shape_spec ball = {.role = role, .kind = SHAPE_SPHERE, .radius = radius};
  const bool is_centered = *seed < 2;
  for (int a = 0; a < 3 && !is_centered; a += dimensions == 2 ? 2 : 1) ball.center[a] = random_between(seed, 0, 1);
  return ball;
}

static surface_errors errors_around(const fitted_wall *wall, int dimensions, const double center[3], double radius,
                                    uint64_t seed) {
  surface_errors errors = {0};
  for (int n = 0; n < POINTS; n++) {
    double normal[3], point[3];
    random_direction(&seed, dimensions, normal);
    for (int a = 0; a < 3; a++) point[a] = center[a] + radius * normal[a];
    add_errors(wall, dimensions, radius, point, normal, random_between(&seed, 0.5, 1), &errors);
  }
  return errors;
}

START_TEST(a_ball_is_smooth_and_has_its_volume_centre_and_inertia) {
  uint64_t seed = (uint64_t)_i;
  const int dimensions = 2 + _i % 2;
  const double radius = _i < 4 ? 5 : 8, volume = M_PI * radius * radius * (dimensions == 3 ? 4 * radius / 3 : 1);
  shape_spec shapes[] = {{0}, random_ball(&seed, dimensions, ROLE_WALL, radius)};
  const double *center = shapes[1].center;
  fitted_wall *wall = wall_of(dimensions, shapes, COUNT_OF(shapes));
  assert_errors_under(errors_around(wall, dimensions, center, radius, seed), 0.03, 0.03);
  ck_assert_double_eq_tol(wall->volume / volume, 1, 0.005);
  ck_assert_double_eq_tol(wall->moments.volume, wall->volume, 1e-9);
  for (int a = 0; a < 3; a += dimensions == 2 ? 2 : 1) {
    const double mean = wall->moments.first[a] / wall->volume;
    ck_assert_double_eq_tol(mean, center[a], 0.02);
    const double variance = wall->moments.second[a][a] / wall->volume - mean * mean;
    ck_assert_double_eq_tol(variance * (dimensions + 2) / (radius * radius), 1, 0.015);
  }
  free(wall);
}
END_TEST

START_TEST(a_carved_hollow_is_smooth_and_takes_its_volume) {
  uint64_t seed = (uint64_t)_i;
  const int dimensions = 2 + _i % 2, half = dimensions == 3 ? 11 : 0;
  const double radius = 6, volume = M_PI * radius * radius * (dimensions == 3 ? 4 * radius / 3 : 1);
  shape_spec shapes[] = {{0},
                         box_of(ROLE_WALL, -11, -half, -11, 11, half, 11),
                         random_ball(&seed, dimensions, _i % 4 < 2 ? ROLE_VOID : ROLE_FLUID, radius)};
  fitted_wall *wall = wall_of(dimensions, shapes, COUNT_OF(shapes));
  assert_errors_under(errors_around(wall, dimensions, shapes[2].center, -radius, seed), 0.03, 0.03);
  ck_assert_double_eq_tol((pow(22, dimensions) - wall->volume) / volume, 1, 0.005);
  free(wall);
}
END_TEST

START_TEST(a_slope_is_flat) {
  static const double slopes[] = {0.05, 0.2, 0.5, 0.8, 1, 3}, tilts[] = {0.002, 0.002, 0.01, 0.025, 0.025, 0.005};
  const int dimensions = 2 + _i % 2, half = dimensions == 3 ? 14 : 0;
  uint64_t seed = (uint64_t)_i;
  shape_spec shapes[] = {{0}, box_of(ROLE_WALL, -14, -half, -20, 14, half, 20)};
  shapes[1].kind = SHAPE_PLANE;
  double *normal = shapes[1].axis;
  normal[0] = -slopes[_i / 2], normal[1] = dimensions == 3 ? 0.13 * slopes[_i / 2] / (1 + slopes[_i / 2]) : 0,
  normal[2] = 1;
  vector_normalize(normal);
  shapes[1].center[2] = 0.3;
  fitted_wall *wall = wall_of(dimensions, shapes, COUNT_OF(shapes));
  surface_errors errors = {0};
  for (int n = 0; n < POINTS; n++) {
    double way[3], point[3];
    random_direction(&seed, dimensions, way);
    vector_cross(normal, dimensions == 3 ? way : (double[]){0, way[0], 0}, point);
    for (int a = 0; a < 3; a++) point[a] = shapes[1].center[a] + 10 * point[a];
    add_errors(wall, dimensions, 1e6, point, normal, random_between(&seed, 0.5, 1), &errors);
  }
  assert_errors_under(errors, 0.03, tilts[_i / 2]);
  free(wall);
}
END_TEST

START_TEST(a_rotated_box_has_its_volume) {
  uint64_t seed = (uint64_t)_i;
  shape_spec shapes[] = {{0}, box_of(ROLE_WALL, 0, 0, 0, 14.3, 9.6, 5.2)};
  double degrees[3], translate[3];
  for (int a = 0; a < 3; a++) degrees[a] = random_between(&seed, 0, 90), translate[a] = random_between(&seed, 0, 1);
  const shape_transform transform = transform_make(1, degrees, (double[3]){0}, translate);
  transform_shape(&transform, &shapes[1]);
  fitted_wall *wall = wall_of(3, shapes, COUNT_OF(shapes));
  ck_assert_double_eq_tol(wall->volume / (14.3 * 9.6 * 5.2), 1, 0.01);
  ck_assert_double_eq_tol(wall->moments.volume / wall->volume, 1, 1e-4);
  free(wall);
}
END_TEST

/* Its ends lie 0.3 of a spacing from the faces of the cells, so its sites are 6% too few. */
START_TEST(a_wide_disc_is_weighed_from_a_sample_of_its_columns) {
  shape_spec shapes[] = {box_of(ROLE_FLUID, -9, -9, -9, -8, -8, -8),
                         {.role = ROLE_WALL, .kind = SHAPE_CYLINDER, .radius = 150, .base[2] = -0.3, .top[2] = 10.3}};
  scene_geometry geometry = geometry_of(3, 1, shapes, COUNT_OF(shapes));
  geometry.has_wall_volumes = true;
  scene_sites scene = scene_sites_make(&geometry);
  site_fitter *fitter = fitter_make(&scene);
  mass_moments moments = mass_moments_about(&scene.shapes[1].bounds);
  mass_moments_add_shape(&moments, &scene, fitter, 1, 1);
  ck_assert_double_eq_tol(moments.volume / shape_stated_volume(&shapes[1], 3), 1, 1e-3);
  fitter_release(fitter);
  scene_sites_release(&scene);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_ball_is_smooth_and_has_its_volume_centre_and_inertia, 0, 6);
  tcase_add_loop_test(tests, a_carved_hollow_is_smooth_and_takes_its_volume, 0, 4);
  tcase_add_loop_test(tests, a_slope_is_flat, 0, 12);
  tcase_add_loop_test(tests, a_rotated_box_has_its_volume, 0, 4);
  tcase_add_test(tests, a_wide_disc_is_weighed_from_a_sample_of_its_columns);
}
