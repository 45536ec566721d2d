#include "dry_run.h"

#define FLOOR_2D "{ role = \"wall\"; shape = \"box\"; min = [-2, -0.1]; max = [2, 0]; }"
#define IN_2D(shapes) "dimensions = 2; geometry = ( " DROP_2D ", " shapes " );"
#define BLOCK(name, corners, more) "{ name = \"" name "\"; role = \"floating\"; shape = \"box\"; " corners " " more " }"

/* Slopes of 10 to 60 degrees, each at other headings, with a friction angle of 25 degrees and of 5. */
START_TEST(a_block_slides_by_coulombs_law_or_holds) {
  const int degrees = 10 + 10 * (_i % 6);
  const double slope = degrees * DEGREE, heading = 37 * _i * DEGREE, friction = tan((_i < 6 ? 25 : 5) * DEGREE);
  const double down[3] = {cos(slope) * cos(heading), cos(slope) * sin(heading), -sin(slope)};
  dry_run run;
  dry_begin(&run,
            "geometry = ( " DROP_3D
            ", { role = \"wall\"; shape = \"plane\"; point = [0, 0, 0]; normal = [%.17g, %.17g, "
            "%.17g]; min = [-1.5, -1.5, -1.5]; max = [1.5, 1.5, 1.5]; }, " BLOCK(
                "block", "min = [-0.1, -0.08, 0]; max = [0.1, 0.08, 0.08];",
                "density = 2700; rotate = [0, %d, %d]; friction = %.17g;") " );",
            sin(slope) * cos(heading), sin(slope) * sin(heading), cos(slope), degrees, 37 * _i, friction);
  run.is_at_middle = _i % 2;
  dry_until(&run, 0.5);
  const double distance = fmax(GRAVITY * (sin(slope) - friction * cos(slope)), 0) * run.time * run.time / 2;
  for (int axis = 0; axis < 3; axis++)
    ck_assert_double_eq_tol(run.states->rigid.displacement[axis], distance * down[axis], 1e-3 * distance + 2e-5);
  dry_end(&run);
}
END_TEST

START_TEST(a_block_sticks_until_the_push_passes_its_friction_and_sticks_again) {
  dry_run run;
  dry_begin(&run, IN_2D(BLOCK("block", "min = [0, 0]; max = [0.2, 0.1];", "mass = 10; friction = 0.4;") ", " FLOOR_2D));
  const double limit = 0.4 * 10 * GRAVITY, *moved = run.states->rigid.displacement;
  dry_until(&run, 0.05);
  run.force[0] = 0.99 * limit;
  dry_until(&run, 0.5);
  ck_assert_double_lt(fabs(moved[0]), 1e-7);
  ck_assert_double_eq_tol(run.held.reactions->contact_force[0], -run.force[0], 1e-3);
  run.force[0] = 2 * limit;
  dry_until(&run, 0.8);
  run.force[0] = 0;
  dry_until(&run, 1.5);
  ck_assert_double_eq_tol(moved[0], 0.4 * GRAVITY * 0.3 * 0.3, 2e-3);
  ck_assert_double_eq_tol(run.held.reactions->lost, limit * moved[0], 0.01);
  ck_assert_double_lt(fabs(run.states->rigid.velocity[0]), 1e-7);
  dry_end(&run);
}
END_TEST

START_TEST(a_disc_rolls_with_two_thirds_of_the_acceleration) {
  dry_run run;
  dry_begin(&run, "gravity = [0.5, -10];" IN_2D(
                      FLOOR_2D ", { role = \"floating\"; shape = \"sphere\"; center = [0, 0.1]; radius = 0.1; mass = "
                               "2; inertia = 0.01; center_of_mass = [0, 0.1]; }"));
  dry_until(&run, 2);
  ck_assert_double_eq_tol(run.states->rigid.displacement[0], 0.5 / 3 * run.time * run.time, 1e-3);
  ck_assert_double_eq_tol(run.states->rigid.spin[1] * 0.1, run.states->rigid.velocity[0], 1e-4);
  dry_end(&run);
}
END_TEST

START_TEST(a_bounce_reaches_the_square_of_the_restitution) {
  const double restitution = 0.25 * _i;
  dry_run run;
  dry_begin(&run,
            IN_2D(FLOOR_2D ", " BLOCK("block", "min = [0, 0.5]; max = [0.1, 0.6];", "mass = 1; restitution = %g;")),
            restitution);
  const double energy = dry_energy(&run);
  dry_until(&run, sqrt(1 / GRAVITY) + 0.002);
  double highest = 0;
  for (; run.time < 0.7; dry_step(&run)) highest = fmax(highest, 0.5 + run.states->rigid.displacement[2]);
  ck_assert_double_eq_tol(highest, 0.5 * restitution * restitution, 2e-3);
  dry_until(&run, 3);
  if (_i < 4) ck_assert_double_eq_tol(run.states->rigid.displacement[2], -0.5, 1e-5);
  ck_assert_double_eq_tol(dry_energy(&run), energy, 0.03);
  ck_assert_double_eq(run.strain.overlap, 0);
  dry_end(&run);
}
END_TEST

