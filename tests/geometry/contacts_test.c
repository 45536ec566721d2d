#include "geometry/solid_scenes.h"

#define NEAR(value, wanted, tolerance) ck_assert_double_eq_tol(value, wanted, tolerance)

static const vec UP = {{0, 0, 1}}, STILL = {{0}};
static const double TRAVEL = 0.001;

static size_t find(void) {
  contacts_find(world_solids(), world.poses, NULL, &world.found);
  return world.found.count;
}

static size_t find_at(vec displacement, vec degrees) {
  set_pose(0, displacement, degrees, TRAVEL);
  return find();
}

static int dimensions_of(int loop) { return 2 + loop % 2; }

/* The contacts that have a normal: how many, their least and greatest gaps, and the bounds of their arms. */
typedef struct {
  size_t count;
  double least, most;
  extent arms;
} patch;

static patch patch_along(vec normal, double tolerance) {
  patch found = {0, INFINITY, -INFINITY, {{{0}}, {{0}}}};
  bounds_clear(found.arms.low.at, found.arms.high.at);
  for (const solid_contact *contact = world.found.items; contact < world.found.items + world.found.count; contact++) {
    if (vec_distance(vec_of(contact->normal), normal) > tolerance) continue;
    found.count++, found.least = fmin(found.least, contact->gap), found.most = fmax(found.most, contact->gap);
    bounds_add(found.arms.low.at, found.arms.high.at, contact->arm);
  }
  return found;
}

/* All the contacts have one normal and one gap. */
static patch only_patch(vec normal, double gap, double tolerance) {
  const patch found = patch_along(normal, 100 * tolerance);
  ck_assert_uint_gt(found.count, 0);
  ck_assert_uint_eq(found.count, world.found.count);
  NEAR(found.least, gap, tolerance);
  NEAR(found.most, gap, tolerance);
  return found;
}

static void assert_spans(patch found, int axis, double low, double high) {
  NEAR(found.arms.low.at[axis], low, 2e-6);
  NEAR(found.arms.high.at[axis], high, 2e-6);
}

START_TEST(a_box_on_any_slope_touches_at_its_corners) {
  uint64_t seed = 1;
  for (int trial = 0; trial < 100; trial++) {
    const bool is_2d = trial % 2;
    world_start(3 - is_2d, trial % 4 < 2 ? ZERO : UTM);
    const vec at = vec_of(world.geometry.origin),
              degrees = VEC(0, random_between(&seed, -80, 80), is_2d ? 0 : random_between(&seed, -180, 180));
    const shape_transform turn = transform_make(1, degrees.at, ZERO, ZERO);
    vec normal = UP;
    transform_direction(&turn, normal.at);
    add_fixed(plane(at, normal));
    const vec start = vec_step(at, 0.25, normal);
    add_body(block(vec_minus(start, VEC(0.1, 0.07, 0.05)), vec_plus(start, VEC(0.1, 0.07, 0.05))));
    const double gap = random_between(&seed, trial % 3 ? -TRAVEL : -0.03, TRAVEL);
    ck_assert_uint_eq(find_at(vec_scaled(normal, gap - 0.2), degrees), is_2d ? 2 : 4);
    only_patch(normal, gap, 1e-8);
    for (size_t c = 0; c < world.found.count; c++)
      NEAR(vector_length(world.found.items[c].arm), hypot(hypot(0.1, 0.05), is_2d ? 0 : 0.07), 1e-8);
    ck_assert_uint_eq(find_at(vec_scaled(normal, 2 * TRAVEL - 0.2), degrees), 0);
  }
}

static shape_spec block_as(int style, vec low, vec high) {
  return style == 0 ? block(low, high) : style == 3 ? cubes(low, high) : mesh_block(low, high, style == 1 ? 1 : 7);
}

