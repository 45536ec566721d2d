/* Loads a case: source.h rewrites its text, document.h parses and overrides that, schema.h reads each key into a draft,
 * resolve.h works out the rest, and write.h gives the resolved text. */
#include "base/heap.h"
#include "case/compare.h"
#include "case/continuing.h"
#include "case/resolve.h"
#include "case/words.h"
#include "case/write.h"

#include <math.h>
#include <string.h>

static spume_status resolve_name(const case_document *document, const char *path, simulation_case *setup) {
  if (setup->name) return SPUME_OK;
  const char *file = basename(path), *dot = strrchr(file, '.');
  setup->name = heap_format("%.*s", (int)(dot && dot > file ? (size_t)(dot - file) : strlen(file)), file);
  const char *fault = word_name_fault(setup->name);
  if (!fault) return SPUME_OK;
  return document_fail(document, document_root(document), NULL,
                       "the file's name cannot name the case, as a name %s. Add name = \"...\";", fault);
}

static spume_status resolve_spacing(const case_document *document, const spume_options *options,
                                    simulation_case *setup) {
  const config_setting_t *root = document_root(document);
  if (options->particles_per_height > 0) {
    for (size_t index = 0; index < options->override_count; index++)
      if (word_equal(options->overrides[index].key, "deltap"))
        return status_fail(SPUME_BAD_INPUT, "--ppH and %s both set the spacing. Give only one",
                           options->overrides[index].flag);
    if (setup->reference_height == 0)
      return document_fail(document, root, NULL, "--ppH needs the key \"reference_height\". Add it, or use --deltap");
    setup->model.deltap = setup->reference_height / options->particles_per_height;
  }
  if (!isnan(setup->model.deltap)) return SPUME_OK;
  return document_fail(document, root, NULL,
                       "the key \"deltap\" is missing (the particle spacing, m). Add it, or use --deltap or --ppH");
}

/* From the file's own end time, so that a run resumed with a later --tend samples as it did before. */
static void resolve_intervals(const case_document *document, simulation_case *setup) {
  const double end = document_end_time(document, setup);
  setup->has_default_series_every = isnan(setup->series_every);
  if (isnan(setup->frames_every)) setup->frames_every = end / 50;
  if (isnan(setup->series_every)) setup->series_every = end / 1000;
}

static void resolve_fields(const spume_options *options, case_draft *draft) {
  simulation_case *setup = &draft->setup;
  if (draft->fields == (unsigned)UNDECIDED)
    draft->fields = FRAME_DEFAULTS | (setup->model.fluid_count > 1 ? FRAME_FLUID : 0);
  draft->fields |= draft->extra_fields;
  setup->omitted_fields = FRAME_DEFAULTS & ~draft->fields;
  setup->added_fields = draft->fields & ~FRAME_DEFAULTS;
  if (options->debug & DEBUG_NEIGHBORS) setup->added_fields |= FRAME_NEIGHBORS;
  if (options->debug & DEBUG_FORCES) setup->added_fields |= FRAME_FORCES;
}

static spume_status resolve(const case_document *document, const char *path, const spume_options *options,
                            case_draft *draft) {
  simulation_case *setup = &draft->setup;
  TRY(resolve_name(document, path, setup));
  TRY(resolve_spacing(document, options, setup));
  TRY(resolve_gravity(document, draft));
  TRY(resolve_geometry(document, draft));
  TRY(check_lattice(document, draft));
  TRY(resolve_motion(document, draft));
  TRY(resolve_floating(document, draft));
  TRY(resolve_initial_state(document, draft));
  TRY(resolve_zones(document, draft));
  TRY(resolve_fluids(document, draft));
  TRY(resolve_physics(document, draft));
  TRY(resolve_domain(document, draft));
  TRY(resolve_lakes(document, draft));
  TRY(resolve_zone_places(document, draft));
  TRY(check_magnitudes(document, draft));
  TRY(resolve_floating_limits(document, draft));
  TRY(check_motion(document, draft));
  TRY(resolve_sensors(document, draft));
  resolve_intervals(document, setup);
  resolve_fields(options, draft);
  find_idle_keys(document, draft);
  return SPUME_OK;
}

static void add_input(simulation_case *setup, const char *path) {
  const size_t count = setup->input_count++;
  if ((count & (count - 1)) == 0) setup->inputs = heap_resize((void *)setup->inputs, 2 * count + 1, sizeof(char *));
  setup->inputs[count] = heap_copy_text(path);
}

/* Hashes each, and adds it to the case's inputs. */
static spume_status add_data_files(const case_document *document, const key_spec *keys, void *record,
                                   simulation_case *setup) {
  for (const key_spec *key = keys; key->name; key++) {
    void *field = (char *)record + key->offset;
    case_file *file = field;
    if (key->type == KEY_FILE && file->path) {
      TRY(input_file_checksum(document->checksums, file->path, UINT64_MAX, &file->checksum));
      add_input(setup, file->path);
    }
    if (key->type == KEY_GROUP) TRY(add_data_files(document, key->members, record, setup));
    const entry_list *list = field;
    for (size_t index = 0; key->type == KEY_LIST && index < list->count; index++)
      TRY(add_data_files(document, key->members, (char *)list->entries + index * key->entry_size, setup));
  }
  return SPUME_OK;
}

