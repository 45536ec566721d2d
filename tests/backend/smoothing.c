/* Density diffusion, filters, XSPH and shifting: each must smooth what is rough and leave alone what is not. */
#include "backend/outcome.h"

#include <math.h>
#include <stdlib.h>

static void paint_bowl(const physics_model *model, const double at[3], record *state) {
  (void)model;
  state->density_deviation = (float)(0.005 * at[0] * at[0]);
}

/* Ferrari's scheme weighs a pair by r / 2h, and delta-SPH is of fourth order. */
START_TEST(each_diffusion_has_its_diffusivity) {
  cloud_spec spec = outcome_lattice(2, paint_bowl);
  spec.model.density_diffusion = (diffusion_kind)_i;
  const double h = 0.013, c = 20, usual = 0.1 * h * c * 2 * 0.005;
  const double shares[] = {0, 1, 1, 0.5, OUTCOME_STEP * c / h, 0};
  const double slack[] = {1e-9, 0.02, 0.02, 0.05, 0.005, 0.002};
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found)
  if (outcome_is_inside(&spec, item, 2))
    ck_assert_double_eq_tol(item->rates.density_deviation / usual, shares[_i], slack[_i]);
  free(found.items);
}
END_TEST

static void paint_checkers(const physics_model *model, const double at[3], record *state) {
  state->density_deviation = (int)(floor(at[0] / model->deltap) + floor(at[2] / model->deltap)) % 2 ? 1e-3F : -1e-3F;
}

START_TEST(each_diffusion_damps_noise_and_conserves_mass) {
  cloud_spec spec = outcome_lattice(2, paint_checkers);
  spec.model.density_diffusion = (diffusion_kind)_i;
  spec.jitter = 0.1;
  const outcome found = outcome_of(spec);
  double total = 0, size = 0;
  EACH_OUTCOME(item, found) {
    if (outcome_is_inside(&spec, item, 1))
      ck_assert_float_lt(item->rates.density_deviation * item->state.density_deviation, 0);
    total += item->rates.density_deviation;
    size += fabsf(item->rates.density_deviation);
  }
  ck_assert_double_eq_tol(total / size, 0, 1e-7);
  free(found.items);
}
END_TEST

/* At rest under the gravity of cloud_usual(). */
static void paint_hydrostatic(const physics_model *model, const double at[3], record *state) {
  state->density_deviation = (float)(0.005 + (model->gravity[0] * at[0] + model->gravity[2] * at[2]) / 400);
}

static void paint_slope(const physics_model *model, const double at[3], record *state) {
  (void)model;
  state->density_deviation = (float)(0.02 * at[0] - 0.03 * at[1] + 0.01 * at[2]);
}

static double greatest_change(cloud_spec spec, void (*paint)(const physics_model *, const double[3], record *)) {
  spec.paint = paint;
  const outcome found = outcome_of(spec);
  double greatest = 0;
  EACH_OUTCOME(item, found) {
    ck_assert(isfinite(item->filtered));
    greatest = fmax(greatest, fabs(item->filtered - item->state.density_deviation));
  }
  free(found.items);
  return greatest;
}

START_TEST(filters_keep_water_at_rest_and_mls_keeps_any_slope) {
  cloud_spec spec = outcome_lattice(2 + _i % 2, NULL);
  spec.model.filter = _i / 2 ? FILTER_MLS : FILTER_SHEPARD;
  spec.model.gravity[0] = 0.5, spec.model.gravity[2] = -9.81;
  spec.jitter = 0.1;
  ck_assert_double_lt(greatest_change(spec, paint_hydrostatic), 2e-9);
  const double change = greatest_change(spec, paint_slope);
  ck_assert(spec.model.filter == FILTER_MLS ? change < 2e-9 : change > 1e-4);
}
END_TEST

START_TEST(filters_remove_noise_with_every_kernel) {
  cloud_spec spec = outcome_lattice(2, paint_checkers);
  spec.model.filter = _i % 2 ? FILTER_MLS : FILTER_SHEPARD;
  spec.model.kernel = (kernel_kind)(_i / 2);
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found) if (outcome_is_inside(&spec, item, 1)) ck_assert_double_eq_tol(item->filtered, 0, 1e-3 / 5);
  free(found.items);
}
END_TEST

static void paint_jitters(const physics_model *model, const double at[3], record *state) {
  paint_checkers(model, at, state);
  state->velocity[0] = 0.5F + 100 * state->density_deviation;
  state->density_deviation = 0;
}

/* The kernel leaves under a tenth of the jitters in its mean. */
START_TEST(xsph_moves_a_particle_partly_with_its_neighbours) {
  cloud_spec spec = outcome_lattice(2, paint_jitters);
  spec.model.xsph = 0.4;
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found)
  if (outcome_is_inside(&spec, item, 1))
    ck_assert_double_eq_tol(item->transport[0], 0.4 * (0.5 - item->state.velocity[0]), 0.4 * 0.1 / 10);
  free(found.items);
}
END_TEST

START_TEST(xsph_leaves_the_centre_of_mass_alone) {
  cloud_spec spec = cloud_usual(3);
  outcome_choose_option(&spec.model, FIRST_MIXTURE);
  spec.model.shifting = 0;
  const outcome found = outcome_of(spec);
  for (int axis = 0; axis < 3; axis++) {
    double total = 0, size = 0;
    EACH_OUTCOME(item, found)
    total += item->mass * item->transport[axis], size += item->mass * fabs(item->transport[axis]);
    ck_assert_double_eq_tol(total / size, 0, 1e-6);
  }
  free(found.items);
}
END_TEST

static void paint_stream(const physics_model *model, const double at[3], record *state) {
  (void)model, (void)at;
  state->velocity[0] = 1;
}

