#include "geometry/lattice/stack.h"
#include "geometry/solid_scenes.h"
#include "geometry/solids/displacement.h"

static const double FAR = 10;

static void assert_nearest(vec at, double distance, vec way, double tolerance) {
  vec normal;
  ck_assert_double_eq_tol(solids_fixed_distance(world_solids(), at.at, FAR, normal.at), distance, tolerance);
  ck_assert_double_eq_tol(vec_distance(normal, vec_unit(way)), 0, 100 * tolerance);
}

START_TEST(distances_to_a_box_reach_its_faces_edges_and_corners) {
  const bool is_2d = _i % 2;
  world_start(3 - is_2d, ZERO);
  const vec half = VEC(0.1, 0.06, 0.04), low = vec_scaled(half, -1);
  add_fixed(_i / 2 == 1 ? mesh_block(low, half, 3) : _i / 2 == 2 ? cubes(low, half) : block(low, half));
  if (_i / 2 == 3) {
    world.shapes[0].max[0] = 0.01, world.shapes[0].max[2] = 0.2;
    add_fixed(cut_by("x < 0.1", block(VEC(0.01, -0.06, -0.04), VEC(0.3, 0.06, 0.04))));
    add_fixed(as_role(ROLE_VOID, block(VEC(-1, -1, 0.04), VEC(1, 1, 1))));
  }
  uint64_t seed = 2;
  for (int trial = 0; trial < 300; trial++) {
    const vec at = random_vec(&seed, 0.13);
    vec beyond = {{0}}, way = {{0}};
    double depth = INFINITY;
    for (int a = 0; a < 3; a += is_2d ? 2 : 1) {
      const double past = fabs(at.at[a]) - half.at[a];
      beyond.at[a] = copysign(fmax(past, 0), at.at[a]);
      if (-past < depth) depth = -past, way = vec_scaled(vec_axis(a), copysign(1, at.at[a]));
    }
    assert_nearest(at, depth > 0 ? -depth : vec_length(beyond), depth > 0 ? way : beyond, 1e-7);
  }
}

START_TEST(distances_to_round_and_hollow_walls) {
  world_start(3, UTM);
  const vec at = vec_of(UTM);
  add_fixed(open_tank_of(UTM[0], UTM[1], UTM[2], UTM[0] + 2, UTM[1] + 2, UTM[2] + 1));
  add_fixed(ball(vec_plus(at, VEC(0.5, 0.5, 0.5)), 0.2))->fill = FILL_SHELL;
  add_fixed(as_role(ROLE_FLUID, ball(vec_plus(at, VEC(0.5, 0.5, 0.5)), 0.01)));
  add_fixed(torus(vec_plus(at, VEC(1.5, 0.5, 0.5)), VEC(0, 0, 2), 0.2, 0.05));
  add_fixed(cone(vec_plus(at, VEC(1.5, 1.5, 0)), vec_plus(at, VEC(1.5, 1.5, 0.4)), 0.3, 0));
  add_fixed(sheet(vec_plus(at, VEC(0.5, 1.5, 0.501)), 0.2, 0.002));
  const struct {
    vec at;
    double distance;
    vec way;
  } cases[] = {{VEC(1, 1, 0.01), 0.01, VEC(0, 0, 1)},
               {VEC(-0.003, 1, -0.004), -0.005, VEC(3, 0, 4)},
               {VEC(0.03, 1, 1.04), 0.05, VEC(3, 0, 4)},
               {VEC(0.5, 0.5, 0.75), 0.05, VEC(0, 0, 1)},
               {VEC(0.5, 0.6, 0.5), 0.04, VEC(0, -1, 0)},
               {VEC(1.5, 0.64, 0.58), 0.05, VEC(0, -3, 4)},
               {VEC(1.5, 1.65 + 0.008, 0.206), 0.01, VEC(0, 4, 3)},
               {VEC(0.5, 1.5, 0.49), 0.009, VEC(0, 0, -1)},
               {VEC(0.73, 1.5, 0.54), 0.049, VEC(3, 0, 4)}};
  for (size_t c = 0; c < COUNT_OF(cases); c++)
    assert_nearest(vec_plus(at, cases[c].at), cases[c].distance, cases[c].way, 1e-6);
  ck_assert_double_ge(solids_fixed_distance(world.solids, vec_plus(at, VEC(1, 1, 0.5)).at, 0.1, NULL), 0.1);
}

