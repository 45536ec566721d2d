/* A part of a text, which no zero ends. Letters are those of ASCII, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

typedef struct {
  const char *start, *end;
} text_span;

/* The arguments of "%.*s", for a message. */
#define EXCERPT(span) (int)(span_length(span) < 60 ? span_length(span) : 60), (span).start

static inline bool char_is_digit(char letter) { return letter >= '0' && letter <= '9'; }
static inline bool char_is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }
static inline bool char_is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
static inline bool char_is_in(char letter, const char *set) { return letter && strchr(set, letter); }

static inline text_span span_of(const char *text) { return (text_span){text, text + strlen(text)}; }
static inline size_t span_length(text_span text) { return (size_t)(text.end - text.start); }

/* Zero past the end. */
static inline char span_at(text_span text, size_t index) { return index < span_length(text) ? text.start[index] : 0; }

/* These two take any letter case. */
static inline bool span_starts(text_span text, const char *start) {
  return span_length(text) >= strlen(start) && strncasecmp(text.start, start, strlen(start)) == 0;
}

static inline bool span_is(text_span text, const char *word) {
  return span_length(text) == strlen(word) && span_starts(text, word);
}

/* What is left after any of the characters of `set`. */
static inline text_span span_skip(text_span text, const char *set) {
  while (char_is_in(span_at(text, 0), set)) text.start++;
  return text;
}

/* Whether the text is one of the `words`, in any letter case. Those are in lower case, with a space between. */
static inline bool span_is_in(text_span text, const char *words) {
  const size_t length = span_length(text);
  if (length == 0) return false;
  /* Only where the first letter is, since a list of units is searched for each word of each heading. */
  const char first = char_is_letter(*text.start) ? *text.start | ' ' : *text.start;
  for (const char *at = words; first && (at = strchr(at, first)); at++)
    if ((at == words || at[-1] == ' ') && strncasecmp(at, text.start, length) == 0 && strcspn(at, " ") == length)
      return true;
  return false;
}

/* Whether some run of letters in the text is one of the `words`. */
static inline bool span_has_word(text_span text, const char *words) {
  for (const char *start = text.start, *end; start < text.end; start = end + (end < text.end)) {
    for (end = start; end < text.end && char_is_letter(*end);) end++;
    if (span_is_in((text_span){start, end}, words)) return true;
  }
  return false;
}
