#include "case/schema/write.h"

#include "base/heap.h"
#include "case/syntax/words.h"
#include "formats/formula/formula.h"

#include <inttypes.h>
#include <jansson.h>
#include <libconfig.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  FILE *output;
  const physics_model *model;
} case_writer;

static void write_string(FILE *output, const char *text) {
  fputc('"', output);
  for (; *text; text++) {
    if (*text == '"' || *text == '\\') fputc('\\', output);
    fprintf(output, (unsigned char)*text < ' ' ? "\\x%02X" : "%c", *text);
  }
  fputc('"', output);
}

static spume_status check_range(const key_spec *key, double value) {
  if (schema_in_range(key, value)) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%s (%s) works out as %g, outside its range of %g to %g. Check the units, or set it", key->name,
                     key->help, value, key->min, key->max);
}

/* Square brackets promise other readers of the format that the numbers are of one type, so each gets a point. */
static spume_status write_vector(const case_writer *writer, const key_spec *key, const double vector[3]) {
  const char *axes = schema_axes(key, writer->model->dimensions);
  const double first = vector[axes[0] - 'x'];
  bool is_one_for_all = key->allows_number;
  for (size_t index = 0; axes[index]; index++) is_one_for_all &= vector[axes[index] - 'x'] == first;
  if (is_one_for_all) {
    fputs(number_text(first).text, writer->output);
    return check_range(key, first);
  }
  for (size_t index = 0; axes[index]; index++) {
    const double value = vector[axes[index] - 'x'];
    TRY(check_range(key, value));
    const short_text number = number_text(value);
    fprintf(writer->output, "%s%s%s", index ? ", " : "[", number.text, strpbrk(number.text, ".e") ? "" : ".0");
  }
  fputc(']', writer->output);
  return SPUME_OK;
}

static bool is_number(const char *text) { return number_length(text) == strlen(text); }

