/* A wall's motion, from its keys to its path, its domain and its refusals. */
#include "case/fixture.h"
#include "case/sections/bodies.h"

#include <stdlib.h>

/* The motion is on line 4. */
#define FLUME(motion)                                                                                                  \
  "dimensions = 2; deltap = 0.02; time = { end = 8; };\n"                                                              \
  "geometry = ({ name = pool; role = fluid; shape = box; min = [0, 0]; max = [3, 0.5]; },\n"                           \
  "{ name = plate; role = wall; shape = box; min = [-0.1, 0]; max = [0, 0.8];\nmotion = { " motion " }; });\n"
#define BASIN(motion)                                                                                                  \
  WITH_SHAPE("name = plate; role = wall; shape = box; min = [0, 1, 0]; max = [1, 1.3, 1]; motion = { " motion " };")
#define TABLE(keys) FLUME("type = table; file = \"t.csv\"; " keys)
#define PISTON(keys) FLUME("type = piston; height = 0.1; period = 1.3; " keys)
#define RISING FLUME("type = constant; velocity = [0, 1.5];")

static void write_tables(void) {
  fixture_write("t.csv", "time;Stroke;roll;place;step;still\ns;mm;deg;m;m;m\n0;0;0;1;0;0\n1;50;10;1,1;0;0\n1,001;50;10;"
                         "1,1;1;0\n3;-20;-30;1;1;0\n");
}

static rigid_state at(const simulation_case *setup, double time) {
  return prescribed_at(&setup->bodies->motion, &(body_state){0}, time);
}

static const char *const MOTIONS[] = {
    FLUME("type = constant; velocity = [0.3, 1]; angular_velocity = 50; start = 1; end = 5; ramp = 1;"),
    FLUME("type = sinusoidal; amplitude = [0.2, 0]; angle = 20; period = 2; phase = 90; angle_phase = 10; pivot = [1, "
          "1]; ramp = 1; end = 6;"),
    TABLE("x = stroke; scale = 0.001; angle = 3; start = 0.5;"),
    TABLE("z = place; relative = true; smoothing = 0.1;"),
    PISTON(""),
    PISTON("wave = irregular; seed = 3; end = 7;"),
    FLUME("type = piston; wave = solitary; height = 0.2; start = 1;"),
    FLUME("type = flap; height = 0.1; period = 1; hinge = 0.1;"),
    BASIN("type = flap; height = 0.1; period = 1;"),
    BASIN("type = constant; angular_velocity = -100; axis = [1, 2, 3]; pivot = [0, 0, 0];"),
};

static void expect_derivatives(const rigid_state *before, const rigid_state *now, const rigid_state *after, double dt) {
  const double arm[3] = {0.3, 0.4, 0.5};
  double from[3], to[3], turned[3], whirl[3];
  rigid_point_displacement(before, arm, from), rigid_point_displacement(after, arm, to),
      rigid_point_displacement(now, arm, turned);
  for (int a = 0; a < 3; a++) turned[a] += arm[a] - now->displacement[a];
  vector_cross(now->spin, turned, whirl);
  for (int a = 0; a < 3; a++) {
    ck_assert_double_eq_tol((to[a] - from[a]) / dt, now->velocity[a] + whirl[a], 1e-5);
    ck_assert_double_eq_tol((after->velocity[a] - before->velocity[a]) / dt, now->acceleration[a], 1e-3);
    ck_assert_double_eq_tol((after->spin[a] - before->spin[a]) / dt, now->spin_rate[a], 1e-3);
  }
}

START_TEST(a_motion_is_smooth_and_stays_within_its_bounds) {
  write_tables();
  simulation_case setup = fixture_load(MOTIONS[_i], NULL);
  const shape_spec *plate = &setup.geometry.shapes[1];
  double min[3], max[3], last[3] = {0}, arm[3], farthest = 0;
  sweep_bounds(&setup, 1, 8, min, max);
  for (int a = 0; a < 3; a++) arm[a] = plate->max[a] - setup.bodies->reference[a];
  for (int step = 0; step < 800; step++) {
    const double time = 0.01 * step + 0.00371, speed = sweep_speed(&setup, 1);
    const rigid_state before = at(&setup, time - 1e-6), now = at(&setup, time), after = at(&setup, time + 1e-6);
    expect_derivatives(&before, &now, &after, 2e-6);
    double moved[3];
    rigid_point_displacement(&now, arm, moved);
    for (int a = 0; a < 3; a++) {
      ck_assert_double_le(fabs(moved[a] - last[a]), 0.0101 * speed);
      ck_assert(plate->max[a] + moved[a] >= min[a] - 1e-4 && plate->max[a] + moved[a] <= max[a] + 1e-4);
      ck_assert(min[a] >= setup.domain_min[a] && max[a] <= setup.domain_max[a]);
      farthest = fmax(farthest, fabs(last[a] = moved[a]));
    }
  }
  ck_assert_double_gt(farthest, 0.02);
  case_release(&setup);
}
END_TEST