static double slope_with_a_gap(double x, double y) { return fabs(x - 0.25) < 0.01 && fabs(y) < 0.11 ? NAN : 0.5 * x; }

START_TEST(a_terrain_has_its_rim_and_walls_where_it_has_no_data) {
  world_start(2 + _i, ZERO);
  add_fixed(terrain_of(slope_with_a_gap, 21, 0.05, (terrain_options){.rim = 0.4}, 0, vec_of(ZERO)));
  assert_nearest(VEC(-0.1, 0, 0), 0.05 / sqrt(1.25), VEC(-1, 0, 2), 1e-7);
  assert_nearest(VEC(-0.1, 0, -0.06), -0.01 / sqrt(1.25), VEC(-1, 0, 2), 1e-7);
  assert_nearest(VEC(-0.5, 0, 0), 0.025, VEC(1, 0, 0), 1e-7);
  assert_nearest(VEC(-0.55, 0, 0.41), 0.01, VEC(0, 0, 1), 1e-7);
  assert_nearest(VEC(0.2, 0, 0.3), 0.025, VEC(-1, 0, 0), 1e-7);
  assert_nearest(VEC(0.305, 0, 0.44), 0.05, VEC(3, 0, 4), 1e-7);
}

START_TEST(a_floor_goes_on_across_a_periodic_face) {
  world_start(2, ZERO);
  world.period[0] = 1;
  add_fixed(block(VEC(-0.5, 0, -0.1), VEC(1.5, 0, 0)));
  add_fixed(block(VEC(-0.5, 0, 0), VEC(0.1, 0, 0.2)));
  solids_start_periods_at(world_solids(), ZERO);
  assert_nearest(VEC(3.5, 0, 0.05), 0.05, VEC(0, 0, 1), 1e-9);
  assert_nearest(VEC(0.98, 0, 0.1), 0.02, VEC(-1, 0, 0), 1e-9);
  assert_nearest(VEC(-1.001, 0, -0.07), -0.03, VEC(0, 0, -1), 1e-9);
}

static void compare_with_lattice(int trial, int *inside, int *outside) {
  scene_sites scene = scene_sites_make(&world.geometry);
  column_stack stack = {.scene = &scene};
  uint64_t seed = (uint64_t)trial;
  for (int n = 0; n < 150; n++) {
    const vec near = random_vec(&seed, 7);
    const int64_t site[3] = {lround(near.at[0]), lround(near.at[1]), lround(near.at[2])};
    vec at, normal;
    for (int a = 0; a < 3; a++) at.at[a] = lattice_to_metres(&world.geometry, a, (double)site[a]);
    const double distance = solids_fixed_distance(world_solids(), at.at, DELTAP, normal.at);
    if (fabs(distance) < DELTAP / 100) continue;
    stack_find_walls(&stack, site[0], site[1]);
    const bool is_wall = run_list_find(&stack.walls, site[2]);
    ck_assert_msg(is_wall == (distance < 0), "trial %d, point %d: %g", trial, n, distance);
    ++*(is_wall ? inside : outside);
    if (fabs(distance) > DELTAP / 2) continue;
    const double left = solids_fixed_distance(world.solids, vec_step(at, -distance, normal).at, DELTAP, normal.at);
    ck_assert_msg(fabs(left) < DELTAP / 100, "trial %d, point %d: %g of %g is left", trial, n, left, distance);
  }
  stack_release(&stack);
  scene_sites_release(&scene);
}

START_TEST(walls_are_where_the_lattice_has_them) {
  int inside = 0, outside = 0;
  for (int trial = 0; trial < SWEEP(300); trial++) {
    uint64_t seed = (uint64_t)trial;
    world_start(2 + trial % 2, trial % 3 ? ZERO : UTM);
    for (int s = 0; s < 4; s++) {
      const shape_role role = s ? random_bits(&seed) % 3 : ROLE_WALL;
      const int kind = (int)(random_bits(&seed) % 10);
      const vec at = vec_plus(vec_of(world.geometry.origin), random_vec(&seed, 0.06));
      /* The lattice thickens a sheet. */
      add_fixed(as_role(role, random_solid(&seed, kind == 7 ? 11 : kind, at)));
    }
    compare_with_lattice(trial, &inside, &outside);
  }
  ck_assert(inside > SWEEP(2000) && outside > SWEEP(2000));
}

