#include "case/sections/table_key.h"

#include <math.h>

static double shift_of(const table_key *use) { return isnan(use->time_shift) ? 0 : use->time_shift; }

double table_key_shift_to_start(const table_key *use, const numeric_table *table) {
  return shift_of(use) - table->values[0] + 0.0;
}

/* Each table's dates count from its own first row, so two of them could be out of step. */
static spume_status check_date(const table_key *use, double first_date) {
  if (isnan(first_date)) return SPUME_OK;
  simulation_case *setup = use->setup;
  const double start_date = first_date - shift_of(use) - use->start;
  if (!setup->has_start_date) setup->has_start_date = true, setup->start_date = start_date;
  if (!isnan(use->time_shift) || fabs(start_date - setup->start_date) < 1e-6) return SPUME_OK;
  return REFUSE_TABLE(
      "its first date is not that of the case's other table. Add time_shift = %.12g; beside this key to "
      "keep their dates in step, or time_shift = 0; to start both with the run",
      start_date - setup->start_date);
}

/* A warning, since a short trial of a longer run may well end before its record starts. */
static void warn_if_outside(const table_key *use, const numeric_table *table) {
  const double first = table->values[0], last = table->values[(table->rows - 1) * table->columns];
  const bool is_late = first > 0 && use->start + first >= use->setup->end_time;
  if (table->rows == 1 || !(is_late || last <= 0)) return;
  /* A spreadsheet's dates are days from 1900, and these are the years 1955 to 2064. */
  const bool may_be_dates = isnan(use->time_shift) && first > 20000 && last < 60000;
  setting_warn(
      use->group, use->key,
      "%.1000s: this record runs from %.15g to %.15g s, outside the run's 0 to %.15g s, so only its %s row counts. "
      "Set time_shift = %.15g; beside this key to move its first row to the start%s",
      use->path, use->start + first, use->start + last, use->setup->end_time, is_late ? "first" : "last",
      table_key_shift_to_start(use, table),
      may_be_dates ? ". If its times are a spreadsheet's dates, first head them \"time (d)\"" : "");
}

static bool is_converted(const table_key *use, const table_file *file) {
  const heading_parts time = heading_read(delimited_heading(&file->reader, file->time), QUANTITY_TIME);
  bool converts = file->time != file->reader.preamble.first || !unit_equal(time.size, UNIT_SI);
  for (const delimited_column *column = use->columns; column < use->columns + use->count; column++)
    converts |= !column->is_scaled && column->stated.verdict == UNIT_FITS && !unit_equal(column->stated.size, UNIT_SI);
  return converts;
}

static spume_status read_file(table_key *use, column_chooser *choose, const void *context, table_file *file,
                              numeric_table *table) {
  if (table_file_open(use->path, use->layout, file) == SPUME_OK) {
    TRY(choose(use, file, context));
    if (table_file_take(file, shift_of(use), use->columns, use->count, table) == SPUME_OK)
      return check_date(use, file->first_date);
  }
  return setting_fail(use->group, use->key, "%s", status_message());
}

spume_status table_key_read(table_key *use, column_chooser *choose, const void *context, numeric_table *table) {
  table_file file;
  const spume_status status = read_file(use, choose, context, &file, table);
  if (status == SPUME_OK) use->setup->converts_table |= is_converted(use, &file);
  table_file_close(&file);
  if (status == SPUME_OK) warn_if_outside(use, table);
  return status;
}

spume_status table_key_check_range(const table_key *use, const numeric_table *table, const key_spec *number) {
  for (const double *row = table->values; row < table->values + table->rows * table->columns; row += table->columns)
    for (size_t column = 1; column < table->columns; column++)
      if (!schema_in_range(number, row[column]))
        return REFUSE_TABLE("%g at the time %g is out of range. Give values from %g to %g (%s)", row[column], row[0],
                            number->min, number->max, number->help);
  return SPUME_OK;
}

void warn_of_scale(const config_setting_t *group, const char *key, double scale, const double *units, size_t count) {
  bool is_foreign = false;
  double other = 0;
  for (const double *unit = units; unit < units + count; unit++) {
    is_foreign |= *unit != 0 && *unit != 1;
    if (*unit != 0 && fabs(fabs(scale) / *unit - 1) > 1e-3) other = *unit;
  }
  if (is_foreign && other != 0)
    setting_warn(group, key,
                 "this takes the place of the unit that the file states, so a 1 there counts as %.9g, not %.9g. Remove "
                 "this key to go by the file, or give the product of the two to enlarge its values",
                 scale, other);
}
