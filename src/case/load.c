#include "case/load.h"

#include "base/heap.h"
#include "case/schema/compare.h"
#include "case/schema/override.h"
#include "case/schema/read.h"
#include "case/schema/write.h"
#include "case/sections/equilibrium.h"
#include "case/sections/fluids.h"
#include "case/sections/physics.h"
#include "case/sections/scheme.h"
#include "case/sections/thin_walls.h"
#include "case/sections/top_level.h"
#include "case/syntax/words.h"

#include <stdlib.h>
#include <string.h>

static double valid_end_time(double end) { return schema_in_range(schema_find(TIME_KEYS, "end"), end) ? end : 0; }

/* 0 if the text cannot be read. */
static double look_up(const char *text, const char *key, double absent) {
  case_document document = {0};
  const double number =
      document_open("", text, &document) == SPUME_OK ? document_number(&document, key, absent) : absent;
  document_release(&document);
  return number;
}

double case_text_end_time(const char *text) { return valid_end_time(look_up(text, "time.end", 0)); }

bool case_text_is_resolved(const char *text) { return source_is_resolved(text); }

/* As against a file of the user's, which may have begun as a copy of it. */
static bool is_own_case(const case_source *source, const earlier_run *earlier) {
  if (source->file_count == 0) return true;
  char *mine = input_file_folder(source->paths[0]), *runs = input_file_folder(earlier->origin);
  const bool is_own = source->is_resolved[0] && mine && runs && strcmp(mine, runs) == 0;
  free(mine);
  free(runs);
  return is_own;
}

/* Gives the document the earlier run's end time, unless a flag or an edit of the file has set another since.
 * The case's `file_end` is what the next resumption needs to tell that. */
static spume_status inherit_end_time(case_document *document, const earlier_run *earlier, parsed_case *parsed) {
  const double stated = parsed->setup.file_end = parsed->stated_end_time;
  const double end = earlier->text ? case_text_end_time(earlier->text) : 0;
  if (end == 0) return SPUME_OK;
  /* A run's case.cfg says nothing of the user's file. Where that file's earlier end is no guide, an edit shows only if
   * it asks for more. */
  const bool is_own = is_own_case(&document->source, earlier);
  if (is_own) parsed->setup.file_end = earlier->file_end;
  if (is_own || earlier->file_end < 0 ? stated > end : stated != earlier->file_end) return SPUME_OK;
  /* A trial that has finished short of the case's end goes on to that. */
  if (document_is_overridden(document, "time.end") || stated == end || (earlier->has_finished && stated > end))
    return SPUME_OK;
  short_text value = number_text(end);
  return schema_override(document, CASE_KEYS,
                         &(case_override){"time.end", value.text, "the resumed run's --tend", false});
}

static void add_input(simulation_case *setup, const char *path) {
  const size_t count = setup->input_count++;
  if ((count & (count - 1)) == 0) setup->inputs = heap_resize((void *)setup->inputs, 2 * count + 1, sizeof(char *));
  setup->inputs[count] = heap_copy_text(path);
}

/* Hashes each, and adds it to the case's inputs. */
static spume_status add_data_files(checksum_cache *cache, const key_spec *keys, void *record, simulation_case *setup) {
  FOR_EACH_KEY(key, keys) {
    void *field = schema_field(key, record);
    case_file *file = field;
    if (key->type == KEY_FILE && file->path) {
      TRY(input_file_checksum(cache, file->path, UINT64_MAX, &file->checksum));
      add_input(setup, file->path);
    }
    if (key->type == KEY_GROUP) TRY(add_data_files(cache, key->members, record, setup));
    const entry_list *list = field;
    for (size_t index = 0; key->type == KEY_LIST && index < list->count; index++)
      TRY(add_data_files(cache, key->members, schema_entry_at(key, list, index), setup));
  }
  return SPUME_OK;
}

/* The resolved text of the run whose values the case's defaults yield to; NULL if there is none. */
static const char *inherited_text(const earlier_run *earlier) {
  return earlier->is_replaced ? NULL : earlier->text ? earlier->text : earlier->packed_text;
}

