#include "case/document.h"

#include "base/heap.h"
#include "case/words.h"

#include <stdarg.h>
#include <stdlib.h>

static const char DEFAULT_FLUID[] = "water";

const char *document_name_of(const config_setting_t *entry) {
  const config_setting_t *name = config_setting_is_group(entry) ? config_setting_get_member(entry, "name") : NULL;
  return name ? config_setting_get_string(name) : NULL;
}

/* As --set would name it. */
static char *path_of(const config_setting_t *setting) {
  if (config_setting_is_root(setting)) return heap_copy_text("");
  char *parent = path_of(config_setting_parent(setting));
  const char *name = config_setting_name(setting) ? config_setting_name(setting) : document_name_of(setting);
  char *path = name && !word_name_fault(name) ? heap_format("%s%s%s", parent, *parent ? "." : "", name)
                                              : heap_format("%s[%d]", parent, config_setting_index(setting));
  free(parent);
  return path;
}

const char *document_file_of(const case_document *document, const config_setting_t *setting) {
  return source_place_of(&document->source, config_setting_source_line(setting)).origin;
}

bool document_is_from_resolved_file(const case_document *document, const config_setting_t *setting) {
  const case_source *source = &document->source;
  if (config_setting_get_hook(setting)) return false;
  for (size_t file = 0; file < source->file_count; file++)
    if (source->paths[file] == document_file_of(document, setting)) return source->is_resolved[file];
  return source->file_count == 0; /* any text that is not a file's is a run's */
}

char *document_message(const case_document *document, const config_setting_t *setting, const char *text) {
  const char *flag = config_setting_get_hook(setting);
  char *path = path_of(setting), *about = heap_format("%s%s%s", path, *path ? ": " : "", text);
  char *message = source_message(
      flag ? (source_place){flag, 0} : source_place_of(&document->source, config_setting_source_line(setting)), about);
  free(path);
  free(about);
  return message;
}

spume_status document_fail(const case_document *document, const config_setting_t *group, const char *key,
                           const char *format, ...) {
  char text[STATUS_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  const config_setting_t *member = key ? config_setting_get_member(group, key) : NULL;
  char *message = document_message(document, member ? member : group, text);
  status_fail(SPUME_BAD_INPUT, "%s", message);
  free(message);
  return SPUME_BAD_INPUT;
}

/* Done on the tree, so that --set fluids.water.KEY works on a case that leaves the fluid or its name out. */
static void supply_default_fluid(config_setting_t *root) {
  config_setting_t *fluids = config_setting_get_member(root, "fluids");
  if (!fluids) {
    fluids = config_setting_add(root, "fluids", CONFIG_TYPE_LIST);
    config_setting_add(fluids, NULL, CONFIG_TYPE_GROUP);
  }
  config_setting_t *first = config_setting_is_list(fluids) ? config_setting_get_elem(fluids, 0) : NULL;
  if (first && config_setting_is_group(first) && !config_setting_get_member(first, "name"))
    config_setting_set_string(config_setting_add(first, "name", CONFIG_TYPE_STRING), DEFAULT_FLUID);
}

static double stated_end_time(const config_t *config) {
  double end = 0;
  config_lookup_float(config, "time.end", &end);
  return schema_in_range(schema_find(schema_find(CASE_KEYS, "time")->members, "end"), end) ? end : 0;
}

bool document_overrides_end(const case_document *document) {
  const config_setting_t *end = config_lookup(&document->config, "time.end");
  return end && config_setting_get_hook(end);
}

spume_status document_open(const char *path, const char *text, const spume_options *options, case_document *document) {
  config_init(&document->config);
  document->checksums = heap_allocate(1, sizeof *document->checksums);
  TRY(source_open(path, text, &document->source));
  TRY(source_parse(&document->source, &document->config));
  config_setting_t *root = config_root_setting(&document->config);
  if (config_setting_length(root) == 0)
    return document_fail(document, root, NULL, "this file holds no settings. A case needs deltap, time and geometry");
  document->stated_end_time = stated_end_time(&document->config);
  supply_default_fluid(root);
  for (size_t index = 0; index < options->override_count; index++) {
    TRY(document_override(document, &options->overrides[index]));
    supply_default_fluid(root);
  }
  return SPUME_OK;
}

void document_release(case_document *document) {
  config_destroy(&document->config);
  source_release(&document->source);
  checksum_cache_release(document->checksums);
  free(document->checksums);
}
