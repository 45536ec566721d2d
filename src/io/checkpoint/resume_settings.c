#include "io/checkpoint/resume_settings.h"

#include "base/heap.h"
#include "case/load.h"
#include "case/syntax/words.h"
#include "io/checkpoint/catalog.h"
#include "io/folder/folder.h"

#include <stdlib.h>
#include <unistd.h>

static json_t *interval_json(const spume_options *options) {
  if (options->checkpoint_clock == CHECKPOINT_DEFAULT) return NULL;
  return json_sprintf("%s%s", number_text(options->checkpoint_every).text,
                      options->checkpoint_clock == CHECKPOINT_WALL_CLOCK ? "s" : "");
}

spume_status resume_settings_write(const directory *top, const simulation_case *setup, const spume_options *options) {
  json_t *last_step = options->last_step == UINT64_MAX ? NULL : json_integer((json_int_t)options->last_step);
  json_t *settings = json_pack("{so* si sb so* sb sf}", "checkpoint_every", interval_json(options), "checkpoints",
                               options->checkpoints, "keeps_packing", options->keeps_packing, "maxiter", last_step,
                               "nosave", options->last_frame_only, "file_end", setup->file_end);
  const spume_status status = directory_write_json(top, RESUME_FILE, settings);
  json_decref(settings);
  return status;
}

static spume_status take_settings(json_t *settings, json_error_t *error, bool has_case, spume_options *options) {
  const char *interval = NULL;
  int count, keeps_packing, nosave;
  json_int_t last_step = -1;
  if (!settings || json_unpack_ex(settings, error, 0, "{s?s si sb s?I sb sF}", "checkpoint_every", &interval,
                                  "checkpoints", &count, "keeps_packing", &keeps_packing, "maxiter", &last_step,
                                  "nosave", &nosave, "file_end", &options->earlier.file_end) != 0)
    return status_fail(SPUME_BAD_INPUT, "%s", error->text);
  if (interval && options->checkpoint_clock == CHECKPOINT_DEFAULT)
    TRY(spume_options_set(options, "checkpoint-every", interval));
  if (!options->has_checkpoints) TRY(spume_options_set(options, "checkpoints", number_text(count).text));
  options->keeps_packing = keeps_packing;
  options->earlier.last_step = (uint64_t)last_step;
  /* A command that repeats the case repeats these too, or means to drop them. */
  if (has_case) return SPUME_OK;
  options->last_frame_only |= nosave;
  if (options->last_step == UINT64_MAX && !options->earlier.has_finished) options->last_step = (uint64_t)last_step;
  return SPUME_OK;
}

static spume_status load_settings(const directory *top, size_t checkpoints, bool has_case, spume_options *options) {
  options->earlier.has_finished = folder_read_outcome(top).kind == OUTCOME_FINISHED;
  if (!directory_has(top, RESUME_FILE)) {
    /* More than the default can be there only because they were asked for. */
    if (!options->has_checkpoints && checkpoints > (size_t)options->checkpoints) options->checkpoints = 0;
    return SPUME_OK;
  }
  char *path = heap_format("%s/" RESUME_FILE, top->path);
  json_error_t error;
  json_t *settings = json_load_file(path, 0, &error);
  const spume_status status = take_settings(settings, &error, has_case, options);
  if (status != SPUME_OK)
    status_fail(status, "cannot read %.2000s: %s. Restore it, or remove it and give the checkpoint options again.",
                path, status_message());
  json_decref(settings);
  free(path);
  return status;
}

/* The folder's is newer than a checkpoint's if the run was resumed with other flags, and then killed. */
static void load_case_file(const directory *top, earlier_run *earlier) {
  const char *name = directory_has(top, SPARE_CASE_FILE) ? SPARE_CASE_FILE : CASE_FILE;
  char *text;
  if (directory_read_text(top, name, &text) != SPUME_OK) return;
  if (!case_text_is_resolved(text)) {
    free(text);
    return;
  }
  earlier->text = text;
  earlier->origin = heap_format("%s/%s", top->path, name);
}

static spume_status load_folder(const char *path, size_t checkpoints, bool has_case, spume_options *options) {
  directory top;
  TRY(directory_open(path, &top));
  load_case_file(&top, &options->earlier);
  const spume_status status = options->resumes_repack ? SPUME_OK : load_settings(&top, checkpoints, has_case, options);
  directory_close(&top);
  return status;
}

/* Whether the run in a folder with no checkpoint goes on by starting again. One that was stopped in its set-up does.
 * One that was killed, or failed, has output that this removes, and so needs `--resume auto`. */
static bool starts_again(const char *path, const spume_options *options) {
  directory top;
  if (access(path, F_OK) != 0 || directory_open(path, &top) != SPUME_OK) return false;
  const run_outcome outcome = folder_read_outcome(&top);
  directory_close(&top);
  if (outcome.kind == OUTCOME_STOPPED) return outcome.steps == 0;
  return outcome.kind != OUTCOME_FINISHED && resume_is_automatic(options) && !options->overwrite;
}

static spume_status load_restart(spume_options *options, spume_status no_checkpoint, bool has_case) {
  const char *path = resume_is_automatic(options) ? options->directory : options->resume;
  if (!path || options->resumes_repack || !starts_again(path, options)) return has_case ? SPUME_OK : no_checkpoint;
  TRY(load_folder(path, 0, has_case, options));
  options->earlier.is_replaced = has_case && options->overwrite;
  if (!options->directory) TRY(spume_options_set(options, "dir", path));
  return spume_options_set(options, "resume", "auto");
}

static void choose_packing_or_checkpoint(spume_options *options) {
  checkpoint_choice found;
  if (!options->packing || !resume_is_automatic(options)) return;
  if (checkpoint_locate(options, &found, &(size_t){0}) != SPUME_OK || *found.path) return;
  free(options->resume);
  options->resume = heap_copy_text(options->packing);
  options->resumes_repack = options->may_restart = true;
}

static spume_status load_run(spume_options *options, bool has_case) {
  checkpoint_choice found;
  size_t count;
  const spume_status status = checkpoint_locate(options, &found, &count);
  if (!*found.path) return load_restart(options, status, has_case);
  earlier_run *earlier = &options->earlier;
  if (*found.run_folder) TRY(load_folder(found.run_folder, count, has_case, options));
  if (earlier->text) return SPUME_OK;
  earlier->origin = heap_copy_text(found.path);
  const spume_status read = checkpoint_read_case(&found, &earlier->text);
  return has_case ? SPUME_OK : read;
}

static void load_packing(spume_options *options) {
  checkpoint_choice found;
  if (checkpoint_locate(options, &found, &(size_t){0}) != SPUME_OK || !*found.path) return;
  if (checkpoint_read_case(&found, &options->earlier.packed_text) == SPUME_OK)
    options->earlier.origin = heap_copy_text(found.path);
}

/* With a case, checkpoint_open() says what is wrong with the checkpoints, on all ranks alike. */
spume_status resume_settings_load(spume_options *options, bool has_case) {
  options->earlier = (earlier_run){.file_end = -1, .last_step = UINT64_MAX};
  if (!options->resume)
    return has_case ? SPUME_OK : status_fail(SPUME_BAD_INPUT, "the case's path is NULL, and no run is to be resumed");
  choose_packing_or_checkpoint(options);
  if (has_case && options->resumes_repack)
    load_packing(options);
  else
    TRY(load_run(options, has_case));
  if (has_case || options->earlier.text) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "there is no run to resume in %.2000s, so give the case that it is to start with.",
                     options->directory);
}
