#include "formats/text/row.h"

#include "formats/text/unit.h"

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
  const size_t prefix = 1 + char_is_in(span_at(text, from + 1), "+-"), digits = count_digits(text, from + prefix);
  return digits ? prefix + digits : 0;
}

bool csv_read_number(text_span field, csv_number *number) {
  const bool has_minus = span_at(field, 0) == MINUS[0] && span_starts(field, MINUS);
  const bool is_negative = has_minus || span_at(field, 0) == '-';
  field.start += has_minus ? strlen(MINUS) : is_negative || span_at(field, 0) == '+';
  const size_t whole = count_digits(field, 0), fraction = count_digits(field, whole + 1);
  const bool has_comma = span_at(field, whole) == ',' && fraction > 0,
             has_mark = has_comma || span_at(field, whole) == '.';
  const size_t digits = has_mark ? whole + 1 + fraction : whole, length = digits + exponent_length(field, digits);
  char text[64];
  if (digits == has_mark || length >= sizeof text) return false;
  memcpy(text, field.start, length);
  text[length] = '\0';
  if (has_mark) text[whole] = '.';
  if (length > digits) text[digits] = 'e';
  const bool could_group = whole >= 1 && whole <= 3 && *text != '0' && fraction == 3 && length == digits;
  number->mark = has_mark ? (has_comma ? MARK_COMMA : MARK_POINT) << could_group : 0;
  number->value = (is_negative ? -1 : 1) * strtod(text, NULL) + 0.0;
  number->unit = span_skip((text_span){field.start + length, field.end}, " ");
  const char next = span_at(number->unit, 0);
  return isfinite(number->value) && (number->unit.start == field.end || char_is_letter(next) || next & 0x80);
}

/* What a spreadsheet writes for a missing value, which must not pass for a comment: #REF!, #DIV/0!, #NAME? and the
 * like, or #N/A, which is #NV, #N/B or #N/D in other languages. */
