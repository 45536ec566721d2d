/* A case as a tree of settings. Each setting knows where it was typed, so that a message needs nothing else. */
#pragma once

#include "case/syntax/source.h"
#include "formats/input_file.h"

typedef struct config_setting_t config_setting_t; /* libconfig's */

typedef struct {
  struct config_t *config;
  config_setting_t *root;
  case_source source;
  checksum_cache checksums; /* of its data files */
  bool is_stored;           /* a resolved text that is only read, so its data files need no longer exist */
  size_t warning_count;
  char **warnings; /* kept for the caller to take, as loading prints nothing */
} case_document;

/* Reads the file `path`, or else `text`, which `path` then names in messages. The document must start
 * zeroed but for `is_stored`, and must not move. Release it whether or not this succeeds. */
spume_status document_open(const char *path, const char *text, case_document *document);
void document_release(case_document *document);

/* The number at a path such as "time.end"; `absent` if there is none. */
double document_number(const case_document *document, const char *path, double absent);
bool document_is_overridden(const case_document *document, const char *path);

/* NULL if the group has no such key. */
const config_setting_t *setting_member(const config_setting_t *group, const char *key);

/* The `name` of a list's entry; NULL if it has none. */
const char *setting_entry_name(const config_setting_t *entry);

/* Adds a setting of a CONFIG_TYPE_ for the override `flag`, which must outlive the document. */
config_setting_t *setting_add_override(config_setting_t *parent, const char *name, int type, char *flag);

/* The file in which the setting was typed; the case's own for an override. */
const char *setting_file(const config_setting_t *setting);

/* Whether it stands in a resolved text, such as a run's case.cfg. */
bool setting_is_resolved(const config_setting_t *setting);

/* A new string, "FILE:LINE: path.of.key: text". For an override, the flag takes the place of the file and line. */
char *setting_message(const config_setting_t *setting, const char *text);

/* Fail or warn with such a message, about the member `key` of `group`, or the group if `key` is NULL or absent. */
spume_status setting_fail(const config_setting_t *group, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void setting_warn(const config_setting_t *group, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Warns that `key`, or with NULL the group, has no effect. Passes over one that is absent or in a run's case.cfg, which
 * states every key. */
void setting_warn_unused(const config_setting_t *group, const char *key, const char *text);
