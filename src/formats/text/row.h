/* The lines of delimited text, their fields (the cells of a spreadsheet), and what a field holds. */
#pragma once

#include "formats/text/span.h"

/* How a number's decimals were marked. A doubtful mark, as in 1,000 and 1.000, could also group thousands. */
enum { MARK_POINT = 1, MARK_DOUBTFUL_POINT = 2, MARK_COMMA = 4, MARK_DOUBTFUL_COMMA = 8 };

typedef struct {
  double value; /* finite */
  unsigned mark;
  text_span unit; /* whatever follows the number; usually empty */
} cell_number;

bool cell_read_number(text_span cell, cell_number *number);

typedef enum {
  CELL_EMPTY,
  CELL_TEXT,
  CELL_DAMAGED, /* starts as a number does, or stands for a missing one, as NaN and #N/A do */
  CELL_CLOCK,   /* a date or a time of day, in any form */
  CELL_NUMBER,  /* with a known unit, or none */
} cell_kind;

cell_kind cell_kind_of(text_span cell);

/* Whether the text starts with what a spreadsheet writes for a missing value, which must not pass for a comment. */
bool cell_is_error(text_span text);

typedef struct {
  bool has_date;
  double whole, fraction; /* seconds from 1970, or else from 0:00:00 */
} cell_clock;

/* Takes 10:30:05.5 and 2024-03-01 10:30:05, with a T, a zone or no seconds too. Without a date, the second part of
 * 10:30 is `last_part` seconds long; with 0 there, that form is not taken. */
bool cell_read_clock(text_span cell, double last_part, cell_clock *clock);

enum { MAX_COLUMNS = 64 };

typedef struct {
  text_span rest; /* of the text, after this line */
  size_t number, next_number;
  text_span text;  /* without a comment at its end */
  bool is_comment; /* the line starts with #, % or //, and `text` is what follows */
} text_line;

static inline text_line line_before(text_span text) { return (text_line){.rest = text, .next_number = 1}; }

/* Moves on to the next line that has more than blanks and separators, and is no rule of dashes. False at the end. */
bool line_next(text_line *line);

/* Steps over the next line, whatever it holds. */
void line_skip(text_line *line);

typedef struct {
  size_t first, count; /* the first cell that is not empty, and 1 past the last, which may be more than are kept */
  text_span cells[MAX_COLUMNS];
} text_row;

/* Cells lose their blanks and quotes. The separator ' ' is any run of blanks. */
void row_split(text_span line, char separator, text_row *row);

static inline size_t row_kept(const text_row *row) { return row->count < MAX_COLUMNS ? row->count : MAX_COLUMNS; }

/* Empty past the last. */
static inline text_span row_cell(const text_row *row, size_t column) {
  return column < row_kept(row) ? row->cells[column] : span_of("");
}

/* How many of the cells are of a kind from `least` to `most`. */
size_t row_count(const text_row *row, cell_kind least, cell_kind most);

/* The ways in which blanks may part headings that have several words themselves. */
typedef enum {
  PART_BEFORE_NAMES,   /* time (s) level in cm */
  PART_AT_WIDE_GAPS,   /* two blanks or a tab */
  PART_AFTER_BRACKETS, /* time (s) water level (m) */
  PART_AFTER_UNITS,    /* time s water level m */
  PART_EVERY_WORD,     /* s (mm) */
  PART_AFTER_FIRST,    /* time water level */
  PARTINGS
} heading_parting;

void row_split_headings(text_span line, heading_parting parting, text_row *row);
