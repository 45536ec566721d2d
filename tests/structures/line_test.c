#include "base/vector.h"
#include "structures/lines/line_dynamics.h"
#include "structures/lines/line_statics.h"
#include "support/suite.h"

#include <stdlib.h>

static const double G = 9.81, GRAVITY[3] = {0, 0, -9.81};

/* Deep under water, on a level bed through its anchor. */
static line_spec chain(double length, double axial_stiffness) {
  return (line_spec){.segments = 40,
                     .length = length,
                     .mass_per_length = 2,
                     .diameter = 0.018,
                     .axial_stiffness = axial_stiffness,
                     .drag = {1.2, 0.2},
                     .added_mass = {1, 0},
                     .water = {.level = 1e3 * length, .density = 1000, .surface_width = 0.01 * length}};
}

static double wet_weight(const line_spec *line) { return G * (line->mass_per_length - 1000 * line_area(line)); }

/* The fairlead of the elastic catenary that has these forces there (Irvine, Cable Structures, 1981). */
static void catenary_end(const line_spec *line, double horizontal, double vertical, double end[2]) {
  const double weight = wet_weight(line), stiffness = line->axial_stiffness;
  const double hanging = isinf(line->bed.level) ? line->length : fmin(vertical / weight, line->length);
  const double lower = vertical - weight * hanging;
  end[0] = line->length - hanging + horizontal * line->length / stiffness +
           horizontal / weight * (asinh(vertical / horizontal) - asinh(lower / horizontal));
  end[1] = (hypot(horizontal, vertical) - hypot(horizontal, lower)) / weight +
           hanging * (vertical + lower) / (2 * stiffness);
}

static line_state *settled(const line_spec *line, const double fairlead[3]) {
  line_state *state = heap_allocate(1, line_state_bytes(line));
  line_settle(line, NULL, GRAVITY, fairlead, state);
  return state;
}

static void step(const line_spec *line, const double fairlead[3], double current, double dt, line_state *state) {
  node_water *water = heap_allocate((size_t)line->segments + 1, sizeof *water);
  for (int k = 0; k <= line->segments; k++)
    water[k] = (node_water){line_water_density(&line->water, state->nodes[k].position[2]), {current}};
  line_advance(line, &(line_surroundings){NULL, GRAVITY, water}, fairlead, dt, state);
  free(water);
}

static void expect_rest(line_spec *line, const double fairlead[3], line_state *state) {
  const double pull = vector_length(state->pull), dt = 1e-3 * sqrt(line->length);
  line_suit_step(line, dt, INFINITY);
  for (int k = 0; k < 20; k++) {
    step(line, fairlead, 0, dt, state);
    ck_assert_double_eq_tol(vector_length(state->pull), pull, 1e-4 * (pull + G * line->mass_per_length * line->length));
  }
  for (int k = 1; k < line->segments; k++) ck_assert_double_lt(vector_length(state->nodes[k].velocity), 0.1 * G * dt);
}

START_TEST(any_catenary_starts_at_rest_within_one_percent_of_the_exact_tension) {
  uint64_t seed = 1;
  for (int trial = 0; trial < SWEEP(40); trial++) {
    const double length = pow(10, random_between(&seed, -0.5, 3));
    line_spec line = chain(length, 20 * length * pow(10, random_between(&seed, 1.5, 7.5)));
    if (trial % 4 == 0) line.bed.level = -INFINITY;
    const double weight = wet_weight(&line) * length, vertical = weight * pow(10, random_between(&seed, -1.2, 0.5));
    const double horizontal = vertical * pow(10, random_between(&seed, -3, 1.2));
    const double heading = random_between(&seed, 0, 2 * M_PI);
    double end[2];
    catenary_end(&line, horizontal, vertical, end);
    const double fairlead[3] = {end[0] * cos(heading), end[0] * sin(heading), end[1]};
    memcpy(line.bed.fairlead, fairlead, sizeof fairlead);
    line.segments = line_choose_segments(&line, NULL, GRAVITY, fairlead);
    line_state *state = settled(&line, fairlead);
    const double exact[3] = {-horizontal * cos(heading), -horizontal * sin(heading), -vertical};
    ck_assert_double_eq_tol(vector_length(state->pull) / vector_length(exact), 1, 0.01);
    for (int axis = 0; axis < 3; axis++)
      ck_assert_double_eq_tol(state->pull[axis], exact[axis], 0.02 * vector_length(exact));
    expect_rest(&line, fairlead, state);
    free(state);
  }
}
END_TEST

