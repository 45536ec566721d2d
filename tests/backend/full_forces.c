/* What holds for any cloud, whatever the options. */
#include "backend/outcome.h"

#include "backend/cpu.h"
#include "domain/pass.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static cloud_spec small_cloud(int option) {
  cloud_spec spec = cloud_usual((uint64_t)option);
  spec.size[0] = 0.09, spec.size[1] = 0.07, spec.size[2] = 0.1;
  spec.count = 630;
  outcome_choose_option(&spec.model, option);
  return spec;
}

static particle *predict_by(const cloud_spec *spec, stage_id walls, stage_id forces) {
  cloud test;
  ck_assert(cloud_open(&test, spec) == SPUME_OK);
  workspace *space = &test.local.space;
  space->data.dt = (float)OUTCOME_STEP;
  space->data.records = space->data.buffers.records;
  if (spec->model.walls == WALLS_DUMMY) pass_run_alone(&test.local, walls);
  pass_run_alone(&test.local, forces);
  workspace_swap_records(space);
  particle *middle = cloud_particles(&test);
  cloud_close(&test);
  return middle;
}

START_TEST(the_full_loop_equals_the_tuned_ones) {
  cloud_spec spec = small_cloud(0);
  spec.model.walls = (wall_kind)(_i % 2);
  spec.model.density_diffusion = (diffusion_kind)(_i / 2 % 3);
  spec.model.fluids[0].kinematic_viscosity = _i / 6 ? 0.01 : 0;
  spec.model.periodic[0] = _i % 5 == 0;
  spec.wall_share = 0.02;
  particle *tuned = predict_by(&spec, STAGE_WALL_PRESSURE, STAGE_FORCES);
  particle *full = predict_by(&spec, STAGE_FULL_WALLS, STAGE_FULL_FORCES);
  for (size_t k = 0; k < spec.count; k++) {
    for (int axis = 0; axis < 3; axis++) {
      ck_assert_uint_eq(full[k].state.position[axis], tuned[k].state.position[axis]);
      ck_assert_float_eq_tol(full[k].state.velocity[axis], tuned[k].state.velocity[axis], 1e-6);
    }
    ck_assert_float_eq_tol(full[k].state.density_deviation, tuned[k].state.density_deviation, 1e-8);
  }
  free(tuned);
  free(full);
}
END_TEST

START_TEST(the_walls_gain_the_momentum_that_the_fluid_loses) {
  cloud_spec spec = small_cloud(_i / 2);
  const bool has_walls = _i % 2;
  if (!has_walls) spec.wall_share = 0;
  spec.cpu_vectors = 1 + _i / 2 % ((int)cpu_best_vectors() + 1);
  const outcome found = outcome_of(spec);
  for (int axis = 0; axis < 3; axis++) {
    double total = 0, size = 0, loads = 0;
    EACH_OUTCOME(item, found) {
      const double force =
          item->is_wall ? item->load[axis] : item->mass * (item->rates.acceleration[axis] - spec.model.gravity[axis]);
      total += force;
      size += fabs(force);
      loads += fabs(item->load[axis]);
      ck_assert(isfinite(item->stepped.velocity[axis] + item->stepped.density_deviation + item->stepped.pressure_term));
    }
    ck_assert_double_eq_tol(total / size, 0, 1e-7);
    ck_assert(has_walls ? loads > 0.02 * size : loads == 0);
  }
  free(found.items);
}
END_TEST

static void check_same_bits(cloud_spec one, cloud_spec other) {
  const outcome first = outcome_of(one), second = outcome_of(other);
  for (size_t k = 0; k < first.count; k++) {
    /* Notes that nothing reads are left as they were. */
    memset(first.items[k].notes, 0, sizeof first.items->notes);
    memset(second.items[k].notes, 0, sizeof first.items->notes);
  }
  ck_assert(memcmp((char *)first.items, (char *)second.items, first.count * sizeof *first.items) == 0);
  free(first.items);
  free(second.items);
}

START_TEST(streamed_lists_give_the_same_bits_with_every_option) {
  const cloud_spec stored = small_cloud(_i);
  cloud_spec streamed = stored;
  streamed.streams_lists = true;
  check_same_bits(stored, streamed);
}
END_TEST

/* So the bits do not depend on which particles share a vector. */
START_TEST(avx2_and_avx512_give_the_same_bits_with_every_option) {
  const cloud_spec wide = small_cloud(_i);
  cloud_spec narrow = wide;
  narrow.cpu_vectors = 1 + CPU_AVX2;
  check_same_bits(narrow, wide);
}
END_TEST

START_TEST(eight_fluids_that_are_alike_act_as_one) {
  cloud_spec one = small_cloud(0);
  one.wall_share = 0;
  one.model.fluids[0].kinematic_viscosity = 0.01;
  cloud_spec many = one;
  many.model.fluid_count = MAX_FLUIDS;
  for (int fluid = 0; fluid < MAX_FLUIDS; fluid++) many.model.fluids[fluid] = one.model.fluids[0];
  const outcome whole = outcome_of(one), parts = outcome_of(many);
  for (size_t k = 0; k < whole.count; k++) {
    const rate_description *expected = &whole.items[k].rates, *found = &parts.items[k].rates;
    for (int axis = 0; axis < 3; axis++)
      ck_assert_float_eq_tol(found->acceleration[axis], expected->acceleration[axis], 5e-3);
    ck_assert_float_eq_tol(found->density_deviation, expected->density_deviation, 1e-4);
  }
  free(whole.items);
  free(parts.items);
}
END_TEST

START_TEST(neighbours_are_counted_within_the_support) {
  const cloud_spec spec = small_cloud(_i ? KERNEL_GAUSSIAN : KERNEL_WENDLAND);
  const outcome found = outcome_of(spec);
  EACH_OUTCOME(item, found) {
    int surely = 0, perhaps = 0;
    EACH_OUTCOME(other, found) {
      if (other == item || (item->is_wall && other->is_wall)) continue;
      double squared = 0;
      for (int axis = 0; axis < 3; axis++)
        squared += (item->at[axis] - other->at[axis]) * (item->at[axis] - other->at[axis]);
      const double share = sqrt(squared) / model_support(&spec.model);
      surely += share < 1 - 1e-6;
      perhaps += share < 1 + 1e-6;
    }
    ck_assert((int)item->flow.neighbors >= surely && (int)item->flow.neighbors <= perhaps);
  }
  free(found.items);
}
END_TEST

void add_full_force_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_full_loop_equals_the_tuned_ones, 0, 12);
  tcase_add_loop_test(tests, the_walls_gain_the_momentum_that_the_fluid_loses, 0, 2 * OPTION_COUNT);
  tcase_add_loop_test(tests, streamed_lists_give_the_same_bits_with_every_option, FIRST_MIXTURE, OPTION_COUNT);
  if (cloud_is_on_cpu() && cpu_best_vectors() == CPU_AVX512)
    tcase_add_loop_test(tests, avx2_and_avx512_give_the_same_bits_with_every_option, 0, OPTION_COUNT);
  tcase_add_test(tests, eight_fluids_that_are_alike_act_as_one);
  tcase_add_loop_test(tests, neighbours_are_counted_within_the_support, 0, 2);
}
