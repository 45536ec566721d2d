#include "base/vector.h"
#include "geometry/lattice/surface.h"
#include "geometry/mesh/lattice_mesh.h"
#include "geometry/scenes.h"
#include "geometry/site_map.h"

#include <string.h>

enum { MAX_FACETS = 4096, PLAIN = 0, INSIDE_OUT = 1, OTHER_DIAGONAL = 2 };
static const double NONE[3] = {0};
static float corners[MAX_FACETS][3][3];
static triangle_mesh file = {.corners = corners};

static void add_facet(const double a[3], const double b[3], const double c[3], bool is_flipped) {
  for (int axis = 0; axis < 3; axis++) {
    corners[file.count][0][axis] = (float)a[axis];
    corners[file.count][1 + is_flipped][axis] = (float)b[axis];
    corners[file.count][2 - is_flipped][axis] = (float)c[axis];
  }
  file.count++;
}

static void add_copy(size_t facet, bool is_flipped) {
  double at[3][3];
  for (int n = 0; n < 9; n++) at[n / 3][n % 3] = corners[facet][n / 3][n % 3];
  add_facet(at[0], at[1], at[2], is_flipped);
}

static void drop_facet(size_t facet) { memmove(corners[facet], corners[--file.count], sizeof *corners); }

/* Each face in parts x parts squares, or `top_parts` on the top one. */
static void add_box_in_parts(shape_spec box, int style, int parts, int top_parts) {
  for (int face = 0; face < 6; face++) {
    const int w = face / 2, u = (w + 1) % 3, v = (w + 2) % 3, n = face == 5 ? top_parts : parts;
    for (int square = 0; square < n * n; square++) {
      double at[4][3];
      for (int c = 0; c < 4; c++) {
        const int turn = (c + style / OTHER_DIAGONAL) % 4, du = square / n + (turn == 1 || turn == 2),
                  dv = square % n + turn / 2;
        at[c][w] = face % 2 ? box.max[w] : box.min[w];
        at[c][u] = box.min[u] + (box.max[u] - box.min[u]) * du / n;
        at[c][v] = box.min[v] + (box.max[v] - box.min[v]) * dv / n;
      }
      for (int c = 1; c < 3; c++) add_facet(at[0], at[c], at[c + 1], (face % 2 == 0) != (style & INSIDE_OUT));
    }
  }
}

static void add_cube(double x, double y, double z, double side, int style) {
  add_box_in_parts(box_of(ROLE_WALL, x, y, z, x + side, y + side, z + side), style, 1, 1);
}

static void add_ball(double radius) {
  add_box_in_parts(box_of(ROLE_WALL, -1, -1, -1, 1, 1, 1), PLAIN, 16, 16);
  for (size_t c = 0; c < 3 * file.count; c++) {
    float *at = corners[c / 3][c % 3];
    const double length = vector_length((double[]){at[0], at[1], at[2]});
    for (int a = 0; a < 3; a++) at[a] = (float)(at[a] * radius / length);
  }
}

/* On a lattice that starts at zero. Empties the file. */
static scene_geometry lay_file(int dimensions, double deltap, mesh_form form, double depth, shape_spec *shape) {
  const shape_transform same = transform_make(1, NONE, NONE, NONE);
  scene_geometry geometry = {
      .dimensions = dimensions, .deltap = deltap, .wall_layers = 3, .shape_count = 1, .shapes = shape};
  triangle_mesh copy = file;
  copy.corners =
      memcpy(heap_allocate(file.count, sizeof *file.corners), file.corners, file.count * sizeof *file.corners);
  indexed_mesh mesh = mesh_index(&copy, &geometry.file_memory);
  *shape = (shape_spec){.role = ROLE_WALL, .kind = SHAPE_MESH};
  ck_assert(mesh_bounds(&mesh, &same, dimensions, shape->min, shape->max));
  for (int a = 0; a < 3; a++) shape->min[a] -= depth * deltap, shape->max[a] += depth * deltap;
  if (form == MESH_SOLID) mesh_repair(&mesh, &geometry.file_memory);
  shape->mesh = lattice_mesh_make(mesh, &same, &geometry, form, depth);
  file.count = 0;
  return geometry;
}

