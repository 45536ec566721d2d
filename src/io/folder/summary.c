#include "io/folder/summary.h"

#include "base/heap.h"
#include "base/log.h"
#include "io/folder/names.h"

#include <stdlib.h>
#include <string.h>

run_outcome summary_read_outcome(const directory *top) {
  char *path = heap_format("%s/" SUMMARY_FILE, top->path);
  json_t *summary = json_load_file(path, 0, NULL);
  const char *status = json_string_value(json_object_get(summary, "status"));
  run_outcome outcome = {status ? OUTCOME_FAILED : OUTCOME_NONE,
                         (uint64_t)json_integer_value(json_object_get(summary, "steps"))};
  if (status && strcmp(status, "finished") == 0) outcome.kind = OUTCOME_FINISHED;
  if (status && strcmp(status, "stopped") == 0) outcome.kind = OUTCOME_STOPPED;
  json_decref(summary);
  free(path);
  return outcome;
}

json_t *json_any_text(const char *text) {
  json_t *value = json_string(text);
  if (value) return value;
  char *plain = heap_copy_text(text);
  for (char *at = plain; *at; at++)
    if (*at & 0x80) *at = '?';
  value = json_string(plain);
  free(plain);
  return value;
}

json_t *warnings_json(const json_t *earlier) {
  json_t *list = json_array(), *kinds = json_object();
  const logged_warning *warning;
  for (size_t k = 0; (warning = log_warning_at(k)); k++) json_object_set_new(kinds, warning->kind, json_true());
  for (size_t k = 0; k < json_array_size(earlier); k++) {
    json_t *entry = json_array_get(earlier, k);
    if (!json_object_get(kinds, json_string_value(json_object_get(entry, "kind")))) json_array_append(list, entry);
  }
  for (size_t k = 0; (warning = log_warning_at(k)); k++)
    json_array_append_new(list,
                          json_pack("{ss so}", "kind", warning->kind, "message", json_any_text(warning->message)));
  json_decref(kinds);
  return list;
}
