/* From the tree of settings to records, as the schema directs. */
#include "base/heap.h"
#include "case/reader.h"
#include "case/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

spume_status read_refuse_type(const case_reader *reader, const config_setting_t *setting, const char *wanted) {
  switch (config_setting_type(setting)) {
  case CONFIG_TYPE_STRING:
    return REFUSE(setting, "expected %s, but found the text \"%.60s\"", wanted, config_setting_get_string(setting));
  case CONFIG_TYPE_FLOAT:
    return REFUSE(setting, "expected %s, but found the number %s", wanted,
                  number_text(config_setting_get_float(setting)).text);
  default:
    return REFUSE(setting, "expected %s, but found a %s", wanted, config_setting_is_group(setting) ? "group" : "list");
  }
}

spume_status read_number(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                         double *value) {
  if (config_setting_type(setting) != CONFIG_TYPE_FLOAT)
    return read_refuse_type(reader, setting, "a finite number without quotes");
  *value = config_setting_get_float(setting) + 0.0; /* -0 becomes 0 */
  if (schema_in_range(key, *value)) return SPUME_OK;
  return REFUSE(setting, "%s is out of range. Give a value from %g to %g (%s)", number_text(*value).text, key->least,
                key->most, key->help);
}

static spume_status read_integer(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                                 int *value) {
  double number = 0;
  TRY(read_number(reader, key, setting, &number));
  *value = (int)number;
  return *value == number ? SPUME_OK : read_refuse_type(reader, setting, "a whole number");
}

static spume_status read_boolean(const case_reader *reader, const config_setting_t *setting, bool *value) {
  const char *text = config_setting_get_string(setting);
  const bool is_number = config_setting_type(setting) == CONFIG_TYPE_FLOAT;
  const short_text number = number_text(config_setting_get_float(setting));
  const int word = text || is_number ? word_find(WORDS("false", "true", "no", "yes", "off", "on", "0", "1"),
                                                 text ? text : number.text)
                                     : -1;
  *value = word % 2 == 1;
  return word >= 0 ? SPUME_OK : read_refuse_type(reader, setting, "true or false");
}

static spume_status read_name(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                              char **name) {
  const short_text number = number_text(config_setting_get_float(setting));
  const bool is_number = key->allows_number && config_setting_type(setting) == CONFIG_TYPE_FLOAT;
  const char *text = is_number ? number.text : config_setting_get_string(setting);
  if (!text) return read_refuse_type(reader, setting, "a name in quotes");
  if (word_name_fault(text)) return REFUSE(setting, "a name %s", word_name_fault(text));
  *name = heap_copy_text(text);
  return SPUME_OK;
}

static spume_status read_choice(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                                int *choice) {
  const char *text = config_setting_get_string(setting);
  if (!text) return read_refuse_type(reader, setting, "a word in quotes");
  *choice = word_find(key->choices, text);
  return *choice >= 0 ? SPUME_OK : REFUSE(setting, "%s", word_advise(key->choices, text).text);
}

static spume_status read_vector(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                                void *vector) {
  const char *axes = schema_axes(key, *reader->dimensions);
  const size_t count = item_count(setting), wanted = strlen(axes);
  if (count != wanted) {
    const char *form = wanted == 3 ? "[x, y, z]" : wanted == 1 ? "[x]" : axes[1] == 'y' ? "[x, y]" : "[x, z]";
    if (key->type == KEY_ANGLES) form = wanted == 3 ? "three values, about [x, y, z]," : "one value";
    return REFUSE(setting, "expected %s in a %dD case, but found %zu value%s%s", form, *reader->dimensions, count,
                  count == 1 ? "" : "s", count > wanted ? ". Decimals take a point (0.5), not a comma" : "");
  }
  for (size_t index = 0; index < count; index++) {
    const int axis = axes[index] - 'x';
    TRY(key->type == KEY_FORMULAS ? read_formula(reader, key, item_at(setting, index), (formula **)vector + axis)
                                  : read_number(reader, key, item_at(setting, index), (double *)vector + axis));
  }
  return SPUME_OK;
}