static site_map *map_file(int dimensions, double deltap, mesh_form form, double depth) {
  shape_spec shape;
  const scene_geometry geometry = lay_file(dimensions, deltap, form, depth, &shape);
  site_map *map = map_of(&geometry);
  shape_release(&shape);
  return map;
}

static int solid_sites(double deltap) {
  site_map *map = map_file(3, deltap, MESH_SOLID, 0);
  const int sites = sites_owned(map, 0);
  free(map);
  return sites;
}

/* Faces fall on sites and between them, so rays pass through faces, edges and vertices. */
START_TEST(a_box_as_a_mesh_has_the_sites_of_the_box) {
  uint64_t seed = (uint64_t)_i;
  const int dimensions = _i % 4 ? 3 : 2;
  shape_spec box = {.role = ROLE_WALL};
  for (int a = 0; a < 3; a++) {
    box.min[a] = a == 1 && dimensions == 2 ? 0 : random_length(&seed, 0.1, -20, 0);
    box.max[a] = box.min[a] + random_length(&seed, 0.1, 2, 20);
  }
  add_box_in_parts(box, _i % 4, 1 + _i % 3, 1 + _i % 3);
  site_map *found = map_file(dimensions, 0.1, MESH_SOLID, 0);
  site_map *expected = map_of(
      &(scene_geometry){.dimensions = dimensions, .deltap = 0.1, .wall_layers = 3, .shape_count = 1, .shapes = &box});
  ck_assert_int_gt(sites_owned(expected, 0), 0);
  ck_assert(memcmp(found, expected, sizeof *found) == 0);
  free(found), free(expected);
}
END_TEST

START_TEST(a_leaky_sphere_keeps_its_sites) {
  add_ball(1);
  const int whole = solid_sites(0.05);
  ck_assert_double_eq_tol(whole * pow(0.05, 3) / (4 * M_PI / 3), 1, 0.02);
  uint64_t seed = (uint64_t)_i;
  add_ball(1);
  for (int fault = 0; fault < (_i ? 40 : 1); fault++) {
    const size_t flipped = random_bits(&seed) % file.count;
    add_copy(flipped, true);
    drop_facet(flipped);
    drop_facet(random_bits(&seed) % file.count);
    add_copy(random_bits(&seed) % file.count, fault % 2);
  }
  ck_assert_double_eq_tol((double)solid_sites(0.05) / whole, 1, 1e-3);
}
END_TEST

START_TEST(several_solids_make_their_union) {
  const int style = _i % 4, other = _i / 4;
  add_cube(0, 0, 0, 10, style & INSIDE_OUT), add_cube(0, 0, 10, 10, other);
  ck_assert_int_eq(solid_sites(1), 2000);
  add_cube(0, 0, 0, 10, style), add_cube(10, 10, 0, 10, other);
  ck_assert_int_eq(solid_sites(1), 2000);
  add_cube(0, 0, 0, 10, style), add_cube(5, 5, 5, 10, other);
  ck_assert_int_eq(solid_sites(1), 2000 - 125);
  add_cube(0, 0, 0, 10, style), add_cube(2, 2, 2, 5, other);
  const bool is_cavity = (style ^ other) & INSIDE_OUT;
  ck_assert_int_eq(solid_sites(1), is_cavity ? 1000 - 125 : 1000);
}
END_TEST

START_TEST(a_block_of_touching_cubes_is_full) {
  for (int c = 0; c < 27; c++)
    add_cube(4 * (c % 3), 4 * (c / 3 % 3), 4 * (c / 9 % 3), 4, _i ? c % 2 * OTHER_DIAGONAL : PLAIN);
  ck_assert_int_eq(solid_sites(1), 1728);
}
END_TEST

