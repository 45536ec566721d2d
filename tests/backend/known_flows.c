/* Flows on a lattice whose rates are known from the continuum. */
#include "backend/outcome.h"

#include <math.h>
#include <stdlib.h>

static const double FLOOR = 0.04, TOP = 0.24, SHEAR_RATE = 7;

static void paint_strain(const physics_model *model, const double at[3], record *state) {
  state->velocity[0] = (float)(2 * at[0] + SHEAR_RATE * at[2]);
  state->velocity[1] = model->dimensions == 2 ? 0 : (float)(4 * at[0] - at[2]);
  state->velocity[2] = (float)(3 * at[2]);
}

static void paint_pipe(const physics_model *model, const double at[3], record *state) {
  state->velocity[0] = (float)(50 * at[2] * at[2]);
  state->density_deviation = (float)model_density_deviation_at(&model->fluids[0], -1000 * at[2]);
}

START_TEST(every_kernel_gives_the_gradients_of_smooth_fields) {
  cloud_spec spec = outcome_lattice(2 + _i % 2, paint_strain);
  spec.model.kernel = (kernel_kind)(_i / 2);
  spec.model.fluids[0].kinematic_viscosity = 0.01;
  const outcome strained = outcome_of(spec);
  spec.paint = paint_pipe;
  const outcome pipe = outcome_of(spec);
  size_t inside = 0;
  for (size_t k = 0; k < pipe.count; k++) {
    if (!outcome_is_inside(&spec, &pipe.items[k], 1)) continue;
    inside++;
    ck_assert_float_eq_tol(strained.items[k].rates.density_deviation, -5, 1e-4);
    ck_assert_float_eq_tol(pipe.items[k].rates.acceleration[0], 0.01 * 100, 2e-3);
    ck_assert_float_eq_tol(pipe.items[k].rates.acceleration[2], 1, 3e-3);
  }
  ck_assert_uint_ge(inside, 8);
  free(strained.items);
  free(pipe.items);
}
END_TEST

START_TEST(among_disordered_particles_the_curl_is_exact) {
  cloud_spec spec = outcome_lattice(_i, paint_strain);
  spec.jitter = 0.2;
  const double curl[3] = {_i == 2 ? 0 : 1, SHEAR_RATE, _i == 2 ? 0 : 4};
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found)
  for (int axis = 0; axis < 3 && outcome_is_inside(&spec, item, 0.5); axis++)
    ck_assert_double_eq_tol(item->flow.vorticity[axis], curl[axis], 1e-4);
  free(found.items);
}
END_TEST

static void paint_blister(const physics_model *model, const double at[3], record *state) {
  const double across = model->dimensions == 3 ? at[1] - 0.05 : 0;
  state->density_deviation = (float)fmax(0.1 * (0.03 - hypot(hypot(at[0] - 0.05, across), at[2] - 0.05)), 0);
}

/* In any uniform strain or rotation, the pressure forces' work should be the pressure times the change of volume. */
static double work_error(const cloud_spec *spec) {
  const outcome found = outcome_of(*spec);
  double worst = 0;
  for (int local = 0; local < 4; local++) {
    const int along = local / 2 * 2, by = local % 2 * 2;
    double work = 0, pressure = 0;
    EACH_OUTCOME(item, found)
    work += item->rates.acceleration[along] * item->at[by], pressure += item->state.pressure_term;
    worst = fmax(worst, fabs(work / pressure - (along == by)));
  }
  free(found.items);
  return worst;
}

START_TEST(among_disordered_particles_corrected_forces_do_the_exact_work) {
  cloud_spec spec = outcome_lattice(_i, paint_blister);
  spec.jitter = 0.2;
  ck_assert_double_gt(work_error(&spec), 1e-3);
  spec.model.corrects_gradient = true;
  ck_assert_double_lt(work_error(&spec), 1e-5);
}
END_TEST

/* Of three fluids, the densest lies lowest and the lightest on top. */
static void paint_pond(const physics_model *model, const double at[3], record *state) {
  const int layers[] = {1, 0, 2};
  const double bottoms[] = {0.18, 0.11, 0};
  double pressure = 0, top = TOP;
  int fluid = 0;
  for (int layer = 0; layer < 3 && at[2] < top; top = bottoms[layer++]) {
    if (model->fluid_count > 1) fluid = layers[layer];
    pressure = model_hydrostatic_pressure(model, fluid, pressure, top - fmax(at[2], bottoms[layer]));
  }
  const uint32_t wall = TAG_WALL | model->has_no_slip_walls * TAG_NO_SLIP | model->has_free_slip_walls * TAG_FREE_SLIP;
  state->pressure_term = bits_float(at[2] < FLOOR ? wall : tag_of_fluid(fluid));
  state->density_deviation = (float)model_density_deviation_at(&model->fluids[fluid], pressure);
}