static bool csv_is_error(text_span text) {
  if (span_at(text, 0) != '#') return false;
  text.start++;
  const size_t length = (size_t)(span_skip(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0").start - text.start);
  if (length > 1 && char_is_in(span_at(text, length), "!?")) return true;
  return span_at(text, 0) == 'N' &&
         ((length == 3 && text.start[1] == '/') || (length == 2 && char_is_in(text.start[1], "AV")));
}

/* 10:30, 1.3.2024 or 1 Mar 2024, and whatever follows, short of another field. */
static bool starts_as_timestamp(text_span field) {
  const size_t first = count_digits(field, 0), second = count_digits(field, first + 1);
  const char separator = span_at(field, first);
  if (first == 0) return false;
  for (size_t index = 0; index < span_length(field); index++)
    if (char_is_in(field.start[index], ",;|") && !char_is_digit(span_at(field, index + 1))) return false;
  if (separator == ':') return second > 0;
  size_t month = second;
  while (second == 0 && char_is_letter(span_at(field, first + 1 + month))) month++;
  const bool has_month =
      second > 0 ? second <= 2 && char_is_in(separator, "-/.") : month >= 3 && char_is_in(separator, "- ");
  return has_month && span_at(field, first + 1 + month) == separator && count_digits(field, first + 2 + month) > 0;
}

csv_kind csv_kind_of(text_span field) {
  if (field.start == field.end) return CSV_EMPTY;
  csv_number number;
  if (csv_read_number(field, &number) && (number.unit.start == field.end || unit_is_known(number.unit)))
    return CSV_NUMBER;
  if (starts_as_timestamp(field)) return CSV_TIMESTAMP;
  const text_span bare = span_skip(field, "+-.,(<>~'");
  const bool is_damaged =
      char_is_digit(span_at(bare, 0)) || csv_is_error(field) || span_is_in(bare, "nan inf infinity na n/a null none");
  return is_damaged ? CSV_MALFORMED : CSV_TEXT;
}

/* Steps over one of the `separators`, unless that is empty, and then a whole number of `min` to `max` digits. */
static bool read_digits(text_span *text, const char *separators, size_t min, size_t max, int *value) {
  const size_t from = *separators != '\0', digits = count_digits(*text, from);
  if ((from && !char_is_in(span_at(*text, 0), separators)) || digits < min || digits > max) return false;
  *value = 0;
  for (size_t index = from; index < from + digits; index++) *value = 10 * *value + (text->start[index] - '0');
  text->start += from + digits;
  return true;
}

static bool read_date(text_span *text, double *seconds) {
  text_span rest = *text;
  int year, month, day;
  if (!read_digits(&rest, "", 4, 4, &year) || !read_digits(&rest, "-/", 1, 2, &month) ||
      !read_digits(&rest, "-/", 1, 2, &day))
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
  if (read_digits(&text, "+-", 4, 4, &hours))
    minutes = hours % 100, hours /= 100;
  else if (read_digits(&text, "+-", 2, 2, &hours))
    read_digits(&text, ":", 2, 2, &minutes);
  else
    return false;
  *seconds -= sign * (3600.0 * hours + 60.0 * minutes);
  return text.start == text.end;
}

bool csv_read_timestamp(text_span field, double last_part, csv_timestamp *timestamp) {
  *timestamp = (csv_timestamp){.has_date = span_at(field, 4) == '-' || span_at(field, 4) == '/'};
  if (timestamp->has_date && !read_date(&field, &timestamp->whole)) return false;
  if (timestamp->has_date && field.start == field.end) return true;
  int first, second, third = 0;
  if (!read_digits(&field, timestamp->has_date ? " Tt" : "", 1, 3, &first) || !read_digits(&field, ":", 2, 2, &second))
    return false;
  const bool has_third = read_digits(&field, ":", 2, 2, &third);
  if (has_third || timestamp->has_date) last_part = 60;
  timestamp->whole += (60.0 * first + second) * last_part + third;
  csv_number decimals;
  if (char_is_in(span_at(field, 0), ".,") && (has_third || last_part == 1)) {
    const char *end = field.start + 1 + count_digits(field, 1);
    if (!csv_read_number((text_span){field.start, end}, &decimals)) return false;
    timestamp->fraction = decimals.value;
    field.start = end;
  }
  if (last_part == 0 || second >= 60 || third >= 60) return false;
  return timestamp->has_date ? read_zone(span_skip(field, " "), &timestamp->whole) : field.start == field.end;
}

static const char NO_BREAK_SPACE[] = "\u00A0";

static const char *line_end(const char *at, const char *end) {
  while (at < end && *at != '\n' && *at != '\r') at++;
  return at;
}

static const char *after_line_end(const char *at, const char *end) {
  return at == end ? at : at + 1 + (at + 1 < end && at[0] == '\r' && at[1] == '\n');
}

/* Whether the next line goes on with a field that this one leaves open, as a spreadsheet saves a heading of two lines.
 * A stray quote must not swallow rows, so a line that could be one never does. */
static bool is_continued(text_span line, text_span next) {
  const char *last = memrchr(line.start, '"', span_length(line));
  if (!last || last + 1 == line.end || !char_is_letter(last[1])) return false;
  if (last > line.start && !char_is_in(last[-1], ",;\t|")) return false;
  const char *close = memchr(next.start, '"', span_length(next));
  return close && close > next.start && !char_is_in(close[-1], ",;\t|") && !char_is_in(*next.start, "0123456789+-.");
}

/* Tecplot writes each of its variables on a line of its own. */
static bool lists_more_variables(text_span line, text_span next) {
  next = span_skip(next, " \t");
  return span_at(next, 0) == '"' && !char_is_digit(span_at(next, 1)) &&
         span_starts(span_skip(line, " \t"), "variables");
}

/* In a row of numbers any # starts a comment, but a heading may be "Gauge #2". */
static const char *comment_start(text_span line) {
  if (!memchr(line.start, '#', span_length(line))) return line.end;
  const bool is_numeric = char_is_digit(span_at(span_skip(line, " \t\"+-."), 0));
  bool is_quoted = false;
  for (text_span rest = line; rest.start < rest.end; rest.start++) {
    is_quoted ^= *rest.start == '"';
    if (*rest.start != '#' || is_quoted || csv_is_error(rest)) continue;
    const bool is_apart = rest.start > line.start && char_is_blank(rest.start[-1]);
    if (is_numeric || (is_apart && !char_is_in(span_at(rest, 1), "0123456789,;\t|"))) return rest.start;
  }
  return line.end;
}

static bool is_empty(text_span line) {
  if (span_skip(line, " \t,;|\"").start == line.end || span_starts(line, "```")) return true;
  const char *rule = span_skip(line, " \t|+:").start;
  return span_skip(line, " \t|+:-=_*~").start == line.end && line.end - rule >= 3 && rule[0] == rule[1] &&
         rule[1] == rule[2];
}

bool line_next(text_line *line) {
  for (const char *end = line->rest.end; line->rest.start < end;) {
    text_span text = {line->rest.start, line_end(line->rest.start, end)};
    line->number = line->next_number++;
    for (int joined = 0; joined < MAX_COLUMNS && memchr(text.start, '"', span_length(text)); joined++) {
      const char *start = after_line_end(text.end, end);
      const text_span next = {start, line_end(start, end)};
      if (!is_continued(text, next) && !lists_more_variables(text, next)) break;
      text.end = next.end;
      line->next_number++;
    }
    line->rest.start = after_line_end(text.end, end);
    const text_span bare = span_skip(text, " \t\"");
    line->is_comment = (char_is_in(span_at(bare, 0), "#%") && !csv_is_error(bare)) || span_starts(bare, "//");
    if (line->is_comment) text = span_skip(span_skip(bare, "#%/"), bare.start > text.start ? " \t\"" : " \t");
    line->text = (text_span){text.start, comment_start(text)};
    if (!is_empty(line->text)) return true;
  }
  return false;
}

void line_skip(text_line *line) {
  line->rest.start = after_line_end(line_end(line->rest.start, line->rest.end), line->rest.end);
  line->number = line->next_number++;
}

static text_span trim(text_span field) {
  for (;;) {
    const size_t length = span_length(field);
    if (length >= 1 && char_is_blank(*field.start))
      field.start++;
    else if (length >= 1 && char_is_blank(field.end[-1]))
      field.end--;
    else if (length >= 2 && memcmp(field.start, NO_BREAK_SPACE, 2) == 0)
      field.start += 2;
    else if (length >= 2 && memcmp(field.end - 2, NO_BREAK_SPACE, 2) == 0)
      field.end -= 2;
    else if (length >= 2 && *field.start == '"' && field.end[-1] == '"')
      field.start++, field.end--;
    else
      return field;
  }
}

/* Only a quote that starts the field counts, as any other may mean inches. Two in a row stand for one. */
static const char *field_end(const char *at, const char *end, char separator) {
  while (at < end && *at == ' ' && separator != ' ') at++;
  for (const char *close; at < end && *at == '"' && (close = memchr(at + 1, '"', (size_t)(end - at - 1)));)
    at = close + 1;
  while (at < end && !(separator == ' ' ? char_is_blank(*at) : *at == separator)) at++;
  return at;
}

static void add_field(text_row *row, size_t index, text_span field) {
  if (index < MAX_COLUMNS) row->fields[index] = field;
  if (field.start == field.end) return;
  if (row->count == 0) row->first = index;
  row->count = index + 1;
}

void row_split(text_span line, char separator, text_row *row) {
  row->first = row->count = 0;
  size_t index = 0;
  for (const char *start = line.start, *end; start < line.end; start = end + (end < line.end)) {
    end = field_end(start, line.end, separator);
    if (end > start || separator != ' ') add_field(row, index++, trim((text_span){start, end}));
  }
}

size_t row_count(const text_row *row, csv_kind min, csv_kind max) {
  size_t count = 0;
  for (size_t column = 0; column < row_kept(row); column++) {
    const csv_kind kind = csv_kind_of(row->fields[column]);
    count += kind >= min && kind <= max;
  }
  return count;
}

/* Blanks within brackets are part of the word. */
static const char *word_end(const char *at, const char *end) {
  if (*at == '"') return field_end(at, end, ' ');
  for (int depth = 0; at < end && (depth > 0 || !char_is_blank(*at)); at++)
    depth += char_is_in(*at, "([") - char_is_in(*at, ")]");
  return at;
}

static bool breaks_between(text_span before, text_span word, heading_break rule, size_t count) {
  const bool is_closed = char_is_in(before.end[-1], ")]"), is_bracketed = char_is_in(*word.start, "([");
  switch (rule) {
  case BREAK_BEFORE_NAMES:
    return is_closed || !(is_bracketed || span_is_in(word, "in /") || span_is_in(before, "in /"));
  case BREAK_AT_WIDE_GAPS: return word.start - before.end > 1 || *before.end != ' ';
  case BREAK_AFTER_BRACKETS: return is_closed;
  case BREAK_AFTER_UNITS: return !is_bracketed && !unit_is_known(word) && (is_closed || unit_is_known(before));
  case BREAK_EVERY_WORD: return true;
  default: return count == 1 && !is_bracketed;
  }
}

void row_split_headings(text_span line, heading_break rule, text_row *row) {
  row->first = row->count = 0;
  text_span before = {line.start, line.start}, heading = before;
  while (row->count <= MAX_COLUMNS) {
    while (char_is_blank(span_at(line, 0))) line.start++;
    if (line.start == line.end) break;
    const text_span word = {line.start, word_end(line.start, line.end)};
    const bool is_new = row->count == 0 || breaks_between(before, word, rule, row->count);
    heading = (text_span){is_new ? word.start : heading.start, word.end};
    row->count += is_new;
    if (row->count <= MAX_COLUMNS) row->fields[row->count - 1] = trim(heading);
    before = word;
    line.start = word.end;
  }
}
