#include "io/ending.h"

#include "base/heap.h"
#include "io/names.h"

#include <stdlib.h>
#include <string.h>

run_ending ending_read(const directory *top) {
  char *path = heap_format("%s/" SUMMARY_FILE, top->path);
  json_t *summary = json_load_file(path, 0, NULL);
  const char *status = json_string_value(json_object_get(summary, "status"));
  run_ending ending = {status ? ENDING_FAILED : ENDING_NONE,
                       (uint64_t)json_integer_value(json_object_get(summary, "steps"))};
  if (status && strcmp(status, "finished") == 0) ending.kind = ENDING_FINISHED;
  if (status && strcmp(status, "stopped") == 0) ending.kind = ENDING_STOPPED;
  json_decref(summary);
  free(path);
  return ending;
}