START_TEST(the_resolved_text_gives_the_same_motion) {
  write_tables();
  simulation_case first = fixture_load(MOTIONS[_i], NULL), second = fixture_load(first.resolved_text, NULL);
  const rigid_state one = at(&first, 2.5), other = at(&second, 2.5);
  ck_assert_mem_eq(&one, &other, sizeof one);
  fixture_expect_same(first, second);
}
END_TEST

/* Where the motion has taken the point at `arm` from the reference. */
static const struct {
  const char *text;
  double time, arm[3], moved[3];
} PLACES[] = {
    {FLUME("type = constant; velocity = [0, 2]; start = 1; end = 2; ramp = 0.25;"), 7, {0}, {0, 0, 1.5}},
    {FLUME("type = constant; angular_velocity = 90;"), 1, {1, 0, 0}, {-1, 0, 1}},
    {BASIN("type = constant; angular_velocity = 90; axis = [0, 0, 5];"), 1, {1, 0, 0}, {-1, 1, 0}},
    {FLUME("type = sinusoidal; amplitude = [0.1, 0]; period = 2; start = 1; end = 1.5;"), 5, {0}, {0.1, 0, 0}},
    {TABLE("x = \"STROKE\"; scale = 0.001;"), 5, {0}, {-0.02, 0, 0}},
    {TABLE("angle = roll; angle_scale = -3;"), 5, {1, 0, 0}, {-1, 0, 1}},
    /* A quarter into a period: k = 2.718 / m, and the height is 1.289 strokes of a piston and 0.728 of a flap. */
    {PISTON(""), 3.25 * 1.3, {0}, {0.0388, 0, 0}},
    {BASIN("type = piston; height = 0.1; period = 1.3;"), 3.25 * 1.3, {0}, {0, -0.0388, 0}},
    {FLUME("type = flap; height = 0.1; period = 1.3;"), 3.25 * 1.3, {0, 0, 0.5}, {0.0680, 0, -0.0046}},
    {BASIN("type = flap; height = 0.1; period = 1.3;"), 3.25 * 1.3, {0, 0, 0.5}, {0, -0.0680, -0.0046}},
};

START_TEST(a_wall_goes_where_its_keys_say) {
  write_tables();
  simulation_case setup = fixture_load(PLACES[_i].text, NULL);
  const rigid_state state = at(&setup, PLACES[_i].time);
  double moved[3];
  rigid_point_displacement(&state, PLACES[_i].arm, moved);
  for (int a = 0; a < 3; a++) ck_assert_double_eq_tol(moved[a], PLACES[_i].moved[a], 2e-4);
  case_release(&setup);
}
END_TEST

START_TEST(the_defaults_allow_for_the_motion_and_not_for_tend) {
  simulation_case whole = fixture_load(RISING, NULL), part = fixture_load(RISING, WORDS("tend", "1"));
  ck_assert_double_gt(whole.domain_max[2], 0.8 + 8 * 1.5);
  ck_assert_double_eq_tol(model_sound_speed(&whole.model), 10 * sqrt(1.5 * 1.5 + 9.81 * 0.5), 1e-9);
  ck_assert_int_eq(case_check_resume(&whole, part.resolved_text, "old.h5"), SPUME_OK);
  case_release(&part);
  part = fixture_load(RISING, WORDS("set", "geometry.plate.motion.velocity=0,1"));
  ck_assert_int_eq(case_check_resume(&whole, part.resolved_text, "old.h5"), SPUME_BAD_INPUT);
  fixture_expect_message("geometry.plate.motion.velocity is [0.0, 1.5] here, but [0.0, 1.0]");
  case_release(&part);
  case_release(&whole);
}
END_TEST

#define SHAPES(more)                                                                                                   \
  SPACING TIME "geometry = (" WATER ", { role = wall; shape = sphere; center = [3, 0, 0]; radius = 0.5; " more " });"
#define SPINS "motion = { type = constant; angular_velocity = 90; axis = [0, 0, 1]; };"
#define BOX(keys) "}, { role = wall; shape = box; min = [2, 0, 0]; max = [2.2, 0.2, 0.2]; " keys

START_TEST(bodies_take_their_shapes_names_and_sensors) {
  simulation_case setup = fixture_load(SHAPES(SPINS BOX("name = fin; part_of = Blade;") BOX(
                                           "name = blade;" SPINS)) "probes = ({ name = p; position = [2, 0, 0]; on = "
                                                                   "fin; }); domain = { max = [3.5, 1, 1]; };",
                                       NULL);
  ck_assert_uint_eq(setup.body_count, 2);
  ck_assert_str_eq(setup.bodies->name, "shape1");
  ck_assert_mem_eq(setup.shape_bodies, ((uint32_t[]){UINT32_MAX, 0, 1, 1}), 4 * sizeof(uint32_t));
  ck_assert(setup.probes->is_mounted && setup.probes->body == 1);
  case_release(&setup);
}
END_TEST