START_TEST(equal_boxes_touch_over_their_overlap) {
  world_start(dimensions_of(_i), ZERO);
  const bool is_2d = world.geometry.dimensions == 2;
  add_body(block_as(_i / 2 % 4, VEC(-0.1, -0.1, 0), VEC(0.1, 0.1, 0.1)));
  add_body(block_as(_i / 8, VEC(-0.1, -0.1, -0.1), VEC(0.1, 0.1, 0)));
  const double gaps[] = {0, 1e-4, -1e-7, -5e-4}, shifts[] = {0, 1e-9, -3e-5, 0.001, 0.07};
  for (size_t n = 0; n < COUNT_OF(gaps) * COUNT_OF(shifts); n++) {
    const double gap = gaps[n % COUNT_OF(gaps)], shift = shifts[n / COUNT_OF(gaps)];
    find_at(VEC(shift, 0, gap), STILL);
    const patch found = only_patch(UP, gap, 2e-6);
    ck_assert_uint_eq(found.count, is_2d ? 2 : 4);
    NEAR(found.arms.low.at[0], -0.1, 1e-4);
    NEAR(found.arms.high.at[0], 0.1 - shift, 1e-4);
    if (!is_2d) assert_spans(found, 1, -0.1, 0.1);
    const solid_contact *contact = world.found.items;
    ck_assert(contact->body == 0 && contact->other == 1 && contact->other_shape == 1);
    NEAR(contact->other_arm[0] - contact->arm[0], shift, 1e-9);
  }
  for (int n = 0; n < 13 && !is_2d; n++) {
    const double yaw = 1e-4 * pow(3, n);
    ck_assert_uint_ge(find_at(VEC(0, 0, -1e-6), VEC(0, 0, yaw)), 4);
    ck_assert_double_gt(only_patch(UP, -1e-6, 2e-6).arms.high.at[0], 0.0999);
  }
}

START_TEST(a_box_tips_about_the_edge_of_a_wall) {
  world_start(dimensions_of(_i), ZERO);
  add_fixed(_i / 2 < 4 ? block_as(_i / 2, VEC(-0.4, -0.2, -0.1), VEC(0, 0.2, 0))
                       : block(VEC(-0.4, -0.2, -0.1), VEC(0.4, 0.2, 0)));
  if (_i / 2 == 4) add_fixed(as_role(ROLE_VOID, block(VEC(0, -1, -1), VEC(1, 1, 1))));
  if (_i / 2 == 5) add_fixed(as_role(ROLE_FLUID, block(VEC(0, -0.1, -0.3), VEC(0.3, 0.1, 0))));
  if (_i / 2 == 6) world.shapes[0] = cut_by("x < 0", world.shapes[0]);
  add_body(block(VEC(-0.1, -0.05, 0.97), VEC(0.1, 0.05, 1.03)));
  for (int degrees = 5; degrees < 85; degrees += 13) {
    const double angle = degrees * M_PI / 180;
    const vec normal = VEC(sin(angle), 0, cos(angle)), along = VEC(cos(angle), 0, -sin(angle));
    const vec center = vec_step(vec_scaled(normal, 0.03 - 1e-5), 0.0123, along);
    ck_assert_uint_eq(find_at(vec_minus(center, UP), VEC(0, degrees, 0)), world.geometry.dimensions - 1);
    assert_spans(only_patch(normal, -1e-5, 2e-6), 0, -center.at[0] - 1e-5 * normal.at[0],
                 -center.at[0] - 1e-5 * normal.at[0]);
  }
}

START_TEST(a_box_lies_on_a_ridge_or_a_post_far_thinner_than_the_spacing) {
  world_start(dimensions_of(_i), ZERO);
  const double half = DELTAP / 200;
  add_fixed(_i < 2 ? block(VEC(0.013 - half, -1, -0.2), VEC(0.013 + half, 1, 0))
                   : cone(VEC(0.013, 0, -0.2), VEC(0.013, 0, 0), half, half));
  add_body(block(VEC(-0.1, -0.05, 0), VEC(0.1, 0.05, 0.06)));
  find_at(VEC(0, 0, -1e-5), STILL);
  const patch found = only_patch(UP, -1e-5, 1e-9);
  NEAR(found.arms.low.at[0], 0.013, 1.01 * half);
  if (_i == 1) assert_spans(found, 1, -0.05, 0.05);
}

