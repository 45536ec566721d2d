/* A column's heading, as a name and a unit: "Q (l/s)", "Q/(m3/s)", "time_h" or "level in cm". */
#pragma once

#include "formats/text/unit.h"

typedef struct {
  plain_text name;
  char unit[48]; /* as it is written */
  unit_verdict verdict;
  unit_size size; /* UNIT_SI unless the unit fits */
} heading_parts;

/* Only the quantity tells a unit from the end of a name: "time_min" has one, and "x_min" has none. */
heading_parts heading_read(text_span heading, quantity wanted);

/* Whether the name, less its blanks and punctuation, is one of the `names`, as for span_is_in(). */
bool heading_is(const heading_parts *parts, const char *names);

/* How surely the heading is that of the time. */
enum { TIME_NOT = 0, TIME_HINTED, TIME_BY_UNIT, TIME_IN_NAME, TIME_AS_T, TIME_NAMED };
int heading_time_rank(text_span heading);

/* A unit of the quantity, not SI, that a title states: "Levels in cm", but not "Depth 40 cm". Empty if there is none.
 * With `is_all_units`, any of its words may be that. */
plain_text title_unit(text_span title, quantity wanted, bool is_all_units);
