/* Lists far into a huge pool. The pool's address is moved back by as many rows as the lists are moved on, so a small
 * pool serves, and an index that wraps misses it. */
#include "backend/cloud.h"

#include "base/heap.h"
#include "domain/pass.h"

#include <stdlib.h>

enum { ROW_ENTRIES = SLICE_PARTICLES * GROUP_ENTRIES, ROWS_BEFORE_LIMIT = 100 };

/* The rows at which the entries pass 2^31 and 2^32, and then the groups and the rows themselves do. */
static const uint32_t LIMITS[] = {(UINT64_C(1) << 31) / ROW_ENTRIES, (UINT64_C(1) << 32) / ROW_ENTRIES,
                                  (UINT64_C(1) << 32) / SLICE_PARTICLES, UINT32_C(1) << 31};

static record *predict_with_lists_from(uint32_t first_row, const cloud_spec *spec) {
  cloud test;
  ck_assert(cloud_open(&test, spec) == SPUME_OK);
  workspace *space = &test.local.space;
  device_buffers *buffers = &space->context.buffers;
  list_row *pool = buffers->list_pool;
  space->device->fill(space->device, pool, 0xff, space->extents.list_rows * sizeof *pool);
  const uintptr_t moved = (uintptr_t)pool - first_row * sizeof *pool;
  memcpy(&buffers->list_pool, &moved, sizeof moved);

  workspace_upload(space, buffers->counters, &(device_counters){.list_rows = first_row}, sizeof(device_counters));
  workspace_run(space, CALL(build_lists, {true, true, first_row + (uint32_t)space->extents.list_rows}), 0,
                space->context.owned);
  ck_assert(workspace_read_counters(space) == SPUME_OK);
  ck_assert_uint_gt(space->counters->list_rows, first_row + 2 * ROWS_BEFORE_LIMIT);

  pass_run(&test.local, CALL(extrapolate_wall_pressure, test.conditions), NULL);
  cloud_run_forces(&test, 0);
  record *middle = heap_allocate(spec->count, sizeof *middle);
  ck_assert(workspace_read(space, middle, buffers->records, spec->count * sizeof *middle) == SPUME_OK);
  buffers->list_pool = pool;
  cloud_close(&test);
  return middle;
}

START_TEST(lists_past_32_bit_indices_give_the_same_bits) {
  const cloud_spec spec = cloud_usual(11);
  record *near = predict_with_lists_from(0, &spec);
  record *far = predict_with_lists_from(LIMITS[_i] - ROWS_BEFORE_LIMIT, &spec);
  ck_assert(memcmp((char *)near, (char *)far, spec.count * sizeof *near) == 0);
  free(near);
  free(far);
}
END_TEST

void add_index_tests(TCase *tests) {
  tcase_add_loop_test(tests, lists_past_32_bit_indices_give_the_same_bits, 0, COUNT_OF(LIMITS));
}