START_TEST(a_thin_floor_pushes_back_what_has_gone_through_it) {
  world_start(dimensions_of(_i), ZERO);
  add_fixed(_i < 2 ? block(VEC(-1, -1, -1e-4), VEC(1, 1, 0)) : sheet(STILL, 1, 1e-4));
  add_body(block(VEC(-0.1, -0.05, 0), VEC(0.1, 0.05, 1e-4)));
  add_part(block(VEC(-0.05, -0.02, 1e-4), VEC(0.05, 0.02, 0.1)));
  ck_assert_uint_ge(find_at(VEC(0.02, 0, 2e-4), STILL), 2);
  NEAR(patch_along(UP, 1e-9).least, 2e-4, 2e-6);
  find_at(VEC(0.02, 0, 0.1 - 1e-4 - 5e-4), VEC(0, 180, 0));
  only_patch(UP, -5e-4, 2e-6);
  find_at(VEC(0.02, 0, -0.1 - 2e-4), STILL);
  only_patch(VEC(0, 0, -1), 1e-4, 2e-6);
}

static double level(double x, double y) { return 0 * x * y; }

/* Each is flat at z = 0 from x = -0.4 to 0.4, with a seam at x = 0. */
enum { FLOORS = 8 };
static void add_floor(int style) {
  const vec lows[2] = {VEC(-0.4, -0.3, -0.1), VEC(0, -0.2, -0.06)}, highs[2] = {VEC(0, 0.3, 0), VEC(0.4, 0.2, 0)};
  triangle_mesh file = {0};
  for (int n = 0; n < 2; n++) {
    if (style < 2) add_fixed(block_as(style * 3, lows[n], highs[n]));
    if (style == 2) add_box_facets(&file, lows[n], highs[n], 2, false);
  }
  if (style == 2) add_fixed(mesh_of(file, 0, STILL, STILL));
  if (style == 3) add_fixed(mesh_block(lows[0], highs[1], 8));
  if (style == 4) add_fixed(sheet(STILL, 0.4, 1e-3));
  if (style == 5) add_fixed(terrain_of(level, 17, 0.05, (terrain_options){.rim = 0.3}, 0, STILL));
  if (style == 6) add_fixed(block(VEC(0, -0.3, -0.1), VEC(0.8, 0.3, 0))), world.period[0] = 0.8;
  if (style == 7) add_fixed(open_tank_of(0, -0.3, 0, 0.8, 0.3, 0.4)), world.period[0] = 0.8;
}

START_TEST(a_box_slides_over_seams) {
  world_start(dimensions_of(_i), ZERO);
  add_floor(_i / 2);
  add_body(block(VEC(0.05, -0.05, 0), VEC(0.15, 0.05, 0.1)));
  for (int step = -300; step <= 300; step++) {
    const double gap = step % 3 * 1e-4;
    find_at(VEC(step * 2e-4 - 0.1, 0, gap), STILL);
    assert_spans(only_patch(UP, gap, 2e-6), 0, -0.05, 0.05);
    find_at(VEC(step * 2e-4 - 0.1, 0, 0.05 * (0.5 + sqrt(0.75)) - 0.05), VEC(0, 30, 0));
    only_patch(UP, 0, 2e-6);
  }
}

START_TEST(round_bodies_roll_over_seams_without_a_bump) {
  const int dimensions = dimensions_of(_i);
  for (int kind = 0; kind < (dimensions == 2 ? 1 : 3); kind++) {
    world_start(dimensions, ZERO);
    add_floor(_i / 2);
    const vec center = VEC(0.1, 0, 0.07);
    add_body(kind == 0   ? ball(center, 0.07)
             : kind == 1 ? cone(VEC(0.1, -0.1, 0.07), VEC(0.1, 0.1, 0.07), 0.07, 0.07)
                         : torus(center, VEC(0, 1, 0), 0.05, 0.02));
    for (int step = -100; step <= 100; step++) {
      ck_assert_uint_eq(find_at(VEC(step * 3e-4 - 0.1, 0, -1e-6), VEC(0, step * 2.25, 0)), kind == 1 ? 2 : 1);
      assert_spans(only_patch(UP, -1e-6, 2e-6), 0, 0, 0);
    }
  }
}

START_TEST(a_ball_that_a_formula_cuts_out_is_round) {
  world_start(dimensions_of(_i), ZERO);
  add_floor(0);
  add_body(cut_by("x^2 + y^2 + (z - 0.07)^2 < 0.07^2", block(VEC(-0.1, -0.1, -0.03), VEC(0.1, 0.1, 0.17))));
  uint64_t seed = 3;
  for (int trial = 0; trial < 50; trial++) {
    ck_assert_uint_eq(find_at(VEC(0.1, 0, 0), random_turn(&seed)), 1);
    assert_spans(only_patch(UP, 0, 2e-6), 0, 0, 0);
  }
}

