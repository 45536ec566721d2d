/* What a case states about a delimited text that is unclear by itself. */
#pragma once

#include <stddef.h>

enum { DECIMALS_UNSTATED, DECIMALS_POINT, DECIMALS_COMMA };

typedef struct {
  double title_lines; /* skipped unread; 0 or NAN for none */
  char *header;       /* in place of the file's headings and units; may be NULL */
  int decimal_mark;
} delimited_layout;

/* The first of its keys that the case gives, or NULL. */
static inline const char *layout_stated_key(const delimited_layout *layout) {
  if (layout->title_lines > 0) return "title_lines";
  return layout->header ? "header" : layout->decimal_mark ? "decimal_mark" : NULL;
}
