#include "case/schema/compare.h"

#include "case/case.h"
#include "case/schema/write.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  char text[3 * LONGEST_FORMULA + 100]; /* holds any value but a path; an entry of a list may be cut short */
} value_text;

typedef struct {
  const simulation_case *now, *before;
  FILE *stream; /* writes to `written` */
  value_text written;
  bool is_of_derived_keys, skips_file_descriptions;
} comparison;

typedef struct {
  char text[256];
} key_path;

static key_path path_join(const char *parent, const char *name) {
  key_path path;
  snprintf(path.text, sizeof path.text, "%.128s%s%.100s", parent, *parent ? "." : "", name);
  return path;
}

static value_text text_of(const comparison *pair, const key_spec *key, const void *record) {
  rewind(pair->stream);
  schema_write_value(pair->stream, key, record, &pair->now->model);
  fputc('\0', pair->stream);
  fflush(pair->stream);
  return pair->written;
}

static spume_status refuse(const comparison *pair, const char *path, const char *now, const char *before) {
  return status_fail(
      SPUME_BAD_INPUT,
      "%s: cannot resume: %s is %.1200s here, but %.1200s in %s. Change it back, or start a new run in another "
      "folder. Only the name, time.end, an inlet's room and the settings of frames may differ",
      pair->now->path, path, now, before, pair->before->path);
}

/* An entry with no name is known by its contents. */
static bool is_same_entry(const comparison *pair, const key_spec *key, const entry_head *one, const entry_head *other) {
  if (one->name || other->name) return one->name && other->name && strcmp(one->name, other->name) == 0;
  return strcmp(text_of(pair, key, one).text, text_of(pair, key, other).text) == 0;
}

/* Whether the longer list's entry at `index` was put in, and is not the shorter list's with a change. */
static bool is_extra(const comparison *pair, const key_spec *key, const entry_list *longer, const entry_list *shorter,
                     size_t index) {
  if (index == shorter->count) return true;
  for (size_t later = index; later <= index + (longer->count - shorter->count); later++)
    if (is_same_entry(pair, key, schema_entry_at(key, longer, later), schema_entry_at(key, shorter, index)))
      return later > index;
  return false;
}

static key_path entry_path(const key_spec *key, const char *name, size_t index) {
  if (name) return path_join(key->name, name);
  key_path path;
  snprintf(path.text, sizeof path.text, "%s[%zu]", key->name, index);
  return path;
}

static spume_status compare_keys(const comparison *pair, const char *parent, const key_spec *keys, const void *now,
                                 const void *before);

static spume_status compare_list(const comparison *pair, const key_spec *key, const entry_list *now,
                                 const entry_list *before) {
  const bool grew = now->count > before->count;
  const entry_list *longer = grew ? now : before, *shorter = grew ? before : now;
  for (size_t index = 0; index < longer->count; index++) {
    const entry_head *entry = schema_entry_at(key, longer, index);
    if (is_extra(pair, key, longer, shorter, index)) {
      const value_text whole = text_of(pair, key, entry);
      return refuse(pair, entry_path(key, entry->name, index).text, grew ? whole.text : "absent",
                    grew ? "absent" : whole.text);
    }
    const bool keeps_name = is_same_entry(pair, key, entry, schema_entry_at(key, shorter, index));
    TRY(compare_keys(pair, entry_path(key, keeps_name ? entry->name : NULL, index).text, key->members,
                     schema_entry_at(key, now, index), schema_entry_at(key, before, index)));
  }
  return SPUME_OK;
}

static spume_status compare_files(const comparison *pair, const char *path, const case_file *now,
                                  const case_file *before) {
  if (now->checksum == before->checksum) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%s: cannot resume: %s: the contents of %.1000s are not those that %s was run with. Restore the "
                     "file, or start a new run in another folder",
                     pair->now->path, path, now->path, pair->before->path);
}