/* Each is 10 m long, and pulls with that many metres of its weight in water, or in air. */
static const struct {
  double fairlead[3], diameter, level, wet, dry;
} SHAPES[] = {
    {{0, 0, 4}, 0.018, 100, 4, 0},    /* hangs straight down to a heap on its anchor */
    {{2, 1, 4}, 0.018, 100, 4, 0},    /* and to a slack length on the bed */
    {{7, 0, 0}, 0.018, 100, 0, 0},    /* lies wholly on the bed */
    {{0, 0, 0}, 0.018, 100, 0, 0},    /* has its ends in one place */
    {{1, 0, 4}, 0.03, 2.5, 2.5, 1.5}, /* is partly in air */
    {{1, 0, 4}, 0.018, -1, 0, 4},     /* is wholly in air */
    {{1, 0, 2}, 0.07, 100, -4.02, 0}, /* is buoyant, and rises in a bight */
    {{1, 0, 1}, 0.07, 3, -1.98, 0},   /* floats on the surface */
};

START_TEST(slack_grounded_dry_and_buoyant_lines_pull_with_what_hangs) {
  line_spec line = chain(10, 1e8);
  line.diameter = SHAPES[_i].diameter;
  line.water.level = SHAPES[_i].level;
  line.segments = line_choose_segments(&line, NULL, GRAVITY, SHAPES[_i].fairlead);
  line_state *state = settled(&line, SHAPES[_i].fairlead);
  const double expected = SHAPES[_i].wet * wet_weight(&line) + SHAPES[_i].dry * G * line.mass_per_length;
  ck_assert_double_eq_tol(vector_length(state->pull), expected, 0.01 * expected + 1e-4);
  expect_rest(&line, SHAPES[_i].fairlead, state);
  free(state);
}
END_TEST

START_TEST(a_taut_upright_line_adds_its_stretch_to_half_its_weight) {
  line_spec line = chain(10, 1e6);
  line_state *state = settled(&line, (double[]){0, 0, 10.01});
  ck_assert_double_eq_tol(state->pull[2], -1000 - 5 * wet_weight(&line), 1e-3);
  expect_rest(&line, (double[]){0, 0, 10.01}, state);
  free(state);
}
END_TEST

/* Neutrally buoyant and taut, between two points one over the other. */
static line_spec string(void) {
  line_spec line = chain(10, 1e6);
  line.mass_per_length = 1000 * line_area(&line);
  line_suit_step(&line, 1e-3, INFINITY);
  return line;
}

START_TEST(each_end_takes_half_the_drag_of_a_current) {
  const line_spec line = string();
  const double fairlead[3] = {0, 0, 10.05};
  line_state *state = settled(&line, fairlead);
  for (int k = 0; k < 600; k++) step(&line, fairlead, 0.8, 0.005, state);
  ck_assert_double_eq_tol(state->pull[0], 1000 * 1.2 * 0.018 * 10 * 0.8 * 0.8 / 4, 0.2);
  free(state);
}
END_TEST

START_TEST(a_string_rings_with_its_added_mass) {
  line_spec line = string();
  line.drag[ACROSS] = line.drag[ALONG] = 0;
  line.added_mass[ACROSS] = 3 * _i;
  const double fairlead[3] = {0, 0, 10.01}, period = 20 * sqrt(line.mass_per_length * (1 + 3 * _i) / 1000);
  line_state *state = settled(&line, fairlead);
  for (int k = 1; k < line.segments; k++) state->nodes[k].position[1] = 1e-3 * sin(M_PI * k / line.segments);
  for (int k = 0; k < 500; k++) {
    step(&line, fairlead, 0, period / 400, state);
    ck_assert_double_eq_tol(state->nodes[20].position[1], 1e-3 * cos(2 * M_PI * (k + 1) / 400), 1e-5);
  }
  free(state);
}
END_TEST

START_TEST(a_line_that_is_dragged_over_the_bed_pulls_with_coulombs_friction) {
  line_spec line = chain(10, 1e6);
  line.drag[ACROSS] = line.drag[ALONG] = 0;
  line.friction = 0.6;
  line_suit_step(&line, 1e-3, INFINITY);
  line_state *state = settled(&line, (double[]){10, 0, 0});
  /* The first half is doubled back in a heap of slack. */
  for (int k = 1; k <= line.segments; k++) state->nodes[k].position[0] = 0.25 * MAX(k - 20, 0) + 1e-3 * MIN(k, 20);
  double mean = 0;
  for (int k = 1; k <= 1500; k++) {
    step(&line, (double[]){5.02 + 1e-4 * k, 0, 0}, 0, 1e-3, state);
    if (k > 1000) mean -= state->pull[0] / 500;
  }
  ck_assert_double_eq_tol(mean, 0.6 * wet_weight(&line) * 20 * 0.25, 0.01 * mean);
  free(state);
}
END_TEST

