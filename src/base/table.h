/* A time series, interpolated linearly. formats/text/table_file.h reads one. */
#pragma once

#include "base/status.h"

enum { MAX_TABLE_BYTES = 64 << 20, MAX_TABLE_ROWS = 1000000 };

/* Column 0 is the time, which rises. A zeroed table has no rows, and can be released. */
typedef struct {
  size_t rows, columns; /* at least 1 and 2 */
  double *values;       /* row by row */
  double *integrals;    /* of each value over time, from the first row */
} numeric_table;

/* Makes the integrals, once the values are in. */
void table_integrate(numeric_table *table);
void table_release(numeric_table *table);

/* Linear between rows, and constant before the first and after the last. */
double table_at(const numeric_table *table, size_t column, double time);

/* The exact integral of table_at() from 0 to `time`. */
double table_integral(const numeric_table *table, size_t column, double time);
