#include "case/continuing.h"

#include "base/heap.h"
#include "case/words.h"
#include "formats/input_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As write.c lays it out. A line break in a name is escaped there, so nothing else can match. */
static const char REPACK_KEY[] = "\n  repack_steps = ";

char *case_text_continuing(const simulation_case *setup, const char *stored) {
  const char *text = setup->resolved_text, *now = strstr(text, REPACK_KEY), *before = strstr(stored, REPACK_KEY);
  if (!now) return heap_copy_text(text);
  const long steps = before ? strtol(before + strlen(REPACK_KEY), NULL, 10) : 0; /* it is older than the key */
  return heap_format("%.*s%s%ld%s", (int)(now - text), text, REPACK_KEY, steps, strchr(now, ';'));
}

bool case_text_is_resolved(const char *text) { return source_is_resolved(text); }

double case_text_end_time(const char *text) {
  case_document document = {0};
  const bool is_read = document_open("", text, &(spume_options){0}, &document) == SPUME_OK;
  document_release(&document);
  return is_read ? document.stated_end_time : 0;
}

static char *real_folder_of(const char *file) {
  char *folder = input_file_locate(file, "."), *real = realpath(folder, NULL);
  free(folder);
  return real;
}

/* As against a file of the user's, which may have begun as a copy of it. */
static bool is_own_case(const case_source *source, const earlier_run *earlier) {
  if (source->file_count == 0) return true;
  char *mine = real_folder_of(source->paths[0]), *runs = real_folder_of(earlier->origin);
  const bool is_own = source->is_resolved[0] && mine && runs && strcmp(mine, runs) == 0;
  free(mine);
  free(runs);
  return is_own;
}

spume_status continuing_end_time(case_document *document, const earlier_run *earlier, double *file_end) {
  const double stated = *file_end = document->stated_end_time;
  const double end = earlier->text ? case_text_end_time(earlier->text) : 0;
  if (end == 0) return SPUME_OK;
  /* A run's case.cfg says nothing of the user's file. Where that file's earlier end is no guide, an edit shows only if
   * it asks for more. */
  const bool is_own = is_own_case(&document->source, earlier);
  if (is_own) *file_end = earlier->file_end;
  if (is_own || earlier->file_end < 0 ? stated > end : stated != earlier->file_end) return SPUME_OK;
  /* A trial that has finished short of the case's end goes on to that. */
  if (document_overrides_end(document) || stated == end || (earlier->has_finished && stated > end)) return SPUME_OK;
  short_text value = number_text(end);
  return document_override(document, &(case_override){"time.end", value.text, "the resumed run's --tend", false});
}

static void keep_entries(const key_spec *key, const entry_list *list, const entry_list *earlier) {
  for (size_t index = 0; index < list->count && index < earlier->count; index++)
    continuing_defaults(key->members, (char *)list->entries + index * key->entry_size,
                        (const char *)earlier->entries + index * key->entry_size);
}

void continuing_defaults(const key_spec *keys, void *record, const void *earlier) {
  for (const key_spec *key = keys; key->name; key++) {
    if (word_find(WORDS("deltap", "output"), key->name) >= 0) continue;
    if (!schema_applies(keys, key, record) || !schema_applies(keys, key, earlier)) continue;
    void *field = (char *)record + key->offset;
    const void *before = (const char *)earlier + key->offset;
    if (key->type == KEY_LIST) keep_entries(key, field, before);
    if (key->type == KEY_GROUP && !schema_lacks_group(key, record) && !schema_lacks_group(key, earlier))
      continuing_defaults(key->members, record, earlier);
    if (!isnan(key->fallback) || key->is_optional) continue;
    if (key->type == KEY_NUMBER && isnan(*(double *)field)) memcpy(field, before, sizeof(double));
    if (key->type == KEY_VECTOR && isnan(((double *)field)[2])) memcpy(field, before, sizeof(double[3]));
    if (key->type == KEY_CHOICE && *(int *)field == UNDECIDED) memcpy(field, before, sizeof(int));
  }
}