static void write_formula(FILE *output, const formula *parsed) {
  const char *text = parsed ? formula_text(parsed) : "0";
  if (is_number(text))
    fprintf(output, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
  else
    write_string(output, text);
}

static void write_formulas(const case_writer *writer, const key_spec *key, formula *const parts[3]) {
  const char *axes = schema_axes(key, writer->model->dimensions), *brackets = "[]";
  for (int axis = 0; axis < 3; axis++)
    if (parts[axis] && !is_number(formula_text(parts[axis]))) brackets = "()";
  fputc(brackets[0], writer->output);
  for (size_t index = 0; axes[index]; index++) {
    if (index) fputs(", ", writer->output);
    write_formula(writer->output, parts[axes[index] - 'x']);
  }
  fputc(brackets[1], writer->output);
}

static void write_file(FILE *output, const case_file *file) {
  fputc('[', output);
  write_string(output, file->path);
  fprintf(output, ", \"%016" PRIx64 "\"]", file->checksum);
}

static void write_choices(FILE *output, const key_spec *key, const void *field) {
  fputc('[', output);
  for (int choice = 0, written = 0; key->choices[choice]; choice++) {
    const bool is_chosen =
        key->type == KEY_SUBSET ? ((const bool *)field)[choice] : *(const unsigned *)field >> choice & 1;
    if (is_chosen) fprintf(output, "%s\"%s\"", written++ ? ", " : "", key->choices[choice]);
  }
  fputc(']', output);
}

static spume_status write_keys(const case_writer *writer, const key_spec *keys, const void *record, const char *before,
                               const char *after);

static spume_status write_entry(const case_writer *writer, const key_spec *list, const void *entry) {
  fputc('{', writer->output);
  TRY(write_keys(writer, list->members, entry, " ", ""));
  fputs(" }", writer->output);
  return SPUME_OK;
}

static spume_status write_list(const case_writer *writer, const key_spec *key, const entry_list *list) {
  fputc('(', writer->output);
  for (size_t index = 0; index < list->count; index++) {
    fputs(index ? ",\n  " : "\n  ", writer->output);
    TRY(write_entry(writer, key, schema_entry_at(key, list, index)));
  }
  fputs(list->count ? "\n)" : ")", writer->output);
  return SPUME_OK;
}

static spume_status write_value(const case_writer *writer, const key_spec *key, const void *record) {
  const void *field = schema_field(key, record);
  switch (key->type) {
  case KEY_NUMBER:
    fputs(number_text(*(const double *)field).text, writer->output);
    return check_range(key, *(const double *)field);
  case KEY_INTEGER: fprintf(writer->output, "%d", *(const int *)field); break;
  case KEY_BOOLEAN: fputs(*(const bool *)field ? "true" : "false", writer->output); break;
  case KEY_NAME: write_string(writer->output, *(char *const *)field); break;
  case KEY_CHOICE: write_string(writer->output, key->choices[*(const int *)field]); break;
  case KEY_FORMULA: write_formula(writer->output, *(formula *const *)field); break;
  case KEY_FORMULAS: write_formulas(writer, key, field); break;
  case KEY_FILE: write_file(writer->output, field); break;
  case KEY_VECTOR:
  case KEY_ANGLES:
  case KEY_RANGE:
  case KEY_HORIZONTAL: return write_vector(writer, key, field);
  case KEY_SUBSET:
  case KEY_FIELDS: write_choices(writer->output, key, field); break;
  case KEY_LIST: return write_list(writer, key, field);
  case KEY_GROUP:
    if (key->is_optional) return write_entry(writer, key, record);
    fputs("{\n", writer->output);
    TRY(write_keys(writer, key->members, record, "  ", "\n"));
    fputc('}', writer->output);
    break;
  }
  return SPUME_OK;
}

static bool is_absent(const key_spec *key, const void *record) {
  const void *field = schema_field(key, record);
  if (key->type == KEY_CHOICE) return *(const int *)field == (key->is_optional ? 0 : UNRESOLVED);
  if (key->type == KEY_INTEGER) return key->is_optional && *(const int *)field == UNRESOLVED;
  if (key->type == KEY_NUMBER || schema_is_vector(key)) return key->is_optional && isnan(*(const double *)field);
  if (key->type == KEY_GROUP) return schema_lacks_group(key, record);
  if (key->type == KEY_FORMULA) return !*(formula *const *)field;
  if (key->type == KEY_FILE) return !((const case_file *)field)->path;
  return key->type == KEY_NAME && !*(char *const *)field;
}

static spume_status write_keys(const case_writer *writer, const key_spec *keys, const void *record, const char *before,
                               const char *after) {
  FOR_EACH_KEY(key, keys) {
    if (!schema_is_in_scheme(key, writer->model->scheme)) continue;
    if (key->is_folded || !schema_applies(keys, key, record) || is_absent(key, record)) continue;
    fprintf(writer->output, "%s%s = ", before, key->name);
    TRY(write_value(writer, key, record));
    fprintf(writer->output, ";%s", after);
  }
  return SPUME_OK;
}

spume_status schema_write(const key_spec *top_level, const void *record, const physics_model *model, char **text) {
  size_t size;
  const case_writer writer = {open_memstream(text, &size), model};
  if (!writer.output) return status_fail(SPUME_DOES_NOT_FIT, "the host has no memory left to resolve the case");
  fputs(RESOLVED_HEADING "\n", writer.output);
  const spume_status status = write_keys(&writer, top_level, record, "", "\n");
  fclose(writer.output);
  return status;
}

void schema_write_value(FILE *output, const key_spec *key, const void *record, const physics_model *model) {
  if (is_absent(key, record))
    fputs("absent", output);
  else
    (key->type == KEY_LIST ? write_entry : write_value)(&(case_writer){output, model}, key, record);
}

/* ---- JSON ---- */

static json_t *setting_json(const key_spec *key, const config_setting_t *setting);

static json_t *add_members(json_t *object, const key_spec *keys, const config_setting_t *group) {
  for (int index = 0; index < config_setting_length(group); index++) {
    const config_setting_t *member = config_setting_get_elem(group, (unsigned)index);
    const char *name = config_setting_name(member);
    json_object_set_new(object, name, setting_json(schema_find(keys, name), member));
  }
  return object;
}

/* The tree holds a boolean as a word, and every number as a real. */
static json_t *setting_json(const key_spec *key, const config_setting_t *setting) {
  const char *text = config_setting_get_string(setting);
  const double number = config_setting_get_float(setting) + 0.0; /* -0 becomes 0 */
  if (key->type == KEY_BOOLEAN) return json_boolean(word_equal(text, "true"));
  if (key->type == KEY_INTEGER) return json_integer((json_int_t)number);
  if (text) return json_pack("o?", json_string(text)); /* null for a path that is not UTF-8, as JSON must be */
  if (config_setting_is_scalar(setting)) return json_real(number);
  if (config_setting_is_group(setting)) return add_members(json_object(), key->members, setting);
  json_t *array = json_array();
  for (int index = 0; index < config_setting_length(setting); index++)
    json_array_append_new(array, setting_json(key, config_setting_get_elem(setting, (unsigned)index)));
  return array;
}

char *schema_write_json(const key_spec *top_level, const case_document *resolved) {
  json_t *object = add_members(json_pack("{ss}", "written_by", "spume"), top_level, resolved->root);
  char *text = json_dumps(object, JSON_INDENT(2)), *ended = text ? heap_format("%s\n", text) : NULL;
  json_decref(object);
  free(text);
  return ended;
}
