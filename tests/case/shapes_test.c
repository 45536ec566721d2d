/* Shapes that numbers describe: rotation, layers, formulas and true surfaces. */
#include "base/vector.h"
#include "case/shape_cases.h"
#include "geometry/lattice/fit.h"
#include "geometry/lattice/surface.h"

#define WALL_3D(keys) CASE_3D(DROP_3D "{ name = w; role = wall; " keys " }")
#define WALL_2D(keys) CASE_2D(DROP_2D "{ name = w; role = wall; " keys " }")
#define BRICK "shape = box; min = [1.5, 2, 3]; max = [9.5, 7, 5.5];"

START_TEST(right_angles_are_exact_and_go_about_x_then_y_then_z) {
  expect_same_sites(WALL_3D(BRICK "rotate = [90, 0, 90];"),
                    WALL_3D("shape = box; min = [3, 1.5, 2]; max = [5.5, 9.5, 7];"));
  expect_same_sites(WALL_3D(BRICK "scale = 2; rotate = [0, -270, 0]; pivot = [3, 0, 6]; translate = [1, 1, 1];"),
                    WALL_3D("shape = box; min = [4, 5, -9]; max = [9, 15, 7];"));
  expect_same_sites(WALL_2D("shape = tank; min = [0, 0]; max = [8, 5]; open = [\"z+\"]; rotate = 90;"),
                    WALL_2D("shape = tank; min = [-5, 0]; max = [0, 8]; open = [\"x-\"];"));
  expect_same_sites(WALL_3D("shape = torus; center = [0, 0, 2]; radius = 9; tube_radius = 3; rotate = [90, 0, 0];"),
                    WALL_3D("shape = torus; center = [0, -2, 0]; radius = 9; tube_radius = 3; axis = [0, 1, 0];"));
}
END_TEST

START_TEST(a_skew_tank_has_the_sites_of_its_rule) {
  site_map *map = map_case(WALL_2D("shape = tank; min = [0, 0]; max = [30, 12]; open = [\"z+\"]; rotate = 25;"), NULL);
  const double cosine = cos(25 * M_PI / 180), sine = sin(25 * M_PI / 180);
  for (int i = -40; i < 40; i++)
    for (int k = -40; k < 40; k++) {
      const double x = (i + 0.5) * cosine + (k + 0.5) * sine, z = (k + 0.5) * cosine - (i + 0.5) * sine;
      ck_assert_int_eq(owner_at(map, i, 0, k) > 0, x > -3 && x < 33 && z > -3 && z < 12 && !(x > 0 && x < 30 && z > 0));
    }
  free(map);
}
END_TEST

static const struct {
  const char *text;
  double volume;
} VOLUMES[] = {
    {WALL_3D("shape = box; min = [0, 0, 0]; max = [30, 20, 10]; rotate = [20, 35, 50];"), 6000},
    {WALL_3D("shape = cone; base = [0, 0, 0]; top = [0, 0, 30]; radius = 15; rotate = [20, 35, 0];"), M_PI * 2250},
    {WALL_3D("shape = cone; base = [0, 0, 0]; top = [9, 12, 0]; radius = 3; top_radius = 6; scale = 2;"), M_PI * 2520},
    {WALL_3D("shape = torus; center = [1, 2, 3]; axis = [1, 2, 3]; radius = 20; tube_radius = 6;"), M_PI *M_PI * 1440},
    {WALL_2D("shape = cone; base = [0, 0]; top = [24, 32]; radius = 20;"), 800},
    {WALL_2D("shape = torus; center = [0, 0]; radius = 25; tube_radius = 20; rotate = 10;"), M_PI * 800},
};

START_TEST(shapes_have_their_volumes) {
  ck_assert_double_eq_tol(count_case(VOLUMES[_i].text, NULL, AFTER_DROP) / VOLUMES[_i].volume, 1, 0.01);
}
END_TEST

#define POOL "{ role = fluid; shape = box; min = [0, 0, 0]; max = [20, 20, 10]; }"

START_TEST(a_plane_is_a_half_space_and_as_a_wall_its_layers) {
  site_map *map =
      map_case(CASE_3D(POOL ", { role = wall; shape = plane; point = [0, 0, 4]; normal = [0, 0, 5]; }"), NULL);
  ck_assert(sites_owned(map, 0) == 20 * 20 * 6 && sites_owned(map, 1) == 26 * 26 * 3);
  free(map);
  ck_assert_int_eq(
      count_case(CASE_3D(POOL ", { role = void; shape = plane; point = [5, 0, 0]; normal = [1, 0, 0]; }"), NULL, 0),
      3000);
  ck_assert_int_eq(count_case(CASE_2D("{ role = fluid; shape = plane; point = [0, 4]; normal = [0, 1]; },"
                                      "{ role = wall; shape = tank; min = [0, 0]; max = [9, 9]; }"),
                              NULL, 0),
                   36);
  ck_assert_int_eq(count_case(WALL_2D("shape = plane; point = [0, 0]; normal = [0, 1]; min = [0, -9]; max = [7, 9];"),
                              NULL, AFTER_DROP),
                   21);
}
END_TEST

