/* The sort and the lists, against brute force. */
#include "backend/cloud.h"

#include "backend/cpu.h"
#include "base/heap.h"
#include "domain/rebuild.h"
#include "kernels/neighbors/cells.h"
#include "physics/time_step.h"

#include <stdlib.h>

static void *copy_to_host(workspace *space, const void *from, size_t count, size_t size) {
  void *copy = heap_allocate(count, size);
  ck_assert(workspace_read(space, copy, from, count * size) == SPUME_OK);
  return copy;
}

#define COPY(field, count)                                                                                             \
  context.buffers.field = copy_to_host(space, context.buffers.field, count, sizeof *context.buffers.field)

static kernel_context lists_on_host(workspace *space) {
  kernel_context context = space->context;
  COPY(cells, context.owned);
  COPY(list_lengths, context.owned);
  COPY(slice_rows, (context.owned + SLICE_PARTICLES - 1) / SLICE_PARTICLES);
  COPY(list_pool, space->extents.list_rows);
  COPY(cell_starts, layout_cell_slots(&space->extents));
  COPY(page_masks, layout_cell_pages(&space->extents));
  COPY(page_slots, layout_cell_pages(&space->extents));
  COPY(lines, space->extents.lines);
  return context;
}

static void release_lists(const device_buffers *buffers) {
  free(buffers->cells);
  free(buffers->list_lengths);
  free(buffers->slice_rows);
  free(buffers->list_pool);
  free(buffers->cell_starts);
  free(buffers->page_masks);
  free(buffers->page_slots);
  free(buffers->lines);
}

/* Counts how often each particle is in the list, and says whether the padding is the particle itself. */
static bool decode_list(const kernel_context *context, uint32_t index, uint8_t *listed) {
  const cell_location place = cell_decode(context, context->buffers.cells[index]);
  const list_row *rows = context->buffers.list_pool + context->buffers.slice_rows[index / SLICE_PARTICLES];
  const uint32_t length = context->buffers.list_lengths[index];
  for (uint32_t k = 0; k < list_groups(length) * GROUP_ENTRIES; k++) {
    const uint32_t entry = rows[k / GROUP_ENTRIES].group[index % SLICE_PARTICLES].entry[k % GROUP_ENTRIES];
    const uint32_t other = cell_run_base(context, &place, entry_run(entry)) + entry;
    if (other >= context->owned || (k >= length) != (other == index)) return false;
    listed[other] += k < length;
  }
  return true;
}

static double distance_squared(const cloud_spec *spec, const double a[3], const double b[3]) {
  double squared = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double apart = fabs(a[axis] - b[axis]),
                 around = spec->model.periodic[axis] ? spec->size[axis] - apart : apart;
    squared += MIN(apart * apart, around * around);
  }
  return squared;
}

/* Every pair nearer than `surely` is listed once, and none farther than `at_most`. Returns the pairs. */
static size_t check_lists(cloud *test, double surely, double at_most) {
  const kernel_context context = lists_on_host(&test->local.space);
  particle *items = cloud_particles(test);
  uint8_t *listed = heap_allocate(context.owned, 1);
  double(*at)[3] = heap_allocate(context.owned, sizeof *at);
  for (uint32_t i = 0; i < context.owned; i++) cloud_offset(test, &items[i], items, at[i]);
  size_t pairs = 0, wrong = 0;
  for (uint32_t i = 0; i < context.owned; i++) {
    memset(listed, 0, context.owned);
    wrong += !decode_list(&context, i, listed);
    const uint32_t *cell = &context.buffers.cells[i];
    wrong += i > 0 && (cell[-1] > cell[0] || (cell[-1] == cell[0] && items[i - 1].id >= items[i].id));
    for (uint32_t j = 0; j < context.owned; j++) {
      const double squared = distance_squared(&test->spec, at[i], at[j]);
      const bool interacts = i != j && !(record_is_wall(&items[i].state) && record_is_wall(&items[j].state));
      wrong += listed[j] < (interacts && squared < surely * surely) ||
               listed[j] > (interacts && squared < at_most * at_most);
      pairs += listed[j];
    }
  }
  ck_assert_uint_eq(wrong, 0);
  free(at);
  free(listed);
  free(items);
  release_lists(&context.buffers);
  return pairs;
}

