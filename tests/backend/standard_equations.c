/* The standard scheme's passes against its oracle, and what they conserve. */
#include "backend/standard_cloud.h"

#include "backend/cpu.h"
#include "base/heap.h"

#include <float.h>
#include <stdlib.h>

/* The error allowed is SCATTER_MARGIN times the most that any shake moves a value, and its own rounding. */
enum { DRAWS = 9 };
static const double SCATTER_MARGIN = 3, ROUNDING = 8 * FLT_EPSILON;

/* A stored pressure gives its lowest bits to the tag and the surface flag. A position is a whole number of steps. */
static const double PRESSURE_ROUNDING = 40 * FLT_EPSILON, POSITION_STEP = 0x1p-27;

typedef struct {
  cloud test;
  standard_oracle world;
  oracle_support *support;
  standard_step step;
  size_t particle;
  wall_totals totals[DRAWS]; /* the oracle's */
} trial;

/* ---- Comparing ---- */

static void expect_within(const trial *run, const char *what, double error, double magnitude, double allowed) {
  ck_assert_msg(error <= allowed, "%s (particle %zu, seed %d, last step %g) is off by %.3g in %.3g, and may be by %.3g",
                what, run->particle, (int)run->test.spec.seed, run->world.last_dt, error, magnitude, allowed);
}

static double distance_between(const double *a, const double *b, size_t count) {
  double squared = 0;
  for (size_t k = 0; k < count; k++) squared += square(a[k] - (b ? b[k] : 0));
  return sqrt(squared);
}

/* Of `count` doubles, whose draws lie `stride` bytes apart. */
static double scatter_of(const void *draws, size_t stride, size_t count) {
  double most = 0;
  for (size_t draw = 1; draw < DRAWS; draw++)
    most = fmax(most, distance_between((const void *)((const char *)draws + draw * stride), draws, count));
  return most;
}