#define BALL "shape = sphere; center = [0.3, 0.2, 0.1]; radius = 12;"

START_TEST(a_shell_is_watertight_and_empty_inside) {
  site_map *map = map_case(CASE_3D("{ role = fluid; shape = box; min = [-16, -16, -16]; max = [16, 16, 16]; },"
                                   "{ role = wall; shape = tank; min = [-16, -16, -16]; max = [16, 16, 16]; },"
                                   "{ role = wall; fill = shell; " BALL "}"),
                           NULL);
  expect_watertight(map, 0, REACH);
  ck_assert_int_eq(owner_at(map, 16, 16, 16), 0);
  ck_assert_double_lt(sites_owned(map, 2), 4 * M_PI / 3 * (pow(12, 3) - pow(8.5, 3)));
  free(map);
  ck_assert_int_eq(
      count_case(WALL_3D("shape = box; min = [0, 0, 0]; max = [10, 9, 20]; fill = shell; where = \"z < 8\";"), NULL,
                 AFTER_DROP),
      720 - 24);
}
END_TEST

START_TEST(an_outside_fill_holds_its_solid) {
  site_map *map = map_case(CASE_3D("{ role = fluid; " BALL "}, { role = wall; fill = outside; " BALL "}"), NULL);
  expect_watertight(map, 0, REACH);
  ck_assert_int_eq(sites_owned(map, 0), count_case(CASE_3D("{ role = fluid; " BALL "}"), NULL, 0));
  free(map);
  /* A tank, less 3 sites in each rounded corner. */
  ck_assert_int_eq(
      count_case(WALL_2D("shape = box; min = [0, 0]; max = [9, 5]; fill = outside; open = \"z+\";"), NULL, AFTER_DROP),
      15 * 8 - 45 - 6);
}
END_TEST

START_TEST(a_formula_cuts_a_shape_and_sets_its_surface) {
  site_map *map = map_case(
      CASE_2D("{ role = fluid; shape = box; min = [0, 0]; max = [40, 30]; where = \"z < 20 + 5 * cos(x / 7)\"; },"
              "{ role = void; shape = box; min = [0, 0]; max = [40, 30]; where = \"x > 35 * dp\"; }"),
      NULL);
  for (int i = 0; i < 40; i++) {
    const int surface = i < 35 ? (int)round(20 + 5 * cos((i + 0.5) / 7)) : 0;
    for (int k = 0; k < 30; k++) ck_assert_int_eq(owner_at(map, i, 0, k), k < surface);
    ck_assert_int_eq(map->surface[i + REACH][REACH][REACH], surface);
  }
  free(map);
}
END_TEST

static const char *const CONDITIONS[] = {"(z - 20)^2 + (x - 20)^2 < 200",
                                         "hypot(x - 9, z - 30) > 8 && z > 3 || x > 37",
                                         "sin(z / 3) > 0.2",
                                         "1 / (z - 20) < 0.1",
                                         "sqrt(z - x) < 3",
                                         "if(z > 12, x < 9, abs(z - 5) < 3)",
                                         "(z - 19)^3 < -50 * x",
                                         "floor(z / 9) == 2",
                                         "max(z - 30, 0) * (x - 20)"};

START_TEST(halving_a_run_agrees_with_testing_every_site) {
  char *setting = heap_format("geometry[0].where=%s", CONDITIONS[_i]);
  simulation_case setup =
      fixture_load(CASE_2D("{ role = fluid; shape = box; min = [0, 0]; max = [40, 45]; }"), WORDS("set", setting));
  site_map *map = map_of(&setup.geometry);
  for (int i = 0; i < 40; i++)
    for (int k = 0; k < 45; k++)
      ck_assert_int_eq(owner_at(map, i, 0, k),
                       fabs(formula_value(setup.geometry.shapes[0].where, (double[]){i + 0.5, 0, k + 0.5})) > 0);
  free(map), free(setting);
  case_release(&setup);
}
END_TEST

/* From site (0, 0, 0), which is the point (1/2, 1/2, 1/2). */
static const struct {
  const char *text;
  int axis;
  surface_hit hit;
} SURFACES[] = {
    {WALL_3D("shape = sphere; center = [-3, 0.5, -2.5]; radius = 5;"), 0, {0.5, {0.8, 0, 0.6}}},
    {WALL_3D("shape = sphere; center = [-3, 0.5, -2.5]; radius = 5; fill = outside;"), 0, {0.5, {-0.8, 0, -0.6}}},
    {WALL_3D("shape = plane; point = [0.5, -1.2, 0.5]; normal = [2, -1, 2];"), 1, {-1.7, {2. / 3, -1. / 3, 2. / 3}}},
    {WALL_3D("shape = tank; min = [-9, -9, 0.2]; max = [9, 9, 9];"), 2, {-0.3, {0, 0, 1}}},
    {WALL_3D("shape = cone; base = [0.5, 3.5, -3.5]; top = [0.5, 3.5, 4.5]; radius = 6; translate = [0, 1, 0];"),
     1,
     {1, {0, -0.8, 0.6}}},
    {WALL_2D("shape = box; min = [-9, -9]; max = [9, 9]; where = \"z < 1 + 0.75 * x\";"), 2, {0.875, {-0.6, 0, 0.8}}},
};

