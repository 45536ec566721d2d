/* Flows on a lattice whose rates are known from the continuum: the equations themselves are on trial here. */
#include "backend/cloud.h"
#include "backend/options.h"

#include "base/heap.h"

#include <stdlib.h>

static const double FLOOR = 0.04, TOP = 0.24, SHEAR_RATE = 7, WATER = 1000;

typedef void painter(const physics_model *model, plain_particle *item);

/* A square or a cube of water with no gravity, viscosity or diffusion. */
static cloud_spec lattice(int dimensions, painter *paint) {
  cloud_spec spec = cloud_usual(1);
  spec.model.dimensions = dimensions;
  spec.model.gravity[0] = spec.model.gravity[2] = spec.model.artificial_viscosity = 0;
  spec.size[0] = spec.size[2] = dimensions == 2 ? TOP : 0.1;
  spec.size[1] = dimensions == 2 ? 0 : 0.1;
  spec.count = dimensions == 2 ? 24 * 24 : 10 * 10 * 10;
  spec.is_lattice = true;
  spec.paint = paint;
  return spec;
}

static cloud_spec channel(painter *paint) {
  cloud_spec spec = lattice(2, paint);
  spec.model.periodic[0] = true;
  return spec;
}

/* Whether the particle is more than `supports` kernel radii from the cloud's sides. */
static bool is_inside(const cloud_spec *spec, const plain_particle *item, double supports) {
  const double margin = supports * model_support(&spec->model), *at = item->position.x;
  for (int axis = 0; axis < 3; axis++)
    if (spec->size[axis] > 0 && !spec->model.periodic[axis] &&
        (at[axis] < margin || at[axis] > spec->size[axis] - margin))
      return false;
  return true;
}