static cloud_spec channel(void (*paint)(const physics_model *, const double[3], record *)) {
  cloud_spec spec = outcome_lattice(2, paint);
  spec.model.periodic[0] = true;
  return spec;
}

static double floor_load(const cloud_spec *spec, int axis) {
  const outcome found = outcome_of(*spec);
  double load = 0;
  EACH_OUTCOME(item, found)
  load += item->load[axis] * model_particle_mass(&spec->model, model_wall_fluid(&spec->model));
  free(found.items);
  return load / spec->size[0];
}

START_TEST(water_at_rest_stays_so_and_the_floor_bears_it) {
  cloud_spec spec = channel(paint_pond);
  physics_model *model = &spec.model;
  model->gravity[2] = -10;
  model->fluids[0].sound_speed = 50;
  outcome_choose_option(model, _i);
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found) {
    if (item->is_wall) continue;
    ck_assert_float_eq_tol(item->rates.acceleration[0], 0, 1e-3);
    for (int axis = 0; axis < 3; axis++) ck_assert_double_eq_tol(item->transport[axis], 0, 1e-5);
    if (model->density_diffusion != DIFFUSION_COLAGROSSI)
      ck_assert_float_eq_tol(item->rates.density_deviation, 0, 1e-4);
    if (item->at[2] < TOP - 2 * model_support(model)) ck_assert_float_eq_tol(item->rates.acceleration[2], 0, 0.05);
  }
  free(found.items);
  ck_assert_double_eq_tol(floor_load(&spec, 2), -1e4 * (TOP - FLOOR), 10);
}
END_TEST

START_TEST(layers_of_fluids_are_at_rest_away_from_their_interfaces) {
  cloud_spec spec = channel(paint_pond);
  spec.model.gravity[2] = -10;
  outcome_choose_option(&spec.model, FIRST_MIXTURE);
  spec.model.has_free_slip_walls = spec.model.corrects_gradient = false;
  spec.model.density_diffusion = (diffusion_kind)_i;
  const outcome found = outcome_of(spec);
  const double support = model_support(&spec.model);
  EACH_OUTCOME(item, found) {
    const double z = item->at[2];
    if (item->is_wall || z > TOP - support) continue;
    ck_assert_float_eq_tol(item->rates.density_deviation, 0, 5e-3);
    if (fabs(z - 0.11) > support && fabs(z - 0.18) > support)
      ck_assert_float_eq_tol(item->rates.acceleration[2], 0, 0.15);
  }
  free(found.items);
}
END_TEST

static void paint_couette(const physics_model *model, const double at[3], record *state) {
  paint_pond(model, at, state);
  state->velocity[0] = (float)(0.3 + SHEAR_RATE * fmax(at[2] - FLOOR, 0));
}

/* The floor slides, so only the difference of velocity can count. */
START_TEST(a_floor_feels_the_shear_that_its_slip_allows) {
  cloud_spec spec = channel(paint_couette);
  spec.model.walls = (wall_kind)_i;
  spec.model.fluids[0].kinematic_viscosity = 0.01;
  const double stress = 1000 * 0.01 * SHEAR_RATE, partial = floor_load(&spec, 0);
  ck_assert(partial > 0.4 * stress && partial < 0.6 * stress);
  spec.model.has_no_slip_walls = true;
  ck_assert_double_eq_tol(floor_load(&spec, 0), stress, 0.1 * stress);
  spec.model.has_no_slip_walls = false;
  spec.model.has_free_slip_walls = true;
  spec.model.artificial_viscosity = 0.1;
  ck_assert_double_eq_tol(floor_load(&spec, 0), 0, 1e-5 * stress);
}
END_TEST

static void paint_pressed(const physics_model *model, const double at[3], record *state) {
  paint_pond(model, at, state);
  state->density_deviation = 0.01F;
}

START_TEST(a_lennard_jones_wall_repels_within_one_spacing_whatever_the_pressure) {
  cloud_spec spec = outcome_lattice(2, paint_pressed);
  spec.model.walls = WALLS_LENNARD_JONES;
  spec.jitter = 0.15;
  const outcome found = outcome_of(spec);
  size_t touched = 0;
  EACH_OUTCOME(wall, found) {
    if (!wall->is_wall) continue;
    double nearest = INFINITY;
    EACH_OUTCOME(item, found)
    if (!item->is_wall) nearest = fmin(nearest, hypot(item->at[0] - wall->at[0], item->at[2] - wall->at[2]));
    touched += nearest < spec.model.deltap;
    ck_assert(nearest < spec.model.deltap ? wall->load[2] < 0 : wall->load[2] == 0);
  }
  ck_assert_uint_gt(touched, 5);
  free(found.items);
}
END_TEST

