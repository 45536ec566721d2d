/* The force pass, against the equations of docs/method.md written out plainly in double precision. */
#include "backend/cloud.h"

#include "backend/cpu.h"
#include "base/heap.h"
#include "domain/pass.h"

#include <stdlib.h>

typedef struct {
  double acceleration[3], density_deviation;
  double size; /* of the acceleration's terms, which sets the rounding error */
} plain_rates;

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static double falloff(const physics_model *model, double r) {
  return fmax(1 - r / (2 * model->h_over_dp * model->deltap), 0);
}

/* V F, where grad W = -F r, such that the sum of V F x^2 r^2 / (r^2 + softening) over the lattice is 1. */
static double gradient_constant(const physics_model *model, double softening) {
  double moment = 0;
  for (int site = 0; site < 9 * 9 * 9; site++) {
    const int steps[3] = {site % 9 - 4, site / 9 % 9 - 4, site / 81 - 4};
    const double at[3] = {steps[0] * model->deltap, steps[1] * model->deltap, steps[2] * model->deltap};
    const double squared = dot(at, at);
    if (squared > 0) moment += at[0] * at[0] * pow(falloff(model, sqrt(squared)), 3) * squared / (squared + softening);
  }
  return 1 / moment;
}

static double density(const physics_model *model, const particle *item) {
  return model->fluids[0].density * (1 + (double)item->state.density_deviation);
}

static double pressure(const physics_model *model, const particle *item) {
  const fluid_properties *fluid = model->fluids;
  return fluid->density * pow(fluid->sound_speed, 2) / fluid->gamma *
         (pow(density(model, item) / fluid->density, fluid->gamma) - 1);
}

static plain_rates rates_of(const cloud *test, const particle *items, const particle *a) {
  const physics_model *model = &test->spec.model;
  const double h = model->h_over_dp * model->deltap, c = model->fluids[0].sound_speed, rho0 = model->fluids[0].density;
  const double constant = gradient_constant(model, 0);
  const double viscosity = model->fluids[0].kinematic_viscosity * gradient_constant(model, 0.01 * h * h) / constant;
  plain_rates rates = {0};
  double diffusion = 0, balanced[3];
  bool near_wall = false;
  for (int k = 0; k < 3; k++) balanced[k] = model->periodic[k] ? 0 : model->gravity[k];
  for (const particle *b = items; b < items + test->spec.count; b++) {
    const bool wall = record_is_wall(&b->state);
    double r[3], v[3];
    cloud_offset(test, a, b, r);
    if (a == b || dot(r, r) >= 4 * h * h || (wall && record_is_wall(&a->state))) continue;
    const double distance = sqrt(dot(r, r)), mass_f = rho0 * constant * pow(falloff(model, distance), 3);
    for (int k = 0; k < 3; k++) v[k] = a->state.velocity[k] - b->state.velocity[k];
    const double rho_a = density(model, a), rho_b = density(model, b);
    const double softened = 2 / (rho_a + rho_b) / (dot(r, r) + 0.01 * h * h);
    double push = pressure(model, a) / (rho_a * rho_a) + pressure(model, b) / (rho_b * rho_b);
    if (wall && model->walls == WALLS_DUMMY)
      push = fmax(push, 0) + 8 * c * c / rho0 * pow(fmax(0.9 - distance / model->deltap, 0), 2);
    push -= model->artificial_viscosity * c * h * fmin(dot(v, r), 0) * softened;
    for (int k = 0; k < 3; k++)
      rates.acceleration[k] += mass_f * (push * r[k] - 2 * viscosity * dot(r, r) * softened * v[k]);
    rates.size += mass_f * fabs(push) * distance;
    rates.density_deviation -= mass_f * dot(v, r) / rho0;
    const double hydrostatic = model->density_diffusion == DIFFUSION_FOURTAKAS ? -rho0 * dot(balanced, r) / (c * c) : 0;
    if (!wall) diffusion += mass_f * (rho_b - rho_a - hydrostatic) * dot(r, r) * softened / rho0;
    near_wall |= wall;
  }
  if (record_is_wall(&a->state)) return (plain_rates){.density_deviation = rates.density_deviation};
  for (int k = 0; k < 3; k++) rates.acceleration[k] += model->gravity[k];
  if (model->density_diffusion == DIFFUSION_FOURTAKAS ||
      (model->density_diffusion == DIFFUSION_COLAGROSSI && !near_wall))
    rates.density_deviation += 2 * model->density_diffusion_coefficient * h * c * diffusion;
  return rates;
}

static const float STEP = 1e-4F;

/* The state at the middle of a step, in storage order. */
static particle *predict(cloud *test) {
  workspace *space = &test->local.space;
  space->data.dt = STEP;
  space->data.records = space->data.buffers.records;
  pass_run_alone(&test->local, STAGE_FORCES);
  workspace_swap_records(space);
  return cloud_particles(test);
}

