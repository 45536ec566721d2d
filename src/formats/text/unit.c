#include "formats/text/unit.h"

#include "base/heap.h"

#include <math.h>

enum {
  LENGTH = QUANTITY_LENGTH,
  TIME = QUANTITY_TIME,
  VOLUME = 3 * LENGTH,
  FORCE = QUANTITY_FORCE,
  PRESSURE = QUANTITY_PRESSURE,
  NO_SIZE = 1 << 24, /* a unit with no one size in SI */
  MAX_FACTORS = 4
};

typedef struct {
  const char *names;
  int dimension;
  unit_size size;
} unit_row;

/* Letter case matters only in these. */
static const unit_row CASED[] = {{"ML", VOLUME, {1e3, 1}},
                                 {"Ml", VOLUME, {1e3, 1}},
                                 {"Mm", LENGTH, {1e6, 1}},
                                 {"mN", FORCE, {1, 1e3}},
                                 {"mPa", PRESSURE, {1, 1e3}}};

static const unit_row UNITS[] = {
    {"s sec secs second seconds", TIME, {1, 1}},
    {"ms msec millisecond milliseconds", TIME, {1, 1e3}},
    {"us usec microsecond microseconds", TIME, {1, 1e6}},
    {"min mins minute minutes minuten minutos", TIME, {60, 1}},
    {"h hr hrs hour hours stunden heures horas", TIME, {3600, 1}},
    {"d day days", TIME, {86400, 1}},
    {"m metre metres meter meters", LENGTH, {1, 1}},
    {"dm", LENGTH, {1, 10}},
    {"cm centimetre centimetres centimeter centimeters", LENGTH, {1, 100}},
    {"mm millimetre millimetres millimeter millimeters", LENGTH, {1, 1e3}},
    {"um micron microns", LENGTH, {1, 1e6}},
    {"km kilometre kilometres kilometer kilometers", LENGTH, {1e3, 1}},
    {"ft foot feet", LENGTH, {3048, 1e4}},
    {"in inch inches", LENGTH, {254, 1e4}},
    {"yd yard yards", LENGTH, {9144, 1e4}},
    {"l lit ltr litre litres liter liters", VOLUME, {1, 1e3}},
    {"ml", VOLUME, {1, 1e6}},
    {"cms cumec cumecs", QUANTITY_DISCHARGE, {1, 1}},
    {"cfs cusec cusecs", QUANTITY_DISCHARGE, {28316846592, 1e12}},
    {"lps", QUANTITY_DISCHARGE, {1, 1e3}},
    {"lpm", QUANTITY_DISCHARGE, {1, 6e4}},
    {"lph", QUANTITY_DISCHARGE, {1, 3.6e6}},
    {"cmh", QUANTITY_DISCHARGE, {1, 3600}},
    {"mld", QUANTITY_DISCHARGE, {1e3, 86400}},
    {"cfm", QUANTITY_DISCHARGE, {28316846592, 6e13}},
    {"kcfs", QUANTITY_DISCHARGE, {28316846592, 1e9}},
    {"mps", QUANTITY_SPEED, {1, 1}},
    {"fps", QUANTITY_SPEED, {3048, 1e4}},
    {"kph kmh", QUANTITY_SPEED, {1e3, 3600}},
    {"mph", QUANTITY_SPEED, {44704, 1e5}},
    {"kt kts knot knots", QUANTITY_SPEED, {1852, 3600}},
    {"g", QUANTITY_ACCELERATION, {980665, 1e5}},
    {"deg degs degree degrees", QUANTITY_ANGLE, {1, 1}},
    {"rad rads radian radians", QUANTITY_ANGLE, {180, M_PI}},
    {"mrad", QUANTITY_ANGLE, {180, 1e3 * M_PI}},
    {"pa pascal pascals", PRESSURE, {1, 1}},
    {"hpa mbar", PRESSURE, {100, 1}},
    {"kpa", PRESSURE, {1e3, 1}},
    {"dbar", PRESSURE, {1e4, 1}},
    {"bar barg", PRESSURE, {1e5, 1}},
    {"mpa", PRESSURE, {1e6, 1}},
    {"atm", PRESSURE, {101325, 1}},
    {"psi psig", PRESSURE, {6894.757293168362, 1}},
    {"mwc", PRESSURE, {980665, 100}},
    {"cmwc", PRESSURE, {980665, 1e4}},
    {"mmwc", PRESSURE, {980665, 1e5}},
    {"n", FORCE, {1, 1}},
    {"kn", FORCE, {1e3, 1}},
    {"mn", FORCE, {1e6, 1}},
    {"j nm", FORCE + LENGTH, {1, 1}},
    {"kj knm", FORCE + LENGTH, {1e3, 1}},
    {"W", FORCE + QUANTITY_SPEED, {1, 1}},
    {"kW", FORCE + QUANTITY_SPEED, {1e3, 1}},
    {"MW", FORCE + QUANTITY_SPEED, {1e6, 1}},
    {"kg", QUANTITY_MASS, {1, 1}},
    {"v mv volt volts ma counts px pixels percent hz rpm gal gallons gpm mgd week weeks month months yr year years",
     NO_SIZE,
     {1, 1}}};