START_TEST(the_true_surface_is_found_along_an_axis) {
  simulation_case setup = fixture_load(SURFACES[_i].text, NULL);
  const shape_sites sites = shape_sites_make(&setup.geometry, &setup.geometry.shapes[AFTER_DROP]);
  const surface_hit *expected = &SURFACES[_i].hit;
  surface_hit hit;
  ck_assert(shape_surface_along(&sites, (double[3]){0}, SURFACES[_i].axis, 3, &hit));
  ck_assert_double_eq_tol(hit.distance, expected->distance, 0x1p-14); /* the step that shapes are rounded to */
  for (int a = 0; a < 3; a++) ck_assert_double_eq_tol(hit.normal[a], expected->normal[a], 1e-3);
  ck_assert(!shape_surface_along(&sites, (double[3]){0}, SURFACES[_i].axis, 0.9 * fabs(hit.distance), &hit));
  case_release(&setup);
}
END_TEST

static const char *const REFUSALS[][2] = {
    {WALL_3D(BRICK "pivot = [0, 0, 0];"), "w.pivot: this has no effect without rotate"},
    {WALL_3D(BRICK "rotate = 30;"), "expected three values, about"},
    {WALL_2D("shape = sphere; center = [0, 0]; radius = 1; rotate = [0, 30, 0];"), "expected one value"},
    {WALL_3D(BRICK "open = \"z+\";"), "w.open: this key does not go with"},
    {WALL_3D(BRICK "where = \"t > 1\";"), "w.where"},
    {WALL_3D("shape = tank; min = [0, 0, 0]; max = [1, 1, 1]; fill = shell;"), "w.fill: this shape is not a solid"},
    {WALL_3D("shape = plane; point = [0, 0, 0]; normal = [0, 0, 0];"), "w.normal: this has no direction"},
    {WALL_3D("shape = torus; center = [0, 0, 0]; radius = 1; tube_radius = 2;"),
     "w.tube_radius: this is more than radius"},
    {CASE_2D("{ role = fluid; shape = plane; point = [0, 0]; normal = [0, 1]; }"), "Give it both min and max"},
    {CASE_2D("{ role = fluid; shape = lake; level = 1; }"), "nothing holds this lake"},
};

START_TEST(mistakes_are_refused_by_key) { fixture_expect_refusal(REFUSALS[_i][0], NULL, REFUSALS[_i][1]); }
END_TEST

#define TETRAHEDRON "v 0 0 0\nv 9000 0 0\nv 0 9000 0\nv 0 0 9000\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
#define DOMAIN "domain = { min = [-9, -9, -9]; max = [50, 50, 50]; };"

START_TEST(a_mesh_in_millimetres_gets_a_hint_and_a_sheet_needs_a_thickness) {
  fixture_write("part.obj", TETRAHEDRON);
  fixture_expect_refusal(DOMAIN WALL_3D("shape = mesh; file = \"part.obj\";"), NULL, "set scale = 0.001");
  ck_assert_int_eq(count_case(WALL_3D("shape = mesh; file = \"part.obj\"; scale = 0.001;"), NULL, AFTER_DROP), 120);
  fixture_write("sheet.obj", "v 0 -5 0\nv 20 -5 0\nv 20 5 0\nv 0 5 0\nf 1 2 3 4\n");
  fixture_expect_refusal(WALL_2D("shape = mesh; file = \"sheet.obj\";"), NULL, "such as thickness = 3;");
  /* 20 by 4, and rounded ends. */
  ck_assert_int_eq(
      count_case(WALL_2D("shape = mesh; file = \"sheet.obj\"; thickness = 4; rotate = 90;"), NULL, AFTER_DROP),
      80 + 12);
}
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_test(tests, right_angles_are_exact_and_go_about_x_then_y_then_z);
  tcase_add_test(tests, a_skew_tank_has_the_sites_of_its_rule);
  tcase_add_loop_test(tests, shapes_have_their_volumes, 0, COUNT_OF(VOLUMES));
  tcase_add_test(tests, a_plane_is_a_half_space_and_as_a_wall_its_layers);
  tcase_add_test(tests, a_shell_is_watertight_and_empty_inside);
  tcase_add_test(tests, an_outside_fill_holds_its_solid);
  tcase_add_test(tests, a_formula_cuts_a_shape_and_sets_its_surface);
  tcase_add_loop_test(tests, halving_a_run_agrees_with_testing_every_site, 0, COUNT_OF(CONDITIONS));
  tcase_add_loop_test(tests, the_true_surface_is_found_along_an_axis, 0, COUNT_OF(SURFACES));
  tcase_add_loop_test(tests, mistakes_are_refused_by_key, 0, COUNT_OF(REFUSALS));
  tcase_add_test(tests, a_mesh_in_millimetres_gets_a_hint_and_a_sheet_needs_a_thickness);
}
