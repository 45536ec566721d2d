/* A table's column as a path whose velocity and acceleration can be used, however its numbers were rounded. The rows
 * are joined by lines, and averaged over spans of time that become the knots of a cubic spline. */
#pragma once

#include "base/table.h"
#include "motion/signal.h"

/* At a `time` from 0, where it has the table's own value. `span` is above 0. */
motion_signal spline_at(const numeric_table *table, size_t column, double span, double time);

/* A span that is long, but keeps the path within 1% of the column's range, and about `tolerance`, of every row. */
double spline_knot_spacing(const numeric_table *table, size_t column, double tolerance);

/* By sampling, so good to a small share of the range. */
signal_range spline_range(const numeric_table *table, size_t column, double span);
