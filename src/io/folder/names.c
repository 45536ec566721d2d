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

bool numbered_name_parse(numbered_kind kind, const char *name, const char *ending, uint64_t *number) {
  *number = strtoull(name + strcspn(name, "0123456789"), NULL, 10);
  const file_name start = numbered_name(kind, *number);
  const size_t length = strlen(start.text);
  return strncmp(name, start.text, length) == 0 && strcmp(name + length, ending) == 0;
}
