/* A table over time in delimited text. The caller opens it, chooses columns by their headings, and takes those. */
#pragma once

#include "base/table.h"
#include "formats/input_file.h"
#include "formats/text/delimited.h"

enum { MAX_TAKEN_COLUMNS = 4 };

typedef struct {
  input_file file;
  delimited_reader reader;
  size_t time;       /* its column */
  double first_date; /* once it is taken: in seconds from 1970; NAN if its times are not dates */
} table_file;

/* Close the file whether or not these succeed. `layout` may be NULL. The second takes a table that has only its `file`
 * set. */
spume_status table_file_open(const char *path, const delimited_layout *layout, table_file *file);
spume_status table_file_start(table_file *file, const delimited_layout *layout);
void table_file_close(table_file *file);

/* Whether the column is neither the time, nor text, nor the unheaded row numbers that pandas writes. */
bool table_file_has_values(const table_file *file, size_t column);

/* The column that has this heading, with or without its unit, or this number. */
spume_status table_file_find(const table_file *file, const char *name, quantity wanted, size_t *column);

/* The table gets the times in seconds, plus `shift`, and then these columns. A failure leaves nothing to release. */
spume_status table_file_take(table_file *file, double shift, delimited_column *columns, size_t count,
                             numeric_table *table);