/* The particles at the start, and if `after` is not NULL, after the model's filter or else a step of Verlet. */
static plain_particle *evaluate(cloud_spec spec, plain_particle **after) {
  spec.model.integrator = INTEGRATOR_VERLET;
  cloud test;
  ck_assert(cloud_open(&test, &spec) == SPUME_OK);
  plain_particle *items = cloud_evaluate(&test);
  if (after) {
    if (spec.model.filter == FILTER_NONE)
      cloud_run_forces(&test, 0);
    else
      cloud_filter(&test);
    *after = cloud_evaluate(&test);
  }
  cloud_close(&test);
  return items;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH(item, items, spec) for (const plain_particle *item = (items); item < (items) + (spec).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* ---- Gradients ---- */

static void paint_strain(const physics_model *model, plain_particle *item) {
  const double *at = item->position.x;
  item->velocity = (vec){{2 * at[0] + SHEAR_RATE * at[2], model->dimensions == 2 ? 0 : 4 * at[0] - at[2], 3 * at[2]}};
}

static void set_pressure(const physics_model *model, plain_particle *item, double pressure) {
  const fluid_properties *fluid = &model->fluids[item->fluid];
  item->density = fluid->density * (1 + model_density_deviation_at(fluid, pressure));
}

static void paint_pipe(const physics_model *model, plain_particle *item) {
  const double z = item->position.x[2];
  item->velocity.x[0] = 50 * z * z;
  set_pressure(model, item, -1000 * z);
}

START_TEST(every_kernel_gives_the_gradients_of_smooth_fields) {
  cloud_spec spec = lattice(2 + _i % 2, paint_strain);
  spec.model.kernel = (kernel_kind)(_i / 2);
  spec.model.fluids[0].kinematic_viscosity = 0.01;
  plain_particle *strained = evaluate(spec, NULL);
  spec.paint = paint_pipe;
  plain_particle *pipe = evaluate(spec, NULL);
  size_t inside = 0;
  for (size_t k = 0; k < spec.count; k++) {
    if (!is_inside(&spec, &pipe[k], 1)) continue;
    inside++;
    ck_assert_double_eq_tol(strained[k].density_rate / WATER, -5, 1e-4);
    ck_assert_double_eq_tol(pipe[k].acceleration.x[0], 0.01 * 100, 2e-3);
    ck_assert_double_eq_tol(pipe[k].acceleration.x[2], 1, 3e-3);
  }
  ck_assert_uint_ge(inside, 8);
  free(strained);
  free(pipe);
}
END_TEST

START_TEST(among_disordered_particles_the_curl_is_exact) {
  cloud_spec spec = lattice(_i, paint_strain);
  spec.jitter = 0.2;
  const vec curl = {{_i == 2 ? 0 : 1, SHEAR_RATE, _i == 2 ? 0 : 4}};
  plain_particle *items = evaluate(spec, NULL);
  EACH(item, items, spec) {
    if (is_inside(&spec, item, 0.5)) ck_assert_double_lt(norm(minus(item->vorticity, curl)), 1e-4);
  }
  free(items);
}
END_TEST

static void paint_blister(const physics_model *model, plain_particle *item) {
  const vec centre = {{0.05, model->dimensions == 3 ? 0.05 : 0, 0.05}};
  item->density = WATER * (1 + fmax(0.1 * (0.03 - norm(minus(item->position, centre))), 0));
}

/* In any uniform strain or rotation, the pressure forces' work should be the pressure times the change of volume. */
static double work_error(cloud_spec spec) {
  plain_particle *items = evaluate(spec, NULL);
  double worst = 0;
  for (int part = 0; part < 4; part++) {
    const int along = part / 2 * 2, by = part % 2 * 2;
    double work = 0, pressure = 0;
    EACH(item, items, spec) {
      work += item->acceleration.x[along] * item->position.x[by];
      pressure += WATER * item->pressure / (item->density * item->density);
    }
    worst = fmax(worst, fabs(work / pressure - (along == by)));
  }
  free(items);
  return worst;
}

START_TEST(among_disordered_particles_corrected_forces_do_the_exact_work) {
  cloud_spec spec = lattice(_i, paint_blister);
  spec.jitter = 0.2;
  ck_assert_double_gt(work_error(spec), 1e-3);
  spec.model.corrects_gradient = true;
  ck_assert_double_lt(work_error(spec), 1e-5);
}
END_TEST

/* The shear rate is 100 z. The turbulent stress goes as its square, and so does that of a fluid with flow index 2. */
START_TEST(stresses_that_vary_accelerate_the_fluid_by_their_divergence) {
  cloud_spec spec = lattice(2, paint_pipe);
  const double factor = pow(0.5 * spec.model.deltap, 2);
  spec.model.turbulence = _i ? TURBULENCE_SPS : TURBULENCE_NONE;
  spec.model.smagorinsky = 0.5;
  if (!_i) spec.model.fluids[0] = (fluid_properties){WATER, 20, 7, 0, true, WATER * factor, 2, 0, 100, 0};
  plain_particle *items = evaluate(spec, NULL);
  EACH(item, items, spec) {
    if (is_inside(&spec, item, 2))
      ck_assert_double_eq_tol(item->acceleration.x[0] / (factor * 2e4 * item->position.x[2]), 1, 0.01);
  }
  free(items);
}
END_TEST

/* ---- Rest, and the loads on a floor ---- */

/* Of three fluids, the densest lies lowest and the lightest on top. */
static void paint_pond(const physics_model *model, plain_particle *item) {
  const int layers[] = {1, 0, 2};
  const double bottoms[] = {0.18, 0.11, 0}, z = item->position.x[2];
  double pressure = 0, top = TOP;
  for (int layer = 0; layer < 3 && z < top; top = bottoms[layer++]) {
    if (model->fluid_count > 1) item->fluid = layers[layer];
    pressure = model_hydrostatic_pressure(model, item->fluid, pressure, top - fmax(z, bottoms[layer]));
  }
  item->is_wall = z < FLOOR;
  item->slip = materials_with_condition(&model->materials, WALL_NO_SLIP)     ? PLAIN_NO_SLIP
               : materials_with_condition(&model->materials, WALL_FREE_SLIP) ? PLAIN_FREE_SLIP
                                                                             : PLAIN_PARTIAL_SLIP;
  set_pressure(model, item, pressure);
}

/* Per unit of length. */
static vec floor_load(cloud_spec spec) {
  plain_particle *items = evaluate(spec, NULL);
  vec load = {{0}};
  EACH(item, items, spec) load = plus(load, item->load);
  free(items);
  return times(1 / spec.size[0], load);
}

static const option RESTING_OPTIONS[] = {WITH_DEFAULTS,      WITH_CUBIC_SPLINE, WITH_QUADRATIC,  WITH_GAUSSIAN,
                                         WITH_DYNAMIC_WALLS, WITH_NO_SLIP,      WITH_COLAGROSSI, WITH_FERRARI,
                                         WITH_BREZZI,        WITH_DELTA_SPH,    WITH_BINGHAM,    WITH_SPS,
                                         WITH_CORRECTION};

START_TEST(water_at_rest_stays_so_and_the_floor_bears_it) {
  cloud_spec spec = channel(paint_pond);
  physics_model *model = &spec.model;
  model->gravity[2] = -10;
  model->fluids[0].sound_speed = 50;
  model->density_diffusion = DIFFUSION_FOURTAKAS;
  options_apply(OPTION(RESTING_OPTIONS[_i]), model);
  plain_particle *items = evaluate(spec, NULL);
  EACH(item, items, spec) {
    if (item->is_wall) continue;
    ck_assert_double_eq_tol(item->acceleration.x[0], 0, 1e-3);
    if (model->density_diffusion != DIFFUSION_COLAGROSSI) ck_assert_double_eq_tol(item->density_rate / WATER, 0, 1e-4);
    if (item->position.x[2] < TOP - 2 * model_support(model)) ck_assert_double_eq_tol(item->acceleration.x[2], 0, 0.05);
  }
  free(items);
  ck_assert_double_eq_tol(floor_load(spec).x[2], -1e4 * (TOP - FLOOR), 10);
}
END_TEST

START_TEST(layers_of_fluids_are_at_rest_away_from_their_interfaces) {
  cloud_spec spec = channel(paint_pond);
  spec.model.gravity[2] = -10;
  options_apply(OPTION(WITH_AIR) | OPTION(WITH_NO_SLIP) | OPTION(WITH_BINGHAM) | OPTION(WITH_SPS), &spec.model);
  spec.model.density_diffusion = (diffusion_kind)_i;
  plain_particle *items = evaluate(spec, NULL);
  const double support = model_support(&spec.model);
  EACH(item, items, spec) {
    const double z = item->position.x[2];
    if (item->is_wall || z > TOP - support) continue;
    ck_assert_double_eq_tol(item->density_rate / spec.model.fluids[item->fluid].density, 0, 5e-3);
    if (fabs(z - 0.11) > support && fabs(z - 0.18) > support) ck_assert_double_eq_tol(item->acceleration.x[2], 0, 0.15);
  }
  free(items);
}
END_TEST

static void paint_couette(const physics_model *model, plain_particle *item) {
  paint_pond(model, item);
  item->velocity.x[0] = 0.3 + SHEAR_RATE * fmax(item->position.x[2] - FLOOR, 0);
}

/* The floor slides, so only the difference of velocity can count. */
START_TEST(a_floor_feels_the_shear_that_its_slip_allows) {
  cloud_spec spec = channel(paint_couette);
  spec.model.walls = (wall_kind)_i;
  spec.model.fluids[0].kinematic_viscosity = 0.01;
  const double stress = WATER * 0.01 * SHEAR_RATE, partial = floor_load(spec).x[0];
  ck_assert(partial > 0.4 * stress && partial < 0.6 * stress);
  options_apply(OPTION(WITH_NO_SLIP), &spec.model);
  ck_assert_double_eq_tol(floor_load(spec).x[0], stress, 0.1 * stress);
  spec.model.materials = (material_table){0};
  options_apply(OPTION(WITH_FREE_SLIP), &spec.model);
  spec.model.artificial_viscosity = 0.1;
  ck_assert_double_eq_tol(floor_load(spec).x[0], 0, 1e-5 * stress);
}
END_TEST

/* ---- Smoothing ---- */

static void paint_bowl(const physics_model *model, plain_particle *item) {
  (void)model;
  item->density = WATER * (1 + 0.005 * item->position.x[0] * item->position.x[0]);
}

/* Ferrari's scheme weighs a pair by r / 2h, and delta-SPH is of fourth order. */
START_TEST(each_diffusion_has_its_diffusivity) {
  cloud_spec spec = lattice(2, paint_bowl);
  spec.model.density_diffusion = (diffusion_kind)_i;
  const double h = 0.013, c = 20, usual = WATER * 0.1 * h * c * 2 * 0.005;
  const double shares[] = {0, 1, 1, 0.5, spec.dt * c / h, 0};
  const double slack[] = {1e-9, 0.02, 0.02, 0.05, 0.005, 0.002};
  plain_particle *items = evaluate(spec, NULL);
  EACH(item, items, spec) {
    if (is_inside(&spec, item, 2)) ck_assert_double_eq_tol(item->density_rate / usual, shares[_i], slack[_i]);
  }
  free(items);
}
END_TEST

static void paint_hydrostatic(const physics_model *model, plain_particle *item) {
  const double *at = item->position.x;
  item->density = WATER * (1.005 + (model->gravity[0] * at[0] + model->gravity[2] * at[2]) / 400);
}

static void paint_slope(const physics_model *model, plain_particle *item) {
  (void)model;
  item->density = WATER * (1 + dot((vec){{0.02, -0.03, 0.01}}, item->position));
}

static double greatest_filtering(cloud_spec spec, painter *paint) {
  spec.paint = paint;
  plain_particle *after, *before = evaluate(spec, &after);
  double greatest = 0;
  for (size_t k = 0; k < spec.count; k++) {
    ck_assert(isfinite(after[k].density));
    greatest = fmax(greatest, fabs(after[k].density - before[k].density) / WATER);
  }
  free(before);
  free(after);
  return greatest;
}

START_TEST(filters_keep_water_at_rest_and_mls_keeps_any_slope) {
  cloud_spec spec = lattice(2 + _i % 2, NULL);
  spec.model.filter = _i / 2 ? FILTER_MLS : FILTER_SHEPARD;
  spec.model.gravity[0] = 0.5, spec.model.gravity[2] = -9.81;
  spec.jitter = 0.1;
  ck_assert_double_lt(greatest_filtering(spec, paint_hydrostatic), 2e-9);
  const double change = greatest_filtering(spec, paint_slope);
  ck_assert(spec.model.filter == FILTER_MLS ? change < 2e-9 : change > 1e-4);
}
END_TEST

static void paint_shear(const physics_model *model, plain_particle *item) {
  (void)model;
  item->velocity.x[0] = 10 * item->position.x[2];
}

/* The velocity that moved the particle over a step, beyond its own. */
static vec shift_of(const cloud_spec *spec, const plain_particle *start, const plain_particle *end) {
  return minus(times(1 / spec->dt, minus(end->position, start->position)),
               times(0.5, plus(start->velocity, end->velocity)));
}

START_TEST(shifting_leads_particles_back_towards_even_spacing) {
  cloud_spec spec = channel(paint_shear);
  spec.model.shifting = 1;
  spec.jitter = 0.2;
  plain_particle *end, *start = evaluate(spec, &end);
  double product = 0, strays = 0, shifts = 0;
  for (size_t k = 0; k < spec.count; k++) {
    if (!is_inside(&spec, &start[k], 2)) continue;
    const double spacing = spec.model.deltap, *at = start[k].position.x;
    const vec stray = {{fmod(at[0], spacing) - spacing / 2, 0, fmod(at[2], spacing) - spacing / 2}};
    const vec shift = shift_of(&spec, &start[k], &end[k]);
    product += dot(stray, shift);
    strays += dot(stray, stray);
    shifts += dot(shift, shift);
  }
  ck_assert_double_lt(product / sqrt(strays * shifts), -0.5);
  free(start);
  free(end);
}
END_TEST

START_TEST(shifting_leaves_a_flat_surface_alone) {
  cloud_spec spec = channel(paint_shear);
  spec.model.shifting = 1;
  plain_particle *end, *start = evaluate(spec, &end);
  for (size_t k = 0; k < spec.count; k++) ck_assert_double_lt(norm(shift_of(&spec, &start[k], &end[k])), 2e-5);
  free(start);
  free(end);
}
END_TEST

void add_known_flow_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_kernel_gives_the_gradients_of_smooth_fields, 0, 8);
  tcase_add_loop_test(tests, among_disordered_particles_the_curl_is_exact, 2, 4);
  tcase_add_loop_test(tests, among_disordered_particles_corrected_forces_do_the_exact_work, 2, 4);
  tcase_add_loop_test(tests, stresses_that_vary_accelerate_the_fluid_by_their_divergence, 0, 2);
  tcase_add_loop_test(tests, water_at_rest_stays_so_and_the_floor_bears_it, 0, COUNT_OF(RESTING_OPTIONS));
  tcase_add_loop_test(tests, layers_of_fluids_are_at_rest_away_from_their_interfaces, DIFFUSION_FOURTAKAS,
                      DIFFUSION_ANTUONO + 1);
  tcase_add_loop_test(tests, a_floor_feels_the_shear_that_its_slip_allows, 0, 3);
  tcase_add_loop_test(tests, each_diffusion_has_its_diffusivity, 0, DIFFUSION_ANTUONO + 1);
  tcase_add_loop_test(tests, filters_keep_water_at_rest_and_mls_keeps_any_slope, 0, 4);
  tcase_add_test(tests, shifting_leads_particles_back_towards_even_spacing);
  tcase_add_test(tests, shifting_leaves_a_flat_surface_alone);
}
