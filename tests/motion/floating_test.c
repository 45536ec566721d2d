#include "base/vector.h"
#include "motion/floating.h"
#include "support/suite.h"

static floating_spec free_body(void) {
  return (floating_spec){.mass = 2,
                         .inertia = {{{1, 0.2, -0.1}, {0.2, 2, 0.3}, {-0.1, 0.3, 2.5}}},
                         .can_translate = {true, true, true},
                         .can_rotate = {true, true, true}};
}

static body_state follow(const floating_spec *body, body_step step, double end) {
  body_state state = {.rigid = floating_start(body)};
  for (long count = lround(end / step.dt); count > 0; count--, step.last_dt = step.dt)
    floating_advance(body, &step, &state);
  return state;
}

/* Returns twice the energy. */
static double momentum_of(const floating_spec *body, const rigid_state *state, double momentum[3]) {
  const inertia_tensor inertia = inertia_rotated(&body->inertia, state->orientation);
  inertia_momentum(&inertia, state->spin, momentum);
  return vector_dot(momentum, state->spin);
}

START_TEST(a_tumbling_body_keeps_its_momentum_and_energy) {
  floating_spec body = free_body();
  body.spin[0] = 0.5, body.spin[1] = 6, body.spin[2] = -1;
  const rigid_state start = floating_start(&body);
  const body_state end = follow(&body, (body_step){.dt = 1e-3, .is_at_middle = _i}, 10);
  double before[3], after[3];
  ck_assert_double_eq_tol(momentum_of(&body, &end.rigid, after) / momentum_of(&body, &start, before), 1, 1e-5);
  for (int axis = 0; axis < 3; axis++) ck_assert_double_eq_tol(after[axis], before[axis], 1e-9);
}
END_TEST

START_TEST(a_symmetric_top_precesses_at_eulers_rate) {
  floating_spec body = free_body();
  body.inertia = (inertia_tensor){{{2, 0, 0}, {0, 2, 0}, {0, 0, 3}}};
  body.spin[0] = 1, body.spin[2] = 4;
  const body_state end = follow(&body, (body_step){.dt = 1e-3, .is_at_middle = _i}, 1);
  double axes[3][3], own[3] = {0};
  rigid_matrix(end.rigid.orientation, axes);
  for (int k = 0; k < 9; k++) own[k % 3] += axes[k / 3][k % 3] * end.rigid.spin[k / 3];
  const double angle = (3.0 - 2) / 2 * 4;
  ck_assert_double_eq_tol(own[0], cos(angle), 1e-4);
  ck_assert_double_eq_tol(own[1], sin(angle), 1e-4);
}
END_TEST

START_TEST(locked_freedoms_stay_and_the_others_take_their_own_loads) {
  floating_spec body = free_body();
  body.can_translate[0] = body.can_rotate[0] = body.can_rotate[2] = false;
  const body_step step = {
      .dt = 0.01, .is_at_middle = _i, .gravity = {1, 0, -10}, .force = {5, 4, 6}, .moment = {7, 1, 9}};
  const rigid_state end = follow(&body, step, 1).rigid;
  ck_assert(end.displacement[0] == 0 && end.orientation[1] == 0 && end.orientation[3] == 0);
  ck_assert_double_eq_tol(end.displacement[1], 4.0 / 2 / 2, 1e-12);
  ck_assert_double_eq_tol(end.displacement[2], (6.0 / 2 - 10) / 2, 1e-12);
  ck_assert_double_eq_tol(2 * asin(end.orientation[2]), 1.0 / 2 / 2, 1e-12);
}
END_TEST

static double error_of_damped_glide(bool is_at_middle, double dt) {
  floating_spec body = free_body();
  body.damping[2] = 4;
  body.velocity[2] = 1;
  const body_state end = follow(&body, (body_step){.dt = dt, .is_at_middle = is_at_middle}, 1);
  return fabs(end.rigid.displacement[2] - (1 - exp(-2)) / 2);
}

START_TEST(a_damped_body_slows_down_to_second_order) {
  ck_assert_double_lt(error_of_damped_glide(_i, 1e-3), 1e-5);
  ck_assert_double_eq_tol(error_of_damped_glide(_i, 2e-3) / error_of_damped_glide(_i, 1e-3), 4, 0.3);
}
END_TEST

START_TEST(a_body_that_turns_nan_keeps_its_place_for_the_last_frame) {
  const floating_spec body = free_body();
  const rigid_state end = follow(&body, (body_step){.dt = 0.1, .force = {1, 0, 0}, .moment = {0, NAN, 0}}, 0.1).rigid;
  ck_assert_double_nan(vector_length(end.velocity));
  ck_assert(vector_length(end.displacement) == 0 && end.orientation[0] == 1);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_tumbling_body_keeps_its_momentum_and_energy, 0, 2);
  tcase_add_loop_test(tests, a_symmetric_top_precesses_at_eulers_rate, 0, 2);
  tcase_add_loop_test(tests, locked_freedoms_stay_and_the_others_take_their_own_loads, 0, 2);
  tcase_add_loop_test(tests, a_damped_body_slows_down_to_second_order, 0, 2);
  tcase_add_test(tests, a_body_that_turns_nan_keeps_its_place_for_the_last_frame);
}
