#include "io/checkpoint/catalog.h"

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "comm/comm.h"
#include "io/folder/folder.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  size_t count, capacity;
  uint64_t *steps; /* newest first; free() it, after a failure too */
} checkpoint_list;

static spume_status add_step(const directory *place, const char *name, void *context) {
  (void)place;
  checkpoint_list *list = context;
  list->steps = heap_reserve(list->steps, &list->capacity, list->count + 1, sizeof *list->steps);
  list->count += numbered_name_parse(NUMBERED_CHECKPOINT, name, "", &list->steps[list->count]);
  return SPUME_OK;
}

static int newest_first(const void *left, const void *right) {
  const uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
  return (first < second) - (first > second);
}

static spume_status checkpoint_list_read(const directory *place, checkpoint_list *list) {
  TRY(directory_visit(place, add_step, list));
  if (list->count) qsort(list->steps, list->count, sizeof *list->steps, newest_first);
  return SPUME_OK;
}

void checkpoint_prune(const directory *place, int keep, bool keeps_packing) {
  if (keep == 0) return;
  checkpoint_list list = {0};
  spume_status status = checkpoint_list_read(place, &list);
  for (size_t k = (size_t)keep; k < list.count && status == SPUME_OK; k++) {
    if (keeps_packing && list.steps[k] == 0) break;
    const file_name name = numbered_name(NUMBERED_CHECKPOINT, list.steps[k]);
    status = directory_remove(place, name.text);
    if (status == SPUME_OK) log_to_file("Removed %s, as --checkpoints is %d", name.text, keep);
  }
  if (status != SPUME_OK) log_warning("folder", "older checkpoints are left: %s", status_message());
  free(list.steps);
}

typedef enum { NOT_LATER, LATER_DAMAGED, LATER } relation;

static relation relation_to(const checkpoint_choice *choice, const char *name) {
  uint64_t step;
  if (!numbered_name_parse(NUMBERED_CHECKPOINT, name, "", &step) || step <= choice->step ||
      strcmp(name, choice->name.text) == 0)
    return NOT_LATER;
  return step <= choice->damaged_through ? LATER_DAMAGED : LATER;
}

static spume_status refuse_if_later(const directory *place, const char *name, void *context) {
  const checkpoint_choice *choice = context;
  if (relation_to(choice, name) != LATER) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%s/%s is later than %s, and going back would remove the output since then. Resume the run's "
                     "folder to use the newest, choose another folder with --dir, or add --overwrite.",
                     place->path, name, choice->name.text);
}

spume_status checkpoint_check_later(const directory *place, const checkpoint_choice *choice,
                                    const spume_options *options) {
  return options->overwrite ? SPUME_OK : directory_visit(place, refuse_if_later, (void *)choice);
}

static spume_status set_aside(const directory *place, const char *name) {
  char *aside = heap_format("%s" DAMAGED_SUFFIX, name);
  const int error = renameat(place->descriptor, name, place->descriptor, aside) == 0 ? 0 : errno;
  if (!error) log_info("The damaged checkpoint is kept as %s/%s", place->path, aside);
  free(aside);
  return error ? directory_fail(place, "rename", name, error) : SPUME_OK;
}

static spume_status drop_if_later(const directory *place, const char *name, void *choice) {
  switch (relation_to(choice, name)) {
  case LATER: return directory_remove(place, name);
  case LATER_DAMAGED: return set_aside(place, name);
  default: return SPUME_OK;
  }
}

spume_status checkpoint_drop_later(const directory *place, const checkpoint_choice *choice) {
  TRY(directory_visit(place, drop_if_later, (void *)choice));
  return directory_sync(place);
}

/* What rank 0 finds on disk. */
typedef struct {
  directory place;      /* holds the candidates */
  file_name named;      /* the only candidate, if the user named a file */
  checkpoint_list list; /* else these are */
  char run_folder[PATH_MAX];
} search;

static spume_status open_parent(const char *path, search *found) {
  char *copy = heap_copy_text(path);
  snprintf(found->named.text, sizeof found->named.text, "%s", basename(copy));
  const spume_status status = directory_open(dirname(copy), &found->place);
  free(copy);
  return status;
}

