/* The lines of delimited text, their fields (the cells of a spreadsheet), and what a field holds. */
#pragma once

#include "formats/text/span.h"

/* How a number's decimals were marked. An ambiguous mark, as in 1,000 and 1.000, could also group thousands. */
enum { MARK_POINT = 1, MARK_AMBIGUOUS_POINT = 2, MARK_COMMA = 4, MARK_AMBIGUOUS_COMMA = 8 };

typedef struct {
  double value; /* finite */
  unsigned mark;
  text_span unit; /* whatever follows the number; usually empty */
} csv_number;

bool csv_read_number(text_span field, csv_number *number);

typedef enum {
  CSV_EMPTY,
  CSV_TEXT,
  CSV_MALFORMED, /* starts as a number does, or stands for a missing one, as NaN and #N/A do */
  CSV_TIMESTAMP, /* a date or a time of day, in any form */
  CSV_NUMBER,    /* with a known unit, or none */
} csv_kind;

csv_kind csv_kind_of(text_span field);

typedef struct {
  bool has_date;
  double whole, fraction; /* seconds from 1970, or else from 0:00:00 */
} csv_timestamp;

/* Takes 10:30:05.5 and 2024-03-01 10:30:05, with a T, a zone or no seconds too. Without a date, the second part of
 * 10:30 is `last_part` seconds long; with 0 there, that form is not taken. */
bool csv_read_timestamp(text_span field, double last_part, csv_timestamp *timestamp);

enum { MAX_COLUMNS = 64 };

typedef struct {
  text_span rest;             /* of the text, after this line */
  size_t number, next_number; /* start with 0 and 1 */
  text_span text;             /* without a comment at its end */
  bool is_comment;            /* the line starts with #, % or //, and `text` is what follows */
} text_line;

/* Moves on to the next line that has more than blanks and separators, and is no rule of dashes. False at the end. */
bool line_next(text_line *line);

/* Steps over the next line, whatever it holds. */
void line_skip(text_line *line);

typedef struct {
  size_t first, count; /* the first field that is not empty, and 1 past the last, which may be more than are kept */
  text_span fields[MAX_COLUMNS];
} text_row;

/* Fields lose their blanks and quotes. The separator ' ' is any run of blanks. */
void row_split(text_span line, char separator, text_row *row);

static inline size_t row_kept(const text_row *row) { return row->count < MAX_COLUMNS ? row->count : MAX_COLUMNS; }

/* Empty past the last. */
static inline text_span row_field(const text_row *row, size_t column) {
  return column < row_kept(row) ? row->fields[column] : span_of("");
}

/* How many of the fields are of a kind from `min` to `max`. */
size_t row_count(const text_row *row, csv_kind min, csv_kind max);

/* The ways in which blanks may separate headings that have several words themselves. */
typedef enum {
  BREAK_BEFORE_NAMES,   /* time (s) level in cm */
  BREAK_AT_WIDE_GAPS,   /* two blanks or a tab */
  BREAK_AFTER_BRACKETS, /* time (s) water level (m) */
  BREAK_AFTER_UNITS,    /* time s water level m */
  BREAK_EVERY_WORD,     /* s (mm) */
  BREAK_AFTER_FIRST,    /* time water level */
  BREAK_COUNT
} heading_break;

void row_split_headings(text_span line, heading_break rule, text_row *row);
