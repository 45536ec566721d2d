/* Every pass against the oracle, with each option alone and in combinations. */
#include "backend/cloud.h"
#include "backend/options.h"
#include "backend/oracle.h"

#include "backend/cpu.h"
#include "base/heap.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The error allowed, as a share of the sum of the magnitudes that went into a value. */
static const double ROUNDING = 2 * FLT_EPSILON;

/* A stored pressure gives its lowest bits to the tag, and a position is a whole number of about 2^-28 radii. */
static const double PRESSURE_COARSENESS = 32, POSITION_STEP = 0x1p-27;

/* The coefficients are large, so that no term hides in the rounding of another. */
static cloud_spec cloud_with(option_set options, int dimensions, bool is_lattice, uint64_t seed) {
  const double across = dimensions == 3;
  cloud_spec spec = cloud_usual(seed);
  physics_model *model = &spec.model;
  model->dimensions = dimensions;
  memcpy(model->gravity, (double[]){30, -20 * across, -90}, sizeof model->gravity);
  model->fluids[0].kinematic_viscosity = 0.01;
  model->density_diffusion = DIFFUSION_FOURTAKAS;
  model->density_diffusion_coefficient = 0.6;
  model->artificial_viscosity = 0.2;
  model->neighbor_skin = 0.1;
  options_apply(options, model);

  const double sites[2][3] = {{12, 0, 13}, {6, 5, 8}};
  spec.count = 1;
  for (int axis = 0; axis < 3; axis++) {
    const double count =
        model->periodic[axis] ? floor(3 * model_list_cutoff(model) / model->deltap) + 1 : sites[dimensions - 2][axis];
    spec.size[axis] = count * model->deltap;
    spec.count *= (size_t)fmax(count, 1);
  }
  spec.is_lattice = is_lattice;
  spec.jitter = 0.15;
  spec.wall_share = 0.8;
  spec.wall_top = spec.size[2] / 3;
  spec.speed = 0.3;
  spec.walls_slide = true;
  spec.body = (plain_body){.centre = {{0.02, 0.01 * across, 0.03}},
                           .acceleration = {{-40, 25 * across, 35}},
                           .spin = {{15 * across, 30, -20 * across}},
                           .spin_rate = {{-500 * across, 900, 700 * across}}};
  /* The lists must last, though the repulsion of a wall that is very near is vast. */
  spec.dt = model->walls != WALLS_LENNARD_JONES ? 1e-4 : is_lattice ? 5e-5 : 5e-6;
  spec.cpu_vectors = 1 + (int)(random_bits(&seed) % ((unsigned)cpu_best_vectors() + 1));
  return spec;
}

/* Half of the draws have few options, as most cases do. */
static cloud_spec random_cloud(int draw) {
  uint64_t seed = 1000 + (uint64_t)draw;
  option_set options = 0;
  for (option choice = 0; choice < OPTION_COUNT; choice++)
    if (random_between(&seed, 0, 1) < (draw / 4 % 2 ? 0.12 : 0.35)) options |= OPTION(choice);
  return cloud_with(options, 2 + draw % 2, draw / 2 % 2, seed);
}

/* ---- Comparing ---- */

typedef struct {
  cloud test;
  oracle world;
  oracle_support *support;
  bool *is_marginal; /* has been so near a threshold that rounding may have picked either side */
  const char *moment;
} trial;

static void expect_within(const trial *run, size_t k, const char *what, double error, double magnitude, double scale) {
  if (run->is_marginal[k]) return;
  ck_assert_msg(error <= ROUNDING * scale, "%s of particle %zu %s is off by %.3g in %.3g, and may be by %.3g", what, k,
                run->moment, error, magnitude, ROUNDING * scale);
}

static void expect_scalar(const trial *run, size_t k, const char *what, double found, scalar_sum expected) {
  expect_within(run, k, what, fabs(found - expected.value), fabs(expected.value), expected.scale);
}

static void expect_vector(const trial *run, size_t k, const char *what, vec found, vector_sum expected) {
  expect_within(run, k, what, norm(minus(found, expected.value)), norm(expected.value), expected.scale);
}