START_TEST(two_sided_facets_seams_and_cracks_do_no_harm) {
  add_cube(0, 0, 0, 10, PLAIN), add_cube(0, 0, 0, 10, INSIDE_OUT);
  ck_assert_int_eq(solid_sites(1), 1000);
  add_box_in_parts(box_of(ROLE_WALL, 0, 0, 0, 10, 10, 10), PLAIN, 2, 3);
  ck_assert_int_eq(solid_sites(1), 1000);
  uint64_t seed = 1;
  add_ball(10);
  const int whole = solid_sites(1);
  add_ball(10);
  for (size_t n = 0; n < 9 * file.count; n++)
    corners[n / 9][n / 3 % 3][n % 3] += (float)random_between(&seed, -1e-5, 1e-5);
  ck_assert_double_eq_tol((double)solid_sites(1) / whole, 1, 2e-3);
}
END_TEST

/* Its vertices are sites, and so are points on all of its edges. */
START_TEST(rays_through_vertices_leave_no_stray_site) {
  for (int f = 0; f < 8; f++) {
    double at[3][3];
    for (int n = 0; n < 9; n++) at[n / 3][n % 3] = 0.5 + (n / 3 != n % 3 ? 0 : f >> n / 3 & 1 ? -9 : 9);
    add_facet(at[0], at[1], at[2], __builtin_parity((unsigned)f));
  }
  site_map *map = map_file(3, 1, MESH_SOLID, 0);
  for (int n = 0; n < 25 * 25 * 25; n++) {
    const int i = n % 25 - 12, j = n / 25 % 25 - 12, k = n / 625 - 12, steps = abs(i) + abs(j) + abs(k);
    if (steps != 9) ck_assert_int_eq(owner_at(map, i, j, k), steps < 9);
  }
  free(map);
}
END_TEST

/* A box with no lid, inside out: its facets face the water. */
START_TEST(a_sheet_lies_on_both_sides_and_a_backing_behind) {
  add_cube(0, 0, 0, 12, INSIDE_OUT);
  file.count -= 2;
  site_map *map = map_file(3, 1, _i ? MESH_BACKING : MESH_SHEET, _i ? 3 : 2);
  for (int n = 0; n < 20 * 20 * 16; n++) {
    const int site[3] = {n % 20 - 4, n / 20 % 20 - 4, n / 400 - 4};
    double beyond[3], within = 99;
    for (int a = 0; a < 3; a++) {
      const double past = a == 2 ? -0.5 - site[a] : fabs(site[a] - 5.5) - 6;
      beyond[a] = fmax(past, 0), within = fmin(within, -past);
    }
    const bool is_wall = within > 0 ? !_i && within < 2 : vector_length(beyond) < (_i ? 3 : 2);
    ck_assert_int_eq(owner_at(map, site[0], site[1], site[2]), is_wall);
  }
  free(map);
}
END_TEST

START_TEST(the_surface_of_touching_solids_is_their_outside) {
  add_cube(0, 0, 0, 2, PLAIN), add_cube(2, 0.25, 0.25, 1.25, INSIDE_OUT);
  shape_spec shape;
  const scene_geometry geometry = lay_file(3, 1, MESH_SOLID, 0, &shape);
  const shape_sites sites = shape_sites_make(&geometry, &shape);
  surface_hit hit;
  ck_assert(shape_surface_along(&sites, (double[]){2, 0, 0}, 0, 3, &hit));
  ck_assert(hit.distance == 0.75 && hit.normal[0] == 1);
  ck_assert(shape_surface_along(&sites, (double[]){2, 0, 0}, 1, 3, &hit));
  ck_assert(hit.distance == -0.25 && hit.normal[1] == -1);
  ck_assert(!shape_surface_along(&sites, (double[]){2, 0, 0}, 0, 0.7, &hit));
  shape_release(&shape);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_box_as_a_mesh_has_the_sites_of_the_box, 0, 24);
  tcase_add_loop_test(tests, a_leaky_sphere_keeps_its_sites, 0, 4);
  tcase_add_loop_test(tests, several_solids_make_their_union, 0, 16);
  tcase_add_loop_test(tests, a_block_of_touching_cubes_is_full, 0, 2);
  tcase_add_test(tests, two_sided_facets_seams_and_cracks_do_no_harm);
  tcase_add_test(tests, rays_through_vertices_leave_no_stray_site);
  tcase_add_loop_test(tests, a_sheet_lies_on_both_sides_and_a_backing_behind, 0, 2);
  tcase_add_test(tests, the_surface_of_touching_solids_is_their_outside);
}