static spume_status read_subset(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                                bool *is_chosen) {
  for (size_t index = 0; index < item_count(setting); index++) {
    int choice = 0;
    TRY(read_choice(reader, key, item_at(setting, index), &choice));
    if (word_find(WORDS("y", "y-", "y+"), key->choices[choice]) >= 0 && *reader->dimensions == 2)
      return REFUSE(setting, "a 2D case has no y %s. Its axes are x and z", key->choices[choice][1] ? "faces" : "axis");
    is_chosen[choice] = true;
  }
  return SPUME_OK;
}

static spume_status read_fields(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                                unsigned *chosen) {
  /* The other arrays of a frame differ from their fields only in letter case. */
  const char *const *arrays = WORDS("Part type", "Part id", "Free surface", "Normals", "Fluid number", "DeviceIndex");
  const unsigned fields[] = {FRAME_TYPE, FRAME_ID, FRAME_SURFACE, FRAME_SURFACE, FRAME_FLUID, FRAME_RANK};
  for (size_t index = 0; index < item_count(setting); index++) {
    const char *text = config_setting_get_string(item_at(setting, index));
    const int array = text ? word_find(arrays, text) : -1;
    int choice = 0;
    if (array < 0) TRY(read_choice(reader, key, item_at(setting, index), &choice));
    *chosen |= array < 0 ? 1U << choice : fields[array];
  }
  return SPUME_OK;
}

static int compare_names(const void *one, const void *other) {
  const entry_head *const *first = one, *const *second = other;
  const int order = strcasecmp((*first)->name, (*second)->name);
  return order ? order : (*first > *second) - (*first < *second);
}

static spume_status check_unique_names(const case_reader *reader, const entry_list *list, size_t entry_size) {
  const entry_head **named = heap_allocate(list->count, sizeof(entry_head *));
  size_t count = 0;
  for (size_t index = 0; index < list->count; index++) {
    named[count] = (const entry_head *)((const char *)list->entries + index * entry_size);
    count += named[count]->name != NULL;
  }
  qsort((void *)named, count, sizeof(entry_head *), compare_names);
  spume_status status = SPUME_OK;
  for (size_t index = 1; index < count && status == SPUME_OK; index++)
    if (strcasecmp(named[index - 1]->name, named[index]->name) == 0)
      status = document_fail(reader->document, named[index]->setting, "name",
                             "an earlier entry is already called \"%s\". Rename one", named[index - 1]->name);
  free((void *)named);
  return status;
}

static spume_status read_group(const case_reader *reader, const key_spec *keys, config_setting_t *group, void *record);

static spume_status read_list(const case_reader *reader, const key_spec *key, const config_setting_t *setting,
                              entry_list *list) {
  if (!config_setting_is_list(setting))
    return read_refuse_type(reader, setting, "a list of groups, ( { ... }, { ... } )");
  const size_t count = item_count(setting);
  if ((double)count < key->least || (double)count > key->most)
    return REFUSE(setting, "this list has %zu entries. Give it from %g to %g", count, key->least, key->most);
  *list = (entry_list){count, heap_allocate(count, key->entry_size)};
  for (size_t index = 0; index < count; index++) {
    entry_head *entry = (entry_head *)((char *)list->entries + index * key->entry_size);
    entry->setting = config_setting_get_elem(setting, (unsigned)index);
    TRY(read_group(reader, key->members, entry->setting, entry));
  }
  return check_unique_names(reader, list, key->entry_size);
}

