#include "grid/grid.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Every rank counts particles per line while cutting the domain, so the lines bound its host memory. */
static const double MAX_LINES = 3e7;
static const double MAX_CELLS_PER_AXIS = 1e8;

static spume_status refuse_size(const double min[3], const double max[3], double cutoff) {
  return status_fail(SPUME_BAD_INPUT,
                     "the domain, %g x %g x %g m, is too large for cells of %g m: the limits are %g lines of cells "
                     "and %g cells along an axis. Use a coarser deltap or a smaller domain, and check the units.",
                     max[0] - min[0], max[1] - min[1], max[2] - min[2], cutoff, MAX_LINES, MAX_CELLS_PER_AXIS);
}

static void lay_open_axis(cell_grid *grid, int order, double min, double max, int32_t width) {
  const int a = grid->axis[order];
  grid->width[order] = width;
  grid->stretch[a] = 1;
  grid->datum_units[a] = (int64_t)ceil((grid->datum[a] - min) / (width * grid->unit)) * width;
  grid->low[order] = MAX(grid_units(grid, a, min - grid->datum[a]), 0);
  grid->high[order] = grid_units(grid, a, max - grid->datum[a]) + 1;
  grid->cells[order] = (int32_t)((grid->high[order] + width - 1) / width);
}

/* The axis's unit is never longer than the common one, so positions lose no precision. */
static void lay_periodic_axis(cell_grid *grid, int order, double min, double max, int32_t min_width) {
  const int a = grid->axis[order];
  const double common_units = (max - min) / grid->unit;
  grid->periodic[order] = true;
  grid->high[order] = (int64_t)ceil(common_units * 0x1p-32) << 32;
  grid->stretch[a] = common_units / (double)grid->high[order];
  grid->datum_units[a] = llround((grid->datum[a] - min) / (grid->unit * grid->stretch[a]));
  grid->cells[order] = (int32_t)(common_units / min_width);
  grid->width[order] = (int32_t)(grid->high[order] / grid->cells[order] / 2 * 2);
}

spume_status grid_make(const double min[3], const double max[3], const double datum[3], double cutoff,
                       const int axis[3], const bool periodic[3], cell_grid *grid) {
  *grid = (cell_grid){.unit = cutoff / CUTOFF_UNITS};
  for (int order = FAST; order <= SLOW; order++) {
    const int a = axis[order];
    const int32_t width = order == FAST ? CUTOFF_UNITS / FAST_CELLS_PER_CUTOFF : CUTOFF_UNITS;
    const double side = max[a] - min[a], longest = MAX_CELLS_PER_AXIS * width * grid->unit;
    if (!(side < longest && fabs(datum[a] - min[a]) < longest)) return refuse_size(min, max, cutoff);
    if (periodic[a] && side / cutoff < MIN_PERIOD_CUTOFFS)
      return status_fail(SPUME_BAD_INPUT, "the period along %c, %g m, is under %d cells of %g m.", 'x' + a, side,
                         MIN_PERIOD_CUTOFFS, cutoff);
    grid->axis[order] = a;
    grid->datum[a] = datum[a];
    (periodic[a] ? lay_periodic_axis : lay_open_axis)(grid, order, min[a], max[a], width);
  }
  return (double)grid_line_count(grid) <= MAX_LINES ? SPUME_OK : refuse_size(min, max, cutoff);
}

int64_t grid_units(const cell_grid *grid, int axis, double offset) {
  return grid->datum_units[axis] + llround(offset / (grid->unit * grid->stretch[axis]));
}

double grid_metres(const cell_grid *grid, int axis, int64_t units) {
  return grid->datum[axis] + (double)(units - grid->datum_units[axis]) * grid->unit * grid->stretch[axis];
}

static int64_t wrap_along(const cell_grid *grid, int order, int64_t units) {
  const int64_t period = grid->high[order];
  if (!grid->periodic[order] || (units >= 0 && units < period)) return units;
  return (units % period + period) % period;
}

int64_t grid_wrap(const cell_grid *grid, int axis, int64_t units) {
  return wrap_along(grid, grid_order_of(grid, axis), units);
}

int32_t grid_cell_at(const cell_grid *grid, int order, int64_t units) {
  return (int32_t)MIN(units / grid->width[order], grid->cells[order] - 1);
}

int64_t grid_cell_start(const cell_grid *grid, int order, int64_t cell) {
  return grid->periodic[order] && cell == grid->cells[order] ? grid->high[order] : cell * grid->width[order];
}

bool grid_locate(const cell_grid *grid, const int64_t position[3], int32_t cell[3]) {
  for (int order = FAST; order <= SLOW; order++) {
    const int64_t along = wrap_along(grid, order, position[grid->axis[order]]);
    if (along < grid->low[order] || along >= grid->high[order]) return false;
    cell[order] = grid_cell_at(grid, order, along);
  }
  return true;
}

int64_t grid_line_count(const cell_grid *grid) { return (int64_t)grid->cells[MIDDLE] * grid->cells[SLOW]; }

int64_t grid_line_of(const cell_grid *grid, const int32_t cell[3]) {
  return (int64_t)cell[SLOW] * grid->cells[MIDDLE] + cell[MIDDLE];
}

axes_text grid_linearization(const cell_grid *grid) {
  axes_text name = {""};
  for (int order = FAST; order <= SLOW; order++) name.text[order] = (char)('x' + grid->axis[order]);
  return name;
}

void particle_metres(const cell_grid *grid, const particle *item, double position[3]) {
  for (int axis = 0; axis < 3; axis++)
    position[axis] = grid_metres(grid, axis, grid_wrap(grid, axis, particle_position(item, axis)));
}

particle_text particle_describe(const cell_grid *grid, const particle *item) {
  double at[3];
  particle_metres(grid, item, at);
  particle_text result;
  snprintf(result.text, sizeof result.text, "%s particle %" PRIu64 " at (%.9g, %.9g, %.9g) m",
           record_is_wall(&item->state) ? "wall" : "fluid", item->id, at[0], at[1], at[2]);
  return result;
}