static spume_status read_keys(case_document *document, const earlier_run *earlier, parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  scheme_kind scheme;
  TRY(scheme_choose(CASE_KEYS, document->root, scheme_of_run(CASE_KEYS, inherited_text(earlier), earlier->origin),
                    &scheme, &setup->scheme_warning));
  TRY(schema_read(document, CASE_KEYS, &setup->model.dimensions, scheme, parsed));
  setup->model.scheme = scheme;
  inherit_thin_walls(document, inherited_text(earlier), parsed);
  return SPUME_OK;
}

/* Reads the file at the case's path, or else `text`. */
static spume_status parse(const char *text, const spume_options *options, case_document *document,
                          parsed_case *parsed) {
  TRY(document_open(parsed->setup.path, text, document));
  parsed->root = document->root;
  parsed->stated_end_time = valid_end_time(document_number(document, "time.end", 0));
  supply_default_fluid(document->root);
  for (size_t index = 0; index < options->override_count; index++) {
    TRY(schema_override(document, CASE_KEYS, &options->overrides[index]));
    supply_default_fluid(document->root);
  }
  TRY(inherit_end_time(document, &options->earlier, parsed));
  return read_keys(document, &options->earlier, parsed);
}

static spume_status resolve(case_document *document, const spume_options *options, parsed_case *parsed) {
  simulation_case *setup = &parsed->setup;
  for (size_t file = 0; file < document->source.file_count; file++) add_input(setup, document->source.paths[file]);
  TRY(resolve_case(parsed, options));
  TRY(case_list_materials(setup));
  TRY(add_data_files(&document->checksums, CASE_KEYS, parsed, setup));
  setup->warning_count = document->warning_count, document->warning_count = 0;
  setup->warnings = document->warnings, document->warnings = NULL;
  const spume_status status = schema_write(CASE_KEYS, parsed, &setup->model, &setup->resolved_text);
  return status == SPUME_OK ? status : status_fail(status, "%s: %s", setup->path, status_message());
}

static void release(parsed_case *parsed) {
  case_release(&parsed->setup);
  schema_release(CASE_KEYS, parsed);
}

/* `earlier` may be NULL. Release the parsed case even if this or one of the next fails. */
static spume_status open_case(const char *path, const spume_options *options, const parsed_case *earlier,
                              case_document *document, parsed_case *parsed) {
  parsed->setup.path = heap_copy_text(path ? path : options->earlier.origin);
  TRY(parse(path ? NULL : options->earlier.text, options, document, parsed));
  if (earlier) schema_inherit_defaults(CASE_KEYS, document->root, parsed, earlier);
  return SPUME_OK;
}

/* Each rank makes the trial alone, as a node's ranks meet only once. It takes no default from an earlier run, whose
 * values are those of the bodies as they were placed. */
static spume_status place_at_equilibrium(const char *path, const spume_options *options, parsed_case *parsed) {
  case_document document = {0};
  parsed_case trial = {0};
  spume_status status = open_case(path, options, NULL, &document, &trial);
  if (status == SPUME_OK) equilibrium_prepare_trial(&trial);
  if (status == SPUME_OK) status = resolve_case(&trial, options);
  if (status == SPUME_OK) status = equilibrium_place(&trial, parsed);
  document_release(&document);
  release(&trial);
  return status;
}

static spume_status load(const char *path, const spume_options *options, const parsed_case *earlier,
                         parsed_case *parsed) {
  case_document document = {0};
  spume_status status = open_case(path, options, earlier, &document, parsed);
  if (status == SPUME_OK && case_seeks_equilibrium(parsed)) status = place_at_equilibrium(path, options, parsed);
  if (status == SPUME_OK) status = resolve(&document, options, parsed);
  document_release(&document);
  return status;
}

/* Opens no file, and works nothing out. */
static spume_status read_stored(const char *origin, const char *text, parsed_case *parsed) {
  case_document document = {.is_stored = true};
  parsed->setup.path = heap_copy_text(origin);
  const spume_status status = parse(text, &(spume_options){0}, &document, parsed);
  document_release(&document);
  return status;
}

/* What a resumed case leaves to a default is what the run began with, although the default may have changed, or may now
 * work out otherwise. A case that differs in more stays as it is, so that its refusal names the cause. */
