/* A CSV file that grows by whole rows: a row is built in memory and written with one call. */
#pragma once

#include "io/folder/directory.h"

/* A file's length, and a hash of its bytes up to there. */
typedef struct {
  uint64_t bytes, hash;
} csv_mark;

typedef struct {
  const directory *place; /* NULL while closed */
  const char *name;
  int descriptor;
  csv_mark end; /* of the whole rows on disk */
  char *row;
  size_t row_length, row_capacity;
} csv_file;

/* `place` and `name` must outlive the file. */
spume_status csv_create(const directory *place, const char *name, csv_file *file);

/* Opens a file that must still begin as it did at `mark`, and changes nothing. csv_rewind() to it comes next. */
spume_status csv_reopen(const directory *place, const char *name, csv_mark mark, csv_file *file);

/* Adds the cell NAME followed by SUFFIX, quoted where needed, in a form that a spreadsheet will not run. */
void csv_add_heading(csv_file *file, const char *name, const char *suffix);
void csv_add_numbers(csv_file *file, const double *values, size_t count, int digits);

/* Writes the row, which has at least one cell. After a failure, csv_rewind() removes what was written of it. */
spume_status csv_end_row(csv_file *file);

/* Goes back to when `file->end` was `mark`. Returns 0 or an errno value. */
int csv_rewind(csv_file *file, csv_mark mark);

/* Harmless if it is closed. Returns 0 or an errno value. */
int csv_close(csv_file *file);