static void paint_layers(const physics_model *model, const double at[3], record *state) {
  (void)model;
  state->velocity[0] = (float)(10 * at[2]);
}

static cloud_spec shifted_sheet(void (*paint)(const physics_model *, const double[3], record *), double jitter) {
  cloud_spec spec = outcome_lattice(2, paint);
  spec.model.periodic[0] = true;
  spec.model.shifting = 1;
  spec.jitter = jitter;
  return spec;
}

START_TEST(shifting_leads_particles_back_towards_even_spacing) {
  const cloud_spec spec = shifted_sheet(paint_layers, 0.2);
  const outcome found = outcome_of(spec);
  double product = 0, strays = 0, shifts = 0;
  EACH_OUTCOME(item, found) {
    for (int axis = 0; axis < 3 && outcome_is_inside(&spec, item, 2); axis += 2) {
      const double stray = fmod(item->at[axis], spec.model.deltap) - spec.model.deltap / 2;
      product += stray * item->transport[axis];
      strays += stray * stray;
      shifts += item->transport[axis] * item->transport[axis];
    }
  }
  ck_assert_double_lt(product / sqrt(strays * shifts), -0.5);
  free(found.items);
}
END_TEST

START_TEST(shifting_disturbs_neither_a_uniform_stream_nor_a_flat_surface) {
  const outcome found = outcome_of(_i ? shifted_sheet(paint_layers, 0) : shifted_sheet(paint_stream, 0.2));
  EACH_OUTCOME(item, found) ck_assert_double_lt(hypot(item->transport[0], item->transport[2]), 2e-5);
  free(found.items);
}
END_TEST

static void paint_pressed_layers(const physics_model *model, const double at[3], record *state) {
  paint_layers(model, at, state);
  state->density_deviation = 1e-3F;
}

START_TEST(shifting_lowers_the_density_of_crowded_particles_under_pressure) {
  const cloud_spec spec = shifted_sheet(_i ? paint_pressed_layers : paint_layers, 0.2);
  const outcome found = outcome_of(spec);
  double rate = 0;
  EACH_OUTCOME(item, found)
  rate += ((item->stepped.density_deviation - item->state.density_deviation) / OUTCOME_STEP -
           item->rates.density_deviation) /
          (double)found.count;
  ck_assert(_i ? rate < -0.05 : fabs(rate) < 1e-4);
  free(found.items);
}
END_TEST

static void paint_droplet(const physics_model *model, const double at[3], record *state) {
  const bool is_droplet = hypot(at[0] - 0.125, at[2] - 0.125) < model->deltap / 2;
  state->pressure_term = bits_float(tag_of_fluid(is_droplet));
  state->density_deviation = is_droplet ? 1e-3F : 0;
}

START_TEST(a_lone_particle_of_another_fluid_shares_its_pressure_and_keeps_the_volume) {
  cloud_spec spec = outcome_lattice(2, paint_droplet);
  spec.model.density_diffusion = (diffusion_kind)_i;
  spec.model.fluid_count = 2;
  spec.model.fluids[1] = spec.model.fluids[0];
  spec.model.fluids[1].density *= 1.1;
  const outcome found = outcome_of(spec);
  double own = 0, others = 0;
  EACH_OUTCOME(item, found) * (item->state.density_deviation > 0 ? &own : &others) += item->rates.density_deviation;
  ck_assert_double_lt(own, -0.1);
  ck_assert_double_eq_tol(others / own, -1, 1e-4);
  free(found.items);
}
END_TEST

static void paint_floor(const physics_model *model, const double at[3], record *state) {
  paint_layers(model, at, state);
  state->pressure_term = bits_float(at[2] < 0.04 ? TAG_WALL : 0);
}

START_TEST(shifting_also_evens_the_distance_from_a_wall) {
  const cloud_spec spec = shifted_sheet(paint_floor, 0.1);
  const outcome found = outcome_of(spec);
  double product = 0, strays = 0, shifts = 0;
  EACH_OUTCOME(item, found) {
    if (item->at[2] < 0.04 || item->at[2] > 0.05) continue;
    const double stray = item->at[2] - 0.045;
    product += stray * item->transport[2];
    strays += stray * stray;
    shifts += item->transport[2] * item->transport[2];
  }
  ck_assert_double_lt(product / sqrt(strays * shifts), -0.5);
  free(found.items);
}
END_TEST

void add_smoothing_tests(TCase *tests) {
  tcase_add_loop_test(tests, each_diffusion_has_its_diffusivity, 0, DIFFUSION_ANTUONO + 1);
  tcase_add_loop_test(tests, each_diffusion_damps_noise_and_conserves_mass, 1, DIFFUSION_ANTUONO + 1);
  tcase_add_loop_test(tests, filters_keep_water_at_rest_and_mls_keeps_any_slope, 0, 4);
  tcase_add_loop_test(tests, filters_remove_noise_with_every_kernel, 0, 8);
  tcase_add_test(tests, xsph_moves_a_particle_partly_with_its_neighbours);
  tcase_add_test(tests, xsph_leaves_the_centre_of_mass_alone);
  tcase_add_test(tests, shifting_leads_particles_back_towards_even_spacing);
  tcase_add_loop_test(tests, shifting_disturbs_neither_a_uniform_stream_nor_a_flat_surface, 0, 2);
  tcase_add_test(tests, shifting_also_evens_the_distance_from_a_wall);
  tcase_add_loop_test(tests, shifting_lowers_the_density_of_crowded_particles_under_pressure, 0, 2);
  tcase_add_loop_test(tests, a_lone_particle_of_another_fluid_shares_its_pressure_and_keeps_the_volume, 1,
                      DIFFUSION_ANTUONO + 1);
}