static spume_status load_with_earlier_defaults(const char *path, const spume_options *options, parsed_case *parsed) {
  const char *text = inherited_text(&options->earlier), *origin = options->earlier.origin;
  const spume_status status = load(path, options, NULL, parsed);
  if (!text || (status == SPUME_OK && case_check_resume(&parsed->setup, text, origin) == SPUME_OK)) return status;
  const saved_status fresh = status_save(status);
  parsed_case before = {0}, kept = {.joint = parsed->joint};
  const bool resumes = read_stored(origin, text, &before) == SPUME_OK &&
                       load(path, options, &before, &kept) == SPUME_OK &&
                       case_check_resume(&kept.setup, text, origin) == SPUME_OK;
  release(&before);
  release(resumes ? parsed : &kept);
  if (!resumes) return status_restore(&fresh);
  *parsed = kept;
  parsed->setup.keeps_earlier_values = true;
  return SPUME_OK;
}

static spume_status load_case(const char *path, const spume_options *options, joint_load *joint,
                              simulation_case *loaded) {
  parsed_case parsed = {.joint = joint};
  const spume_status status = load_with_earlier_defaults(path, options, &parsed);
  *loaded = (simulation_case){0};
  if (status == SPUME_OK) {
    *loaded = parsed.setup;
    parsed.setup = (simulation_case){0};
  }
  release(&parsed);
  return status;
}

spume_status case_load(const char *path, const spume_options *options, simulation_case *loaded) {
  return load_case(path, options, NULL, loaded);
}

spume_status case_load_on_node(const char *path, const spume_options *options, const node_link *node,
                               simulation_case *loaded) {
  joint_load joint = {.node = node};
  spume_status status = load_case(path, options, &joint, loaded);
  status = joint_load_meet(&joint, status, NULL); /* the others wait for a rank that failed before its shapes */
  shared_block_release(joint.files);
  return status;
}

static bool stored_case_loads(const char *stored, const char *origin) {
  parsed_case parsed = {0};
  const spume_options options = {.earlier = {(char *)stored, (char *)origin}};
  const spume_status status = load(NULL, &options, NULL, &parsed);
  release(&parsed);
  return status == SPUME_OK;
}

/* A run's data files cannot change, so one that is refused as unclear may be described on a resume. One that is read as
 * it stands may not, since that could give the run other values. */
static spume_status check_differences(const parsed_case *now, const parsed_case *before, const char *stored) {
  TRY(schema_compare(CASE_KEYS, now, before, true));
  if (schema_compare(CASE_KEYS, now, before, false) == SPUME_OK || !stored_case_loads(stored, before->setup.path))
    return SPUME_OK;
  return schema_compare(CASE_KEYS, now, before, false);
}

spume_status case_check_resume(const simulation_case *setup, const char *stored, const char *origin) {
  if (strcmp(setup->resolved_text, stored) == 0) return SPUME_OK;
  parsed_case now = {0}, before = {0};
  spume_status status = read_stored(origin, stored, &before);
  if (status != SPUME_OK)
    status = status_fail(status, "cannot read the case of the run to resume: %s", status_message());
  if (status == SPUME_OK) status = read_stored(setup->path, setup->resolved_text, &now);
  if (status == SPUME_OK) status = check_differences(&now, &before, stored);
  release(&now);
  release(&before);
  return status;
}

char *case_text_for_resume(const simulation_case *setup, const char *stored) {
  const bool is_same = strcmp(stored, setup->resolved_text) == 0;
  const int steps = is_same ? setup->repack_steps : (int)look_up(stored, "time.repack_steps", UNRESOLVED);
  parsed_case parsed = {0};
  char *text = NULL;
  if (steps != setup->repack_steps && read_stored(setup->path, setup->resolved_text, &parsed) == SPUME_OK) {
    parsed.setup.repack_steps = steps;
    schema_write(CASE_KEYS, &parsed, &setup->model, &text); /* both texts have passed the ranges */
  }
  release(&parsed);
  return text ? text : heap_copy_text(setup->resolved_text);
}

spume_status case_text_to_json(const char *text, char **json) {
  case_document document = {0};
  const spume_status status = document_open("the resolved case", text, &document);
  *json = status == SPUME_OK ? schema_write_json(CASE_KEYS, &document) : NULL;
  document_release(&document);
  TRY(status);
  return *json ? SPUME_OK : status_fail(SPUME_DOES_NOT_FIT, "the host has no memory left to write the case as JSON");
}

bool case_json_is_resolved(const char *json) {
  return strncmp(json, RESOLVED_JSON_HEADING, strlen(RESOLVED_JSON_HEADING)) == 0;
}