static void expect_drawn(const trial *run, const char *what, const void *found, const void *draws, size_t stride,
                         size_t bytes, double slack) {
  const size_t count = bytes / sizeof(double);
  const double magnitude = distance_between(draws, NULL, count);
  expect_within(run, what, distance_between(found, draws, count), magnitude,
                SCATTER_MARGIN * scatter_of(draws, stride, count) + ROUNDING * magnitude + slack);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member
#define EXPECT(run, found, draws, member, slack)                                                                       \
  expect_drawn(run, #member, &(found), &(draws)->member, sizeof *(draws), sizeof(found), slack)

/* What rounding to the nearest of 16 bits may do. */
static double half_short_step(double value) { return value == 0 ? 0 : ldexp(1, ilogb(value) - 8); }

static void check_terms(trial *run, const standard_terms *found) {
  standard_terms draws[DRAWS];
  standard_oracle_terms(&run->world, run->support, found, DRAWS, draws);
#define EXPECT_TERM(member, slack) EXPECT(run, found->member, draws, member, slack)
  EXPECT_TERM(fluid_sum, 0);
  EXPECT_TERM(wall_sum, 0);
  EXPECT_TERM(is_surface, 0);
  if (!run->support->is_marginal) EXPECT_TERM(is_near_body, 0);
  EXPECT_TERM(submergence, 0.5 / 255);
  EXPECT_TERM(deviation, 0);
  EXPECT_TERM(pressure, PRESSURE_ROUNDING * fabs(found->pressure) + 2e-15);
  EXPECT_TERM(viscosity, half_short_step(found->viscosity));
  EXPECT_TERM(shifting, half_short_step(found->shifting));
  EXPECT_TERM(wall_gain, half_short_step(found->wall_gain));
  EXPECT_TERM(stress, 0);
  const double skew_scatter = SCATTER_MARGIN * scatter_of(&draws->skew, sizeof *draws, 3);
  for (int axis = 0; axis < 3; axis++) EXPECT_TERM(skew.x[axis], half_short_step(found->skew.x[axis]) + skew_scatter);
  EXPECT_TERM(wall_force, 0);
  EXPECT_TERM(vorticity, 0);
  EXPECT_TERM(normal, 0);
}

static double mass_of(const trial *run, const plain_particle *item) {
  return run->world.plain.model->fluids[item->fluid].density * run->world.plain.volume;
}

/* A vector, and its moment. */
static void spread_over_freedoms(vec along, vec arm, double freedoms[FREEDOMS]) {
  const vec moment = cross(arm, along);
  memcpy(freedoms, along.x, sizeof along);
  memcpy(freedoms + 3, moment.x, sizeof moment);
}

static void add_load(vec force, vec arm, double load[FREEDOMS]) {
  double freedoms[FREEDOMS];
  spread_over_freedoms(force, arm, freedoms);
  for (int k = 0; k < FREEDOMS; k++) load[k] += freedoms[k];
}

/* A body that lies across a periodic face is kept in one piece. */
static void add_to_totals(const trial *run, const plain_particle *item, const standard_motion *motion,
                          wall_totals *totals) {
  const vec centre = run->test.spec.body.centre, arm = oracle_offset(&run->world.plain, item->position, centre);
  for (plain_shape shape = 0; shape < SHAPE_COUNT; shape++) {
    const bool moves = shape == MOVING_SHAPE || shape == SECOND_MOVING_SHAPE;
    const vec force = times(-mass_of(run, item), motion->loads[shape]);
    add_load(force, moves ? plus(centre, arm) : item->position, totals->shapes[shape]);
    if (!moves) continue;
    add_load(force, arm, totals->body);
    double normal[FREEDOMS];
    spread_over_freedoms(motion->normals[shape], arm, normal);
    for (int row = 0; row < FREEDOMS; row++)
      for (int column = 0; column < FREEDOMS; column++)
        totals->added_mass[row][column] +=
            mass_of(run, item) * motion->added_masses[shape] * normal[row] * normal[column];
  }
}

static void check_motion(trial *run, size_t k) {
  const standard_step *step = &run->step;
  const plain_particle *start = &step->start[k], *end = &step->end[k];
  standard_motion draws[DRAWS];
  standard_oracle_motion(&run->world, run->support, step->start, step->terms, DRAWS, draws);
  const double of_gravity = ROUNDING * distance_between(run->world.plain.model->gravity, NULL, 3);
  const vec displacement = oracle_offset(&run->world.plain, end->position, start->position);
  EXPECT(run, step->frame[k].acceleration, draws, acceleration, of_gravity);
  EXPECT(run, end->velocity, draws, velocity, ROUNDING * norm(start->velocity));
  EXPECT(run, displacement, draws, displacement, 2 * POSITION_STEP * run->world.plain.radius);
  for (size_t draw = 0; draw < DRAWS; draw++) add_to_totals(run, start, &draws[draw], &run->totals[draw]);
}

/* The second pass stores what the first found, and a frame shows the same. */
static void check_handed_on(const trial *run, size_t k) {
  const standard_terms *terms = &run->step.terms[k];
  const plain_particle *start = &run->step.start[k], *frame = &run->step.frame[k], *end = &run->step.end[k];
  const double rest = run->world.plain.model->fluids[end->fluid].density, last_dt = run->world.last_dt;
  ck_assert(end->fluid == start->fluid && end->density == rest * (1 + terms->deviation));
  ck_assert(end->fluid_sum == terms->fluid_sum && end->wall_sum == terms->wall_sum);
  ck_assert_double_eq_tol(end->skin_share, 1 - terms->submergence, 2e-7);
  ck_assert(end->is_surface == terms->is_surface && frame->is_surface == terms->is_surface);
  ck_assert_double_le(fabs(end->pressure - rest * terms->pressure), 1e-12 * fabs(end->pressure));
  ck_assert_double_le(norm(minus(frame->acceleration, end->acceleration)), 0x1p-14 * norm(frame->acceleration));
  const double rate = last_dt > 0 ? (end->density - start->density) / last_dt : 0;
  expect_within(run, "the density rate", fabs(frame->density_rate - rate), fabs(rate), ROUNDING * fabs(rate) + 1e-7);
}

static void check_wall(trial *run, size_t k) {
  const plain_particle *start = &run->step.start[k], *end = &run->step.end[k];
  const scalar_sum pressure = standard_oracle_wall_pressure(&run->world, run->support);
  if (!run->support->is_marginal)
    expect_within(run, "the wall's pressure", fabs(run->step.frame[k].pressure - pressure.value), fabs(pressure.value),
                  ROUNDING * pressure.scale);
  ck_assert(norm(minus(end->position, start->position)) == 0 && norm(minus(end->velocity, start->velocity)) == 0);
  ck_assert(norm(minus(end->acceleration, start->acceleration)) == 0 && end->density == start->density);
}

static void check_totals(const trial *run) {
  const wall_totals *found = &run->step.totals;
  for (int half = 0; half < FREEDOMS; half += 3) {
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
      expect_drawn(run, "a shape's load", found->shapes[shape] + half, run->totals->shapes[shape] + half, sizeof *found,
                   sizeof(vec), 0);
    expect_drawn(run, "the body's load", found->body + half, run->totals->body + half, sizeof *found, sizeof(vec), 0);
    for (int row = 0; row < FREEDOMS; row++)
      expect_drawn(run, "the added mass", found->added_mass[row] + half, run->totals->added_mass[row] + half,
                   sizeof *found, sizeof(vec), 0);
  }
}

/* Pair forces cancel, and the walls gain what the fluid loses. The oracle has no part in this. */
static void check_momentum(const trial *run) {
  const double *gravity = run->world.plain.model->gravity;
  double total[FREEDOMS] = {0}, scale = 0;
  for (const plain_particle *item = run->step.frame; item < run->step.frame + run->test.spec.count; item++) {
    if (item->is_wall) continue;
    const vec force = times(mass_of(run, item), minus(item->acceleration, (vec){{gravity[0], gravity[1], gravity[2]}}));
    add_load(force, item->position, total);
    scale += norm(force);
  }
  for (int shape = 0; shape < SHAPE_COUNT; shape++)
    for (int axis = 0; axis < 3; axis++) total[axis] += run->step.totals.shapes[shape][axis];
  expect_within(run, "the momentum", distance_between(total, NULL, 3), scale, FLT_EPSILON * scale);
}

static void check_extremes(const trial *run) {
  double speed = 0, acceleration = 0, deviation = 0;
  for (size_t k = 0; k < run->test.spec.count; k++) {
    if (run->step.end[k].is_wall) continue;
    speed = fmax(speed, norm(run->step.end[k].velocity));
    acceleration = fmax(acceleration, norm(run->step.frame[k].acceleration));
    deviation = fmax(deviation, fabs(run->step.terms[k].deviation));
  }
  const device_counters *found = &run->step.counters;
  ck_assert_double_le(fabs(bits_float(found->speed_squared) - square(speed)), ROUNDING * square(speed));
  ck_assert_double_le(fabs(bits_float(found->acceleration_squared) - square(acceleration)),
                      ROUNDING * square(acceleration));
  ck_assert_double_eq(bits_float(found->density_deviation), deviation);
}

static void check_step(trial *run, double last_dt) {
  const size_t count = run->test.spec.count;
  run->world.last_dt = last_dt;
  run->step = standard_step_take(&run->test, last_dt, run->world.relaxation, run->world.excess_pressure);
  memset(run->totals, 0, sizeof run->totals);
  for (size_t k = run->particle = 0; k < count; k = ++run->particle) {
    oracle_find_support(&run->world.plain, run->step.start, count, &run->step.start[k], run->support);
    if (!run->support->is_marginal) ck_assert_int_eq(run->step.frame[k].neighbors, (int)run->support->count);
    if (run->step.start[k].is_wall) {
      check_wall(run, k);
      continue;
    }
    check_terms(run, &run->step.terms[k]);
    check_motion(run, k);
    check_handed_on(run, k);
  }
  check_totals(run);
  check_momentum(run);
  check_extremes(run);
  standard_step_release(&run->step);
}

/* Two steps: from new and marked particles, and then from the kernel sums and the surface flags of the first. */
static void check_against_oracle(scene chosen, unsigned reached[LIMIT_COUNT]) {
  const cloud_spec spec = scene_cloud(chosen);
  trial run = {.world = {.plain = oracle_make(&spec.model, spec.size, spec.body, spec.dt),
                         .relaxation = 0.2,
                         .excess_pressure = 2e-5,
                         .lattice_deviations = {0.004, -0.003, 0.007},
                         .reached = reached},
               .support = heap_allocate(1, sizeof *run.support)};
  standard_oracle_measure_lattice(&run.world);
  ck_assert_msg(cloud_open(&run.test, &spec) == SPUME_OK, "%s", status_message());
  constants_set_lattice_deviations(&run.test.local.space.context.physics, &run.test.spec.model,
                                   run.world.lattice_deviations);
  check_step(&run, chosen.seed % 4 == 3 ? 0 : 1.6 * spec.dt);
  check_step(&run, 0.7 * spec.dt);
  cloud_close(&run.test);
  free(run.support);
  free((void *)spec.items);
}

/* ---- Tests ---- */

#define BODY OPTION(WITH_MOVING_WALLS)

/* Each is tried in two and three dimensions, with one fluid and with several. */
static const scene SCENES[] = {
    {.options = BODY, .roughness = 0.02, .viscosity = 1e-6},
    {.options = BODY | OPTION(WITH_PERIODIC_X) | OPTION(WITH_PERIODIC_Y),
     .roughness = 0.3,
     .stream = 8,
     .viscosity = 1e-5},
    {.options = BODY | OPTION(WITH_SPS), .roughness = 5, .viscosity = 1e-5},
    {.options = OPTION(WITH_PERIODIC_Z) | OPTION(WITH_LOW_GAMMA), .roughness = 0.1, .viscosity = 0.08},
    {.options = BODY | OPTION(WITH_THINNING) | OPTION(WITH_PERIODIC_Y), .roughness = 0.1},
    {.options = BODY | OPTION(WITH_BINGHAM) | OPTION(WITH_SPS) | OPTION(WITH_WIDE_KERNEL), .roughness = 0.05},
};
enum { LOOPS = 4, SCENE_COUNT = COUNT_OF(SCENES) };

/* `loop` is a row of STANDARD_TERM_SETS. */
static scene scene_for(int loop, int number) {
  const option fluids[] = {WITH_LIQUIDS, WITH_AIR, WITH_EIGHT_FLUIDS};
  scene chosen = SCENES[number % SCENE_COUNT];
  chosen.dimensions = 3 - loop % 2;
  if (loop >= 2) chosen.options |= OPTION(fluids[(number + loop) % 3]);
  chosen.seed = 100 * (uint64_t)loop + (uint64_t)number;
  return chosen;
}

START_TEST(the_standard_scheme_follows_its_equations_through_every_limit) {
  unsigned reached[LIMIT_COUNT] = {[LIMIT_INTERFACE_JUMP] = _i < 2 ? ALL_SIDES : 0};
  const int all = SCENE_COUNT * (_i % 2 ? 3 : 1), scenes = SWEEP(all);
  for (int number = 0; number < scenes; number++) check_against_oracle(scene_for(_i, number), reached);
  for (limit_id limit = 0; limit < LIMIT_COUNT && scenes == all; limit++)
    ck_assert_msg(reached[limit] == ALL_SIDES, "the scenes reach only the sides %u of limit %d", reached[limit],
                  (int)limit);
}
END_TEST

static standard_step second_step_of(const cloud_spec *spec) {
  cloud test;
  ck_assert(cloud_open(&test, spec) == SPUME_OK);
  standard_step first = standard_step_take(&test, spec->dt, VOLUME_RELAXATION, 0);
  standard_step_release(&first);
  const standard_step second = standard_step_take(&test, spec->dt, VOLUME_RELAXATION, 0);
  cloud_close(&test);
  return second;
}

static void expect_equal(const void *a, const void *b, size_t bytes) {
  for (size_t k = 0; k < bytes / sizeof(double); k++)
    ck_assert_double_eq(((const double *)a)[k], ((const double *)b)[k]);
}

/* Frees the items, which the two share. */
static void check_same_bits(const cloud_spec *one, const cloud_spec *other) {
  standard_step a = second_step_of(one), b = second_step_of(other);
  expect_equal(a.terms, b.terms, one->count * sizeof *a.terms);
  expect_equal(&a.totals, &b.totals, sizeof a.totals);
  for (size_t k = 0; k < one->count; k++) {
    expect_equal(&a.end[k].position, &b.end[k].position, sizeof(vec));
    expect_equal(&a.end[k].velocity, &b.end[k].velocity, sizeof(vec));
    ck_assert_double_eq(a.frame[k].pressure, b.frame[k].pressure);
  }
  standard_step_release(&a);
  standard_step_release(&b);
  free((void *)one->items);
}

START_TEST(the_standard_scheme_has_the_same_bits_with_avx2_and_avx512) {
  cloud_spec wide = scene_cloud(scene_for(_i % LOOPS, _i / LOOPS)), narrow = wide;
  wide.cpu_vectors = 1 + CPU_AVX512;
  narrow.cpu_vectors = 1 + CPU_AVX2;
  check_same_bits(&narrow, &wide);
}
END_TEST

START_TEST(the_standard_scheme_has_the_same_bits_with_streamed_lists) {
  const cloud_spec stored = scene_cloud(scene_for(_i, 1));
  cloud_spec streamed = stored;
  streamed.streams_lists = true;
  check_same_bits(&stored, &streamed);
}
END_TEST

/* Held at rest density, so with no pressure. The gradient is a strain, or a strain and a spin. */
static const mat STRAIN = {{{{7, 3, -4}}, {{3, -2, 5}}, {{-4, 5, 1}}}};

static void paint_linear_flow(const physics_model *model, mat gradient, plain_particle *item) {
  item->velocity = apply(gradient, item->position);
  if (model->dimensions == 2) item->velocity.x[1] = 0;
  item->density = model->fluids[0].density;
  item->fluid_sum = SUMS_HELD;
}

static void paint_strained(const physics_model *model, plain_particle *item) { paint_linear_flow(model, STRAIN, item); }

static void paint_sheared(const physics_model *model, plain_particle *item) {
  paint_linear_flow(model, mat_plus(STRAIN, (mat){{{{0, 6, 4}}, {{-6, 0, 2}}, {{-4, -2, 0}}}}), item);
}

/* On disordered particles, and up to the free surface. Only the corners have too few neighbours for the fit. */
START_TEST(the_numerical_viscosity_vanishes_in_a_linear_flow) {
  const bool spins = _i / 2;
  cloud_spec spec = cloud_usual(40 + (uint64_t)_i);
  spec.model.scheme = SCHEME_STANDARD;
  spec.model.dimensions = 2 + _i % 2;
  memset(spec.model.gravity, 0, sizeof spec.model.gravity);
  if (spec.model.dimensions == 2) spec.size[1] = 0;
  spec.is_lattice = true;
  spec.jitter = 0.2;
  spec.paint = spins ? paint_sheared : paint_strained;
  cloud test;
  ck_assert(cloud_open(&test, &spec) == SPUME_OK);
  standard_step step = standard_step_take(&test, 0, 0, 0);
  /* What the viscosity alone would do to a particle on the surface. The spin's part of the stress has 8 bits. */
  const double uncancelled = NUMERICAL_VISCOSITY * spec.model.fluids[0].sound_speed * mat_norm(STRAIN);
  size_t checked = 0;
  for (const plain_particle *item = step.end; item < step.end + test.spec.count; item++) {
    int near_faces = 0;
    for (int axis = 0; axis < 3; axis++)
      near_faces +=
          spec.size[axis] > 0 && fabs(item->position.x[axis] - spec.size[axis] / 2) > spec.size[axis] / 2 - 0.04;
    if (near_faces > 1) continue;
    ck_assert_double_le(norm(item->acceleration), (spins ? 0x1p-8 : 1e-4) * uncancelled);
    checked++;
  }
  ck_assert_uint_gt(checked, 100);
  standard_step_release(&step);
  cloud_close(&test);
}
END_TEST

void add_standard_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_standard_scheme_follows_its_equations_through_every_limit, 0, LOOPS);
  tcase_add_loop_test(tests, the_numerical_viscosity_vanishes_in_a_linear_flow, 0, 4);
  tcase_add_loop_test(tests, the_standard_scheme_has_the_same_bits_with_streamed_lists, 0, LOOPS);
  if (cloud_is_on_cpu() && cpu_best_vectors() == CPU_AVX512)
    tcase_add_loop_test(tests, the_standard_scheme_has_the_same_bits_with_avx2_and_avx512, 0,
                        SWEEP(LOOPS * SCENE_COUNT));
}
