#include "motion/added_mass.h"
#include "motion/floating.h"
#include "support/suite.h"

static void fill_at_random(uint64_t *seed, double *values, int count) {
  for (int k = 0; k < count; k++) values[k] = random_between(seed, -3, 3);
}

/* As the fluid's is: a sum of outer products. */
static void fill_added_mass(uint64_t *seed, double matrix[6][6]) {
  for (int particle = 0; particle < 4; particle++) {
    double freedoms[6];
    fill_at_random(seed, freedoms, 6);
    for (int k = 0; k < 36; k++) matrix[k / 6][k % 6] += freedoms[k / 6] * freedoms[k % 6];
  }
}

/* The bits of `_i` are the free ones of the six freedoms. */
START_TEST(the_corrected_load_is_that_of_the_acceleration_which_it_causes) {
  uint64_t seed = (uint64_t)_i;
  bool is_free[6];
  for (int k = 0; k < 6; k++) is_free[k] = _i >> k & 1;
  const body_mass body = {2, {{{1, 0.2, -0.1}, {0.2, 2, 0.3}, {-0.1, 0.3, 2.5}}}, is_free, is_free + 3};
  body_step step = {.gravity = {1, -2, -9}};
  rigid_state last = RIGID_AT_REST;
  double load[6], corrected[6];
  fill_added_mass(&seed, step.added_mass);
  fill_at_random(&seed, load, 6);
  for (int axis = 0; axis < 3; axis++) {
    fill_at_random(&seed, &last.acceleration[axis], is_free[axis]);
    fill_at_random(&seed, &last.spin[axis], is_free[3 + axis]);
    fill_at_random(&seed, &last.spin_rate[axis], is_free[3 + axis]);
  }
  memcpy(corrected, load, sizeof load);
  added_mass_correct(&body, &step, &last, corrected, corrected + 3);

  /* By the laws of Newton and Euler, for the body alone. */
  double momentum[3], gyroscopic[3], net[3], change[6];
  inertia_momentum(&body.inertia, last.spin, momentum);
  vector_cross(last.spin, momentum, gyroscopic);
  vector_between(gyroscopic, corrected + 3, net);
  inertia_spin(&body.inertia, body.can_rotate, net, change + 3);
  for (int axis = 0; axis < 3; axis++) {
    change[axis] = (is_free[axis] ? step.gravity[axis] + corrected[axis] / body.mass : 0) - last.acceleration[axis];
    change[3 + axis] -= last.spin_rate[axis];
  }
  for (int row = 0; row < 6; row++) {
    for (int column = 0; column < 6; column++) load[row] -= step.added_mass[row][column] * change[column];
    ck_assert_double_eq_tol(corrected[row], load[row], 1e-10);
  }
}
END_TEST

/* The fluid's load lags by a step. Were it not told of the added mass, this body would ring ever more wildly. */
START_TEST(a_light_body_settles_on_the_acceleration_of_both_masses) {
  const double push = 30, fluid_mass = 50;
  const floating_spec body = {.mass = 1, .inertia = {{{1}, {0, 1}, {0, 0, 1}}}, .can_translate = {false, false, true}};
  body_state state = {.rigid = floating_start(&body)};
  body_step step = {.dt = 1e-3};
  step.added_mass[2][2] = (1 + _i) * fluid_mass;
  for (int count = 0; count < 60; count++, step.last_dt = step.dt) {
    step.force[2] = push - fluid_mass * state.rigid.acceleration[2];
    floating_advance(&body, &step, &state);
  }
  ck_assert_double_eq_tol(state.rigid.acceleration[2], push / (body.mass + fluid_mass), 1e-12);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_corrected_load_is_that_of_the_acceleration_which_it_causes, 0, 1 << 6);
  tcase_add_loop_test(tests, a_light_body_settles_on_the_acceleration_of_both_masses, 0, 2);
}
