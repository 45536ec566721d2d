#include "case/fixture.h"
#include "physics/time_step.h"

#include <math.h>

#define BOX "name = \"hull\"; role = \"floating\"; shape = \"box\"; min = [0.2, 0.3, 0.4]; max = [0.8, 0.7, 0.6]; "
#define HULL BOX "density = 500; "
#define MAST "name = \"mast\"; role = \"floating\"; shape = \"box\"; min = [0.2, 0.3, 0.6]; max = [0.3, 0.4, 1]; "
#define WITH_PART(hull, part) WITH_SHAPE(hull "}, { " MAST part)
#define MOORED(keys) WITH_SHAPE(HULL) "moorings = ( { anchor = [0.5, 0.5, 0]; " keys " } );"
#define CHAINED(keys) MOORED("body = hull; mass_per_length = 2; diameter = 0.01; " keys)
#define FLAT(keys)                                                                                                     \
  SPACING TIME "dimensions = 2; geometry = ( { role = \"fluid\"; shape = \"box\"; min = [0, 0]; max = [1, 0.5]; },\n"  \
               "{ role = \"floating\"; shape = \"box\"; min = [0.2, 0.4]; max = [0.8, 0.6]; density = 500; " keys      \
               "} );"

static void expect_near(double value, double wanted) { ck_assert_double_eq_tol(value, wanted, 1e-9); }

START_TEST(a_box_has_the_mass_and_inertia_of_the_textbook) {
  simulation_case setup = fixture_load(WITH_SHAPE(HULL), NULL);
  const floating_spec *body = &setup.bodies[0].floating;
  const double sides[3] = {0.6, 0.4, 0.2};
  expect_near(body->mass, 24);
  for (int axis = 0; axis < 3; axis++) {
    expect_near(setup.bodies[0].reference[axis], 0.5);
    expect_near(body->inertia.at[axis][axis], 24 * (0.56 - sides[axis] * sides[axis]) / 12);
    expect_near(body->inertia.at[axis][(axis + 1) % 3], 0);
    ck_assert(body->can_translate[axis] && body->can_rotate[axis]);
  }
  case_release(&setup);
}
END_TEST

START_TEST(a_flat_body_is_weighed_per_metre_and_spins_anticlockwise) {
  simulation_case setup = fixture_load(FLAT("spin = 180;"), NULL);
  const floating_spec *body = &setup.bodies[0].floating;
  expect_near(body->mass, 60);
  expect_near(body->inertia.at[1][1], 60 * (0.36 + 0.04) / 12);
  expect_near(body->spin[1], -M_PI);
  ck_assert(!body->can_translate[1] && !body->can_rotate[0] && body->can_rotate[1] && !body->can_rotate[2]);
  case_release(&setup);
}
END_TEST

START_TEST(parts_add_up_with_their_own_densities) {
  simulation_case setup = fixture_load(WITH_PART(HULL, "part_of = \"hull\"; density = 2000;"), NULL);
  ck_assert_uint_eq(setup.body_count, 1);
  ck_assert_uint_eq(setup.shape_bodies[2], 0);
  expect_near(setup.bodies[0].floating.mass, 24 + 8);
  expect_near(setup.bodies[0].reference[2], (24 * 0.5 + 8 * 0.8) / 32);
  expect_near(setup.bodies[0].floating.inertia.at[0][2], -(24.0 * 8 / 32) * (0.25 - 0.5) * (0.8 - 0.5));
  case_release(&setup);
}
END_TEST

START_TEST(water_that_is_listed_later_leaves_a_body_whole_and_a_void_does_not) {
  simulation_case setup = fixture_load(SPACING TIME "geometry = ( { " HULL "}, " WATER ", { role = \"void\"; "
                                                    "shape = \"box\"; min = [0.3, 0.4, 0.5]; max = [0.7, 0.6, 1]; } );",
                                       NULL);
  ck_assert_double_eq_tol(setup.bodies[0].floating.volume, 0.048 - 0.008, 1e-4);
  case_release(&setup);
}
END_TEST

START_TEST(the_defaults_allow_for_a_drop_and_a_throw) {
  simulation_case setup = fixture_load(WITH_SHAPE(HULL "translate = [0, 0, 3]; velocity = [0, 0, 4];"), NULL);
  expect_near(setup.model.fluids[0].sound_speed, 10 * sqrt(4 * 4 + 9.81 * 3.6));
  ck_assert_double_gt(setup.domain_max[2], 3.6 + 4 * 4 / (2 * 9.81) + setup.bodies[0].floating.radius);
  case_release(&setup);
}
END_TEST

