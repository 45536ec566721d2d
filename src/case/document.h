/* A case as a tree of settings with the overrides applied, each of which knows where it was typed. */
#pragma once

#include "case/schema.h"
#include "case/source.h"
#include "formats/input_file.h"

typedef struct {
  config_t config;
  case_source source;
  checksum_cache *checksums; /* of its data files */
  bool is_resolved;          /* an earlier load's text that is only read, so its files need no longer exist */
  double stated_end_time;    /* time.end before any override; 0 if there is no valid one */
} case_document;

/* Reads the file `path`, or else the resolved `text`, which `path` then names in messages. Release the document whether
 * or not this succeeds. `options` must outlive it. */
spume_status document_open(const char *path, const char *text, const spume_options *options, case_document *document);
void document_release(case_document *document);

/* A step of document_open(). */
spume_status document_override(case_document *document, const case_override *override);

/* The `name` of a list's entry; NULL if it has none. */
const char *document_name_of(const config_setting_t *entry);

static inline config_setting_t *document_root(const case_document *document) {
  return config_root_setting(&document->config);
}

bool document_overrides_end(const case_document *document);

/* The case file's own, for defaults that --tend must not change. */
static inline double document_end_time(const case_document *document, const simulation_case *setup) {
  return document->stated_end_time > 0 ? document->stated_end_time : setup->end_time;
}

/* The file in which the setting was typed; the case's own for an override. */
const char *document_file_of(const case_document *document, const config_setting_t *setting);

/* Whether the setting is in a run's case.cfg, which states every key, whatever its effect. */
bool document_is_from_resolved_file(const case_document *document, const config_setting_t *setting);

/* A new string, "FILE:LINE: path.of.key: text". For an override, the flag takes the place of the file and line. */
char *document_message(const case_document *document, const config_setting_t *setting, const char *text);

/* Fails with such a message, about the member `key` of `group`, or the group itself if `key` is NULL or absent. */
spume_status document_fail(const case_document *document, const config_setting_t *group, const char *key,
                           const char *format, ...) __attribute__((format(printf, 4, 5)));

/* The same, in a function that has a `document` and the `entry` of a list. */
#define REFUSE_KEY(key, ...) document_fail(document, entry->head.setting, key, __VA_ARGS__)

/* Fills a zeroed draft through the schema, checking each key by itself. Release it whether or not this succeeds. */
spume_status document_read(const case_document *document, case_draft *draft);
