#include "dry_run.h"

/* 1 m long and 0.04 m thick, hanging from (0, 2) and turned about that. */
#define ROD(name, more)                                                                                                \
  "{ name = \"" name "\"; role = \"floating\"; shape = \"box\"; min = [-0.02, 1]; max = [0.02, 2]; " more " }"
#define HINGE(more) "{ type = \"hinge\"; body = \"rod\"; point = [0, 2]; " more " }"
#define IN_2D(shapes, joints) "dimensions = 2; geometry = ( " DROP_2D ", " shapes " ); joints = ( " joints " );"
#define IN_3D(shapes, joints) "geometry = ( " DROP_3D ", " shapes " ); joints = ( " joints " );"
#define CUBE(name, more)                                                                                               \
  "{ name = \"" name "\"; role = \"floating\"; shape = \"box\"; min = [0, 0, 1]; max = [0.1, 0.1, 1.1]; " more " }"

static const double ROD_INERTIA = 1.0 / 3 + 0.04 * 0.04 / 12; /* about its end, per kg */

typedef struct {
  double period, energy_error;
} swing_record;

/* From the upward crossings of the first joint's position. */
static swing_record swing(dry_run *run, int periods) {
  const double energy = dry_energy(run), *position = &run->held.joints->position;
  swing_record record = {0};
  double first = 0, last = 0;
  for (int crossings = 0; crossings <= periods;) {
    const double before = *position;
    dry_step(run);
    ck_assert_double_lt(run->time, 100);
    record.energy_error = fmax(record.energy_error, fabs(dry_energy(run) - energy));
    if (before >= 0 || *position < 0) continue;
    last = run->time - run->last_dt * *position / (*position - before);
    if (crossings++ == 0) first = last;
  }
  record.period = (last - first) / periods;
  return record;
}

static double kinetic_energy(const dry_run *run) { return structure_energy_of(run->whole, (double[3]){0}).kinetic; }

START_TEST(a_pendulum_has_the_period_of_its_amplitude_and_keeps_its_energy) {
  dry_run run;
  dry_begin(&run, IN_2D(ROD("rod", "mass = 3; spin = 250;"), HINGE("")));
  run.is_at_middle = _i;
  const double energy = kinetic_energy(&run);
  ck_assert_double_eq_tol(energy, 3 * ROD_INERTIA * pow(250 * DEGREE, 2) / 2, 1e-6);
  double arithmetic = 1, geometric = sqrt(1 - energy / (3 * GRAVITY)); /* the cosine of half the amplitude */
  for (int k = 0; k < 8; k++) {
    const double mean = (arithmetic + geometric) / 2;
    geometric = sqrt(arithmetic * geometric), arithmetic = mean;
  }
  const swing_record record = swing(&run, SWEEP(20));
  ck_assert_double_eq_tol(record.period * arithmetic / (2 * M_PI * sqrt(ROD_INERTIA / (GRAVITY / 2))), 1, 1e-5);
  ck_assert_double_lt(record.energy_error, 1e-4 * energy);
  ck_assert_double_lt(run.strain.opening, 1e-12);
  dry_end(&run);
}
END_TEST

#define DOUBLE_PENDULUM                                                                                                \
  IN_2D(ROD("rod", "mass = 1; spin = %.17g;") ", " ROD("lower", "mass = %g; spin = %.17g; translate = [0, -1];"),      \
        HINGE("") ", { type = \"hinge\"; body = \"lower\"; other = \"rod\"; point = [0, 1]; }")

START_TEST(a_double_pendulum_has_the_periods_of_its_two_modes) {
  const double mass[3] = {ROD_INERTIA + 1, 0.5, ROD_INERTIA}, stiffness[2] = {1.5 * GRAVITY, 0.5 * GRAVITY};
  const double a = mass[0] * mass[2] - mass[1] * mass[1], b = mass[0] * stiffness[1] + mass[2] * stiffness[0];
  const double squared = (b + (_i ? 1 : -1) * sqrt(b * b - 4 * a * stiffness[0] * stiffness[1])) / (2 * a);
  dry_run run;
  dry_begin(&run, DOUBLE_PENDULUM, 0.5, 1.0, 0.5 * (stiffness[0] - squared * mass[0]) / (squared * mass[1]));
  ck_assert_double_eq_tol(swing(&run, SWEEP(10)).period * sqrt(squared) / (2 * M_PI), 1, 1e-4);
  dry_end(&run);
}
END_TEST

