#include "base/cell.h"

#include "base/unit.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static const char MINUS[] = "\u2212";

static size_t count_digits(text_span text, size_t from) {
  size_t count = 0;
  while (char_is_digit(span_at(text, from + count))) count++;
  return count;
}

/* With Fortran's D. */
static size_t exponent_length(text_span text, size_t from) {
  if (!char_is_in(span_at(text, from), "eEdD")) return 0;
  const size_t head = 1 + char_is_in(span_at(text, from + 1), "+-"), digits = count_digits(text, from + head);
  return digits ? head + digits : 0;
}

bool cell_read_number(text_span cell, cell_number *number) {
  const bool has_minus = span_at(cell, 0) == MINUS[0] && span_starts(cell, MINUS);
  const bool is_negative = has_minus || span_at(cell, 0) == '-';
  cell.start += has_minus ? strlen(MINUS) : is_negative || span_at(cell, 0) == '+';
  const size_t whole = count_digits(cell, 0), fraction = count_digits(cell, whole + 1);
  const bool has_comma = span_at(cell, whole) == ',' && fraction > 0,
             has_mark = has_comma || span_at(cell, whole) == '.';
  const size_t digits = has_mark ? whole + 1 + fraction : whole, length = digits + exponent_length(cell, digits);
  char text[64];
  if (digits == has_mark || length >= sizeof text) return false;
  memcpy(text, cell.start, length);
  text[length] = '\0';
  if (has_mark) text[whole] = '.';
  if (length > digits) text[digits] = 'e';
  const bool could_group = whole >= 1 && whole <= 3 && *text != '0' && fraction == 3 && length == digits;
  number->mark = has_mark ? (has_comma ? MARK_COMMA : MARK_POINT) << could_group : 0;
  number->value = (is_negative ? -1 : 1) * strtod(text, NULL) + 0.0;
  number->unit = span_skip((text_span){cell.start + length, cell.end}, " ");
  const char next = span_at(number->unit, 0);
  return isfinite(number->value) && (number->unit.start == cell.end || char_is_letter(next) || next & 0x80);
}

/* Such as #REF!, #DIV/0! and #NAME?, or else #N/A, which is #NV, #N/B or #N/D in other languages. */
bool cell_is_error(text_span text) {
  if (span_at(text, 0) != '#') return false;
  text.start++;
  const size_t length = (size_t)(span_skip(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0").start - text.start);
  if (length > 1 && char_is_in(span_at(text, length), "!?")) return true;
  return span_at(text, 0) == 'N' &&
         ((length == 3 && text.start[1] == '/') || (length == 2 && char_is_in(text.start[1], "AV")));
}

/* 10:30, 1.3.2024 or 1 Mar 2024, and whatever follows, short of another cell. */
static bool starts_as_clock(text_span cell) {
  const size_t first = count_digits(cell, 0), second = count_digits(cell, first + 1);
  const char joint = span_at(cell, first);
  if (first == 0) return false;
  for (size_t index = 0; index < span_length(cell); index++)
    if (char_is_in(cell.start[index], ",;|") && !char_is_digit(span_at(cell, index + 1))) return false;
  if (joint == ':') return second > 0;
  size_t month = second;
  while (second == 0 && char_is_letter(span_at(cell, first + 1 + month))) month++;
  const bool has_month = second > 0 ? second <= 2 && char_is_in(joint, "-/.") : month >= 3 && char_is_in(joint, "- ");
  return has_month && span_at(cell, first + 1 + month) == joint && count_digits(cell, first + 2 + month) > 0;
}

cell_kind cell_kind_of(text_span cell) {
  if (cell.start == cell.end) return CELL_EMPTY;
  cell_number number;
  if (cell_read_number(cell, &number) && (number.unit.start == cell.end || unit_is_known(number.unit)))
    return CELL_NUMBER;
  if (starts_as_clock(cell)) return CELL_CLOCK;
  const text_span bare = span_skip(cell, "+-.,(<>~'");
  const bool is_damaged =
      char_is_digit(span_at(bare, 0)) || cell_is_error(cell) || span_is_in(bare, "nan inf infinity na n/a null none");
  return is_damaged ? CELL_DAMAGED : CELL_TEXT;
}

/* Steps over one of the `joints`, unless that is empty, and then a whole number of `least` to `most` digits. */
static bool take_part(text_span *text, const char *joints, size_t least, size_t most, int *value) {
  const size_t from = *joints != '\0', digits = count_digits(*text, from);
  if ((from && !char_is_in(span_at(*text, 0), joints)) || digits < least || digits > most) return false;
  *value = 0;
  for (size_t index = from; index < from + digits; index++) *value = 10 * *value + (text->start[index] - '0');
  text->start += from + digits;
  return true;
}

static bool take_date(text_span *text, double *seconds) {
  text_span rest = *text;
  int year, month, day;
  if (!take_part(&rest, "", 4, 4, &year) || !take_part(&rest, "-/", 1, 2, &month) ||
      !take_part(&rest, "-/", 1, 2, &day))
    return false;
  struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
  *seconds = (double)timegm(&date);
  *text = rest;
  return date.tm_mon == month - 1 && date.tm_mday == day;
}

/* Z, UTC, +01, +0100 or +01:00, to the end of the text. */
static bool read_zone(text_span text, double *seconds) {
  if (text.start == text.end || span_is_in(text, "z utc gmt")) return true;
  const double sign = *text.start == '-' ? -1 : 1;
  int hours, minutes = 0;
  if (take_part(&text, "+-", 4, 4, &hours))
    minutes = hours % 100, hours /= 100;
  else if (take_part(&text, "+-", 2, 2, &hours))
    take_part(&text, ":", 2, 2, &minutes);
  else
    return false;
  *seconds -= sign * (3600.0 * hours + 60.0 * minutes);
  return text.start == text.end;
}

bool cell_read_clock(text_span cell, double last_part, cell_clock *clock) {
  *clock = (cell_clock){.has_date = span_at(cell, 4) == '-' || span_at(cell, 4) == '/'};
  if (clock->has_date && !take_date(&cell, &clock->whole)) return false;
  if (clock->has_date && cell.start == cell.end) return true;
  int first, second, third = 0;
  if (!take_part(&cell, clock->has_date ? " Tt" : "", 1, 3, &first) || !take_part(&cell, ":", 2, 2, &second))
    return false;
  const bool has_third = take_part(&cell, ":", 2, 2, &third);
  if (has_third || clock->has_date) last_part = 60;
  clock->whole += (60.0 * first + second) * last_part + third;
  cell_number decimals;
  if (char_is_in(span_at(cell, 0), ".,") && (has_third || last_part == 1)) {
    const char *end = cell.start + 1 + count_digits(cell, 1);
    if (!cell_read_number((text_span){cell.start, end}, &decimals)) return false;
    clock->fraction = decimals.value;
    cell.start = end;
  }
  if (last_part == 0 || second >= 60 || third >= 60) return false;
  return clock->has_date ? read_zone(span_skip(cell, " "), &clock->whole) : cell.start == cell.end;
}