/* After a length, these say what it is measured from. */
static const char DATUMS[] = "above aod od odn cd acd asl msl amsl lat nap taw ahd ngf nn nhn navd ngvd mllw swl datum "
                             "mwl mlw mhw mlws mhws chart rel relative";

/* Those that some table or series holds. Any other product, such as the "min Pa" of "p_min_Pa", is no unit. */
static const int DIMENSIONS[] = {LENGTH,
                                 2 * LENGTH,
                                 VOLUME,
                                 TIME,
                                 QUANTITY_MASS,
                                 QUANTITY_MASS - LENGTH,
                                 QUANTITY_ANGLE,
                                 QUANTITY_ANGLE - TIME,
                                 QUANTITY_SPEED,
                                 QUANTITY_ACCELERATION,
                                 FORCE - LENGTH,
                                 FORCE,
                                 FORCE + LENGTH,
                                 PRESSURE,
                                 QUANTITY_DISCHARGE,
                                 QUANTITY_DISCHARGE_2D,
                                 NO_SIZE};

/* A byte by itself is from a Western code page. */
static const char *const SPELLINGS[][2] = {
    {"\u00B9", "1"}, {"\u00B2", "2"}, {"\u00B3", "3"},    {"\u207B", "-"}, {"\u2212", "-"},    {"\u2013", "-"},
    {"\u00B5", "u"}, {"\u03BC", "u"}, {"\u00B0", " deg"}, {"\u00B7", " "}, {"\u00BA", " deg"}, {"\u22C5", " "},
    {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "},    {"\u2113", "l"}, {"\uFF08", "("},    {"\uFF09", ")"},
    {"\uFF3B", "["}, {"\uFF3D", "]"}, {"\uFF0F", "/"},    {"\u3010", "["}, {"\u3011", "]"},    {"\xB2", "2"},
    {"\xB3", "3"},   {"\xB5", "u"},   {"\xB0", " deg"},   {"\xB7", " "},   {"\xA0", " "}};

plain_text text_plain(text_span text) {
  plain_text plain = {""};
  enum { LONGEST = 150 };
  if (span_length(text) > LONGEST) text.start = text.end - LONGEST;
  size_t used = 0;
  for (bool is_in_character = false; text.start < text.end && used + 5 < sizeof plain.text;) {
    const unsigned char byte = (unsigned char)*text.start;
    size_t found = byte < 0x80 || (is_in_character && byte < 0xC0) ? COUNT_OF(SPELLINGS) : 0;
    while (found < COUNT_OF(SPELLINGS) && !span_starts(text, SPELLINGS[found][0])) found++;
    if (found < COUNT_OF(SPELLINGS)) {
      used = (size_t)(stpcpy(plain.text + used, SPELLINGS[found][1]) - plain.text);
      text.start += strlen(SPELLINGS[found][0]);
    } else {
      plain.text[used++] = !byte || char_is_blank(*text.start) ? ' ' : *text.start;
      text.start++;
    }
    is_in_character = found == COUNT_OF(SPELLINGS) && byte >= 0x80;
  }
  return plain;
}

static const unit_row *find_symbol(text_span name) {
  for (const unit_row *row = CASED; row < CASED + COUNT_OF(CASED); row++)
    if (span_length(name) == strlen(row->names) && memcmp(name.start, row->names, span_length(name)) == 0) return row;
  for (const unit_row *row = UNITS; row < UNITS + COUNT_OF(UNITS); row++)
    if (span_is_in(name, row->names)) return row;
  return NULL;
}

typedef struct {
  int dimension, factors;
  unit_size size;
  bool divides;
} unit_product;

/* No quantity is multiplied by a time, so the s of "m3 s" and "m_s" divides. */
static bool multiply(unit_product *product, const unit_row *row, int power) {
  if (!row || power == 0 || ++product->factors > MAX_FACTORS) return false;
  product->divides |= row->dimension == TIME && product->factors > 1 && power > 0;
  if (product->divides) power = -power;
  product->dimension += power * row->dimension;
  for (; power > 0; power--) product->size.times *= row->size.times, product->size.over *= row->size.over;
  for (; power < 0; power++) product->size.times *= row->size.over, product->size.over *= row->size.times;
  return true;
}

/* Steps over a power such as 3, ^-1, **2 or ^{-1}; 0 if no unit has it. */
static int read_power(const char **text) {
  const char *at = *text + strspn(*text, "^*{($");
  const int sign = *at == '-' ? -1 : 1;
  at += sign < 0;
  if (!char_is_digit(*at)) return 1;
  *text = at + 1;
  if (*at == '1' && sign > 0) return 0; /* "g1" and "h1" are numbered columns */
  return *at <= '3' ? sign * (*at - '0') : 0;
}

/* With `splits`, a symbol that ends in s is read as the "ms" of "ms-1" is. The dimension is 0 for a fault. */
static unit_product read_product(const char *text, bool splits) {
  static const char *const PUNCTUATION = " _.*-+(){}$";
  unit_product product = {.size = UNIT_SI};
  int prefix = 1;
  for (const char *at = text; *(at += strspn(at, PUNCTUATION));) {
    text_span name = {at, at + (*at == '/')};
    while (*at != '/' && char_is_letter(*name.end)) name.end++;
    at = name.end;
    if (span_is_in(name, "/ per")) {
      product.divides = true;
    } else if (span_is_in(name, "cubic cu")) {
      prefix = 3;
    } else if (span_is_in(name, product.dimension == LENGTH ? DATUMS
                                : product.dimension == TIME ? "since after from"
                                                            : "width")) {
      break;
    } else if (name.start == text && span_starts(name, "m") && span_is_in((text_span){text + 1, at}, DATUMS)) {
      return (unit_product){.dimension = LENGTH, .size = UNIT_SI};
    } else {
      if (splits && span_length(name) > 1 && (at[-1] | ' ') == 's' && find_symbol((text_span){name.start, at - 1})) {
        if (!multiply(&product, find_symbol((text_span){name.start, at - 1}), 1)) return (unit_product){0};
        name.start = at - 1;
      }
      if (!multiply(&product, find_symbol(name), prefix * read_power(&at))) return (unit_product){0};
      prefix = 1;
    }
  }
  return product;
}

unit_reading unit_read(text_span text, quantity wanted) {
  if (span_length(text) > 40) return (unit_reading){UNIT_UNKNOWN, UNIT_SI};
  plain_text plain = text_plain(text);
  char *water = strcasestr(plain.text, "h2o");
  if (water) { /* "m H2O" becomes "mwc" */
    char *separator = water > plain.text && char_is_in(water[-1], " _") ? water - 1 : water;
    memmove(separator + 2, water + 3, strlen(water + 3) + 1);
    separator[0] = 'w', separator[1] = 'c';
  }
  unit_verdict verdict = UNIT_UNKNOWN;
  for (int splits = 0; splits < 2; splits++) {
    const unit_product product = read_product(plain.text, splits);
    if (product.dimension == wanted || (product.dimension == QUANTITY_DISCHARGE && wanted == QUANTITY_DISCHARGE_2D))
      return (unit_reading){UNIT_FITS, product.size};
    for (size_t index = 0; index < COUNT_OF(DIMENSIONS) && !splits; index++)
      if (product.dimension == DIMENSIONS[index]) verdict = UNIT_UNSUITABLE;
  }
  return (unit_reading){verdict, UNIT_SI};
}

bool unit_equal(unit_size one, unit_size other) {
  return fabs(unit_convert(one, 1) / unit_convert(other, 1) - 1) < 1e-12;
}

quantity_words quantity_describe(quantity wanted) {
  switch (wanted) {
  case QUANTITY_TIME: return (quantity_words){"a time", "s", "s, ms, min, h or d"};
  case QUANTITY_LENGTH: return (quantity_words){"a length", "m", "m, cm, mm, km, ft or in"};
  case QUANTITY_ANGLE: return (quantity_words){"an angle", "deg", "deg or rad"};
  case QUANTITY_SPEED: return (quantity_words){"a speed", "m/s", "m/s, cm/s, mm/s, ft/s or knots"};
  case QUANTITY_ACCELERATION: return (quantity_words){"an acceleration", "m/s2", "m/s2, cm/s2, ft/s2 or g"};
  case QUANTITY_DISCHARGE: return (quantity_words){"a discharge in 3D", "m3/s", "m3/s, m3/h, l/s, l/min or cfs"};
  case QUANTITY_DISCHARGE_2D: return (quantity_words){"a discharge", "m2/s", "m2/s, m3/s, l/s, l/min or cfs"};
  default: return (quantity_words){"a pressure", "Pa", "Pa, kPa, mbar, bar, psi or mH2O"};
  }
}