static const struct {
  const char *text, *setting, *part;
} FAULTS[] = {
    {FLUME(""), NULL, "a.cfg:4: geometry.plate.motion: the key \"type\" is missing"},
    {FLUME("type = constant;"), NULL, "moves nothing"},
    {FLUME("type = constant; gamma = 2;"), NULL, "motion.gamma: this key does not go with type = \"constant\""},
    {PISTON("seed = 2;"), NULL, "motion.seed: this key does not go with wave = \"regular\""},
    {RISING, "geometry.pool.motion.type=constant", "does not go with role = \"fluid\""},
    {RISING, "geometry.plate.velocity=0,1", "cannot also slide"},
    {RISING, "geometry.plate.motion.pivot=0,1", "the wall does not turn"},
    {RISING, "geometry.plate.motion.end=0", "is not after the start"},
    {RISING, "output.walls=once", "would show \"plate\" at rest"},
    {RISING, "time.end=20", "before the run ends, over z = 0 to 30.8"},
    {RISING, "fluids.water.sound_speed=1", "past the sound speed"},
    {PISTON("") "domain = { min = [-0.11, 0]; };", NULL, "may sweep x = -0.1"},
    {PISTON("end = 3; ramp = 2;"), NULL, "do not fit"},
    {BASIN("type = constant; angular_velocity = 1;"), NULL, "needs an axis"},
    {BASIN("type = constant; angular_velocity = 1; axis = [0, 0, 0];"), NULL, "has no direction"},
    {BASIN("type = constant; angular_velocity = 9; axis = [0, 0, 1];"), "domain.periodic=x", "within half a period"},
    {FLUME("type = sinusoidal; amplitude = [0.1, 0]; period = 1; phase = 90;"), NULL, "would jump by 0.1 m"},
    {PISTON("wave = irregular; ramp = 0;"), NULL, "would jump by"},
    {TABLE("x = place;"), NULL, "would jump by 1 m at the start. Give the motion a ramp, or set relative"},
    {TABLE("x = step;"), NULL, "between the times 1 and 1.001, the wall would jump by 1 m"},
    {TABLE("x = 1;"), NULL,
     "no column \"1\" beside the time; column 1 is \"time [s]\", 2 is \"Stroke [mm]\", 3 is \"roll [deg]\""},
    {TABLE(""), NULL, "is chosen"},
    {TABLE("y = 3;"), NULL, "a 2D case has no y axis"},
    {TABLE("x = still;"), NULL, "do not change"},
    {TABLE("angle = roll; scale = 2;"), NULL, "Use angle_scale"},
    {PISTON(""), "geometry.plate.motion.height=0.3",
     "would break at the paddle: in 0.5 m of water the limit is 0.288 m"},
    {PISTON(""), "geometry.plate.motion.height=0", "does nothing"},
    {PISTON("depth = 5;"), NULL, "far from the depth at the paddle, 0.5 m"},
    {PISTON("direction = \"x-\";"), NULL, "no water lies against that side"},
    {PISTON(""), "geometry.plate.translate=1,0", "water on more than one side"},
    {PISTON(""), "gravity=0,0", "needs gravity"},
    {FLUME("type = piston; wave = solitary; height = 0.4;"), NULL, "the limit is 0.39 m"},
    {FLUME("type = piston; wave = solitary; height = 0.1; absorption = true;"), NULL, "tuned to a period"},
    {FLUME("type = flap; wave = solitary; height = 0.1;"), NULL, "cannot make a solitary wave"},
    {FLUME("type = flap; height = 0.1; period = 1; order = 2;"), NULL, "only the first order"},
    {FLUME("type = flap; height = 0.1; period = 1; hinge = 0.6;"), NULL, "not under the still level"},
    {SHAPES("part_of = pool;"), NULL, "has no motion of its own"},
    {RISING, "geometry.plate.part_of=plate", "does not go with motion"},
    {RISING "gauges = ({ name = g; position = [1]; on = plat; });", NULL, "Did you mean \"plate\"?"},
    {RISING "gauges = ({ name = g; position = [1]; on = pool; });", NULL, "neither floats nor has a motion"},
    {SHAPES(SPINS BOX("name = shape1;")), NULL, "another shape's name"},
};

START_TEST(faults_are_named) {
  write_tables();
  fixture_expect_refusal(FAULTS[_i].text, FAULTS[_i].setting ? WORDS("set", FAULTS[_i].setting) : NULL,
                         FAULTS[_i].part);
}
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_loop_test(tests, a_motion_is_smooth_and_stays_within_its_bounds, 0, COUNT_OF(MOTIONS));
  tcase_add_loop_test(tests, the_resolved_text_gives_the_same_motion, 0, COUNT_OF(MOTIONS));
  tcase_add_loop_test(tests, a_wall_goes_where_its_keys_say, 0, COUNT_OF(PLACES));
  tcase_add_test(tests, the_defaults_allow_for_the_motion_and_not_for_tend);
  tcase_add_test(tests, bodies_take_their_shapes_names_and_sensors);
  tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(FAULTS));
}