START_TEST(the_fairleads_work_is_stored_or_dissipated) {
  line_spec line = chain(10, 1e6);
  line.friction = 0.5 * _i;
  const double dt = 1e-3;
  line_suit_step(&line, dt, INFINITY);
  double fairlead[3] = {8.5, 0, 3.5}, work = 0;
  line_state *state = settled(&line, fairlead);
  const double start = line_energy(&line, state, GRAVITY);
  for (int k = 1; k <= 4000; k++) {
    const double moved = 8.5 + 0.2 * (1 - cos(3 * k * dt)) - fairlead[0], before = state->pull[0];
    fairlead[0] += moved;
    step(&line, fairlead, 0, dt, state);
    work -= moved * (before + state->pull[0]) / 2;
  }
  ck_assert_double_gt(state->dissipated, 0.2 * work);
  ck_assert_double_eq_tol(line_energy(&line, state, GRAVITY) - start + state->dissipated, work, 0.02 * work);
  free(state);
}
END_TEST

/* A body of 0.1 to 100 kg drops onto a chain of 2 kg, with leapfrog steps as in a run. */
START_TEST(a_snap_load_on_a_light_body_gains_no_energy) {
  const double mass = pow(10, _i % 4 - 1), dt = 1e-3;
  line_spec line = chain(1, _i < 4 ? 1e6 : 1e11);
  line.water.density = 0;
  line.bed.level = -INFINITY;
  line_suit_step(&line, dt, mass / (dt * dt));
  double place[3] = {0.3, 0.1, -0.5}, velocity[3] = {0, 0, -3}, lowest = 0;
  line_state *state = settled(&line, place);
  const double start = line_energy(&line, state, GRAVITY) + mass * (G * place[2] + 4.5);
  for (int k = 0; k < 1500; k++) {
    for (int axis = 0; axis < 3; axis++) {
      velocity[axis] += dt * (GRAVITY[axis] + state->pull[axis] / mass);
      place[axis] += dt * velocity[axis];
    }
    step(&line, place, 0, dt, state);
    lowest = fmin(lowest, place[2]);
    const double energy =
        line_energy(&line, state, GRAVITY) + mass * (G * place[2] + vector_dot(velocity, velocity) / 2);
    ck_assert_double_lt(energy, start + (k < 1000 ? 3 * mass + 0.1 : 0));
  }
  ck_assert_double_lt(lowest, -0.9);
  ck_assert_double_gt(lowest, -1.04);
  free(state);
}
END_TEST

START_TEST(a_line_that_is_let_go_falls_to_the_bed) {
  line_spec line = chain(10, 1e9);
  line.friction = 0.5;
  line_suit_step(&line, 0.005, INFINITY);
  line_state *state = settled(&line, (double[]){8, 1, 4});
  for (int k = 0; k < 1600; k++) step(&line, NULL, 0, 0.005, state);
  ck_assert_double_eq(vector_length(state->pull), 0);
  for (int k = 1; k <= line.segments; k++) {
    ck_assert_double_eq_tol(state->nodes[k].position[2], 0, 2e-3);
    ck_assert_double_lt(vector_length(state->nodes[k].velocity), 1e-3);
  }
  free(state);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, any_catenary_starts_at_rest_within_one_percent_of_the_exact_tension);
  tcase_add_loop_test(tests, slack_grounded_dry_and_buoyant_lines_pull_with_what_hangs, 0, COUNT_OF(SHAPES));
  tcase_add_test(tests, a_taut_upright_line_adds_its_stretch_to_half_its_weight);
  tcase_add_test(tests, each_end_takes_half_the_drag_of_a_current);
  tcase_add_loop_test(tests, a_string_rings_with_its_added_mass, 0, 2);
  tcase_add_test(tests, a_line_that_is_dragged_over_the_bed_pulls_with_coulombs_friction);
  tcase_add_loop_test(tests, the_fairleads_work_is_stored_or_dissipated, 0, 2);
  tcase_add_loop_test(tests, a_snap_load_on_a_light_body_gains_no_energy, 0, 8);
  tcase_add_test(tests, a_line_that_is_let_go_falls_to_the_bed);
}
