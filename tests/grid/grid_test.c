#include "grid/grid.h"
#include "support/suite.h"

#include <math.h>

static const double CUTOFF = 0.0273;

typedef struct {
  double min[3], max[3];
  cell_grid grid;
} random_domain;

/* Every combination of periodic axes and order, with sides from the least period to thousands of reaches. */
static random_domain random_domain_make(int trial) {
  uint64_t seed = (uint64_t)trial;
  random_domain domain = {0};
  double datum[3];
  bool periodic[3];
  int axis[3] = {0};
  for (int a = 0; a < 3; a++) {
    const double reaches = 3.0001 * pow(1500, pow(random_between(&seed, 0, 1), 3));
    domain.min[a] = random_between(&seed, -9, 9);
    domain.max[a] = domain.min[a] + CUTOFF * (trial % 5 ? reaches : 16 * ceil(reaches / 16));
    datum[a] = random_between(&seed, -9, 9);
    if (!(periodic[a] = trial >> a & 1)) datum[a] = domain.min[a];
    axis[a] = (trial / 8 + a) % 3;
  }
  ck_assert_int_eq(grid_make(domain.min, domain.max, datum, CUTOFF, axis, periodic, &domain.grid), SPUME_OK);
  for (int order = FAST; order <= SLOW; order++) ck_assert(domain.grid.periodic[order] == (trial >> axis[order] & 1));
  return domain;
}

static int64_t units_of(const cell_grid *grid, int axis, double metres) {
  return grid_units(grid, axis, metres - grid->datum[axis]);
}

START_TEST(cells_are_even_wide_enough_and_fill_the_period) {
  const random_domain domain = random_domain_make(_i);
  const cell_grid *grid = &domain.grid;
  for (int order = FAST; order <= SLOW; order++) {
    const int a = grid->axis[order], per_cutoff = order == FAST ? FAST_CELLS_PER_CUTOFF : 1;
    ck_assert_int_eq(grid->width[order] % 2, 0);
    ck_assert_double_ge(grid->width[order] * grid->unit * grid->stretch[a] * per_cutoff, CUTOFF * (1 - 1e-6));
    ck_assert_int_eq(grid_cell_at(grid, order, grid->high[order] - 1), grid->cells[order] - 1);
    if (!grid->periodic[order]) continue;
    ck_assert(grid->low[order] == 0 && grid->high[order] % (INT64_C(1) << 32) == 0 && grid->stretch[a] <= 1);
    ck_assert_int_ge(grid->cells[order], (int64_t)per_cutoff * MIN_PERIOD_CUTOFFS);
    ck_assert_double_lt((domain.max[a] - domain.min[a]) / CUTOFF * per_cutoff, grid->cells[order] + 1.000001);
    ck_assert_int_eq(grid_cell_start(grid, order, grid->cells[order]), grid->high[order]);
    ck_assert_double_eq_tol(grid_metres(grid, a, 0), domain.min[a], grid->unit);
    ck_assert_double_eq_tol(grid_metres(grid, a, grid->high[order]), domain.max[a], grid->unit);
  }
}
END_TEST

/* Pairs within reach of each other across a seam, one of them any number of periods away. */
START_TEST(a_wrapped_difference_is_the_nearest_image) {
  const random_domain domain = random_domain_make(_i);
  const cell_grid *grid = &domain.grid;
  uint64_t seed = 7;
  for (int pair = 0; pair < 50; pair++) {
    int64_t one[3], other[3];
    double apart[3];
    for (int order = FAST; order <= SLOW; order++) {
      const int a = grid->axis[order];
      const double start = domain.min[a] + CUTOFF * (random_between(&seed, 0, 1) + !grid->periodic[order]);
      const double laps = grid->periodic[order] ? round(random_between(&seed, -3, 3)) : 0;
      apart[a] = CUTOFF * random_between(&seed, -0.999, 0.999);
      one[a] = units_of(grid, a, start);
      other[a] = units_of(grid, a, start + apart[a] + laps * (domain.max[a] - domain.min[a]));
    }
    int32_t here[3], there[3];
    ck_assert(grid_locate(grid, one, here) && grid_locate(grid, other, there));
    for (int order = FAST; order <= SLOW; order++) {
      const int a = grid->axis[order];
      const int64_t wrapped = grid_wrap(grid, a, other[a]);
      ck_assert(wrapped >= grid_cell_start(grid, order, there[order]) &&
                wrapped < grid_cell_start(grid, order, there[order] + 1));
      const int32_t difference = (int32_t)((uint32_t)wrapped - (uint32_t)one[a]);
      ck_assert_double_eq_tol(difference * grid->unit * grid->stretch[a], apart[a], 2 * grid->unit);
      ck_assert_double_le(fabs(remainder(there[order] - here[order], grid->cells[order])),
                          order == FAST ? FAST_CELLS_PER_CUTOFF : 1);
    }
  }
}
END_TEST

START_TEST(only_an_open_axis_has_an_outside) {
  const double min[3] = {0}, max[3] = {1, 1, 2.99 * CUTOFF};
  const int axis[3] = {2, 1, 0};
  cell_grid grid;
  int32_t cell[3];
  ck_assert_int_eq(grid_make(min, max, min, CUTOFF, axis, (bool[3]){true}, &grid), SPUME_OK);
  ck_assert(grid_locate(&grid, (int64_t[3]){-1, 0, 0}, cell) && cell[SLOW] == grid.cells[SLOW] - 1);
  ck_assert(!grid_locate(&grid, (int64_t[3]){0, -1, 0}, cell));
  ck_assert_int_eq(grid_wrap(&grid, 1, -1), -1);
  ck_assert_int_eq(grid_make(min, max, min, CUTOFF, axis, (bool[3]){false}, &grid), SPUME_OK);
  ck_assert(!grid_locate(&grid, (int64_t[3]){-1, 0, 0}, cell));
  ck_assert_int_eq(grid_make(min, max, min, CUTOFF, axis, (bool[3]){[2] = true}, &grid), SPUME_BAD_INPUT);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, cells_are_even_wide_enough_and_fill_the_period, 0, 120);
  tcase_add_loop_test(tests, a_wrapped_difference_is_the_nearest_image, 0, 120);
  tcase_add_test(tests, only_an_open_axis_has_an_outside);
}
