#include "motion/spline.h"

#include <stdbool.h>

enum { MAX_TRIALS = 150, MAX_SAMPLES = 100000 };

static const double *row_of(const numeric_table *table, size_t row) { return &table->values[row * table->columns]; }

static double last_time(const numeric_table *table) { return fmax(row_of(table, table->rows - 1)[0], 0); }

/* After this time the spline is constant. */
static double spline_end(const numeric_table *table, double knot_spacing) {
  return last_time(table) + 3.5 * knot_spacing;
}

/* Of the change since time 0. Before then the table is mirrored through its start, so the spline starts there. */
static double integral_to(const numeric_table *table, size_t column, double first, double time) {
  return table_integral(table, column, fabs(time)) - first * fabs(time);
}

motion_signal spline_at(const numeric_table *table, size_t column, double knot_spacing, double time) {
  if (time >= spline_end(table, knot_spacing)) return (motion_signal){.value = row_of(table, table->rows - 1)[column]};
  const double first = table_at(table, column, 0), knot = floor(time / knot_spacing), u = time / knot_spacing - knot;
  double integrals[7], means[6], c[4];
  for (int k = 0; k < 7; k++) integrals[k] = integral_to(table, column, first, (knot + k - 2.5) * knot_spacing);
  for (int k = 0; k < 6; k++) means[k] = (integrals[k + 1] - integrals[k]) / knot_spacing;
  /* Restores the amplitude that the mean and the spline lose, to second order. */
  for (int k = 0; k < 4; k++) c[k] = means[k + 1] - 5.0 / 24 * (means[k] - 2 * means[k + 1] + means[k + 2]);
  const double slope = (c[2] - c[0]) / 2, bend = c[0] - 2 * c[1] + c[2], jerk = c[1] - 2 * c[2] + c[3] - bend;
  return (motion_signal){first + c[1] + bend / 6 + u * (slope + u * (bend / 2 + u * jerk / 6)),
                         (slope + u * (bend + u * jerk / 2)) / knot_spacing,
                         (bend + u * jerk) / (knot_spacing * knot_spacing)};
}

static signal_range range_of_rows(const numeric_table *table, size_t column) {
  const double first = table_at(table, column, 0);
  signal_range range = {first, first, 0};
  for (size_t row = 0; row < table->rows; row++) {
    if (row_of(table, row)[0] < 0) continue;
    range.min = fmin(range.min, row_of(table, row)[column]);
    range.max = fmax(range.max, row_of(table, row)[column]);
  }
  return range;
}

/* Starts at `*missed`, and leaves there the row that is missed, as the next spacing is likely to miss it too. */
static bool follows_rows(const numeric_table *table, size_t column, double knot_spacing, double tolerance,
                         size_t *missed) {
  for (size_t done = 0; done < table->rows; done++, *missed = (*missed + 1) % table->rows) {
    const double *row = row_of(table, *missed);
    if (row[0] >= 0 && fabs(spline_at(table, column, knot_spacing, row[0]).value - row[column]) > tolerance)
      return false;
  }
  return true;
}

/* The search allows twice the error, so that rounding does not end it. Halving then halves the error at a corner, and
 * leaves a sixteenth of that on a curve. */
double spline_knot_spacing(const numeric_table *table, size_t column, double tolerance) {
  const signal_range range = range_of_rows(table, column);
  if (range.min == range.max) return INFINITY;
  tolerance = 2 * fmin(tolerance, 0.01 * (range.max - range.min));
  double knot_spacing = last_time(table) / 8;
  size_t missed = 0;
  for (int k = 0; k < MAX_TRIALS && !follows_rows(table, column, knot_spacing, tolerance, &missed); k++)
    knot_spacing *= 0.9;
  return knot_spacing / 2;
}

signal_range spline_range(const numeric_table *table, size_t column, double knot_spacing) {
  signal_range range = range_of_rows(table, column);
  const double end = spline_end(table, knot_spacing), step = fmax(knot_spacing / 2, end / MAX_SAMPLES);
  for (int sample = 0; sample * step < end; sample++) {
    const motion_signal at = spline_at(table, column, knot_spacing, sample * step);
    range = (signal_range){fmin(range.min, at.value), fmax(range.max, at.value), fmax(range.rate, fabs(at.rate))};
  }
  return range;
}
