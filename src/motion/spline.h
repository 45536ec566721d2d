/* A smoothing spline through a table's column, whose velocity and acceleration can be used however the numbers were
 * rounded. The rows are joined by lines, and their mean around each knot gives the coefficients of a cubic B-spline. */
#pragma once

#include "base/table.h"
#include "motion/signal.h"

/* At a `time` from 0, where it has the table's own value. The knot spacing is above 0. */
motion_signal spline_at(const numeric_table *table, size_t column, double knot_spacing, double time);

/* A spacing that is long, but keeps the spline within 1% of the column's range, and about `tolerance`, of every row. */
double spline_knot_spacing(const numeric_table *table, size_t column, double tolerance);

/* By sampling, so good to a small fraction of the range. */
signal_range spline_range(const numeric_table *table, size_t column, double knot_spacing);