static spume_status compare_value(const comparison *pair, const char *path, const key_spec *key, const void *now,
                                  const void *before) {
  if ((isnan(key->default_value) && !key->follows_scheme) != pair->is_of_derived_keys) return SPUME_OK;
  if (key->type == KEY_FILE) {
    const case_file *file = schema_field(key, now), *earlier = schema_field(key, before);
    if (file->path && earlier->path) return compare_files(pair, path, file, earlier);
  }
  const value_text one = text_of(pair, key, now), other = text_of(pair, key, before);
  return strcmp(one.text, other.text) == 0 ? SPUME_OK : refuse(pair, path, one.text, other.text);
}

/* The dimensions and the choices come before the keys that depend on them, so both records have the same rows. */
static spume_status compare_keys(const comparison *pair, const char *parent, const key_spec *keys, const void *now,
                                 const void *before) {
  FOR_EACH_KEY(key, keys) {
    if (key->is_folded || key->may_change || (key->describes_file && pair->skips_file_descriptions) ||
        !schema_applies(keys, key, now))
      continue;
    if (key->type == KEY_GROUP && !schema_lacks_group(key, now) && !schema_lacks_group(key, before))
      TRY(compare_keys(pair, path_join(parent, key->name).text, key->members, now, before));
    else if (key->type == KEY_LIST)
      TRY(compare_list(pair, key, schema_field(key, now), schema_field(key, before)));
    else
      TRY(compare_value(pair, path_join(parent, key->name).text, key, now, before));
  }
  return SPUME_OK;
}

spume_status schema_compare(const key_spec *top_level, const void *now, const void *before,
                            bool skips_file_descriptions) {
  comparison pair = {.now = now, .before = before, .skips_file_descriptions = skips_file_descriptions};
  const scheme_kind scheme = pair.now->model.scheme, earlier = pair.before->model.scheme;
  if (scheme != earlier) return refuse(&pair, "sph.scheme", SCHEME_NAMES[scheme], SCHEME_NAMES[earlier]);
  pair.stream = fmemopen(pair.written.text, sizeof pair.written.text - 1, "w");
  if (!pair.stream) return status_fail(SPUME_DOES_NOT_FIT, "the host has no memory left to compare the cases");
  spume_status status = compare_keys(&pair, "", top_level, now, before);
  pair.is_of_derived_keys = true;
  if (status == SPUME_OK) status = compare_keys(&pair, "", top_level, now, before);
  fclose(pair.stream);
  return status;
}

/* 0 for a key that is absent by default, or that has no single value. */
static size_t inherited_size(const key_spec *key) {
  if (key->is_optional) return 0;
  switch (key->type) {
  case KEY_NUMBER: return sizeof(double);
  case KEY_VECTOR: return sizeof(double[3]);
  case KEY_INTEGER:
  case KEY_CHOICE: return sizeof(int);
  case KEY_BOOLEAN: return sizeof(bool);
  default: return 0;
  }
}

void schema_inherit_defaults(const key_spec *keys, const config_setting_t *group, void *record, const void *earlier) {
  FOR_EACH_KEY(key, keys) {
    if (key->is_not_inherited || key->may_change || key->is_folded) continue;
    if (!schema_applies(keys, key, record) || !schema_applies(keys, key, earlier)) continue;
    const config_setting_t *setting = setting_member(group, key->name);
    void *field = schema_field(key, record);
    const void *before = schema_field(key, earlier);
    const entry_list *list = field, *earlier_list = before;
    for (size_t index = 0; key->type == KEY_LIST && index < list->count && index < earlier_list->count; index++) {
      entry_head *entry = schema_entry_at(key, list, index);
      schema_inherit_defaults(key->members, entry->setting, entry, schema_entry_at(key, earlier_list, index));
    }
    if (key->type == KEY_GROUP && setting && !schema_lacks_group(key, earlier))
      schema_inherit_defaults(key->members, setting, record, earlier);
    if (!setting) memcpy(field, before, inherited_size(key));
  }
}
