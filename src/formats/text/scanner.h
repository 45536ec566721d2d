/* The words and numbers of a text in memory, for the formats whose values are set apart by blanks. */
#pragma once

#include "formats/input_file.h"
#include "formats/text/span.h"

typedef struct {
  const char *name;
  const char *start, *at, *end;
  char *decoded;        /* the text, if it came as UTF-16 */
  bool continues_lines; /* a backslash at the end of a line joins it to the next */
  input_file *file;
} scanner;

/* A zero must follow the bytes. Close the scanner whether or not this succeeds. */
spume_status scanner_open(const char *name, input_file *file, scanner *text);
void scanner_close(scanner *text);

/* Releases the pages that have been read. Call it now and then. */
static inline void scanner_drop_pages(const scanner *text) { input_file_drop_pages(text->file, text->at); }

/* The span is empty where there is no word. */
text_span scanner_next(scanner *text);
text_span scanner_next_in_line(scanner *text);
void scanner_skip_line(scanner *text);

/* Both fail with SPUME_BAD_INPUT and "FILE:LINE: ...", for the line of the last word. */
spume_status scanner_fail(const scanner *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
spume_status scanner_refuse(const scanner *text, text_span found, const char *expected);

/* Fails unless the word is a number of at most MAX_COORDINATE in size. */
spume_status scanner_number(const scanner *text, text_span word, const char *expected, double *value);

/* Takes a decimal point or comma, and Fortran's exponents (1.5D3, 1.5-300). The value may overflow to infinity. */
bool word_to_number(text_span word, double *value);

/* In any letter case. */
static inline bool word_is(text_span word, const char *keyword) {
  return span_length(word) == strlen(keyword) && strncasecmp(word.start, keyword, span_length(word)) == 0;
}
