#include "io/folder/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *prefix;
  int digits; /* at least */
  const char *suffix;
} patterns[] = {
    [NUMBERED_FRAME] = {"frame_", 5, ".hdf"}, /* ParaView 5.11 has no reader for .vtkhdf */
    [NUMBERED_CHECKPOINT] = {"checkpoint_", 9, ".h5"},
};

file_name numbered_name(numbered_kind kind, uint64_t number) {
  file_name name;
  snprintf(name.text, sizeof name.text, "%s%0*" PRIu64 "%s", patterns[kind].prefix, patterns[kind].digits, number,
           patterns[kind].suffix);
  return name;
}

static const char *text_after(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

const char *numbered_name_parse(numbered_kind kind, const char *name, uint64_t *number) {
  const char *digits = text_after(name, patterns[kind].prefix);
  if (!digits) return NULL;
  *number = strtoull(digits, NULL, 10);
  return text_after(name, numbered_name(kind, *number).text);
}
