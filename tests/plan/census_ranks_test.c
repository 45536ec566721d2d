#include "comm/comm.h"
#include "plan/census_cases.h"

START_TEST(ranks_together_count_what_one_counts_alone) {
  shape_spec shapes[RANDOM_SHAPES];
  const simulation_case setup = case_of(random_geometry(5, 3, UTM, shapes));
  case_census alone[COUNT_OF(LINEARIZATIONS)];
  for (size_t l = 0; l < COUNT_OF(alone); l++) alone[l] = census_of(&setup, LINEARIZATIONS[l]);
  const uint64_t particles = alone[0].fluid + alone[0].wall;
  comm_start();
  ck_assert_int_gt(comm_size(), 1);
  for (size_t l = 0; l < COUNT_OF(alone); l++) {
    case_census shared = census_of(&setup, LINEARIZATIONS[l]);
    const size_t bytes = (size_t)grid_line_count(&shared.grid) * sizeof(uint64_t);
    ck_assert(memcmp(shared.line_fluid, alone[l].line_fluid, bytes) == 0);
    ck_assert(memcmp(shared.line_wall, alone[l].line_wall, bytes) == 0);
    ck_assert(memcmp(shared.shape_particles, alone[l].shape_particles, RANDOM_SHAPES * sizeof(uint64_t)) == 0);
    census_release(&shared);
    census_release(&alone[l]);
  }
  if (comm_rank() == 1) {
    case_census mine;
    ck_assert_int_eq(census_make_alone(&setup, &(spume_options){0}, &mine), SPUME_OK);
    ck_assert_uint_eq(mine.fluid + mine.wall, particles);
    census_release(&mine);
  }
  comm_stop();
}
END_TEST

void add_tests(TCase *tests) { tcase_add_test(tests, ranks_together_count_what_one_counts_alone); }
