#include "physics/standard/lattice.h"
#include "support/suite.h"

#include <math.h>

static physics_model model_in(int dimensions, double h_over_dp) {
  return (physics_model){.dimensions = dimensions,
                         .deltap = 0.02,
                         .fluid_count = 2,
                         .fluids = {{.density = 1, .sound_speed = 90}, {.density = 1000, .sound_speed = 30}},
                         .h_over_dp = h_over_dp};
}

static lattice_constants lattice_in(int dimensions, double h_over_dp) {
  const physics_model model = model_in(dimensions, h_over_dp);
  return lattice_constants_make(&model, 1e-9, (const double[]){1, 1.25, 1});
}

/* The sums then become the integrals of Wendland's kernel. A half space has half of it. */
START_TEST(a_wide_kernel_has_the_constants_of_the_continuum) {
  const int dimensions = 2 + _i;
  const double h = 12, at_centre = dimensions == 2 ? 7 / (4 * M_PI * h * h) : 21 / (16 * M_PI * h * h * h);
  const lattice_constants lattice = lattice_in(dimensions, h);
  ck_assert_double_eq_tol(lattice.value_scale / at_centre, 1, 1e-5);
  ck_assert_double_eq_tol(lattice.gradient_scale / (5 * at_centre / (h * h)), 1, 1e-5);
  ck_assert_double_eq_tol(lattice.full_sum, 1, 1e-5);

  /* By the divergence theorem the gradient's sum is the kernel's over the face, which is the layer in neither half. */
  ck_assert_double_eq_tol(lattice.half_gradient / (lattice.full_sum - 2 * lattice.half_sum), 1, 5e-3);
}
END_TEST

static double distance_told(const lattice_constants *lattice, int dimensions, double distance) {
  double weight = 0, moment = 0;
  for (int site = 0; site < (dimensions == 3 ? 9 : 1) * 9 * 4; site++) {
    const int layer = site % 4, along = site / 4 % 9 - 4, across = dimensions == 3 ? site / 36 - 4 : 0;
    const double squared = pow(distance + 0.5 + layer, 2) + along * along + across * across;
    const double f = pow(fmax(1 - sqrt(squared) / (2 * lattice->h), 0), 3);
    weight += f;
    moment += f * squared;
  }
  return sqrt(moment / weight - lattice->wall_spread) - lattice->wall_depth;
}

START_TEST(the_mean_square_of_a_walls_particles_tells_its_distance) {
  const int dimensions = 2 + _i % 2;
  const lattice_constants lattice = lattice_in(dimensions, _i < 2 ? 1.3 : 1.7);
  for (int eighths = 0; eighths <= 4; eighths++)
    ck_assert_double_eq_tol(distance_told(&lattice, dimensions, eighths / 8.0), eighths / 8.0,
                            eighths % 4 ? 0.02 : 1e-5);
}
END_TEST

START_TEST(the_lattice_has_the_scales_and_the_choices_of_its_model) {
  const lattice_constants plain = lattice_in(3, 1.3);
  ck_assert_float_eq(plain.sound_speed, 30);
  ck_assert_float_eq(plain.to_spacings[0], 5e-8F);
  ck_assert_float_eq(plain.to_spacings[1], 6.25e-8F);
  ck_assert(!plain.has_rheology && !plain.has_turbulence);
  physics_model model = model_in(3, 1.3);
  model.fluids[0].is_non_newtonian = true;
  model.turbulence = TURBULENCE_SPS;
  const lattice_constants laden = lattice_constants_make(&model, 1e-9, (const double[]){1, 1, 1});
  ck_assert(laden.has_rheology && laden.has_turbulence);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_wide_kernel_has_the_constants_of_the_continuum, 0, 2);
  tcase_add_loop_test(tests, the_mean_square_of_a_walls_particles_tells_its_distance, 0, 4);
  tcase_add_test(tests, the_lattice_has_the_scales_and_the_choices_of_its_model);
}
