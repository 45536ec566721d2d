/* Every key of a case file. The tables drive reading, defaults, ranges, --set and the resolved text, so a new key is
 * one row in a table and a field for it to fill. */
#pragma once

#include "case/draft.h"

typedef enum {
  KEY_NUMBER,   /* double */
  KEY_INTEGER,  /* int */
  KEY_BOOLEAN,  /* bool */
  KEY_NAME,     /* char *, owned; NULL if absent */
  KEY_CHOICE,   /* an enum: the index in `choices` */
  KEY_VECTOR,   /* double[3]; typed as [x, z] in 2D */
  KEY_SPOT,     /* double[3]; typed without z */
  KEY_ANGLES,   /* double[3]; typed as one number in 2D, which is kept as y */
  KEY_FORMULA,  /* formula *, owned; NULL if absent. A number is kept as a formula too */
  KEY_FORMULAS, /* formula *[3], typed as a vector is; NULL stands for 0 */
  KEY_FILE,     /* case_file */
  KEY_SUBSET,   /* a bool for each of `choices`, which start with the letter of an axis */
  KEY_FIELDS,   /* unsigned: a bit for each of `choices` that is chosen */
  KEY_GROUP,    /* its keys fill the same record as its parent's. An optional one's field is its setting, or NULL */
  KEY_LIST,     /* entry_list */
} key_type;

typedef struct key_spec {
  const char *name; /* NULL ends a table */
  key_type type;
  size_t offset; /* of the field in its record */
  const char *help;
  bool is_required;
  bool is_optional;   /* left out of the resolved text if a number or a vector's x is NAN, or a choice the first */
  bool is_applied;    /* folded into other fields at load, so left out of the resolved text */
  bool may_change;    /* between a run and its resumption */
  bool may_mend;      /* may change only for a run whose own case no longer loads */
  double fallback;    /* a number, a choice, or a vector's z; NAN if it is worked out from the rest of the case */
  double least, most; /* of a number, each number of a vector, or a list's length; `most` also of a file's bytes */
  bool allows_zero;   /* besides the range */
  bool allows_number; /* for a name, which is then its digits */
  const char *const *choices;
  const char *const *variables;   /* of a formula */
  const struct key_spec *members; /* of a group, or of each entry of a list */
  size_t entry_size;
  const char *only_if; /* the row holds only where this earlier choice... */
  unsigned is_one_of;  /* ...has its bit set here, and itself holds */
  const char *unless;  /* the row holds only where this earlier file or name is absent */
} key_spec;

extern const key_spec CASE_KEYS[];

/* The first row of that name; NULL if there is none. */
const key_spec *schema_find(const key_spec *keys, const char *name);

/* Whether the file or name that the row gives way to is there. */
bool schema_gives_way(const key_spec *keys, const key_spec *key, const void *record);

/* Whether the row `key` of the table `keys` holds for this record. */
bool schema_applies(const key_spec *keys, const key_spec *key, const void *record);

/* Whether the row is an optional group that the record lacks. */
static inline bool schema_lacks_group(const key_spec *key, const void *record) {
  return key->type == KEY_GROUP && key->is_optional &&
         !*(config_setting_t *const *)((const char *)record + key->offset);
}

bool schema_in_range(const key_spec *key, double value);

/* The axes that a vector or spot is typed with, such as "xz". */
const char *schema_axes(const key_spec *key, int dimensions);

/* Fails with what to write in place of the unknown key `typed`. The caller adds where it was typed. */
spume_status schema_refuse_key(const key_spec *keys, const char *typed);

/* Frees the names, formulas, paths and lists in a record. */
void schema_release(const key_spec *keys, void *record);