/* In 2D, the row of y acts on nothing. */
static void expect_matrix(const trial *run, size_t k, const char *what, mat found, matrix_sum expected) {
  for (int row = 0; row < 3; row += run->world.model->dimensions == 2 ? 2 : 1)
    expect_vector(run, k, what, found.row[row], (vector_sum){expected.value.row[row], expected.scale});
}

/* The floor is for the offset that keeps a stored zero from being a denormal. */
static void expect_pressure(const trial *run, size_t k, const char *what, double found, scalar_sum expected) {
  expected.scale += PRESSURE_COARSENESS * fabs(expected.value) + 1e-4;
  expect_scalar(run, k, what, found, expected);
}

static void check_wall(const trial *run, size_t k, const plain_particle *wall) {
  const oracle_support *support = run->support;
  const physics_model *model = run->world.model;
  if (model->walls == WALLS_DUMMY)
    expect_pressure(run, k, "the wall pressure", wall->pressure, oracle_wall_pressure(support));
  if (model->walls == WALLS_LENNARD_JONES)
    expect_pressure(run, k, "the wall pressure", wall->pressure, (scalar_sum){0});
  if (wall->slip == PLAIN_NO_SLIP && support->count)
    expect_vector(run, k, "the mirrored velocity", wall->mirrored_velocity, oracle_mirrored_velocity(support));
  if (!run->test.is_at_middle) expect_vector(run, k, "the load", wall->load, oracle_wall_load(support));
}

static void check_gradients(trial *run, size_t k, const plain_particle *item) {
  const physics_model *model = run->world.model;
  const oracle_gradients expected = oracle_gradients_of(run->support);
  const scalar_sum is_surface = {expected.is_surface, 0};
  run->is_marginal[k] |= run->support->is_marginal;
  expect_scalar(run, k, "the surface flag", item->is_surface, is_surface);
  expect_vector(run, k, "the normal", item->normal, expected.normal);
  expect_vector(run, k, "the vorticity", item->vorticity, expected.vorticity);
  expect_scalar(run, k, "the viscosity", item->viscosity, expected.viscosity);
  if (model->shifting > 0) expect_scalar(run, k, "the surface flag for shifting", item->stops_shifting, is_surface);
  if (model->corrects_gradient) expect_matrix(run, k, "the correction", item->correction, expected.correction);
  if (model->turbulence == TURBULENCE_SPS) expect_matrix(run, k, "the stress", item->stress, expected.stress);
  if (model->density_diffusion == DIFFUSION_ANTUONO)
    expect_vector(run, k, "the density gradient", item->density_gradient, expected.density_gradient);
}

/* Pair forces cancel, and the walls gain what the fluid loses. */
static void check_momentum(const trial *run, const plain_particle *items) {
  const physics_model *model = run->world.model;
  const vec gravity = {{model->gravity[0], model->gravity[1], model->gravity[2]}};
  vec total = {{0}};
  double scale = 0;
  for (const plain_particle *item = items; item < items + run->test.spec.count; item++) {
    const double mass = model->fluids[item->fluid].density * run->world.volume;
    const vec force = item->is_wall ? item->load : times(mass, minus(item->acceleration, gravity));
    total = plus(total, force);
    scale += norm(force);
  }
  ck_assert_double_le(norm(total), ROUNDING * scale);
}

/* The solver's particles, and the oracle's rates for them. */
typedef struct {
  plain_particle *items;
  oracle_rates *rates;
} snapshot;

static void find_support(trial *run, const plain_particle *items, size_t k) {
  oracle_find_support(&run->world, items, run->test.spec.count, &items[k], run->support);
  run->is_marginal[k] |= run->support->is_marginal;
}