START_TEST(only_a_light_body_shortens_the_classic_step) {
  simulation_case usual = fixture_load(WITH_SHAPE(HULL) CLASSIC, NULL);
  simulation_case light = fixture_load(WITH_SHAPE(BOX "density = 100;") CLASSIC, NULL);
  expect_near(time_step_cfl(&usual.model), 0.3);
  expect_near(light.model.added_mass_ratio, 2 * 1000 * 0.1 / (100 * 0.2));
  ck_assert_double_lt(time_step_cfl(&light.model), 0.2);
  case_release(&usual);
  case_release(&light);
}
END_TEST

START_TEST(a_stiff_mooring_lowers_only_the_default_cfl) {
  static const char stiff[] = MOORED("body = hull; stiffness = 5e6;");
  simulation_case slack = fixture_load(MOORED("body = hull; stiffness = 9;"), NULL), taut = fixture_load(stiff, NULL);
  ck_assert(!slack.has_lowered_cfl && taut.has_lowered_cfl && taut.model.cfl < slack.model.cfl);
  const double ringing = sqrt(5e6 / 24) * time_step_choose(&taut.model, &(flow_extremes){0});
  ck_assert(ringing > 0.4 && ringing <= 0.5);
  fixture_expect_same(taut, fixture_load(taut.resolved_text, NULL));
  for (const char *const *setting = WORDS("time.cfl=0.6", "time.dt=0.002", "sph.scheme=classic"); *setting; setting++)
    fixture_expect_refusal(stiff, WORDS("set", *setting), "faster than a time step can follow");
  case_release(&slack);
}
END_TEST

START_TEST(a_stiff_chain_keeps_the_step_and_its_resolved_text_gives_it_again) {
  simulation_case chained = fixture_load(CHAINED("length = 1; axial_stiffness = 1e11;"), NULL);
  const line_spec *line = &chained.moorings[0].line;
  ck_assert(!chained.has_lowered_cfl && line->end_compliance > 0 && line->segments >= 40);
  expect_near(line->water.level, 0.5);
  simulation_case again = fixture_load(chained.resolved_text, NULL);
  ck_assert_int_eq(again.moorings[0].line.segments, line->segments);
  fixture_expect_same(chained, again);
}
END_TEST

START_TEST(the_resolved_text_gives_the_same_body_and_guards_a_resume) {
  const char *text =
      WITH_PART(BOX "mass = 30; center_of_mass = [0.5, 0.5, 0.45]; inertia = [1, 2, 2.5]; free = [\"z\", "
                    "\"yaw\"]; inertia_products = [0.1, 0, 0.2]; spin = [0, 0, 7]; friction = 0.1;",
                "part_of = \"hull\";") "moorings = ( { name = \"line\"; body = \"mast\"; anchor = "
                                       "[0.5, 0.5, 0]; stiffness = 9; } );";
  simulation_case one = fixture_load(text, NULL), other = fixture_load(one.resolved_text, NULL);
  const floating_spec *body = &other.bodies[0].floating;
  ck_assert_str_eq(one.resolved_text, other.resolved_text);
  expect_near(body->inertia.at[2][1], 0.1);
  expect_near(other.moorings[0].rest_length, 0.45);
  ck_assert(!body->can_translate[0] && body->can_translate[2] && !body->can_rotate[1] && body->can_rotate[2]);
  case_release(&other);
  other = fixture_load(text, WORDS("set", "moorings.line.stiffness=10"));
  ck_assert_int_eq(case_check_resume(&other, one.resolved_text, "checkpoint"), SPUME_BAD_INPUT);
  fixture_expect_message("moorings.line.stiffness is 10 here");
  case_release(&one);
  case_release(&other);
}
END_TEST

