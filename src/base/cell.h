/* What one cell of delimited text holds. */
#pragma once

#include "base/span.h"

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