START_TEST(a_box_drops_into_a_slot_of_its_own_width) {
  world_start(dimensions_of(_i), ZERO);
  add_fixed(block(VEC(-0.3, -0.3, -0.3), VEC(_i < 2 ? -0.05 : 0.3, 0.3, 0)));
  add_fixed(_i < 2 ? block(VEC(0.05, -0.3, -0.3), VEC(0.3, 0.3, 0))
                   : as_role(ROLE_VOID, block(VEC(-0.05, -0.05, -0.3), VEC(0.05, 0.05, 0))));
  add_body(block(VEC(-0.05, -0.05, 0), VEC(0.05, 0.05, 0.1)));
  for (int n = -25; n < 55; n++) {
    const double depth = n < 40 ? n * 2e-5 : (n - 39) * 0.01;
    find_at(VEC(0, 0, -depth), STILL);
    for (size_t c = 0; c < world.found.count; c++) NEAR(world.found.items[c].normal[2], 0, 1e-9);
    for (int side = -1; side <= 1 && depth > 1e-3; side += 2) {
      const patch found = patch_along(VEC(side, 0, 0), 1e-9);
      NEAR(found.least, 0, 1e-9);
      assert_spans(found, 2, -0.05, fmin(depth - 0.05, 0.05));
    }
  }
}

START_TEST(a_box_rests_on_the_boundary_of_a_particle_file) {
  world_start(dimensions_of(_i), ZERO);
  shape_spec *floor = add_fixed(sheet(VEC(0, 0, 3 * DELTAP), 0.5, 6 * DELTAP));
  floor->kind = SHAPE_PARTICLES, floor->mesh->form = MESH_BACKING;
  add_body(block(VEC(-0.1, -0.05, 0), VEC(0.1, 0.05, 0.1)));
  find_at(VEC(0, 0, -1e-5), STILL);
  assert_spans(only_patch(UP, -1e-5, 1e-9), 0, -0.1, 0.1);
}

START_TEST(a_body_in_a_corner_touches_each_side) {
  const int dimensions = dimensions_of(_i);
  world_start(dimensions, ZERO);
  shape_spec basin = _i / 4 == 2 ? mesh_block(STILL, VEC(1, 1, 0.5), 3) : open_tank_of(0, 0, 0, 1, 1, 0.5);
  if (_i / 4) basin.kind = _i / 4 == 1 ? SHAPE_BOX : SHAPE_MESH, basin.fill = FILL_OUTSIDE, basin.open[2][1] = true;
  add_fixed(basin);
  add_fixed(as_role(ROLE_FLUID, block(STILL, VEC(1, 1, 0.3))));
  add_body(_i / 2 % 2 ? ball(VEC(0.1, 0.1, 0.1), 0.1) : block(STILL, VEC(0.2, 0.2, 0.2)));
  for (int n = -2; n <= 2; n++) {
    const size_t each = _i / 2 % 2 ? 1 : 2 * (size_t)dimensions - 2;
    ck_assert_uint_eq(find_at(VEC(n * 2e-4, (dimensions - 2) * n * 2e-4, n * 2e-4), STILL), each * dimensions);
    for (int a = 0; a < 3; a += dimensions == 2 ? 2 : 1) NEAR(patch_along(vec_axis(a), 1e-9).most, n * 2e-4, 2e-6);
  }
}

START_TEST(a_ball_lies_in_the_core_of_a_shell) {
  world_start(dimensions_of(_i), ZERO);
  add_fixed(_i < 2 ? ball(STILL, 0.3) : mesh_block(VEC(-0.3, -0.3, -0.3), VEC(0.3, 0.3, 0.3), 2))->fill = FILL_SHELL;
  add_body(ball(STILL, 0.05));
  ck_assert_uint_eq(find(), 0);
  ck_assert_uint_eq(find_at(VEC(0, 0, 3 * DELTAP - 0.25), STILL), 1);
  only_patch(UP, 0, 2e-6);
}

