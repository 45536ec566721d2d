/* Units as engineers write them, such as "l/s", "m^3 s^-1" and "m AOD". tools/spume_tools/units.py is the same in
 * Python, and tests/delimited/headings.txt holds both to one list. */
#pragma once

#include "formats/text/span.h"

/* A digit in base 64 for each dimension, so that a product of units adds them. */
typedef enum {
  QUANTITY_LENGTH = 1,
  QUANTITY_TIME = 1 << 6,
  QUANTITY_MASS = 1 << 12,
  QUANTITY_ANGLE = 1 << 18,
  QUANTITY_SPEED = QUANTITY_LENGTH - QUANTITY_TIME,
  QUANTITY_ACCELERATION = QUANTITY_SPEED - QUANTITY_TIME,
  QUANTITY_FORCE = QUANTITY_MASS + QUANTITY_ACCELERATION,
  QUANTITY_PRESSURE = QUANTITY_FORCE - 2 * QUANTITY_LENGTH,
  QUANTITY_DISCHARGE = 3 * QUANTITY_LENGTH - QUANTITY_TIME,
  QUANTITY_DISCHARGE_2D = QUANTITY_DISCHARGE - QUANTITY_LENGTH, /* per metre of width, which a unit may leave unsaid */
} quantity;

/* In SI units, or degrees. A fraction, so that 20 cm has the same bits as 0.2 m. */
typedef struct {
  double times, over;
} unit_size;

static const unit_size UNIT_SI = {1, 1};

static inline double unit_convert(unit_size size, double value) { return value * size.times / size.over; }
bool unit_equal(unit_size one, unit_size other);

typedef enum {
  UNIT_UNSTATED,
  UNIT_UNKNOWN,
  UNIT_UNSUITABLE, /* that of another quantity */
  UNIT_FITS,
  UNIT_DOUBTFUL, /* in a heading that can be read in two ways */
} unit_verdict;

typedef struct {
  unit_verdict verdict; /* UNIT_UNKNOWN, UNIT_UNSUITABLE or UNIT_FITS */
  unit_size size;       /* UNIT_SI unless it fits */
} unit_reading;

unit_reading unit_read(text_span text, quantity wanted);

static inline bool unit_is_known(text_span text) { return unit_read(text, QUANTITY_TIME).verdict != UNIT_UNKNOWN; }

/* For messages: "a length", "m" and "m, cm, mm, km, ft or in". */
typedef struct {
  const char *noun, *unit, *units;
} quantity_words;

quantity_words quantity_describe(quantity wanted);

enum { PLAIN_TEXT_SIZE = 200 };

typedef struct {
  char text[PLAIN_TEXT_SIZE];
} plain_text;

/* With the ASCII for superscripts, degree signs, full-width brackets and the like. Too long a text keeps its end. */
plain_text text_plain(text_span text);