static void paint_shear(const physics_model *model, const double at[3], record *state) {
  (void)model;
  state->velocity[0] = (float)(SHEAR_RATE * at[2]);
}

START_TEST(a_known_shear_gives_the_known_stresses) {
  static const struct {
    double flow_index, yield_stress, regularization, max_viscosity;
  } laws[] = {{1, 30, 100, 0}, {1, 30, 0.1, 0}, {0.5, 0, 10, 0}, {1.5, 0, 10, 0}, {0.6, 30, 2, 0}, {1, 300, 2, 20}};
  cloud_spec spec = outcome_lattice(2 + _i % 2, paint_shear);
  spec.jitter = 0.2;
  fluid_properties *fluid = spec.model.fluids;
  *fluid = (fluid_properties){1000,
                              20,
                              7,
                              0,
                              true,
                              5,
                              laws[_i].flow_index,
                              laws[_i].yield_stress,
                              laws[_i].regularization,
                              laws[_i].max_viscosity};
  spec.model.turbulence = TURBULENCE_SPS;
  spec.model.smagorinsky = 0.12;
  spec.model.sps_isotropic = 0.0066;
  const double stress =
      5 * pow(SHEAR_RATE, fluid->flow_index) - fluid->yield_stress * expm1(-fluid->regularization * SHEAR_RATE);
  const double viscosity = fluid->max_viscosity > 0 ? fluid->max_viscosity : stress / SHEAR_RATE;
  const double squared = pow(spec.model.deltap * SHEAR_RATE, 2), normal = -2.0 / 3 * 0.0066 * squared;
  const double turbulent[] = {normal, normal, normal, 0, 0.12 * 0.12 * squared, 0};
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found) {
    if (!outcome_is_inside(&spec, item, 0.5)) continue;
    ck_assert_double_eq_tol(1000 * item->notes[NOTES_FLOW][3] / viscosity, 1, 1e-4);
    for (int local = 0; local < 6; local++)
      ck_assert_double_eq_tol(item->notes[NOTES_STRESS][local], turbulent[local], 1e-6 * squared);
  }
  free(found.items);
}
END_TEST

/* The shear rate is 100 z. The turbulent stress goes as its square, and so does that of a fluid with flow index 2. */
START_TEST(stresses_that_vary_accelerate_the_fluid_by_their_divergence) {
  cloud_spec spec = outcome_lattice(2, paint_pipe);
  const double factor = pow(0.5 * spec.model.deltap, 2);
  spec.model.turbulence = _i ? TURBULENCE_SPS : TURBULENCE_NONE;
  spec.model.smagorinsky = 0.5;
  if (!_i) spec.model.fluids[0] = (fluid_properties){1000, 20, 7, 0, true, 1000 * factor, 2, 0, 100, 0};
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found)
  if (outcome_is_inside(&spec, item, 2))
    ck_assert_double_eq_tol(item->rates.acceleration[0] / (factor * 2e4 * item->at[2]), 1, 0.01);
  free(found.items);
}
END_TEST

void add_known_flow_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_kernel_gives_the_gradients_of_smooth_fields, 0, 8);
  tcase_add_loop_test(tests, among_disordered_particles_the_curl_is_exact, 2, 4);
  tcase_add_loop_test(tests, among_disordered_particles_corrected_forces_do_the_exact_work, 2, 4);
  for (int option = 0; option < FIRST_MIXTURE; option++) {
    physics_model model = {0};
    outcome_choose_option(&model, option);
    if (model.walls == WALLS_LENNARD_JONES || model.fluid_count > 1) continue; /* not at rest on the lattice */
    tcase_add_loop_test(tests, water_at_rest_stays_so_and_the_floor_bears_it, option, option + 1);
  }
  tcase_add_loop_test(tests, layers_of_fluids_are_at_rest_away_from_their_interfaces, DIFFUSION_FOURTAKAS,
                      DIFFUSION_ANTUONO + 1);
  tcase_add_loop_test(tests, a_floor_feels_the_shear_that_its_slip_allows, 0, 3);
  tcase_add_test(tests, a_lennard_jones_wall_repels_within_one_spacing_whatever_the_pressure);
  tcase_add_loop_test(tests, a_known_shear_gives_the_known_stresses, 0, 6);
  tcase_add_loop_test(tests, stresses_that_vary_accelerate_the_fluid_by_their_divergence, 0, 2);
}