static spume_status read_value(const case_reader *reader, const key_spec *key, config_setting_t *setting,
                               void *record) {
  void *field = (char *)record + key->offset;
  switch (key->type) {
  case KEY_NUMBER: return read_number(reader, key, setting, field);
  case KEY_INTEGER: return read_integer(reader, key, setting, field);
  case KEY_BOOLEAN: return read_boolean(reader, setting, field);
  case KEY_NAME: return read_name(reader, key, setting, field);
  case KEY_CHOICE: return read_choice(reader, key, setting, field);
  case KEY_FORMULA: return read_formula(reader, key, setting, field);
  case KEY_FILE: return read_file(reader, key, setting, field);
  case KEY_FORMULAS:
  case KEY_VECTOR:
  case KEY_ANGLES:
  case KEY_SPOT: return read_vector(reader, key, setting, field);
  case KEY_SUBSET: return read_subset(reader, key, setting, field);
  case KEY_FIELDS: return read_fields(reader, key, setting, field);
  case KEY_GROUP:
    if (key->is_optional) *(config_setting_t **)field = setting;
    return read_group(reader, key->members, setting, record);
  case KEY_LIST: break;
  }
  return read_list(reader, key, setting, field);
}

static spume_status use_default(const case_reader *reader, const key_spec *key, config_setting_t *group, void *record) {
  if (key->is_required) return REFUSE(group, "the key \"%s\" is missing (%s). Add it", key->name, key->help);
  void *field = (char *)record + key->offset;
  if (key->type == KEY_NUMBER) *(double *)field = key->fallback;
  if (key->type == KEY_INTEGER || key->type == KEY_CHOICE || key->type == KEY_FIELDS)
    *(int *)field = isnan(key->fallback) ? UNDECIDED : (int)key->fallback;
  /* A resolved text lacks a choice only if it is older than the key, whose first choice is what happened then. */
  if (key->type == KEY_CHOICE && isnan(key->fallback) && reader->document->is_resolved) *(int *)field = 0;
  if (key->type == KEY_VECTOR) ((double *)field)[2] = key->fallback;
  if (key->is_optional && (key->type == KEY_VECTOR || key->type == KEY_SPOT || key->type == KEY_ANGLES))
    *(double *)field = NAN;
  if (key->type != KEY_GROUP || key->is_optional) return SPUME_OK;
  return read_group(reader, key->members, config_setting_add(group, key->name, CONFIG_TYPE_GROUP), record);
}

/* Refuses a key that is given where none of the rows of its name holds. */
static spume_status check_other_rows(const case_reader *reader, const key_spec *keys, const key_spec *key,
                                     const config_setting_t *group, const void *record) {
  for (const key_spec *row = keys; row->name; row++)
    if (strcmp(row->name, key->name) == 0 && schema_applies(keys, row, record)) return SPUME_OK;
  if (schema_gives_way(keys, key, record))
    return document_fail(reader->document, group, key->name, "this key does not go with %s. Remove one", key->unless);
  const key_spec *choice = schema_find(keys, key->only_if);
  while (!schema_applies(keys, choice, record)) choice = schema_find(keys, choice->only_if);
  return document_fail(reader->document, group, key->name, "this key does not go with %s = \"%s\". Remove it",
                       choice->name, choice->choices[*(const int *)((const char *)record + choice->offset)]);
}

static spume_status read_group(const case_reader *reader, const key_spec *keys, config_setting_t *group, void *record) {
  if (!config_setting_is_group(group)) return read_refuse_type(reader, group, "a group, { key = value; ... }");
  for (int index = 0; index < config_setting_length(group); index++) {
    const config_setting_t *member = config_setting_get_elem(group, (unsigned)index);
    if (schema_find(keys, config_setting_name(member))) continue;
    schema_refuse_key(keys, config_setting_name(member));
    return REFUSE(member, "%s", status_message());
  }
  for (const key_spec *key = keys; key->name; key++) {
    config_setting_t *setting = config_setting_get_member(group, key->name);
    if (schema_applies(keys, key, record))
      TRY(setting ? read_value(reader, key, setting, record) : use_default(reader, key, group, record));
    else if (setting)
      TRY(check_other_rows(reader, keys, key, group, record));
  }
  return SPUME_OK;
}

spume_status document_read(const case_document *document, case_draft *draft) {
  const case_reader reader = {document, &draft->setup.model.dimensions};
  return read_group(&reader, CASE_KEYS, config_root_setting(&document->config), draft);
}
