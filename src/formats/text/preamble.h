/* The preamble of a delimited text, which is all above its rows: titles, headings and units. It also gives the
 * separator. */
#pragma once

#include "base/status.h"
#include "formats/text/row.h"

enum { MAX_TITLE_LINES = 1000 };

/* Whether the fields name the columns that a format cannot do without, and so are surely its header. */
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
} delimited_preamble;

/* Reads on from the line `top`. Release the preamble whether or not this succeeds. */
spume_status preamble_read(const char *origin, text_line top, header_test *is_header, delimited_preamble *preamble);
void preamble_release(delimited_preamble *preamble);

/* Takes the headings from `header`. The file's own become titles. */
void preamble_replace_header(delimited_preamble *preamble, const char *header);

/* Whether the line holds units alone. */
bool line_is_all_units(const text_line *line);
