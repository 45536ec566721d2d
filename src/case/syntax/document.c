#include "case/syntax/document.h"

#include "base/heap.h"
#include "case/syntax/words.h"

#include <libconfig.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The root's hook is the document, and any other setting's is the flag that set it. */
static case_document *document_of(const config_setting_t *setting) {
  return config_setting_get_hook(config_root_setting(setting->config));
}

static const char *flag_of(const config_setting_t *setting) {
  return config_setting_is_root(setting) ? NULL : config_setting_get_hook(setting);
}

/* Where a line of the source's text was typed. */
static source_place place_of_line(const case_source *source, unsigned line) {
  return source->places[line >= 1 && line <= source->line_count ? line - 1 : 0];
}

static source_place place_of(const config_setting_t *setting) {
  return place_of_line(&document_of(setting)->source, config_setting_source_line(setting));
}

spume_status document_open(const char *path, const char *text, case_document *document) {
  config_t *config = document->config = heap_allocate(1, sizeof *config);
  config_init(config);
  TRY(source_open(path, text, &document->source));
  if (!config_read_string(config, document->source.text))
    return source_fail(place_of_line(&document->source, (unsigned)config_error_line(config)), "%s",
                       config_error_text(config));
  document->root = config_root_setting(config);
  config_setting_set_hook(document->root, document);
  if (config_setting_length(document->root) > 0) return SPUME_OK;
  return setting_fail(document->root, NULL, "this file holds no settings. A case needs deltap, time and geometry");
}

void document_release(case_document *document) {
  config_destroy(document->config);
  free(document->config);
  source_release(&document->source);
  checksum_cache_release(&document->checksums);
  for (size_t index = 0; index < document->warning_count; index++) free(document->warnings[index]);
  free((void *)document->warnings);
}

double document_number(const case_document *document, const char *path, double absent) {
  double number = absent;
  config_lookup_float(document->config, path, &number);
  return number;
}

bool document_is_overridden(const case_document *document, const char *path) {
  const config_setting_t *setting = config_lookup(document->config, path);
  return setting && flag_of(setting);
}

const config_setting_t *setting_member(const config_setting_t *group, const char *key) {
  return config_setting_get_member(group, key);
}

const char *setting_entry_name(const config_setting_t *entry) {
  const config_setting_t *name = config_setting_get_member(entry, "name");
  return name ? config_setting_get_string(name) : NULL;
}

config_setting_t *setting_add_override(config_setting_t *parent, const char *name, int type, char *flag) {
  config_setting_t *added = config_setting_add(parent, name, type);
  config_setting_set_hook(added, flag);
  return added;
}

const char *setting_file(const config_setting_t *setting) { return place_of(setting).origin; }

/* As --set would name it. */
static char *path_of(const config_setting_t *setting) {
  if (config_setting_is_root(setting)) return heap_copy_text("");
  char *parent = path_of(config_setting_parent(setting));
  const char *name = config_setting_name(setting) ? config_setting_name(setting) : setting_entry_name(setting);
  char *path = name && !word_name_fault(name) ? heap_format("%s%s%s", parent, *parent ? "." : "", name)
                                              : heap_format("%s[%d]", parent, config_setting_index(setting));
  free(parent);
  return path;
}

char *setting_message(const config_setting_t *setting, const char *text) {
  char *path = path_of(setting), *about = heap_format("%s%s%s", path, *path ? ": " : "", text);
  char *message = source_message(flag_of(setting) ? (source_place){flag_of(setting), 0} : place_of(setting), about);
  free(path);
  free(about);
  return message;
}

__attribute__((format(printf, 3, 0))) static char *format_message(const config_setting_t *group, const char *key,
                                                                  const char *format, va_list arguments) {
  char text[STATUS_MESSAGE_SIZE];
  vsnprintf(text, sizeof text, format, arguments);
  const config_setting_t *member = key ? setting_member(group, key) : NULL;
  return setting_message(member ? member : group, text);
}

spume_status setting_fail(const config_setting_t *group, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = format_message(group, key, format, arguments);
  va_end(arguments);
  status_fail(SPUME_BAD_INPUT, "%s", message);
  free(message);
  return SPUME_BAD_INPUT;
}

void setting_warn(const config_setting_t *group, const char *key, const char *format, ...) {
  case_document *document = document_of(group);
  document->warnings = heap_resize((void *)document->warnings, document->warning_count + 1, sizeof(char *));
  va_list arguments;
  va_start(arguments, format);
  document->warnings[document->warning_count++] = format_message(group, key, format, arguments);
  va_end(arguments);
}

bool setting_is_resolved(const config_setting_t *setting) {
  const case_source *source = &document_of(setting)->source;
  if (flag_of(setting)) return false;
  for (size_t file = 0; file < source->file_count; file++)
    if (source->paths[file] == setting_file(setting)) return source->is_resolved[file];
  return source->file_count == 0; /* any text that is not a file's is a run's */
}

void setting_warn_unused(const config_setting_t *group, const char *key, const char *text) {
  const config_setting_t *setting = key ? setting_member(group, key) : group;
  if (setting && !setting_is_resolved(setting)) setting_warn(setting, NULL, "%s", text);
}
