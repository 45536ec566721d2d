#include "base/table.h"

#include "base/heap.h"

#include <stdlib.h>

void table_release(numeric_table *table) {
  free(table->values);
  free(table->integrals);
  *table = (numeric_table){0};
}

void table_integrate(numeric_table *table) {
  const size_t columns = table->columns;
  table->integrals = heap_allocate(table->rows * columns, sizeof(double));
  for (size_t row = 1; row < table->rows; row++) {
    const double *now = &table->values[row * columns], *before = now - columns;
    double *sums = &table->integrals[row * columns];
    for (size_t column = 0; column < columns; column++)
      sums[column] = (sums - columns)[column] + (before[column] + now[column]) / 2 * (*now - *before);
  }
}

/* The last row at or before `time`, or else the first. */
static size_t row_at(const numeric_table *table, double time) {
  size_t low = 0, high = table->rows;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    *(table->values[middle * table->columns] <= time ? &low : &high) = middle;
  }
  return low;
}

double table_at(const numeric_table *table, size_t column, double time) {
  const size_t index = row_at(table, time);
  const double *row = &table->values[index * table->columns], *next = row + table->columns;
  if (time <= row[0] || index + 1 == table->rows) return row[column];
  return row[column] + (next[column] - row[column]) * ((time - row[0]) / (next[0] - row[0]));
}

static double integral_from_first_row(const numeric_table *table, size_t column, double time) {
  const size_t start = row_at(table, time) * table->columns;
  const double mean = (table->values[start + column] + table_at(table, column, time)) / 2;
  return table->integrals[start + column] + mean * (time - table->values[start]);
}

double table_integral(const numeric_table *table, size_t column, double time) {
  return integral_from_first_row(table, column, time) - integral_from_first_row(table, column, 0);
}
