/* Screens a case's text and rewrites it in the part of the format that every version of libconfig reads alike.
 *
 * Includes are expanded, comments dropped, keys lowered, bare words quoted, arrays made lists and numbers made floats.
 * What libconfig would misread, or refuse with a bare "syntax error", is refused here with its line and cause. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

/* The first two keep libconfig's tree of any text under 200 MB, and admit the resolved text of any valid case. */
enum { MAX_TEXT_BYTES = 16 << 20, MAX_VALUES = 350000, MAX_FILES = 256, MAX_DEPTH = 16, MAX_GROUP_KEYS = 64 };

#define RESOLVED_HEADING "# The case as it was run, with every default and override resolved."

typedef struct {
  const char *origin; /* a file's path, or a flag as typed */
  unsigned line;      /* 0 for a flag */
} source_place;

typedef struct {
  char *text;
  size_t line_count;
  source_place *places; /* per line of `text`: where its key or group was typed */
  size_t file_count, typed_bytes;
  char *paths[MAX_FILES];
  bool is_resolved[MAX_FILES]; /* the file starts with RESOLVED_HEADING */
} case_source;

/* Takes `text`, which `origin` then names in messages, or if that is NULL the file `origin`. Release the source whether
 * or not this succeeds. */
spume_status source_open(const char *origin, const char *text, case_source *source);
void source_release(case_source *source);

bool source_is_resolved(const char *text); /* by its heading */

/* A new string, "FILE:LINE: text". */
char *source_message(source_place place, const char *text);

/* Fails with SPUME_BAD_INPUT and such a message. */
spume_status source_fail(source_place place, const char *format, ...) __attribute__((format(printf, 2, 3)));
