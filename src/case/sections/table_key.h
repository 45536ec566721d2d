/* What every key that names a table over time has in common: its messages, its time_shift and its place in the run. */
#pragma once

#include "case/sections/parsed_case.h"
#include "formats/text/table_file.h"

typedef struct {
  simulation_case *setup;
  const config_setting_t *group; /* that holds the key */
  const char *key, *path;
  double time_shift; /* NAN if the case gives none */
  double start;      /* the time of the run at which the table's clock reads 0 */
  const delimited_layout *layout;
  size_t count;
  delimited_column columns[MAX_TAKEN_COLUMNS];
} table_key;

#define REFUSE_TABLE(format, ...) setting_fail(use->group, use->key, "%.1000s: " format, use->path, __VA_ARGS__)

/* Fills the key's `columns` and `count`, or fails with the whole message. */
typedef spume_status column_chooser(table_key *use, const table_file *file, const void *context);

/* Warns of a record that lies outside the run. The caller releases the table, even after a failure. */
spume_status table_key_read(table_key *use, column_chooser *choose, const void *context, numeric_table *table);

/* The time_shift that puts the table's first row at the start. */
double table_key_shift_to_start(const table_key *use, const numeric_table *table);

/* Refuses a value that the key `number` could not have. */
spume_status table_key_check_range(const table_key *use, const numeric_table *table, const key_spec *number);

/* A scale takes the place of the units that a file states, so one that is not their size gets a warning. `units` are
 * `count` sizes, with 0 where none is stated. */
void warn_of_scale(const config_setting_t *group, const char *key, double scale, const double *units, size_t count);
