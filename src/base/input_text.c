#include "base/input_text.h"

#include "base/heap.h"
#include "base/portable.h"

#include <iconv.h>
#include <stdlib.h>

enum { DOS_END_OF_FILE = 26 };

bool bytes_are_utf16(const char *bytes, size_t size) {
  return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

size_t input_text_line(const char *start, const char *at) {
  size_t line = 1;
  for (; start < at; start++) line += *start == '\n' || (*start == '\r' && start[1] != '\n');
  return line;
}

static size_t length_of(const input_text *text) { return (size_t)(text->end - text->start); }

static spume_status decode_utf16(const char *name, input_text *text) {
  size_t left = length_of(text), room = left / 2 * 3;
  char *from = (char *)text->start, *to = text->decoded = heap_allocate(room + 1, 1);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter != -1) {
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
  }
  text->start = text->decoded;
  text->end = to;
  if (left == 0) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "%.1000s:%zu: cannot decode this UTF-16 text. Save it as UTF-8", name,
                     input_text_line(text->start, text->end));
}

static spume_status refuse_zeros(const char *name, const char *start, size_t length) {
  if (!memchr(start, 0, length)) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "%.1000s: this is not text: it holds zero bytes. Save it as plain text, in UTF-8",
                     name);
}

spume_status input_text_view(const char *name, const char *bytes, size_t size, input_text *text) {
  *text = (input_text){.start = bytes, .end = bytes + size};
  if (bytes_are_utf16(bytes, size)) TRY(decode_utf16(name, text));
  if (length_of(text) >= 3 && memcmp(text->start, "\xef\xbb\xbf", 3) == 0) text->start += 3;
  if (length_of(text) >= 1 && text->end[-1] == DOS_END_OF_FILE) text->end--;
  return refuse_zeros(name, text->start, MIN(length_of(text), HEAD_BYTES));
}

spume_status input_text_copy(const char *name, const char *bytes, size_t size, char **string) {
  input_text text;
  spume_status status = input_text_view(name, bytes, size, &text);
  if (status == SPUME_OK) status = refuse_zeros(name, text.start, length_of(&text));
  *string = status == SPUME_OK ? memcpy(heap_allocate(length_of(&text) + 1, 1), text.start, length_of(&text)) : NULL;
  free(text.decoded);
  return status;
}