/* `path` is a run's folder, or the folder of checkpoints itself. */
static spume_status open_checkpoints(const char *path, bool may_be_inner, search *found) {
  char *inner = heap_format("%s/" CHECKPOINT_FOLDER, path);
  spume_status status = SPUME_OK;
  if (stat(inner, &(struct stat){0}) == 0 || (errno != ENOENT && errno != ENOTDIR))
    status = directory_open(inner, &found->place);
  else if (may_be_inner)
    status = directory_open(path, &found->place);
  free(inner);
  return status == SPUME_OK ? checkpoint_list_read(&found->place, &found->list) : status;
}

static spume_status find_candidates(const spume_options *options, const char *path, search *found) {
  if (resume_is_automatic(options)) return open_checkpoints(path, false, found);
  struct stat about;
  if (stat(path, &about) != 0)
    return status_fail(SPUME_BAD_INPUT,
                       "cannot resume from %.2000s: %s. Give a checkpoint or a run's folder, or use --resume auto with "
                       "--dir to start when there is none.",
                       path, strerror(errno));
  if (!S_ISDIR(about.st_mode)) return open_parent(path, found);
  TRY(open_checkpoints(path, true, found));
  if (found->list.count > 0) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "cannot resume from %s: it holds no checkpoint. Use --resume auto with --dir to start from the "
                     "beginning when there is none.",
                     path);
}

/* By name where possible, as checkpoints/ may be a link to another disk. */
static char *folder_above(const char *path) {
  char *copy = heap_copy_text(path);
  const bool is_named = strcmp(basename(copy), CHECKPOINT_FOLDER) == 0;
  char *above = is_named ? heap_copy_text(dirname(copy)) : heap_format("%s/..", path);
  free(copy);
  return above;
}

/* The output continues in place if the folder that it would go to is the one whose checkpoints these are. */
static void find_run_folder(const char *asked, search *found) {
  char *folder = asked ? heap_copy_text(asked) : folder_above(found->place.path);
  char *inner = heap_format("%s/" CHECKPOINT_FOLDER, folder);
  folder_path_trim(folder);
  if (directory_holds(&found->place, ".", inner)) snprintf(found->run_folder, sizeof found->run_folder, "%s", folder);
  free(inner);
  free(folder);
}

static spume_status search_disk(const spume_options *options, search *found) {
  if (resume_is_automatic(options) && !options->directory)
    return status_fail(SPUME_BAD_INPUT, "--resume auto needs --dir, the folder in which to look for checkpoints.");
  char *path = heap_copy_text(resume_is_automatic(options) ? options->directory : options->resume);
  folder_path_trim(path);
  const spume_status status = find_candidates(options, path, found);
  free(path);
  return status;
}

/* Its path is empty when there are no more. */
static checkpoint_choice candidate_at(const search *found, size_t index) {
  checkpoint_choice next = {.name = found->named};
  if (index < (*found->named.text ? 1 : found->list.count)) {
    if (!*found->named.text) next.name = numbered_name(NUMBERED_CHECKPOINT, found->list.steps[index]);
    if (index > 0) next.damaged_through = found->list.steps[0];
    snprintf(next.path, sizeof next.path, "%s/%s", found->place.path, next.name.text);
    memcpy(next.run_folder, found->run_folder, sizeof found->run_folder);
  }
  return next;
}

spume_status checkpoint_locate(const spume_options *options, checkpoint_choice *newest, size_t *count) {
  search found = {0};
  spume_status status = search_disk(options, &found);
  if (status == SPUME_OK && *found.named.text) status = checkpoint_list_read(&found.place, &found.list);
  if (found.place.path) find_run_folder(NULL, &found);
  *newest = status == SPUME_OK ? candidate_at(&found, 0) : (checkpoint_choice){0};
  *count = found.list.count;
  directory_close(&found.place);
  free(found.list.steps);
  return status;
}