static snapshot evaluate_and_check(trial *run, const char *moment) {
  const size_t count = run->test.spec.count;
  const snapshot now = {cloud_evaluate(&run->test), heap_allocate(count, sizeof *now.rates)};
  run->moment = moment;
  for (size_t k = 0; k < count; k++) {
    const plain_particle *item = &now.items[k];
    find_support(run, now.items, k);
    expect_scalar(run, k, "the count of neighbours", item->neighbors, (scalar_sum){(double)run->support->count, 0});
    expect_pressure(run, k, "the pressure", item->pressure, oracle_pressure(&run->world, item));
    if (item->is_wall)
      check_wall(run, k, item);
    else
      check_gradients(run, k, item);
    now.rates[k] = oracle_rates_of(run->support);
    expect_vector(run, k, "the acceleration", item->acceleration, now.rates[k].acceleration);
    expect_scalar(run, k, "the density rate", item->density_rate, now.rates[k].density_rate);
  }
  if (!run->test.is_at_middle) check_momentum(run, now.items);
  return now;
}

static void release(snapshot old) {
  free(old.items);
  free(old.rates);
}

static void check_motion(const trial *run, size_t k, const plain_particle *start, const plain_particle *end,
                         oracle_motion expected) {
  expected.displacement.scale += 2 * POSITION_STEP * run->world.radius / ROUNDING;
  expect_vector(run, k, "the displacement", oracle_offset(&run->world, end->position, start->position),
                expected.displacement);
  expect_vector(run, k, "the velocity", end->velocity, expected.velocity);
  if (!end->is_wall || run->world.model->walls == WALLS_DYNAMIC)
    expect_scalar(run, k, "the density", end->density, expected.density);
}

static snapshot check_filter(trial *run, snapshot rough) {
  cloud_filter(&run->test);
  const snapshot smooth = evaluate_and_check(run, "after the filter");
  for (size_t k = 0; k < run->test.spec.count; k++) {
    const plain_particle *item = &rough.items[k];
    oracle_motion expected = {.velocity = {item->velocity, 0}, .density = {item->density, 0}};
    find_support(run, rough.items, k);
    if (!item->is_wall) expected.density = oracle_filtered_density(run->support);
    run->is_marginal[k] |= run->support->is_marginal;
    check_motion(run, k, item, &smooth.items[k], expected);
  }
  release(rough);
  return smooth;
}

/* One step of the predictor-corrector, or two of Verlet, of which the second is told of a shorter step before it. */
static void check_two_force_passes(trial *run, snapshot first) {
  const oracle *world = &run->world;
  const bool is_verlet = world->model->integrator == INTEGRATOR_VERLET;
  const double last_dt = 0.7 * world->dt;
  cloud_run_forces(&run->test, 0);
  const snapshot second = evaluate_and_check(run, "after one force pass");
  for (size_t k = 0; k < run->test.spec.count; k++) {
    const plain_particle *start = &first.items[k];
    check_motion(run, k, start, &second.items[k],
                 is_verlet ? oracle_verlet(world, start, &first.rates[k], &(oracle_rates){0}, 0)
                           : oracle_predict(world, start, &first.rates[k]));
  }
  cloud_run_forces(&run->test, last_dt);
  plain_particle *third = cloud_evaluate(&run->test);
  run->moment = "after two force passes";
  for (size_t k = 0; k < run->test.spec.count; k++) {
    const plain_particle *start = is_verlet ? &second.items[k] : &first.items[k];
    check_motion(run, k, start, &third[k],
                 is_verlet ? oracle_verlet(world, start, &second.rates[k], &first.rates[k], last_dt)
                           : oracle_correct(world, start, &second.rates[k]));
  }
  release(first);
  release(second);
  free(third);
}

static void check_against_oracle(cloud_spec spec) {
  trial run = {.world = oracle_make(&spec.model, spec.size, spec.body, spec.dt),
               .support = heap_allocate(1, sizeof *run.support),
               .is_marginal = heap_allocate(spec.count, sizeof *run.is_marginal)};
  ck_assert_msg(cloud_open(&run.test, &spec) == SPUME_OK, "%s", status_message());
  snapshot start = evaluate_and_check(&run, "at the start");
  if (spec.model.filter != FILTER_NONE) start = check_filter(&run, start);
  check_two_force_passes(&run, start);
  size_t marginal = 0;
  for (size_t k = 0; k < spec.count; k++) marginal += run.is_marginal[k];
  ck_assert_uint_le(marginal, spec.count / 25);
  cloud_close(&run.test);
  free(run.support);
  free(run.is_marginal);
}

