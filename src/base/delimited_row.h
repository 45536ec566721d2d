/* The lines of delimited text, and their cells. */
#pragma once

#include "base/cell.h"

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