static spume_status open_newest_whole(const simulation_case *setup, const search *found, checkpoint_reader **reader) {
  bool is_named = *found->named.text;
  comm_broadcast(&is_named, sizeof is_named, 0);
  checkpoint_choice next = candidate_at(found, 0);
  comm_broadcast(&next, sizeof next, 0);
  for (size_t index = 1; *next.path; index++) {
    bool is_damaged;
    const spume_status status = checkpoint_file_open(&next, setup, reader, &is_damaged);
    if (!is_damaged) return status;
    if (is_named)
      return status_fail(status, "%s. Give --resume the run's folder to use its newest whole checkpoint.",
                         status_message());
    next = candidate_at(found, index);
    comm_broadcast(&next, sizeof next, 0);
    if (!*next.path)
      return status_fail(status,
                         "%s, and the folder has no whole one. Restore one from a copy, or start again without "
                         "--resume, with --overwrite or another --dir.",
                         status_message());
    log_warning("damaged_checkpoint", "%s. Trying the one before it.", status_message());
  }
  return SPUME_OK;
}

/* Before the folder is touched, as going on in one drops what its run wrote after the checkpoint. */
static spume_status check_preview(const checkpoint_choice *choice) {
  if (choice->step > 0)
    return status_fail(SPUME_BAD_INPUT,
                       "a preview shows t = 0, and %.2000s is later. Name the folder of --repack-only.", choice->path);
  if (!*choice->run_folder) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "a preview would replace the results in %.2000s. Give another folder with --dir.",
                     choice->run_folder);
}

static spume_status check_packing(const checkpoint_choice *choice, double time) {
  if (choice->step == 0) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "--from-repack starts from t = 0, and %.2000s is at t = %.6g s. Name the folder of --repack-only "
                     "or its checkpoint of step 0, or use --resume to go on from this one.",
                     choice->path, time);
}

static spume_status choose(const simulation_case *setup, const spume_options *options, search *found,
                           checkpoint_reader **reader) {
  TRY(comm_reduce_status(comm_rank() == 0 ? search_disk(options, found) : SPUME_OK));
  /* A packing serves many runs, so each gets a folder of its own. */
  if (found->place.path && (options->directory || !options->resumes_repack)) find_run_folder(options->directory, found);
  TRY(open_newest_whole(setup, found, reader));
  if (!*reader) return SPUME_OK;
  const checkpoint_choice *choice = checkpoint_chosen(*reader);
  if (options->is_preview) TRY(check_preview(choice));
  if (options->resumes_repack) TRY(check_packing(choice, checkpoint_contents(*reader)->header.progress.time));
  /* output_open() checks this again under the lock; here it spares the user the wait for the set-up. */
  return comm_reduce_status(*found->run_folder ? checkpoint_check_later(&found->place, choice, options) : SPUME_OK);
}

spume_status checkpoint_open(const simulation_case *setup, const spume_options *options, checkpoint_reader **reader,
                             run_progress *progress) {
  *reader = NULL;
  if (!options->resume) return SPUME_OK;
  search found = {0};
  const spume_status status = choose(setup, options, &found, reader);
  directory_close(&found.place);
  free(found.list.steps);
  if (status != SPUME_OK) {
    checkpoint_close(*reader);
    *reader = NULL;
  } else if (*reader) {
    const checkpoint_choice *choice = checkpoint_chosen(*reader);
    const checkpoint_record *stored = checkpoint_contents(*reader);
    *progress = stored->header.progress;
    /* A new folder that starts at t = 0, as after a repacking, gets the first row and frame too. */
    if (progress->step == 0 && !*choice->run_folder) progress->is_recorded = false;
    log_info("Resuming from %s, at step %s and t = %.6g s", choice->path, text_count(progress->step).text,
             progress->time);
    if (stored->format < 3 && progress->step > 0 && setup->converts_table)
      log_warning(
          "table_units",
          "%s is from a version that ignored the units and headings of tables. They count from t = %.6g s on, so "
          "the run's forcing changes there, and what came before is wrong. Start the case again.",
          choice->path, progress->time);
  }
  return status;
}
