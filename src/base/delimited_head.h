/* The top of a delimited text: its separator, its headings, and where its rows start. */
#pragma once

#include "base/delimited_row.h"
#include "base/status.h"

enum { MAX_TITLE_LINES = 1000 };

/* Whether the cells name the columns that a format cannot do without, and so are surely its header. */
typedef bool header_test(const text_row *row);

typedef struct {
  char separator;
  size_t first, width; /* the first column that is in use, and 1 past the last */
  text_row sample;     /* an early row that shows which columns hold numbers */
  size_t sample_line;
  text_line header, units, rows; /* the first two have the number 0 if they are absent */
  bool is_header_sure;
  char *headings[MAX_COLUMNS]; /* with any row of units added in brackets. All are NULL if there is neither */
  text_line count;             /* the last line above the rows that is one whole number */
} delimited_head;

/* Reads on from the line `top`. Release the head whether or not this succeeds. */
spume_status delimited_head_read(const char *origin, text_line top, header_test *is_header, delimited_head *head);
void delimited_head_release(delimited_head *head);

/* Takes the headings from `header`. The file's own become titles. */
void delimited_head_replace(delimited_head *head, const char *header);

/* Whether the line holds units alone. */
bool line_is_all_units(const text_line *line);