static void open_and_check(cloud *test, const cloud_spec *spec) {
  ck_assert_msg(cloud_open(test, spec) == SPUME_OK, "%s", status_message());
  const double reach = model_list_cutoff(&spec->model);
  ck_assert_uint_eq(test->local.space.context.owned, spec->count);
  ck_assert_uint_gt(check_lists(test, reach * (1 - 1e-5), reach * (1 + 1e-5)), spec->count);
}

START_TEST(lists_equal_brute_force_on_random_clouds) {
  static const int orders[6][3] = {{2, 1, 0}, {2, 0, 1}, {1, 2, 0}, {1, 0, 2}, {0, 2, 1}, {0, 1, 2}};
  uint64_t seed = (uint64_t)_i;
  cloud_spec spec = cloud_usual(seed);
  memcpy(spec.axis, orders[_i % 6], sizeof spec.axis);
  spec.model.h_over_dp = random_between(&seed, 1, 2);
  spec.model.neighbor_skin = random_between(&seed, 0.01, 0.2);
  spec.count = (size_t)random_between(&seed, 500, 2500);
  spec.cpu_vectors = 1 + _i % ((int)cpu_best_vectors() + 1);
  spec.sparse_share = _i % 5 < 2 ? 1.0 / (1 + _i % 5) : 0;
  for (int axis = 0; axis < 3; axis++) {
    spec.model.periodic[axis] = _i >> axis & 1;
    spec.size[axis] =
        model_list_cutoff(&spec.model) * random_between(&seed, spec.model.periodic[axis] ? 3.001 : 0.5, 4.5);
  }
  cloud test;
  open_and_check(&test, &spec);
  cloud_close(&test);
}
END_TEST

START_TEST(lists_are_right_in_2d_and_along_a_long_period) {
  cloud_spec spec = cloud_usual(7);
  spec.model.dimensions = 2;
  spec.model.periodic[_i ? 0 : 2] = true;
  spec.sparse_share = _i;
  memcpy(spec.size, _i ? (double[]){1.5, 0, 0.1} : (double[]){0.1, 0, 1.5}, sizeof spec.size);
  cloud test;
  open_and_check(&test, &spec);
  cloud_close(&test);
}
END_TEST

START_TEST(a_small_pool_grows) {
  cloud_spec spec = cloud_usual(1);
  spec.list_entries = 8;
  cloud test;
  open_and_check(&test, &spec);
  ck_assert_uint_eq(test.local.space.resizes, 1);
  cloud_close(&test);
}
END_TEST

START_TEST(a_pool_that_cannot_grow_stops_the_run) {
  cloud_spec spec = cloud_usual(1);
  spec.list_entries = 8;
  spec.count = 30000;
  spec.budget = 8 << 20;
  cloud test;
  ck_assert_int_eq(cloud_open(&test, &spec), SPUME_DOES_NOT_FIT);
  ck_assert_ptr_nonnull(strstr(status_message(), "Use more ranks"));
  cloud_close(&test);
}
END_TEST

/* 1500 in a cell can be encoded, and outgrow a GPU thread's shared words; 3000 cannot. */
START_TEST(a_crowded_cell_is_listed_whole_or_stops_the_run) {
  cloud_spec spec = cloud_usual(2);
  spec.size[0] = spec.size[1] = spec.size[2] = 0.005;
  spec.count = 1500;
  cloud test;
  open_and_check(&test, &spec);
  cloud_close(&test);
  spec.count = 3000;
  ck_assert_int_eq(cloud_open(&test, &spec), SPUME_UNSTABLE);
  ck_assert_ptr_nonnull(strstr(status_message(), "more neighbours than a list can encode"));
  cloud_close(&test);
}
END_TEST