static spume_status read_and_resolve(case_document *document, const spume_options *options, const case_draft *earlier,
                                     case_draft *draft) {
  simulation_case *setup = &draft->setup;
  TRY(continuing_end_time(document, &options->earlier, &setup->file_end));
  TRY(document_read(document, draft));
  if (earlier) continuing_defaults(CASE_KEYS, draft, earlier);
  for (size_t file = 0; file < document->source.file_count; file++) add_input(setup, document->source.paths[file]);
  TRY(resolve(document, setup->path, options, draft));
  TRY(add_data_files(document, CASE_KEYS, draft, setup));
  const spume_status status = draft_write(draft);
  return status == SPUME_OK ? status : status_fail(status, "%s: %s", setup->path, status_message());
}

/* `earlier` may be NULL. Release the draft even if this or the next fails. */
static spume_status draft_load(const char *path, const spume_options *options, const case_draft *earlier,
                               case_draft *draft) {
  case_document document = {0};
  draft->setup.path = heap_copy_text(path ? path : options->earlier.origin);
  spume_status status = document_open(draft->setup.path, path ? NULL : options->earlier.text, options, &document);
  if (status == SPUME_OK) status = read_and_resolve(&document, options, earlier, draft);
  document_release(&document);
  return status;
}

/* Opens no file, and works nothing out. */
static spume_status draft_read_resolved(const char *origin, const char *text, case_draft *draft) {
  case_document document = {.is_resolved = true};
  draft->setup.path = heap_copy_text(origin);
  spume_status status = document_open(origin, text, &(spume_options){0}, &document);
  if (status == SPUME_OK) status = document_read(&document, draft);
  document_release(&document);
  return status;
}

static void draft_release(case_draft *draft) {
  case_release(&draft->setup);
  schema_release(CASE_KEYS, draft);
}

/* A run keeps the defaults that it began with, although they may now work out otherwise, as they do for a table whose
 * unit an older version ignored. A case that differs in more stays as it is, so that its refusal names the cause. */
static void keep_earlier_defaults(const char *path, const spume_options *options, case_draft *draft) {
  const earlier_run *earlier = &options->earlier;
  if (!earlier->text || case_check_continues(&draft->setup, earlier->text, earlier->origin) == SPUME_OK) return;
  case_draft before = {0}, kept = {0};
  if (draft_read_resolved(earlier->origin, earlier->text, &before) == SPUME_OK &&
      draft_load(path, options, &before, &kept) == SPUME_OK &&
      case_check_continues(&kept.setup, earlier->text, earlier->origin) == SPUME_OK) {
    const case_draft fresh = *draft;
    *draft = kept;
    kept = fresh;
  }
  draft_release(&before);
  draft_release(&kept);
}

spume_status case_load(const char *path, const spume_options *options, simulation_case *loaded) {
  case_draft draft = {0};
  const spume_status status = draft_load(path, options, NULL, &draft);
  if (status == SPUME_OK) keep_earlier_defaults(path, options, &draft);
  *loaded = (simulation_case){0};
  if (status == SPUME_OK) {
    *loaded = draft.setup;
    draft.setup = (simulation_case){0};
  }
  draft_release(&draft);
  return status;
}

static bool stored_case_loads(const char *stored, const char *origin) {
  case_draft draft = {0};
  const spume_options options = {.earlier = {(char *)stored, (char *)origin}};
  const spume_status status = draft_load(NULL, &options, NULL, &draft);
  draft_release(&draft);
  return status == SPUME_OK;
}

/* A run's data files cannot change, so one that is refused as unclear may be described on a resume. One that is read as
 * it stands may not, since that could give the run other values. */
static spume_status compare_drafts(const case_draft *now, const case_draft *before, const char *stored) {
  TRY(draft_compare(now, before, true));
  if (draft_compare(now, before, false) == SPUME_OK || !stored_case_loads(stored, before->setup.path)) return SPUME_OK;
  return draft_compare(now, before, false);
}

spume_status case_check_continues(const simulation_case *setup, const char *stored, const char *origin) {
  if (strcmp(setup->resolved_text, stored) == 0) return SPUME_OK;
  case_draft now = {0}, before = {0};
  spume_status status = draft_read_resolved(origin, stored, &before);
  if (status != SPUME_OK)
    status = status_fail(status, "cannot read the case of the run to resume: %s", status_message());
  if (status == SPUME_OK) status = draft_read_resolved(setup->path, setup->resolved_text, &now);
  now.setup.has_default_series_every = setup->has_default_series_every;
  if (status == SPUME_OK) status = compare_drafts(&now, &before, stored);
  draft_release(&now);
  draft_release(&before);
  return status;
}