START_TEST(a_heavy_block_rests_on_a_light_one_and_does_not_creep) {
  dry_run run;
  dry_begin(&run, "gravity = [2, -10];" IN_2D(
                      BLOCK("heavy", "min = [0.02, 0.1]; max = [0.18, 0.2];", "mass = 200;") ", " BLOCK(
                          "light", "min = [0, 0]; max = [0.2, 0.1];", "mass = 1;") ", " FLOOR_2D));
  dry_until(&run, 2);
  ck_assert_double_lt(vector_length(run.states->rigid.displacement), 0.02 / 100);
  ck_assert_double_lt(vector_length(run.states->rigid.velocity), 1e-5);
  ck_assert_double_eq_tol(run.held.reactions->contact_force[2], 2000, 1);
  dry_end(&run);
}
END_TEST

START_TEST(a_block_that_was_pressed_sideways_falls_freely_in_a_slot_of_its_own_width) {
  dry_run run;
  dry_begin(&run, IN_2D(BLOCK("block", "min = [0, 1.5]; max = [0.2, 1.7];",
                              "mass = 1;") ", { role = \"wall\"; shape = \"tank\"; min = [0, 0]; max = [0.2, 2]; }"));
  for (int side = -1; side <= 1; side += 2) {
    run.force[0] = 100 * side;
    dry_until(&run, run.time + 0.1);
  }
  const double before = run.states->rigid.velocity[2];
  run.force[0] = 0;
  dry_until(&run, 0.5);
  ck_assert_double_eq_tol(run.states->rigid.velocity[2] - before, -0.3 * GRAVITY, 0.02);
  dry_end(&run);
}
END_TEST

START_TEST(an_overlap_at_the_start_is_undone_with_no_speed) {
  dry_run run;
  dry_begin(&run, "gravity = [0, 0]; fluids = ( { sound_speed = 20; } );" IN_2D(
                      BLOCK("block", "min = [0, -0.005]; max = [0.2, 0.095];", "mass = 1;") ", " FLOOR_2D));
  dry_until(&run, 0.5);
  ck_assert_double_eq_tol(run.states->rigid.displacement[2], 0.005, 1e-5);
  ck_assert_double_lt(vector_length(run.states->rigid.velocity), 1e-9);
  dry_end(&run);
}
END_TEST

START_TEST(a_gate_slides_in_the_slot_that_it_has_cut_from_a_deck) {
  dry_run run;
  dry_begin(&run,
            IN_2D(FLOOR_2D ", " BLOCK("gate", "min = [0, -0.5]; max = [0.1, 0.5];", "mass = 1; friction = 0.1;")));
  run.force[0] = 5;
  dry_until(&run, 0.2);
  ck_assert_double_lt(fabs(run.states->rigid.displacement[0]), 1e-4);
  ck_assert_double_lt(run.states->rigid.displacement[2], -0.15);
  ck_assert_double_lt(run.strain.overlap, 1e-4);
  dry_end(&run);
}
END_TEST

START_TEST(a_belt_carries_a_block_along) {
  dry_run run;
  dry_begin(
      &run,
      IN_2D(BLOCK(
          "block", "min = [0, 0]; max = [0.2, 0.1];",
          "mass = 1;") ", { role = \"wall\"; shape = \"box\"; min = [-2, -0.1]; max = [2, 0]; velocity = [1, 0]; }"));
  dry_until(&run, 0.5);
  ck_assert_double_eq_tol(run.states->rigid.velocity[0], 1, 1e-6);
  dry_end(&run);
}
END_TEST

START_TEST(a_flap_that_stands_on_the_bed_turns_until_its_top_lands) {
  dry_run run;
  dry_begin(&run, IN_2D(BLOCK("flap", "min = [-0.04, 0]; max = [0.04, 0.6];",
                              "mass = 1; spin = 20;") ", " FLOOR_2D) "joints = ( { type = \"hinge\"; body = \"flap\"; "
                                                                     "point = [0, 0]; } );");
  dry_until(&run, 2);
  ck_assert_double_eq_tol(run.held.joints->position, M_PI / 2 - atan(0.04 / 0.6), 1e-4);
  dry_end(&run);
}
END_TEST