START_TEST(a_tumbling_double_pendulum_keeps_its_energy_even_with_a_light_link) {
  dry_run run;
  dry_begin(&run, DOUBLE_PENDULUM, _i ? 100.0 : 300.0, _i ? 1e6 : 1.0, _i ? 100.0 : -400.0);
  const double energy = kinetic_energy(&run);
  ck_assert_double_lt(swing(&run, SWEEP(8)).energy_error, 1e-3 * energy);
  ck_assert_double_lt(run.strain.opening, 1e-10);
  dry_end(&run);
}
END_TEST

START_TEST(a_chain_of_light_links_carries_a_heavy_load) {
  char shapes[8000] = "", joints[8000] = "{ type = \"ball\"; body = \"0\"; point = [0, 0, 2]; }";
  for (int k = 0; k < 10; k++) {
    sprintf(shapes + strlen(shapes),
            ", { name = \"%d\"; role = \"floating\"; shape = \"box\"; min = [-0.02, -0.02, %g]; max = [0.02, 0.02, %g];"
            " %s }",
            k, 1.9 - 0.1 * k, 2 - 0.1 * k, k < 9 ? "mass = 0.001;" : "mass = 100; velocity = [0.5, 0.2, 0];");
    if (k)
      sprintf(joints + strlen(joints), ", { type = \"ball\"; body = \"%d\"; other = \"%d\"; point = [0, 0, %g]; }", k,
              k - 1, 2 - 0.1 * k);
  }
  dry_run run;
  dry_begin(&run, "geometry = ( " DROP_3D "%s ); joints = ( %s );", shapes, joints);
  const double energy = dry_energy(&run), kinetic = kinetic_energy(&run);
  dry_until(&run, 2);
  ck_assert_double_eq_tol(dry_energy(&run), energy, 0.01 * kinetic);
  ck_assert_double_eq_tol(vector_length(run.held.joints->load), 100 * GRAVITY, 0.05 * 100 * GRAVITY);
  ck_assert_double_lt(run.strain.opening, 1e-9);
  dry_end(&run);
}
END_TEST

START_TEST(a_spring_and_damper_on_a_sloping_slider_ring_down_as_theory_says) {
  dry_run run;
  dry_begin(&run, IN_3D(CUBE("cube", "mass = 2;"), "{ type = \"slider\"; body = \"cube\"; axis = [1, 2, 2]; stiffness "
                                                   "= 200; damping = 3; rest_position = 0.1; }"));
  run.is_at_middle = _i;
  const double energy = dry_energy(&run), rest = 0.1 - 2 * GRAVITY * (2.0 / 3) / 200;
  const double decay = 3.0 / 4, frequency = sqrt(100 - decay * decay);
  dry_until(&run, 1);
  const double fade = rest * exp(-decay * run.time), phase = frequency * run.time;
  const joint_reading now = joint_read(run.setup.joints, run.held.joints, joint_pose_in(run.setup.joints, run.states));
  ck_assert_double_eq_tol(now.position, rest - fade * (cos(phase) + decay / frequency * sin(phase)), 1e-6);
  ck_assert_double_eq_tol(now.velocity, fade * 100 / frequency * sin(phase), 1e-5);
  ck_assert_double_eq_tol(now.power, 3 * now.velocity * now.velocity, 1e-12);
  ck_assert_double_eq_tol(dry_energy(&run), energy, 1e-4);
  ck_assert_double_eq_tol(run.states->rigid.displacement[0], now.position / 3, 1e-12);
  dry_end(&run);
}
END_TEST

START_TEST(no_spring_or_damper_is_too_stiff_for_the_step) {
  dry_run run;
  dry_begin(&run,
            IN_3D(CUBE("cube", "mass = 0.01; velocity = [0, 0, 1];"),
                  "{ type = \"slider\"; body = \"cube\"; axis = [0, 0, 1]; %s = 1e9; }"),
            _i ? "damping" : "stiffness");
  dry_until(&run, 0.1);
  ck_assert_double_lt(fabs(run.held.joints->position), 1e-6);
  ck_assert_double_eq_tol(run.held.joints->load[2], 0.01 * GRAVITY, 1e-6);
  dry_end(&run);
}
END_TEST