/* ---- Tests ---- */

START_TEST(each_option_follows_the_equations) {
  const int dimensions = 2 + _i % 2;
  const option choice = (option)(_i / 2 % OPTION_COUNT);
  check_against_oracle(cloud_with(OPTION(choice), dimensions, _i >= 2 * OPTION_COUNT, (uint64_t)_i));
}
END_TEST

/* Between them these take every loop of TERM_SETS. */
enum { COMBINATIONS = 5 + 96 };
static const option_set FURTHER_COMBINATIONS[] = {
    OPTION(WITH_AIR) | OPTION(WITH_FREE_SLIP), OPTION(WITH_AIR) | OPTION(WITH_NO_SLIP),
    OPTION(WITH_LIQUIDS) | OPTION(WITH_MOVING_WALLS) | OPTION(WITH_PERIODIC_Z),
    OPTION(WITH_CORRECTION) | OPTION(WITH_NO_DIFFUSION) | OPTION(WITH_VERLET),
    OPTION(WITH_CORRECTION) | OPTION(WITH_SHIFTING) | OPTION(WITH_NO_SLIP)};

static cloud_spec common_cloud(int number) {
  const option diffusions[] = {WITH_DEFAULTS, WITH_COLAGROSSI, WITH_NO_DIFFUSION, WITH_DELTA_SPH};
  const option slips[] = {WITH_DEFAULTS, WITH_NO_SLIP, WITH_FREE_SLIP};
  const int further = (int)COUNT_OF(FURTHER_COMBINATIONS), k = number - further;
  if (k < 0) return cloud_with(FURTHER_COMBINATIONS[number], 2 + number % 2, false, 400 + (uint64_t)number);
  const option_set options = OPTION(k % 2 ? WITH_DYNAMIC_WALLS : WITH_DEFAULTS) |
                             OPTION(k / 2 % 2 ? WITH_NO_LAMINAR_VISCOSITY : WITH_DEFAULTS) |
                             OPTION(diffusions[k / 4 % 4]) | OPTION(slips[k / 16 % 3]) |
                             OPTION(k / 48 ? WITH_PERIODIC_X : WITH_DEFAULTS) |
                             OPTION(k % 3 ? WITH_DEFAULTS : WITH_VERLET);
  return cloud_with(options, k % 5 ? 2 : 3, false, 500 + (uint64_t)k);
}

START_TEST(common_combinations_follow_the_equations) { check_against_oracle(common_cloud(_i)); }
END_TEST

START_TEST(random_combinations_follow_the_equations) { check_against_oracle(random_cloud(_i)); }
END_TEST

/* Every optional term at once, with each kind of wall and each set of fluids. */
static cloud_spec laden_cloud(int number) {
  const option walls[] = {WITH_DEFAULTS, WITH_DYNAMIC_WALLS, WITH_LENNARD_JONES};
  const option fluids[] = {WITH_DEFAULTS, WITH_LIQUIDS, WITH_AIR};
  const option_set options = OPTION(walls[number % 3]) | OPTION(fluids[number / 3 % 3]) | OPTION(WITH_NO_SLIP) |
                             OPTION(WITH_FREE_SLIP) | OPTION(WITH_MOVING_WALLS) | OPTION(WITH_DELTA_SPH) |
                             OPTION(WITH_THINNING) | OPTION(WITH_SPS) | OPTION(WITH_CORRECTION) | OPTION(WITH_XSPH) |
                             OPTION(WITH_SHIFTING) | OPTION(WITH_MLS) |
                             OPTION(number % 4 < 2 ? WITH_VERLET : WITH_DEFAULTS);
  return cloud_with(options, 3 - number % 2, number % 5 == 2, 700 + (uint64_t)number);
}

START_TEST(all_terms_at_once_follow_the_equations) { check_against_oracle(laden_cloud(_i)); }
END_TEST