START_TEST(a_hook_catches_on_a_ledge) {
  world_start(dimensions_of(_i), ZERO);
  add_fixed(block(VEC(-0.3, -0.3, -0.3), VEC(0, 0.3, 0)));
  add_body(block(VEC(-0.1, -0.05, _i < 2 ? 1 : 0.9), VEC(0.1, 0.05, 1.1)));
  if (_i < 2) add_part(block(VEC(0, -0.05, 0.9), VEC(0.1, 0.05, 1.1)));
  if (_i >= 2) add_fixed(as_role(ROLE_VOID, block(VEC(-0.2, -0.06, 0.9), VEC(0, 0.06, 1))));

  for (int n = -15; n < 15; n++) {
    const double gap = n * 2e-5;
    find_at(VEC(gap, 0, gap - 1), STILL);
    for (int a = 0; a < 3; a += 2) {
      const patch found = patch_along(vec_axis(a), 1e-9);
      NEAR(found.most, gap, 1e-9);
      NEAR(found.arms.high.at[2 - a] - found.arms.low.at[2 - a], 0.1, 1e-3);
    }
  }
}

START_TEST(round_solids_meet_at_their_nearest_points) {
  world_start(3, ZERO);
  add_fixed(cone(VEC(-0.3, 0, -0.05), VEC(0.3, 0, -0.05), 0.05, 0.05));
  add_body(cone(VEC(0, -0.2, 0.03), VEC(0, 0.2, 0.03), 0.03, 0.03));
  ck_assert_uint_eq(find_at(VEC(0.01, 0.02, 1e-4), VEC(0, 0, 25)), 1);
  only_patch(UP, 1e-4, 1e-9);
  ck_assert_uint_eq(find_at(VEC(0.2, 0, 1e-4), VEC(0, 0, 90)), 2);
  assert_spans(only_patch(UP, 1e-4, 1e-9), 0, -0.2, 0.1);

  world_start(3, ZERO);
  add_fixed(plane(STILL, UP));
  add_body(cone(STILL, VEC(0, 0, 0.2), 0.05, 0.05));
  ck_assert_uint_eq(find_at(STILL, STILL), 8);
  find_at(VEC(0, 0, 0.1 * sqrt(0.75) + 0.025 - 0.1), VEC(30, 0, 17));
  ck_assert_uint_eq(only_patch(UP, 0, 1e-9).count, 1);

  world_start(3, ZERO);
  add_fixed(block(VEC(-0.3, -0.3, -0.2), VEC(0.3, 0.3, 0)));
  add_fixed(as_role(ROLE_VOID, cone(VEC(0, 0, -1), VEC(0, 0, 1), 0.06, 0.06)));
  add_body(ball(VEC(0, 0, 0.08), 0.1));
  find_at(VEC(1e-4, 0, 0), STILL);
  NEAR(patch_along(vec_unit(VEC(-0.0599, 0, 0.08)), 1e-6).least, hypot(0.0599, 0.08) - 0.1, 1e-9);
}

START_TEST(a_ball_sits_in_a_hole_a_funnel_or_a_ring) {
  world_start(dimensions_of(_i), ZERO);
  add_fixed(_i < 4 ? block(VEC(-0.3, -0.3, -0.2), VEC(0.3, 0.3, _i < 2 ? 0 : 0.06))
                   : torus(VEC(0, 0, -0.016), UP, 0.072, 0.02));
  if (_i < 4)
    add_fixed(as_role(ROLE_VOID, cone(VEC(0, 0, -0.03), VEC(0, 0, 0.06), _i < 2 ? 0.06 : 0.02, _i < 2 ? 0.06 : 0.14)));
  add_body(ball(VEC(0, 0, 1), 0.1));
  find_at(VEC(0, 0, -0.92), STILL);
  for (int side = -1; side <= 1; side += 2) NEAR(patch_along(VEC(0.6 * side, 0, 0.8), 0.3).least, 0, 1e-7);
}