#define FLAP(keys) "{ name = \"flap\"; role = \"floating\"; density = 1000; " keys " }"
#define FLAP_2D(half, more) FLAP("shape = \"box\"; min = [-" half ", 0]; max = [" half ", 0.4]; spin = -60;") more
#define FLAP_3D FLAP("shape = \"box\"; min = [-0.04, -0.2, 0]; max = [0.04, 0.2, 0.4]; spin = [0, 60, 0];")
#define HINGED_2D(shapes)                                                                                              \
  IN_2D(FLOOR_2D ", " shapes) "joints = ( { type = \"hinge\"; body = \"flap\"; point = [0, 0]; } );"
#define HINGED_3D(bed, flap)                                                                                           \
  "geometry = ( " DROP_3D ", { role = \"wall\"; " bed " }, " flap                                                      \
  " ); joints = ( { type = \"hinge\"; body = \"flap\"; point = [0, 0, 0]; axis = [0, 1, 0]; } );"
#define BED(half) "shape = \"box\"; min = [-1, -" half ", -0.2]; max = [1, " half ", 0];"

static const struct {
  const char *text;
  double half_thickness;
} FALLING_FLAPS[] = {
    {HINGED_2D(FLAP_2D("0.01", "")), 0.01},
    {HINGED_2D(FLAP_2D("0.04", "")), 0.04},
    {HINGED_2D(FLAP_2D("0.2", "")), 0.2},
    {HINGED_2D(FLAP_2D(
         "0.04",
         ", { role = \"void\"; shape = \"box\"; min = [-1, 0.4]; max = [1, 1]; }, "
         "{ role = \"floating\"; part_of = \"flap\"; shape = \"box\"; min = [-0.04, 0.3]; max = [0.04, 0.4]; }")),
     0.04},
    {HINGED_2D(FLAP("shape = \"box\"; min = [-0.04, 0]; max = [0.04, 0.6]; where = \"z < 0.4\"; spin = -60;")), 0.04},
    {HINGED_3D(BED("1"), FLAP_3D), 0.04},
    {HINGED_3D(BED("0.1"), FLAP_3D), 0.04},
    {HINGED_3D("shape = \"tank\"; min = [-1, -0.2, 0]; max = [1, 0.2, 1];", FLAP_3D), 0.04},
    {HINGED_3D(BED("1"),
               FLAP("shape = \"cylinder\"; base = [0, 0, 0]; top = [0, 0, 0.4]; radius = 0.06; spin = [0, 60, 0];")),
     0.06},
};

/* Its foot is then under the bed, so its tip is not its lowest point. */
START_TEST(a_fallen_flap_rests_on_its_tip) {
  dry_run run;
  dry_begin(&run, "%s", FALLING_FLAPS[_i].text);
  dry_until(&run, 1);
  const double force = run.held.reactions->contact_force[2], energy = dry_energy(&run);
  ck_assert_double_gt(force, 0);
  while (run.time < 1.1) {
    dry_step(&run);
    ck_assert_double_eq_tol(run.held.reactions->contact_force[2], force, 1e-3 * force);
  }
  ck_assert_double_eq_tol(fabs(run.held.joints->position), atan(0.4 / FALLING_FLAPS[_i].half_thickness), 1e-4);
  ck_assert_double_eq_tol(dry_energy(&run), energy, 1e-6);
  dry_end(&run);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_block_slides_by_coulombs_law_or_holds, 0, 12);
  tcase_add_test(tests, a_block_sticks_until_the_push_passes_its_friction_and_sticks_again);
  tcase_add_test(tests, a_disc_rolls_with_two_thirds_of_the_acceleration);
  tcase_add_loop_test(tests, a_bounce_reaches_the_square_of_the_restitution, 0, 5);
  tcase_add_test(tests, a_heavy_block_rests_on_a_light_one_and_does_not_creep);
  tcase_add_test(tests, a_block_that_was_pressed_sideways_falls_freely_in_a_slot_of_its_own_width);
  tcase_add_test(tests, an_overlap_at_the_start_is_undone_with_no_speed);
  tcase_add_test(tests, a_gate_slides_in_the_slot_that_it_has_cut_from_a_deck);
  tcase_add_test(tests, a_belt_carries_a_block_along);
  tcase_add_test(tests, a_flap_that_stands_on_the_bed_turns_until_its_top_lands);
  tcase_add_loop_test(tests, a_fallen_flap_rests_on_its_tip, 0, sizeof FALLING_FLAPS / sizeof *FALLING_FLAPS);
}
