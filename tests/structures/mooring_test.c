#include "structures/mooring.h"
#include "support/suite.h"

static const double WHOLE[2] = {0}, GRAVITY[3] = {0, 0, -10};

START_TEST(a_spring_pulls_at_its_fairlead_and_never_pushes) {
  const mooring_spec line = {.anchor = {0, 1, -3}, .arm = {1, 0, 0}, .stiffness = 10, .rest_length = 2, .damping = 4};
  rigid_state body = RIGID_AT_REST;
  rigid_rotate(body.orientation, (double[]){0, 0, M_PI / 2});
  body.spin[0] = 0.5;
  double force[3] = {0}, moment[3] = {0};
  ck_assert_double_eq_tol(mooring_pull(&line, WHOLE, &body, force, moment), 10 * 1 + 4 * 0.5, 1e-12);
  ck_assert_double_eq_tol(force[2], -12, 1e-12);
  ck_assert_double_eq_tol(moment[0], -12, 1e-12);
  body.velocity[2] = -9;
  ck_assert_double_eq(mooring_pull(&line, WHOLE, &body, force, moment), 0);
  body.velocity[2] = 9, body.displacement[2] = -1.5;
  ck_assert_double_eq(mooring_pull(&line, WHOLE, &body, force, moment), 0);
}
END_TEST

START_TEST(a_spring_that_breaks_loses_its_energy_and_stays_broken) {
  const mooring_spec line = {
      .anchor = {0, 0, -3}, .stiffness = 10, .rest_length = 2, .damping = 4, .breaking_load = 20};
  rigid_state body = RIGID_AT_REST;
  double states[2] = {0}, unused[3] = {0};
  body.velocity[2] = 1;
  ck_assert_double_eq(mooring_advance(&line, NULL, &body, 0.5, states), 0);
  mooring_energy energy = moorings_energy(&line, 1, states, &body, GRAVITY);
  ck_assert(energy.stored == 5 && energy.dissipated == 4 * 0.5);
  body.velocity[2] = 0, body.displacement[2] = 2;
  ck_assert_double_eq(mooring_advance(&line, NULL, &body, 0.5, states), 30);
  body.displacement[2] = 0;
  ck_assert_double_eq(mooring_advance(&line, NULL, &body, 0.5, states), 0);
  ck_assert_double_eq(mooring_pull(&line, states, &body, unused, unused), 0);
  energy = moorings_energy(&line, 1, states, &body, GRAVITY);
  ck_assert(energy.stored == 0 && energy.dissipated == 2 + 45);
}
END_TEST

START_TEST(the_static_pull_follows_the_bodys_pose) {
  const mooring_spec chain = {
      .anchor = {0, 1, -3},
      .arm = {1, 0, 0},
      .first_value = 1000,
      .line = {.segments = 100, .length = 5, .mass_per_length = 2, .axial_stiffness = 1e8},
  };
  rigid_state body = RIGID_AT_REST;
  rigid_rotate(body.orientation, (double[]){0, 0, M_PI / 2});
  body.displacement[2] = 1;
  double force[3] = {0}, moment[3] = {0};
  ck_assert_double_eq_tol(mooring_static_pull(&chain, NULL, GRAVITY, &body, force, moment), 4 * 20, 0.6);
  ck_assert_double_eq_tol(force[2], -80, 0.6);
  ck_assert_double_eq_tol(moment[0], force[2], 1e-6);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_spring_pulls_at_its_fairlead_and_never_pushes);
  tcase_add_test(tests, a_spring_that_breaks_loses_its_energy_and_stays_broken);
  tcase_add_test(tests, the_static_pull_follows_the_bodys_pose);
}