START_TEST(a_coulomb_damper_holds_up_to_its_moment_and_then_takes_that) {
  const double weight_moment = 2 * GRAVITY / 2, friction = (_i ? 0.6 : 1.01) * weight_moment;
  dry_run run;
  dry_begin(&run, IN_2D(ROD("rod", "mass = 2; rotate = 90; pivot = [0, 2];"), HINGE("friction = %.17g;")), friction);
  dry_until(&run, 2);
  const double angle = -run.held.joints->position;
  ck_assert_double_lt(fabs(run.held.joints->rates[0]), 1e-8);
  ck_assert_double_eq_tol(weight_moment * sin(angle), friction * angle, 1e-3);
  ck_assert_double_eq_tol(run.held.joints->absorbed, friction * angle, 1e-3);
  ck_assert(_i ? angle > 1 : fabs(angle) < 1e-8);
  dry_end(&run);
}
END_TEST

START_TEST(a_limit_stops_a_hinge_and_bears_the_moment) {
  dry_run run;
  dry_begin(&run, IN_2D(ROD("rod", "mass = 2; rotate = %d; pivot = [0, 2];"), HINGE("limits = [-30, 20];")),
            _i ? 90 : -90);
  const double energy = dry_energy(&run), angle = (_i ? -30 : 20) * DEGREE;
  dry_until(&run, 1);
  ck_assert_double_eq_tol(run.held.joints->position, angle, 1e-9);
  ck_assert_double_eq_tol(run.held.joints->load[2], 2 * GRAVITY, 1e-6);
  ck_assert_double_eq_tol(run.held.joints->load[4], (_i ? -1 : 1) * GRAVITY * cos(angle), 1e-6);
  ck_assert_double_eq_tol(dry_energy(&run), energy, 0.01);
  dry_end(&run);
}
END_TEST

START_TEST(a_hinge_counts_whole_turns) {
  dry_run run;
  dry_begin(&run, "gravity = [0, 0, 0];" IN_3D(
                      CUBE("cube", "mass = 1; spin = [600, 0, 800];"),
                      "{ type = \"hinge\"; body = \"cube\"; point = [0.3, 0, 1]; axis = [3, 0, 4]; }"));
  dry_until(&run, 1);
  ck_assert_double_eq_tol(run.held.joints->position, 1000 * DEGREE * run.time, 1e-3);
  dry_end(&run);
}
END_TEST

START_TEST(two_hinges_on_one_axis_share_the_load) {
  dry_run run;
  dry_begin(&run, IN_3D(CUBE("door", "mass = 4;"),
                        "{ type = \"hinge\"; body = \"door\"; point = [0.05, 0, 1.3]; axis = [0, 1, 0]; },"
                        "{ type = \"hinge\"; body = \"door\"; point = [0.05, 0.1, 1.3]; axis = [0, 1, 0]; }"));
  run.force[0] = 20;
  dry_until(&run, 0.7);
  ck_assert_double_gt(fabs(run.held.joints->position), 0.1);
  for (int axis = 0; axis < 3; axis++)
    ck_assert_double_eq_tol(run.held.joints[0].load[axis], run.held.joints[1].load[axis], 1e-3);
  dry_end(&run);
}
END_TEST

START_TEST(a_ball_joint_swings_in_a_cone_and_stops_at_its_limit) {
  dry_run run;
  dry_begin(&run, IN_3D(CUBE("bob", "mass = 1; velocity = [1.2, 0.9, 0];"),
                        "{ type = \"ball\"; body = \"bob\"; point = [0.05, 0.05, 2]; limits = [-15, 15]; stiffness = "
                        "2; damping = 0.1; friction = 0.05; }"));
  const double energy = dry_energy(&run);
  double widest = 0;
  for (; run.time < 2; dry_step(&run)) widest = fmax(widest, run.held.joints->position);
  ck_assert_double_eq_tol(widest, 15 * DEGREE, 1e-6);
  ck_assert_double_eq_tol(dry_energy(&run), energy, 2e-3);
  ck_assert_double_gt(run.held.joints->absorbed, 0.05);
  dry_end(&run);
}
END_TEST

START_TEST(welded_bodies_tumble_as_one_does) {
  dry_run welded, single;
#define TUMBLING CUBE("cube", "density = 500; spin = [100, 200, 300];")
  dry_begin(&welded, IN_3D(TUMBLING ", " CUBE("arm", "density = 2000; translate = [0.2, 0.1, 0];"),
                           "{ type = \"fixed\"; body = \"arm\"; other = \"cube\"; }"));
  dry_begin(&single,
            IN_3D(TUMBLING ", " CUBE("arm", "density = 2000; translate = [0.2, 0.1, 0]; part_of = \"cube\";"), ""));
  dry_until(&welded, 1);
  dry_until(&single, 1);
  for (int k = 0; k < 4; k++)
    ck_assert_double_eq_tol(welded.states[1].rigid.orientation[k], single.states->rigid.orientation[k], 1e-4);
  dry_end(&welded);
  dry_end(&single);
}
END_TEST

