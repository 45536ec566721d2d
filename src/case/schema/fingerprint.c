#include "case/schema/fingerprint.h"

#include "base/hash.h"
#include "formats/formula/formula.h"

static uint64_t add_bytes(uint64_t hash, const void *bytes, size_t count) {
  for (size_t k = 0; k < count; k++) hash = hash_add(hash, ((const unsigned char *)bytes)[k]);
  return hash_add(hash, count);
}

static uint64_t add_text(uint64_t hash, const char *text) { return add_bytes(hash, text, text ? strlen(text) + 1 : 0); }

static uint64_t add_formulas(uint64_t hash, formula *const *formulas, int count) {
  for (int k = 0; k < count; k++) hash = add_text(hash, formulas[k] ? formula_text(formulas[k]) : NULL);
  return hash;
}

/* One that cannot be opened matches none that can, and its reader gives the reason. */
static uint64_t add_file(uint64_t hash, const case_file *file) {
  input_preview head;
  if (!file->path || input_file_peek(file->path, UINT64_MAX, &head) != SPUME_OK) return hash_add(hash, 0);
  return hash_add(hash_add(hash_add(hash, head.device), head.inode), head.size);
}

static size_t count_choices(const key_spec *key) {
  size_t count = 0;
  while (key->choices[count]) count++;
  return count;
}

static uint64_t add_list(uint64_t hash, const key_spec *key, const entry_list *list) {
  for (size_t index = 0; index < list->count; index++)
    hash = schema_fingerprint(hash, key->members, schema_entry_at(key, list, index));
  return hash_add(hash, list->count);
}

static uint64_t add_key(uint64_t hash, const key_spec *key, const void *record) {
  const void *field = schema_field(key, record);
  switch (key->type) {
  case KEY_NUMBER: return add_bytes(hash, field, sizeof(double));
  case KEY_INTEGER:
  case KEY_CHOICE:
  case KEY_FIELDS: return add_bytes(hash, field, sizeof(int));
  case KEY_BOOLEAN: return add_bytes(hash, field, sizeof(bool));
  case KEY_SUBSET: return add_bytes(hash, field, count_choices(key) * sizeof(bool));
  case KEY_VECTOR:
  case KEY_HORIZONTAL:
  case KEY_RANGE:
  case KEY_ANGLES: return add_bytes(hash, field, sizeof(double[3]));
  case KEY_NAME: return add_text(hash, *(char *const *)field);
  case KEY_FORMULA: return add_formulas(hash, field, 1);
  case KEY_FORMULAS: return add_formulas(hash, field, 3);
  case KEY_FILE: return add_file(hash, field);
  case KEY_GROUP: return schema_lacks_group(key, record) ? hash : schema_fingerprint(hash, key->members, record);
  case KEY_LIST: return add_list(hash, key, field);
  }
  return hash;
}

uint64_t schema_fingerprint(uint64_t hash, const key_spec *keys, const void *record) {
  FOR_EACH_KEY(key, keys)
    if (schema_applies(keys, key, record)) hash = add_key(hash, key, record);
  return hash;
}
