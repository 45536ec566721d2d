#include "formats/text/scanner.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_NUMBER_LENGTH = 400, EXCERPT_LENGTH = 40 };
enum { MAX_WORD_LENGTH = 1 << 20 }; /* a longer one is cut, so that a wrong file is refused before it is walked */

static bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

spume_status scanner_open(input_file *file, scanner *text) {
  if (bytes_are_utf16(file->bytes, file->size)) TRY(input_file_check_whole(file)); /* before it is decoded */
  text_span whole;
  TRY(input_file_text(file, &whole));
  *text = (scanner){.file = file, .start = whole.start, .at = whole.start, .end = whole.end};
  return SPUME_OK;
}

/* Where the next line starts, if `at` is a backslash that continues this one. */
static const char *continuation_end(const scanner *text, const char *at) {
  if (*at != '\\' || !text->continues_lines) return NULL;
  at += 1 + strspn(at + 1, " \t");
  return is_line_end(*at) ? at + 1 + (at[0] == '\r' && at[1] == '\n') : NULL;
}

text_span scanner_next_in_line(scanner *text) {
  const char *at = text->at;
  for (;;) {
    while (char_is_blank(*at) && !is_line_end(*at)) at++;
    const char *next_line = continuation_end(text, at);
    if (!next_line) break;
    at = next_line;
  }
  const char *first = at, *last = text->end - at > MAX_WORD_LENGTH ? at + MAX_WORD_LENGTH : text->end;
  while (at < last && !char_is_blank(*at) && !continuation_end(text, at)) at++;
  text->at = at;
  return (text_span){first, at};
}

text_span scanner_next(scanner *text) {
  const char *before = text->at;
  for (;; text->at++) {
    const text_span word = scanner_next_in_line(text);
    if (span_length(word) > 0) return word;
    if (text->at < text->end) continue;
    text->at = before; /* for messages, the text ends on the line of its last word */
    return word;
  }
}

void scanner_skip_line(scanner *text) {
  while (text->at < text->end && !is_line_end(*text->at)) text->at++;
}

spume_status scanner_refuse(const scanner *text, text_span found, const char *expected) {
  if (found.start >= text->end)
    return REFUSE_LINE(text, "expected %s, but the file ends. It is cut short: export or copy it again", expected);
  if (span_length(found) == 0) return REFUSE_LINE(text, "expected %s, but the line ends", expected);
  char excerpt[EXCERPT_LENGTH + 1] = "";
  for (size_t index = 0; index < span_length(found) && index < EXCERPT_LENGTH; index++)
    excerpt[index] = found.start[index] >= ' ' && found.start[index] <= '~' ? found.start[index] : '?';
  return REFUSE_LINE(text, "expected %s, but found \"%s\". Correct it, or export the file again", expected, excerpt);
}

spume_status scanner_number(const scanner *text, text_span word, const char *expected, double *value) {
  return word_to_number(word, value) && fabs(*value) <= MAX_COORDINATE ? SPUME_OK
                                                                       : scanner_refuse(text, word, expected);
}

/* The whole of what follows a number's digits. */
static bool exponent_read(const char *at, const char *end, int *exponent) {
  const bool has_letter = (*at | ' ') == 'e' || (*at | ' ') == 'd';
  if (has_letter && ++at == end) return false;
  const int sign = *at == '-' ? -1 : 1;
  if (*at == '-' || *at == '+') at++;
  if (at == end || (!has_letter && end - at != 3)) return false;
  int size = 0;
  for (; at < end && char_is_digit(*at); at++) size = size < 10000 ? 10 * size + (*at - '0') : size;
  *exponent += sign * size;
  return at == end;
}

/* Where the digits and the power of ten are both exact as doubles, one operation rounds correctly (Clinger 1990), and
 * is several times quicker than strtod(). */
static double digits_scale(char *digits, int count, int exponent) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (count > 15 || abs(exponent) > 22) {
    sprintf(digits + count, "e%d", exponent);
    return strtod(digits, NULL);
  }
  int64_t whole = 0;
  for (int index = 0; index < count; index++) whole = 10 * whole + (digits[index] - '0');
  return exponent < 0 ? (double)whole / powers[-exponent] : (double)whole * powers[exponent];
}

bool word_to_number(text_span word, double *value) {
  if (span_length(word) == 0 || span_length(word) > MAX_NUMBER_LENGTH) return false;
  const char *at = word.start + (*word.start == '-' || *word.start == '+'), *end = word.end;
  char digits[MAX_NUMBER_LENGTH + 16];
  int count = 0, exponent = 0;
  while (at < end && char_is_digit(*at)) digits[count++] = *at++;
  const bool has_fraction = at < end && (*at == '.' || (*at == ',' && at + 1 < end && char_is_digit(at[1])));
  if (has_fraction)
    for (at++; at < end && char_is_digit(*at); exponent--) digits[count++] = *at++;
  if (count == 0) return false;
  if (at < end && !((has_fraction || *at > '9') && exponent_read(at, end, &exponent))) return false;
  *value = (*word.start == '-' ? -1 : 1) * digits_scale(digits, count, exponent);
  return true;
}