static void check_particle(const cloud *test, const particle *items, const particle *start, const particle *middle) {
  const plain_rates rates = rates_of(test, items, start);
  double moved[3], density_deviation = start->state.density_deviation + STEP / 2 * rates.density_deviation;
  cloud_offset(test, middle, start, moved);
  for (int k = 0; k < 3; k++) {
    ck_assert_double_eq_tol(moved[k], STEP / 2 * start->state.velocity[k], 2e-10);
    ck_assert_double_eq_tol(middle->state.velocity[k], start->state.velocity[k] + STEP / 2 * rates.acceleration[k],
                            2e-7 + 1e-5 * STEP * rates.size);
  }
  if (record_is_wall(&start->state))
    density_deviation = test->spec.model.walls == WALLS_DUMMY ? 0 : fmax(density_deviation, 0);
  ck_assert_double_eq_tol(middle->state.density_deviation, density_deviation, 1e-8);
}

START_TEST(every_set_of_terms_follows_the_equations) {
  cloud_spec spec = cloud_usual((uint64_t)_i);
  spec.model.walls = (wall_kind)(_i % 2);
  spec.model.density_diffusion = (diffusion_kind)(_i / 2 % 3);
  spec.model.fluids[0].kinematic_viscosity = _i / 6 % 2 ? 0.01 : 0;
  spec.model.fluids[0].gamma = _i % 5 ? 7 : 1.4;
  spec.model.periodic[0] = spec.model.periodic[2] = _i >= 12;
  spec.wall_share = 0.02;
  spec.cpu_vectors = 1 + _i % ((int)cpu_best_vectors() + 1);
  cloud test;
  ck_assert(cloud_open(&test, &spec) == SPUME_OK);
  particle *start = cloud_particles(&test), *middle = predict(&test);
  for (size_t k = 0; k < spec.count; k += 7) check_particle(&test, start, &start[k], &middle[k]);
  free(start);
  free(middle);
  cloud_close(&test);
}
END_TEST

START_TEST(a_dummy_wall_takes_the_pressure_of_the_fluid_beside_it) {
  const cloud_spec spec = cloud_usual(5);
  const physics_model *model = &spec.model;
  cloud test;
  ck_assert(cloud_open(&test, &spec) == SPUME_OK);
  test.local.space.data.records = test.local.space.data.buffers.records;
  pass_run_alone(&test.local, STAGE_WALL_PRESSURE);
  particle *items = cloud_particles(&test);
  for (const particle *wall = items; wall < items + spec.count; wall++) {
    if (!record_is_wall(&wall->state)) continue;
    double weights = 0, sum = 0, r[3];
    for (const particle *fluid = items; fluid < items + spec.count; fluid++) {
      cloud_offset(&test, wall, fluid, r);
      const double w = record_is_wall(&fluid->state) ? 0 : falloff(model, sqrt(dot(r, r)));
      weights += pow(w, 4) * (5 - 4 * w);
      sum += pow(w, 4) * (5 - 4 * w) * (pressure(model, fluid) + density(model, fluid) * dot(model->gravity, r));
    }
    ck_assert_double_eq_tol(pressure(model, wall), fmax(sum / weights, 0), 0.5);
    ck_assert_double_eq_tol(wall->state.pressure_term * pow(density(model, wall), 2) / 1000, fmax(sum / weights, 0),
                            0.05);
  }
  free(items);
  cloud_close(&test);
}
END_TEST

static particle *predict_once(const cloud_spec *spec) {
  cloud test;
  ck_assert(cloud_open(&test, spec) == SPUME_OK);
  particle *middle = predict(&test);
  cloud_close(&test);
  return middle;
}

static void check_same_bits(const cloud_spec *one, const cloud_spec *other) {
  particle *first = predict_once(one), *second = predict_once(other);
  ck_assert(memcmp((char *)first, (char *)second, one->count * sizeof *first) == 0);
  free(first);
  free(second);
}

START_TEST(streamed_lists_give_the_same_bits) {
  cloud_spec stored = cloud_usual(6);
  stored.count = 6000;
  stored.model.walls = (wall_kind)_i;
  cloud_spec streamed = stored;
  streamed.streams_lists = true;
  check_same_bits(&stored, &streamed);
}
END_TEST

START_TEST(avx2_and_avx512_give_the_same_bits) {
  cloud_spec narrow = cloud_usual(8), wide = narrow;
  narrow.cpu_vectors = 1 + CPU_AVX2;
  check_same_bits(&narrow, &wide);
}
END_TEST

void add_force_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_set_of_terms_follows_the_equations, 0, 24);
  tcase_add_test(tests, a_dummy_wall_takes_the_pressure_of_the_fluid_beside_it);
  tcase_add_loop_test(tests, streamed_lists_give_the_same_bits, 0, 2);
  if (cloud_is_on_cpu() && cpu_best_vectors() == CPU_AVX512) tcase_add_test(tests, avx2_and_avx512_give_the_same_bits);
}
