/* The global grid of cells. It follows from the case alone, never from the rank count.
 *
 * Positions are integers, with CUTOFF_UNITS to the list cutoff. Cells are one cutoff wide, except along the
 * fastest axis, where they are thinner so that a search can trim its runs. A line is a row of cells along that axis.
 *
 * A periodic axis has its own unit, such that the period is a multiple of 2^32: the wrapped difference of two nearby
 * positions is then the nearest image's, with no ghosts and no shifts. Its last cell takes the period's remainder. */
#pragma once

#include "particles/particle.h"

enum { FAST, MIDDLE, SLOW };
enum { CUTOFF_UNITS = 1 << 28, FAST_CELLS_PER_CUTOFF = 4, MIN_PERIOD_CUTOFFS = 3 };

typedef struct {
  int axis[3];             /* the linearization: x = 0, y = 1, z = 2, indexed by FAST, MIDDLE, SLOW */
  int32_t cells[3];        /* indexed by FAST, MIDDLE, SLOW */
  int32_t width[3];        /* of a cell, in units, indexed likewise; even */
  int64_t low[3], high[3]; /* the domain [low, high) in units, indexed likewise; cell 0 starts at 0 */
  int64_t datum_units[3];  /* x, y, z of `datum` in units */
  double datum[3];         /* in metres; on a cell corner along each axis that is not periodic */
  bool periodic[3];        /* indexed by FAST, MIDDLE, SLOW; the period is `high` */
  double stretch[3];       /* x, y, z: the axis's own unit over `unit`; 1 unless it is periodic */
  double unit;             /* metres per unit */
} cell_grid;

/* A grid over [min, max] with a cell corner on `datum`, wrapping from `max` to `min` along each of x, y, z that is
 * `periodic`. In 2D y must be the middle axis, and gets one cell. Refuses, with advice, a domain whose lines could not
 * be counted or indexed, and a period under MIN_PERIOD_CUTOFFS, as the cells around one would not be distinct. */
spume_status grid_make(const double min[3], const double max[3], const double datum[3], double cutoff,
                       const int axis[3], const bool periodic[3], cell_grid *grid);

/* Which of FAST, MIDDLE, SLOW is the axis x, y or z. */
SHARED_INLINE int grid_order_of(const cell_grid *grid, int axis) {
  return (grid->axis[MIDDLE] == axis) * MIDDLE + (grid->axis[SLOW] == axis) * SLOW;
}

/* Conversions along x, y or z. `offset` is in metres from the datum, which keeps UTM coordinates exact. */
int64_t grid_units(const cell_grid *grid, int axis, double offset);
double grid_metres(const cell_grid *grid, int axis, int64_t units);

/* A position along x, y or z, brought into [0, period) if that axis is periodic. */
int64_t grid_wrap(const cell_grid *grid, int axis, int64_t units);

/* Along FAST, MIDDLE or SLOW: the cell of a position in the domain, and where a cell, or one past the last, starts. */
int32_t grid_cell_at(const cell_grid *grid, int order, int64_t units);
int64_t grid_cell_start(const cell_grid *grid, int order, int64_t cell);

/* The cell (by FAST, MIDDLE, SLOW) of a position (x, y, z), once wrapped; false if that is outside the domain. */
bool grid_locate(const cell_grid *grid, const int64_t position[3], int32_t cell[3]);

/* Lines are numbered slow * cells[MIDDLE] + middle. */
int64_t grid_line_count(const cell_grid *grid);
int64_t grid_line_of(const cell_grid *grid, const int32_t cell[3]);

/* A particle's position in metres, and within the period along a periodic axis. */
void particle_metres(const cell_grid *grid, const particle *item, double position[3]);

/* "fluid particle 1099511627776 at (0.1, 0.2, 0.3) m" */
typedef struct {
  char text[128];
} particle_text;
particle_text particle_describe(const cell_grid *grid, const particle *item);

/* "zyx": the fastest axis first. */
typedef struct {
  char text[4];
} axes_text;
axes_text grid_linearization(const cell_grid *grid);

/* A line that a rank stores. Its cells are number * cells[FAST] onwards, where `number` is its place on the rank. */
enum { LINE_RUNS = 9, OWN_RUN = 4 };
#define NO_LINE UINT32_MAX
typedef struct {
  int32_t middle, slow;
  uint32_t around[LINE_RUNS]; /* numbers of the lines at (middle + r % 3 - 1, slow + r / 3 - 1), wrapped, or NO_LINE */
} grid_line;