static void assert_displaces(vec displacement, vec degrees, double volume, vec arm, double tolerance) {
  bool keeps_dry[4];
  for (size_t s = 0; s < world.geometry.shape_count; s++) keeps_dry[s] = world.shapes[s].role == ROLE_VOID;
  displacing_body flooded, body = displacing_body_make(world_solids(), 0, keeps_dry, &flooded);
  set_pose(0, displacement, degrees, 0);
  vec found;
  ck_assert_double_eq_tol(displaced_volume(&body, world.poses, 0, found.at) / volume, 1, tolerance);
  ck_assert_double_eq_tol(vec_distance(found, arm), 0, tolerance / 10);
  if (!degrees.at[1]) ck_assert_double_eq_tol(hypot(found.at[0], found.at[1]), 0, 1e-8);
  free(body.chords);
  free(flooded.chords);
}

START_TEST(displaced_volumes_match_closed_forms) {
  const bool is_2d = _i == 0;
  const double width = is_2d ? 1 : 0.2, tolerance = is_2d ? 1e-5 : 1e-3, angle = 10 * M_PI / 180, slope = tan(angle);
  const vec low = VEC(-0.2, -0.1, -0.1), high = VEC(0.2, 0.1, 0.1), level = VEC(0, 0, 0);
  for (int style = 0; style < 4; style++) {
    world_start(2 + _i, ZERO);
    add_fixed(as_role(ROLE_FLUID, block(VEC(-1, -1, -1), VEC(1, 1, 0))));
    add_body(style == 1 ? mesh_block(low, high, 2) : block(low, high));
    if (style > 1)
      add_fixed(as_role(ROLE_VOID, block(VEC(-0.199, -0.099, -0.099), VEC(0.199, 0.099, style == 2 ? 0.099 : 1))));
    assert_displaces(VEC(0, 0, 0.04), level, 0.4 * 0.06 * width, VEC(0, 0, -0.07), tolerance);
    /* A wall-sided hull: the centre of buoyancy moves by the metacentric radius. */
    const double radius = 0.4 * 0.4 / 12 / 0.1, x = radius * slope, z = -0.05 + radius * slope * slope / 2;
    assert_displaces(level, VEC(0, 10, 0), 0.4 * 0.1 * width,
                     VEC(x * cos(angle) + z * sin(angle), 0, z * cos(angle) - x * sin(angle)), tolerance);
  }
  world_start(2 + _i, ZERO);
  add_body(ball(level, 0.1));
  assert_displaces(level, VEC(0, 33, 0), is_2d ? M_PI * 0.005 : M_PI * 0.002 / 3,
                   VEC(0, 0, is_2d ? -0.4 / (3 * M_PI) : -0.0375), 10 * tolerance);
}

START_TEST(a_well_or_a_flooded_hold_displaces_nothing) {
  for (int has_bottom = 0; has_bottom < 2; has_bottom++) {
    world_start(2 + _i, ZERO);
    add_body(block(VEC(-0.2, -0.2, -0.1), VEC(0.2, 0.2, 0.1)));
    add_fixed(as_role(ROLE_VOID, block(VEC(-0.1, -0.1, has_bottom ? -0.08 : -1), VEC(0.1, 0.1, 1))));
    const double volume = (_i ? 0.16 : 0.4) * 0.1 - (_i ? 0.04 : 0.2) * (has_bottom ? 0.08 : 0.1);
    displacing_body flooded, body = displacing_body_make(world_solids(), 0, (bool[2]){false, !has_bottom}, &flooded);
    double arm[3];
    ck_assert_double_eq_tol(displaced_volume(&body, world.poses, 0, arm) / volume, 1, 2e-3);
    const double hold = has_bottom * (_i ? 0.04 : 0.2) * 0.18;
    ck_assert_double_eq_tol(displaced_volume(&flooded, world.poses, 1, arm), hold, 0.05 * hold + 1e-9);
    free(body.chords);
    free(flooded.chords);
  }
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, world_clear);
  tcase_add_loop_test(tests, distances_to_a_box_reach_its_faces_edges_and_corners, 0, 8);
  tcase_add_test(tests, distances_to_round_and_hollow_walls);
  tcase_add_loop_test(tests, a_terrain_has_its_rim_and_walls_where_it_has_no_data, 0, 2);
  tcase_add_test(tests, a_floor_goes_on_across_a_periodic_face);
  tcase_add_test(tests, walls_are_where_the_lattice_has_them);
  tcase_add_loop_test(tests, displaced_volumes_match_closed_forms, 0, 2);
  tcase_add_loop_test(tests, a_well_or_a_flooded_hold_displaces_nothing, 0, 2);
}