static plain_particle *after_two_force_passes(const cloud_spec *spec) {
  cloud test;
  ck_assert(cloud_open(&test, spec) == SPUME_OK);
  if (spec->model.filter != FILTER_NONE) {
    free(cloud_evaluate(&test));
    cloud_filter(&test);
  }
  for (int pass = 0; pass < 2; pass++) {
    free(cloud_evaluate(&test));
    cloud_run_forces(&test, pass * spec->dt);
  }
  plain_particle *items = cloud_evaluate(&test);
  cloud_close(&test);
  return items;
}

static void check_same_bits(const cloud_spec *one, const cloud_spec *other) {
  plain_particle *first = after_two_force_passes(one), *second = after_two_force_passes(other);
  for (size_t k = 0; k < one->count; k++) {
    const plain_particle *a = &first[k], *b = &second[k];
    ck_assert(a->density == b->density && a->pressure == b->pressure && a->density_rate == b->density_rate);
    ck_assert(norm(minus(a->position, b->position)) == 0 && norm(minus(a->velocity, b->velocity)) == 0);
    ck_assert(norm(minus(a->acceleration, b->acceleration)) == 0 && norm(minus(a->load, b->load)) == 0);
    ck_assert(norm(minus(a->vorticity, b->vorticity)) == 0 && norm(minus(a->normal, b->normal)) == 0);
  }
  free(first);
  free(second);
}

/* The cloud is large enough for its lists to be streamed in several chunks. */
START_TEST(streamed_lists_give_the_same_bits) {
  cloud_spec stored =
      _i < 2 ? cloud_with(OPTION(_i ? WITH_DYNAMIC_WALLS : WITH_DEFAULTS), 3, false, 6) : laden_cloud(2 * _i);
  stored.is_lattice = false;
  stored.size[0] *= 8;
  stored.count *= 8;
  cloud_spec streamed = stored;
  streamed.streams_lists = true;
  check_same_bits(&stored, &streamed);
}
END_TEST

START_TEST(each_term_set_gives_the_bits_of_the_general_loop) {
  int clouds = 0;
  for (int number = 0; number < COMBINATIONS && clouds < SWEEP(4); number++) {
    const cloud_spec specialized = common_cloud(number);
    if ((int)constants_make(&specialized.model, 1, (double[]){1, 1, 1}).loop != _i) continue;
    cloud_spec general = specialized;
    general.takes_general_loop = true;
    check_same_bits(&specialized, &general);
    clouds++;
  }
  ck_assert_msg(clouds > 0, "no combination takes this term set");
}
END_TEST

/* So the bits do not depend on which particles share a vector. */
START_TEST(avx2_and_avx512_give_the_same_bits) {
  cloud_spec wide = _i < OPTION_COUNT ? cloud_with(OPTION(_i), 3, false, 8) : laden_cloud(_i), narrow = wide;
  wide.cpu_vectors = 1 + CPU_AVX512;
  narrow.cpu_vectors = 1 + CPU_AVX2;
  check_same_bits(&narrow, &wide);
}
END_TEST

void add_equation_tests(TCase *tests) {
  tcase_add_loop_test(tests, each_option_follows_the_equations, 0, 2 * OPTION_COUNT + SWEEP(2 * OPTION_COUNT));
  tcase_add_loop_test(tests, common_combinations_follow_the_equations, 0, SWEEP(COMBINATIONS));
  tcase_add_loop_test(tests, random_combinations_follow_the_equations, 0, SWEEP(64));
  tcase_add_loop_test(tests, all_terms_at_once_follow_the_equations, 0, 9);
  tcase_add_loop_test(tests, each_term_set_gives_the_bits_of_the_general_loop, 0, TERM_SET_general);
  tcase_add_loop_test(tests, streamed_lists_give_the_same_bits, 0, 5);
  if (cloud_is_on_cpu() && cpu_best_vectors() == CPU_AVX512)
    tcase_add_loop_test(tests, avx2_and_avx512_give_the_same_bits, 0, OPTION_COUNT + 9);
}
