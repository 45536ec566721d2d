/* Checks the grammar of a case, token by token, and writes the text that source.h describes. */
#pragma once

#include "case/token.h"

#include <stdio.h>

enum { LONGEST_KEY = 63 };

typedef struct {
  int opener;
  source_place place;
  int key_count;
  char keys[MAX_GROUP_KEYS][LONGEST_KEY + 1];
  source_place key_places[MAX_GROUP_KEYS];
} open_bracket;

typedef struct {
  case_source *source;
  FILE *output;
  size_t size, values, place_capacity;
  enum { WANTS_KEY, WANTS_EQUALS, WANTS_VALUE, WANTS_SEPARATOR } state;
  bool owes_comma; /* written late, so that a trailing comma is dropped */
  int previous_kind;
  int depth;
  open_bracket brackets[MAX_DEPTH + 1]; /* the first is the file itself */
} case_rewriter;

/* The source has its text and its places once the rewriter is closed. NULL if the host has no memory left. */
case_rewriter *rewriter_open(const char *origin, case_source *source);
void rewriter_close(case_rewriter *rewriter);

/* Any token but an include and the end. */
spume_status rewriter_take(case_rewriter *rewriter, const source_token *token);

/* At the `end` of a file that began at `depth`, refuses a bracket or a setting that it leaves unfinished. */
spume_status rewriter_check_end(const case_rewriter *rewriter, int depth, const source_token *end);
