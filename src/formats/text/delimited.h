/* The one reader of delimited text, for tables over time and xyz files alike. docs/file-formats.md has its rules.
 * tools/spume_tools/sheet.py follows them too, and the files of tests/delimited/ hold both to that. */
#pragma once

#include "formats/input_file.h"
#include "formats/text/heading.h"
#include "formats/text/layout.h"
#include "formats/text/preamble.h"

#include <stdint.h>

/* Stands for a column that the file lacks, and reads as 0. */
#define NO_COLUMN SIZE_MAX

typedef struct {
  const char *origin; /* names the text in messages */
  text_span text;
  delimited_layout layout;
  delimited_preamble preamble;
  text_line line; /* of `row` */
  text_row row;
  size_t rows;    /* so far, with this one */
  unsigned marks; /* of the numbers read */
  bool has_ended;
  uint64_t unit_columns; /* a bit for each column in which a unit may stand by itself */
} delimited_reader;

/* A column that is read. The caller sets the first four fields, and zeroes the rest. */
typedef struct {
  size_t index;
  quantity quantity;
  bool is_scaled;        /* by the case, which then takes the place of any unit */
  const char *scale_key; /* by which the case could do that; NULL if there is none */
  heading_parts stated;  /* by the heading, or else the fields */
  bool has_unit_in_fields;
  bool has_bare_number;         /* other than 0 */
  bool has_point, has_hundreds; /* numbers such as 1.250, and such as 950 */
} delimited_column;

/* Leaves the reader on the first row. The file must outlive it, and `layout` may be NULL. Close it whether or not
 * this succeeds. */
spume_status delimited_open(input_file *file, const delimited_layout *layout, header_test *is_header,
                            delimited_reader *reader);
void delimited_close(delimited_reader *reader);

/* Moves to the next row, or sets `has_ended`. */
spume_status delimited_next(delimited_reader *reader);

/* Empty if the column has none. */
text_span delimited_heading(const delimited_reader *reader, size_t column);

/* Whether the column holds numbers, to judge by one early row. */
bool delimited_is_numeric(const delimited_reader *reader, size_t column);

typedef struct {
  char text[600];
} column_list;

/* For messages: `column 1 is "t", 2 is "Q"`. Numbers count from the first column that is in use. */
column_list delimited_list_columns(const delimited_reader *reader);

/* Ends a message about the headings. A run that is resumed cannot have its file changed. */
#define HEADER_ADVICE ". To keep the file as it is, give the columns' headings in the key header"

/* Fails with "FILE:LINE: ..." and SPUME_BAD_INPUT. For a line at the top, it adds the key that would settle it. */
spume_status delimited_fail(const delimited_reader *reader, const text_line *line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the unit from the column's heading, or refuses it. */
spume_status delimited_start_column(const delimited_reader *reader, delimited_column *column);

/* The row's number in that column, in SI units or degrees unless the column is scaled. */
spume_status delimited_number(delimited_reader *reader, delimited_column *column, double *value);

/* After the last row: refuses what only the whole text shows to be ambiguous. */
spume_status delimited_finish(const delimited_reader *reader, const delimited_column *columns, size_t count);

/* After the last row: refuses a text that has not as many rows as a number alone above them declares. */
spume_status delimited_check_count(const delimited_reader *reader);
