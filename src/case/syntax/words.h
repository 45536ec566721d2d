/* Names and numbers as people type them, for case files and the command line alike. The quantity_ functions fail with
 * a message that names no flag: the caller adds it. */
#pragma once

#include "base/status.h"
#include "base/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A list of words that ends in NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Letter case is ignored, and `-` and `_` are alike. */
bool word_equal(const char *one, const char *other);

/* The index of `word` in `words`, which may be NULL; -1 if it is not there. */
int word_find(const char *const *words, const char *word);

/* Start from {.typed = ...} and offer every valid name; `nearest` is then the one to suggest, if it `is_near`. */
typedef struct {
  const char *typed, *nearest;
  int distance;
  bool is_near;
} word_search;

void word_offer(word_search *search, const char *name);

typedef struct {
  char text[512];
} word_list;

/* `Did you mean "y"?` if a name is near, and else the other text. */
word_list word_guess(const word_search *search, const char *otherwise);

/* As word_find(), or fails with `"x" is not known. Did you mean "y"? The choices are: y, z` and leaves `choice`. */
spume_status word_choose(const char *const *words, const char *typed, int *choice);

/* Why `name` cannot name a case, shape or sensor; NULL if it can. */
const char *word_name_fault(const char *name);

/* The length of the finite decimal number at the start of `text`; 0 if there is none. */
size_t number_length(const char *text);

/* The fewest digits that read back as the same double. */
short_text number_text(double value);

spume_status quantity_number(const char *text, double *value);

/* 30000000, 3e7 or 30M. */
spume_status quantity_count(const char *text, uint64_t min, uint64_t max, uint64_t *count);

/* 11GB, 10.75GiB, 512MiB or plain bytes, up to 10^18. */
spume_status quantity_size(const char *text, uint64_t min, uint64_t *bytes);

/* Seconds, from 90, 90s, 30min, 2h, 1d, or Slurm's H:MM:SS and D-HH[:MM[:SS]]; from 0 to 10^9. */
spume_status quantity_duration(const char *text, double *seconds);