/* Steps as the solver does, with so little pressure that the particles fly through each other. */
START_TEST(no_pair_is_missed_between_rebuilds) {
  cloud_spec spec = cloud_usual(3);
  spec.model = (physics_model){.dimensions = 3,
                               .deltap = 0.01,
                               .fluid_count = 1,
                               .fluids = {{.density = 1000, .sound_speed = 1e-3, .gamma = 1}},
                               .h_over_dp = 1.3,
                               .walls = WALLS_DYNAMIC,
                               .neighbor_skin = 0.1,
                               .fixed_dt = 2e-4,
                               .periodic = {_i, _i, _i}};
  spec.count = 600;
  cloud test;
  open_and_check(&test, &spec);
  workspace *space = &test.local.space;
  test.conditions.dt = (float)spec.model.fixed_dt;
  int rebuilds = 0;
  for (int step = 0; step < 30; step++) {
    workspace_clear_counters(space);
    cloud_run_forces(&test, 0);
    check_lists(&test, model_support(&spec.model), INFINITY); /* at the middle of the step */
    cloud_run_forces(&test, 0);
    ck_assert(workspace_read_counters(space) == SPUME_OK);
    const flow_extremes flow = {.speed = sqrtf(bits_float(space->counters->speed_squared)),
                                .displacement =
                                    sqrtf(bits_float(space->counters->displacement_squared)) * test.grid.unit};
    if (!time_step_keeps_lists(&spec.model, &flow, test.conditions.dt)) {
      ck_assert(rebuild_lists(&test.local, time_step_reference_lead(&spec.model, &flow), NULL) == SPUME_OK);
      rebuilds++;
    }
    check_lists(&test, model_support(&spec.model), INFINITY);
  }
  ck_assert(rebuilds > 2 && rebuilds < 7);
  ck_assert_uint_eq(space->context.owned + test.local.departures.lost, spec.count);
  ck_assert(_i ? test.local.departures.lost == 0 : test.local.departures.lost > 0);
  cloud_close(&test);
}
END_TEST

/* As a wall that is fitted to a slope does. */
START_TEST(a_fixed_wall_that_starts_off_its_reference_position_gets_its_pairs) {
  cloud_spec spec = cloud_usual(5);
  for (int axis = 0; axis < 3; axis++) spec.model.periodic[axis] = true; /* so that no wall leaves the domain */
  cloud test;
  open_and_check(&test, &spec);
  workspace *space = &test.local.space;
  record *records = copy_to_host(space, space->context.buffers.records, spec.count, sizeof *records);
  for (size_t k = 0; k < spec.count; k++)
    if (record_is_wall(&records[k])) records[k].position[k % 3] += CUTOFF_UNITS / 8;
  workspace_upload(space, space->context.buffers.records, records, spec.count * sizeof *records);
  free(records);
  ck_assert(rebuild_lists(&test.local, 0, NULL) == SPUME_OK);
  const double reach = model_list_cutoff(&spec.model);
  check_lists(&test, reach * (1 - 1e-5), reach * (1 + 1e-5));
  cloud_close(&test);
}
END_TEST

void add_list_tests(TCase *tests) {
  tcase_add_loop_test(tests, lists_equal_brute_force_on_random_clouds, 0, 24);
  tcase_add_loop_test(tests, lists_are_right_in_2d_and_along_a_long_period, 0, 2);
  tcase_add_test(tests, a_fixed_wall_that_starts_off_its_reference_position_gets_its_pairs);
  tcase_add_test(tests, a_small_pool_grows);
  tcase_add_test(tests, a_pool_that_cannot_grow_stops_the_run);
  tcase_add_test(tests, a_crowded_cell_is_listed_whole_or_stops_the_run);
  tcase_add_loop_test(tests, no_pair_is_missed_between_rebuilds, 0, 2);
}