START_TEST(a_joint_follows_a_moving_wall) {
  dry_run run;
  dry_begin(
      &run,
      IN_2D(ROD("rod",
                "mass = 1;") ", { name = \"cart\"; role = \"wall\"; shape = \"box\"; min = [-0.1, 2]; max = [0.1, 2.1];"
                             "motion = { type = \"constant\"; velocity = [1, 0]; ramp = 0.2; }; }",
            HINGE("other = \"cart\";")));
  dry_until(&run, 0.5);
  double top[3];
  rigid_point_displacement(&run.states[run.setup.joints->body].rigid, (double[]){0, 0, 0.5}, top);
  ck_assert_double_eq_tol(top[0], run.time - 0.1, 1e-9);
  ck_assert_double_lt(run.held.joints->position, -0.1);
  dry_end(&run);
}
END_TEST

START_TEST(a_light_lever_at_its_stop_bears_a_heavy_block_that_falls_on_it) {
  dry_run run;
  dry_begin(&run, IN_2D("{ name = \"lever\"; role = \"floating\"; shape = \"box\"; min = [0.6, 0.2]; max = [1.2, "
                        "0.26]; density = 2; },"
                        "{ role = \"floating\"; shape = \"box\"; min = [0.9, 0.6]; max = [1.1, 0.8]; density = 7800; }",
                        "{ type = \"hinge\"; body = \"lever\"; point = [0.6, 0.23]; limits = [-1, 1]; }"));
  dry_until(&run, 0.8);
  ck_assert_double_eq_tol(run.held.joints->position, -DEGREE, 1e-4);
  ck_assert_double_eq_tol(run.states[1].rigid.displacement[2], -0.347, 0.002);
  ck_assert_double_lt(run.strain.opening, 2e-4);
  dry_end(&run);
}
END_TEST

START_TEST(a_rod_that_was_jammed_against_its_stop_swings_freely_again) {
  dry_run run;
  dry_begin(
      &run,
      IN_2D(ROD("rod",
                "mass = 1;") ", { role = \"wall\"; shape = \"box\"; min = [-0.12, 1]; max = [-0.02, 1.1];"
                             "motion = { type = \"sinusoidal\"; amplitude = [0.09, 0]; period = 2; ramp = 0.2; }; }",
            HINGE("limits = [-60, 5];")));
  const double *extra = &run.held.reactions[run.setup.joints->body].extra_inertia;
  double greatest = 0;
  for (; run.time < 1.5; dry_step(&run)) greatest = fmax(greatest, *extra);
  ck_assert_double_gt(greatest, 0.1);
  ck_assert_double_le(greatest, 0.25); /* its mass at the hinge */
  ck_assert_double_lt(*extra, 1e-3 * ROD_INERTIA);
  dry_end(&run);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_pendulum_has_the_period_of_its_amplitude_and_keeps_its_energy, 0, 2);
  tcase_add_loop_test(tests, a_double_pendulum_has_the_periods_of_its_two_modes, 0, 2);
  tcase_add_loop_test(tests, a_tumbling_double_pendulum_keeps_its_energy_even_with_a_light_link, 0, 2);
  tcase_add_test(tests, a_chain_of_light_links_carries_a_heavy_load);
  tcase_add_loop_test(tests, a_spring_and_damper_on_a_sloping_slider_ring_down_as_theory_says, 0, 2);
  tcase_add_loop_test(tests, no_spring_or_damper_is_too_stiff_for_the_step, 0, 2);
  tcase_add_loop_test(tests, a_coulomb_damper_holds_up_to_its_moment_and_then_takes_that, 0, 2);
  tcase_add_loop_test(tests, a_limit_stops_a_hinge_and_bears_the_moment, 0, 2);
  tcase_add_test(tests, a_hinge_counts_whole_turns);
  tcase_add_test(tests, two_hinges_on_one_axis_share_the_load);
  tcase_add_test(tests, a_ball_joint_swings_in_a_cone_and_stops_at_its_limit);
  tcase_add_test(tests, welded_bodies_tumble_as_one_does);
  tcase_add_test(tests, a_joint_follows_a_moving_wall);
  tcase_add_test(tests, a_light_lever_at_its_stop_bears_a_heavy_block_that_falls_on_it);
  tcase_add_test(tests, a_rod_that_was_jammed_against_its_stop_swings_freely_again);
}