static const char *const FAULTS[][2] = {
    {WITH_SHAPE(BOX), ":4: geometry.hull: a floating body needs density or mass"},
    {WITH_SHAPE(HULL "mass = 1;"), "mass: density already gives the mass"},
    {WITH_SHAPE(BOX "mass = 0;"), "mass: 0 is out of range"},
    {WITH_SHAPE(BOX "density = 0.1;"), "density: the layer of fluid around this body has 1e+04 times"},
    {WITH_SHAPE(HULL "center_of_mass = [0, 0, 0];"), "center_of_mass: x is 0, outside the body"},
    {WITH_SHAPE(HULL "inertia = [1, 1, 2.1];"), "inertia: no body has this inertia"},
    {WITH_SHAPE(HULL "inertia = [1, 1, 1]; inertia_products = [0.9, 0, 0];"), "no body has this inertia"},
    {WITH_SHAPE(HULL "inertia = [90, 90, 90];"), "inertia: 90 is more than"},
    {WITH_SHAPE(HULL "inertia_products = [0, 0, 0];"), "no effect without inertia"},
    {WITH_SHAPE(HULL "free = [\"z\"]; velocity = [1, 0, 0];"), "velocity: the body is not free in x"},
    {WITH_SHAPE(HULL "free = [\"pich\"];"), "\"pitch\""},
    {WITH_SHAPE(HULL "motion = { type = \"constant\"; };"), "does not go with role = \"floating\""},
    {WITH_SHAPE(HULL "scale = 0.01;"), "this floating shape has no particles"},
    {WITH_SHAPE(HULL "scale = 1e3;"), "particles, and the limit is 17,179,869,184"},
    {WITH_SHAPE("role = floating; density = 500; shape = box; min = [0, 0, 1]; max = [500, 500, 2];"),
     "a floating shape may cover"},
    {WITH_SHAPE(HULL "linear_damping = 1e9;"), "linear_damping: 1e+09 would move the body faster"},
    {FLAT("free = [\"yaw\"];"), "free: a 2D case has no yaw"},
    {FLAT("free = [\"y\"];"), "a 2D case has no y axis"},
    {WITH_PART(HULL, "part_of = \"pool\";"), "no floating shape before this one is called \"pool\""},
    {WITH_PART(HULL, "part_of = \"hull\"; free = [\"z\"];"), "free: this key does not go with part_of"},
    {WITH_PART(BOX "mass = 9;", "part_of = \"hull\"; density = 5;"), "is that of all its parts"},
    {MOORED("body = \"hul\"; stiffness = 1;"), "Did you mean \"hull\"?"},
    {MOORED("body = \"hull\"; stiffness = 1e12;"), "stiffness: 1e+12 would move the body faster"},
    {MOORED("body = \"hull\"; stiffness = 1; damping = 1e9;"), "damping: 1e+09 would move the body faster"},
    {MOORED("body = \"hull\"; stiffness = 1; fairlead = [5, 0, 0];"), "fairlead: this is"},
    {MOORED("body = hull;"), "the key \"stiffness\" is missing"},
    {MOORED("body = hull; stiffness = 1; diameter = 0.1;"), "diameter: only a line with mass has this"},
    {MOORED("body = hull; mass_per_length = 1; length = 1; diameter = 0;"), "needs the key \"axial_stiffness\""},
    {CHAINED("length = 1; axial_stiffness = 1e6; stiffness = 1;"), "stiffness: this is for a massless spring"},
    {CHAINED("length = 1; axial_stiffness = 1e6; rest_length = 1;"), "rest_length: this is for a massless spring"},
    {CHAINED("length = 1; axial_stiffness = 1e6; damping = 1;"), "damping: this is for a massless spring"},
    {CHAINED("length = 1; axial_stiffness = 1e6; bed_level = 0.1;"), "bed_level: this is above the anchor"},
    {CHAINED("length = 1; axial_stiffness = 1e6; segments = 1e6;"), "segments: 1000000 is out of range"},
    {CHAINED("length = 0.1; axial_stiffness = 1e6;"), "length: the ends are 0.5 m apart"},
    {CHAINED("length = 1; axial_stiffness = 1e20;"), "axial_stiffness: no line of 2 kg/m is this stiff"},
    {CHAINED("length = 1; axial_stiffness = 1;"), "would stretch it many times over"},
    {WITH_SHAPE(HULL) "domain = { periodic = [\"x\"]; min = [0.4, -1, -1]; max = [2, 2, 2]; };", "across a periodic"},
    {WITH_SHAPE(HULL) "domain = { periodic = [\"y\"]; min = [-1, 0.3, -1]; max = [2, 0.7, 2]; };", "leave out of free"},
    {SPACING "time = { end = 1; dt = 1e-3; }; geometry = ( " WATER ", { " BOX "density = 50; } );" CLASSIC,
     "too light for a fixed step"},
};

START_TEST(faults_are_named) { fixture_expect_refusal(FAULTS[_i][0], NULL, FAULTS[_i][1]); }
END_TEST

void add_tests(TCase *tests) {
  fixture_attach(tests);
  tcase_add_test(tests, a_box_has_the_mass_and_inertia_of_the_textbook);
  tcase_add_test(tests, a_flat_body_is_weighed_per_metre_and_spins_anticlockwise);
  tcase_add_test(tests, parts_add_up_with_their_own_densities);
  tcase_add_test(tests, water_that_is_listed_later_leaves_a_body_whole_and_a_void_does_not);
  tcase_add_test(tests, the_defaults_allow_for_a_drop_and_a_throw);
  tcase_add_test(tests, only_a_light_body_shortens_the_classic_step);
  tcase_add_test(tests, a_stiff_mooring_lowers_only_the_default_cfl);
  tcase_add_test(tests, a_stiff_chain_keeps_the_step_and_its_resolved_text_gives_it_again);
  tcase_add_test(tests, the_resolved_text_gives_the_same_body_and_guards_a_resume);
  tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(FAULTS));
}