START_TEST(bodies_meet_across_a_periodic_face_and_in_order) {
  world_start(2, ZERO);
  world.period[0] = 1;
  add_fixed(block(VEC(0, 0, -0.1), VEC(1, 0, 0)));
  add_body(block(VEC(0, 0, 0), VEC(0.1, 0, 0.3)));
  world.bodies[0].floats = world.shapes[1].floats = false;
  for (int n = 0; n < 9; n++) add_body(ball(VEC(0.95 - 0.1 * n, 0, 0.05), 0.05));
  set_pose(1, VEC(-3, 0, 0), STILL, TRAVEL);
  ck_assert_uint_eq(find(), 9 + 10);
  for (size_t c = 0; c < world.found.count; c++) {
    const solid_contact *contact = &world.found.items[c];
    ck_assert(contact->body > 0 && (!c || contact[-1].body < contact->body || contact[-1].other < contact->other));
    NEAR(contact->gap, 0, 1e-9);
    if (contact->other != FIXED_SOLID) NEAR(contact->other_arm[0], 0.05 * contact->normal[0], 1e-9);
  }
}

/* How far the first body can fall. */
static double free_fall(void) {
  double fall = world.poses[0].travel;
  for (const solid_contact *contact = world.found.items; contact < world.found.items + world.found.count; contact++)
    if (contact->normal[2] > 0.02) fall = fmin(fall, fmax(contact->gap, 0) / contact->normal[2]);
  return fall;
}

/* To a shape of the world by itself, from a point that is given by its arm from the first body. */
static double distance_to(solid_scene *alone, vec arm, bool is_body) {
  const solid_pose *pose = world.poses;
  const placement turn = {{vec_of(pose->rotation[0]), vec_of(pose->rotation[1]), vec_of(pose->rotation[2])}, STILL};
  const vec at = vec_plus(vec_of(world.bodies->reference),
                          is_body ? turned_back(&turn, arm) : vec_plus(arm, vec_of(pose->displacement)));
  return solids_fixed_distance(alone, at.at, 1, (double[3]){0});
}

/* The deepest that a point near the contacts lies in both solids, by a random search. */
static double deepest_overlap(solid_scene *const alone[2], uint64_t *seed) {
  vec best = STILL;
  double least = INFINITY;
  for (int n = 0; n < 600; n++) {
    const vec arm = n < 300 ? random_vec(seed, 0.15) : vec_plus(best, random_vec(seed, 0.05 * pow(0.985, n - 300)));
    const double to_wall = distance_to(alone[0], arm, false);
    const double distance = to_wall < least ? fmax(to_wall, distance_to(alone[1], arm, true)) : to_wall;
    if (distance < least) least = distance, best = arm;
  }
  return -least;
}

/* It must stop neither early, at a contact that is not on both solids, nor late, when they overlap elsewhere. */
START_TEST(any_body_that_is_lowered_onto_any_wall_stops_where_they_touch) {
  int landed = 0, trials = 0;
  for (int trial = _i; trial < SWEEP(2 * BODY_KINDS * WALL_KINDS); trial += 2, trials++) {
    uint64_t seed = (uint64_t)trial;
    world_start(dimensions_of(_i), trial % 7 ? ZERO : UTM);
    const vec at = vec_of(world.geometry.origin);
    add_fixed(random_solid(&seed, trial / 2 % WALL_KINDS, at));
    if (trial % 14 < 4)
      add_fixed(as_role(ROLE_VOID, random_solid(&seed, trial / 14 % 7, vec_plus(at, VEC(0.05, 0, 0.08)))));
    add_body(random_solid(&seed, trial / 2 / WALL_KINDS % BODY_KINDS, vec_plus(at, VEC(0, 0, 2))));
    set_pose(0, vec_plus(VEC(0, 0, -1.4), random_vec(&seed, 0.04)), random_turn(&seed), DELTAP / 4);
    double fall = 1;
    while (fall > 1e-9 && world.poses->displacement[2] > -2.3) {
      find();
      world.poses->displacement[2] -= fall = free_fall();
    }
    uint32_t swapped[3];
    for (size_t s = 0; s < world.geometry.shape_count; s++) swapped[s] = world.shape_bodies[s] ? 0 : FIXED_SOLID;
    solid_scene *alone[2] = {world.solids, solids_make(&world.geometry, swapped, world.bodies, 1, ZERO)};
    for (const solid_contact *contact = world.found.items; contact < world.found.items + world.found.count; contact++) {
      const vec arm = vec_of(contact->arm), foot = vec_step(arm, -contact->gap, vec_of(contact->normal));
      const double errors[3] = {distance_to(alone[0], foot, false), distance_to(alone[1], arm, true),
                                fmin(contact->gap, 0)};
      ck_assert_msg(fabs(errors[0]) < DELTAP / 100 && fabs(errors[1]) < DELTAP / 1000 && errors[2] > -DELTAP / 4,
                    "trial %d: %g, %g, %g", trial, errors[0], errors[1], errors[2]);
    }
    const double reported = -patch_along(UP, 3).least, overlap = deepest_overlap(alone, &seed);
    ck_assert_msg(overlap < fmax(reported, 0) + DELTAP / 500, "trial %d: %g, %g", trial, overlap, reported);
    landed += world.found.count > 0;
    solids_release(alone[1]);
  }
  ck_assert_int_gt(landed, trials * 3 / 4);
}

