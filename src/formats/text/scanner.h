/* The words and numbers of a text in memory, for the formats whose values are set apart by blanks. */
#pragma once

#include "formats/input_file.h"
#include "formats/text/span.h"

typedef struct {
  input_file *file;
  const char *start, *at, *end;
  bool continues_lines; /* a backslash at the end of a line joins it to the next */
} scanner;

/* The scanner lasts as long as the file is open. */
spume_status scanner_open(input_file *file, scanner *text);

/* Releases the pages that have been read. Call it now and then. */
static inline void scanner_drop_pages(const scanner *text) { input_file_drop_pages(text->file, text->at); }

/* The span is empty where there is no word. */
text_span scanner_next(scanner *text);
text_span scanner_next_in_line(scanner *text);
void scanner_skip_line(scanner *text);

/* Both fail with SPUME_BAD_INPUT and "FILE:LINE: ...", for the line of the last word. */
#define REFUSE_LINE(text, ...) input_fail((text)->file->name, input_text_line((text)->start, (text)->at), __VA_ARGS__)
spume_status scanner_refuse(const scanner *text, text_span found, const char *expected);

/* Fails unless the word is a number of at most MAX_COORDINATE in size. */
spume_status scanner_number(const scanner *text, text_span word, const char *expected, double *value);

/* Takes a decimal point or comma, and Fortran's exponents (1.5D3, 1.5-300). The value may overflow to infinity. */
bool word_to_number(text_span word, double *value);