START_TEST(contacts_do_not_depend_on_earlier_searches) {
  uint64_t seed = 5;
  world_start(3, ZERO);
  add_fixed(_i ? plane(STILL, UP) : random_solid(&seed, 13, STILL));
  if (!_i) add_fixed(as_role(ROLE_VOID, ball(VEC(0.05, 0, 0), 0.05)));
  triangle_mesh file = {0};
  add_box_facets(&file, VEC(-0.1, -0.1, -0.1), VEC(0.1, 0.1, 0.1), _i ? 60 : 6,
                 true); /* so fine that cells are closed again */
  add_body(mesh_of(file, 0, STILL, UP));
  size_t count = 0;
  for (int trial = 0; trial < 100; trial++) {
    count += find_at(vec_plus(VEC(0, 0, -0.9), random_vec(&seed, _i ? TRAVEL : 0.03)), random_turn(&seed));
    if (trial % 10 != 9) continue;
    solid_scene *fresh = solids_make(&world.geometry, world.shape_bodies, world.bodies, 1, ZERO);
    contact_list found = {0};
    contacts_find(fresh, world.poses, NULL, &found);
    ck_assert_uint_eq(found.count, world.found.count);
    for (size_t c = 0; c < found.count; c++) {
      ck_assert(found.items[c].gap == world.found.items[c].gap);
      ck_assert(vec_distance(vec_of(found.items[c].arm), vec_of(world.found.items[c].arm)) == 0);
    }
    free(found.items);
    solids_release(fresh);
  }
  ck_assert_uint_gt(count, 100);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, world_clear);
  tcase_add_test(tests, a_box_on_any_slope_touches_at_its_corners);
  tcase_add_loop_test(tests, equal_boxes_touch_over_their_overlap, 0, 32);
  tcase_add_loop_test(tests, a_box_tips_about_the_edge_of_a_wall, 0, 14);
  tcase_add_loop_test(tests, a_box_lies_on_a_ridge_or_a_post_far_thinner_than_the_spacing, 0, 4);
  tcase_add_loop_test(tests, a_thin_floor_pushes_back_what_has_gone_through_it, 0, 4);
  tcase_add_loop_test(tests, a_box_slides_over_seams, 0, 2 * FLOORS);
  tcase_add_loop_test(tests, round_bodies_roll_over_seams_without_a_bump, 0, 2 * FLOORS);
  tcase_add_loop_test(tests, a_ball_that_a_formula_cuts_out_is_round, 0, 2);
  tcase_add_loop_test(tests, a_box_drops_into_a_slot_of_its_own_width, 0, 4);
  tcase_add_loop_test(tests, a_box_rests_on_the_boundary_of_a_particle_file, 0, 2);
  tcase_add_loop_test(tests, a_body_in_a_corner_touches_each_side, 0, 12);
  tcase_add_loop_test(tests, a_ball_lies_in_the_core_of_a_shell, 0, 4);
  tcase_add_loop_test(tests, a_hook_catches_on_a_ledge, 0, 4);
  tcase_add_test(tests, round_solids_meet_at_their_nearest_points);
  tcase_add_loop_test(tests, a_ball_sits_in_a_hole_a_funnel_or_a_ring, 0, 6);
  tcase_add_test(tests, bodies_meet_across_a_periodic_face_and_in_order);
  tcase_add_loop_test(tests, any_body_that_is_lowered_onto_any_wall_stops_where_they_touch, 0, 2);
  tcase_add_loop_test(tests, contacts_do_not_depend_on_earlier_searches, 0, 2);
}
