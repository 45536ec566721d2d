#include "io/folder.h"

#include "base/heap.h"
#include "base/log.h"
#include "comm/comm.h"
#include "io/ending.h"
#include "io/folder_path.h"
#include "io/inputs.h"
#include "io/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPARE_BYTES = 8192, SPARE_BYTES_PER_RANK = 1024 };

typedef struct {
  const simulation_case *setup;
  const char *checkpoint; /* one that the run starts from, unless it goes on in that one's folder */
  run_folder *folder;
  input_set inputs;
  enum { REPLACES_NOTHING, REPLACES_DRAFTS, REPLACES_ALL_BUT_CHECKPOINTS, REPLACES_ALL } right;
} claim;

bool resume_is_automatic(const spume_options *options) {
  return options->resume && strcmp(options->resume, "auto") == 0;
}

static bool is_top_file(const char *name) {
  static const char *const replaced[] = {SUMMARY_FILE, CASE_FILE,       SPARE_CASE_FILE,
                                         RESUME_FILE,  FRAME_LIST_FILE, WALLS_FILE};
  static const char *const appended[] = {LOG_FILE,    GAUGES_FILE, PROBES_FILE, FORCES_FILE,
                                         ENERGY_FILE, BODIES_FILE, FLOWS_FILE};
  for (size_t k = 0; k < COUNT_OF(replaced); k++)
    if (strcmp(name, replaced[k]) == 0 || strcmp(name, draft_name(replaced[k]).text) == 0) return true;
  for (size_t k = 0; k < COUNT_OF(appended); k++)
    if (strcmp(name, appended[k]) == 0) return true;
  return false;
}

/* Whether a run wrote the file, as far as its name tells. */
static bool is_output(const run_folder *folder, const directory *place, const char *name) {
  if (place == &folder->top) return is_top_file(name) && !(folder->holds_input && strcmp(name, CASE_FILE) == 0);
  const numbered_kind kind = place == &folder->frames ? NUMBERED_FRAME : NUMBERED_CHECKPOINT;
  const char *rest = numbered_name_parse(kind, name, &(uint64_t){0});
  if (!rest) return false;
  return !*rest || strcmp(rest, DRAFT_SUFFIX) == 0 ||
         (kind == NUMBERED_CHECKPOINT && strcmp(rest, DAMAGED_SUFFIX) == 0);
}

static bool is_draft(const char *name) { return strcmp(strrchr(name, '.'), DRAFT_SUFFIX) == 0; }

static bool is_case_file(const directory *top, const simulation_case *setup) {
  return setup->input_count > 0 && directory_holds(top, CASE_FILE, setup->inputs[0]);
}

static spume_status check_replaceable(const directory *place, const char *name, void *context) {
  const claim *request = context;
  const simulation_case *setup = request->setup;
  const bool is_case = place == &request->folder->top && strcmp(name, CASE_FILE) == 0;
  if (is_case && is_case_file(place, setup)) return SPUME_OK;
  if (!is_case && !is_output(request->folder, place, name)) return SPUME_OK;
  if (input_set_holds(&request->inputs, place, name))
    return status_fail(SPUME_BAD_INPUT,
                       "%s/%s is an input of this run, and its output would replace it. Rename the file, or choose "
                       "another folder with --dir.",
                       place->path, name);
  if (!is_output(request->folder, place, name)) return SPUME_OK;
  request->folder->holds_output = true;
  const bool is_checkpoint = place == &request->folder->checkpoints && !is_draft(name);
  if (request->right >= (is_checkpoint ? REPLACES_ALL : REPLACES_ALL_BUT_CHECKPOINTS)) return SPUME_OK;
  if (request->right == REPLACES_DRAFTS && is_draft(name)) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%s/%s exists, and this run would replace it. Choose another folder with --dir, or add "
                     "--overwrite%s.",
                     place->path, name, is_checkpoint ? ", or continue that run with --resume" : "");
}

static spume_status remove_all_but_case(const directory *place, const char *name, void *folder) {
  return is_output(folder, place, name) && strcmp(name, folder_case_file(folder)) != 0 ? directory_remove(place, name)
                                                                                       : SPUME_OK;
}

static spume_status remove_draft(const directory *place, const char *name, void *folder) {
  return is_output(folder, place, name) && is_draft(name) ? directory_remove(place, name) : SPUME_OK;
}

/* Checkpoints come first: a run that is killed while it clears the folder must leave none without its series. */
static spume_status visit_files(const run_folder *folder, file_action *action, void *context) {
  TRY(directory_visit(&folder->checkpoints, action, context));
  TRY(directory_visit(&folder->top, action, context));
  return directory_visit(&folder->frames, action, context);
}

/* The kernel drops the lock when the process ends, however it ends. The file stays: removing it would race. */
static spume_status take_lock(run_folder *folder) {
  folder->lock = openat(folder->top.descriptor, LOCK_FILE, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (folder->lock < 0) return directory_fail(&folder->top, "create", LOCK_FILE, errno);
  if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0) return SPUME_OK;
  if (errno == EWOULDBLOCK)
    return status_fail(SPUME_BAD_INPUT,
                       "another run is writing to %s. Wait for it to end, or choose another folder with --dir.",
                       folder->top.path);
  log_warning("folder", "cannot lock %s (%s), so nothing keeps a second run out of it.", folder->top.path,
              strerror(errno));
  return SPUME_OK;
}

static spume_status open_if_present(const run_folder *folder, const char *name, directory *inner) {
  return inner->path || !directory_has(&folder->top, name) ? SPUME_OK
                                                           : directory_open_inside(&folder->top, name, inner);
}

static spume_status make_inner(const run_folder *folder, const char *name, directory *inner) {
  if (inner->path) return SPUME_OK;
  if (mkdirat(folder->top.descriptor, name, 0777) != 0 && errno != EEXIST)
    return directory_fail(&folder->top, "create", name, errno);
  return directory_open_inside(&folder->top, name, inner);
}

static spume_status check_files(claim *request) {
  run_folder *folder = request->folder;
  TRY(open_if_present(folder, FRAME_FOLDER, &folder->frames));
  TRY(open_if_present(folder, CHECKPOINT_FOLDER, &folder->checkpoints));
  request->inputs = input_set_make(request->setup, request->checkpoint);
  const spume_status status = visit_files(folder, check_replaceable, request);
  input_set_release(&request->inputs);
  return status;
}

static bool holds_typed_case(const directory *top) {
  if (!directory_has(top, CASE_FILE)) return false;
  char *text;
  if (directory_read_text(top, CASE_FILE, &text) != SPUME_OK) return true;
  const bool is_typed = !case_text_is_resolved(text);
  free(text);
  return is_typed;
}

/* A folder that is continued keeps a case.cfg that was an earlier input, as its spare case file shows. */
static spume_status open_top(const claim *request, const char *path, bool continues) {
  run_folder *folder = request->folder;
  TRY(directory_open(path, &folder->top));
  folder->holds_input = is_case_file(&folder->top, request->setup) || holds_typed_case(&folder->top) ||
                        (continues && directory_has(&folder->top, SPARE_CASE_FILE));
  return SPUME_OK;
}

static spume_status lock_and_check(claim *request) {
  run_folder *folder = request->folder;
  /* A refusal leaves no lock file in a folder that had none. */
  if (!directory_has(&folder->top, LOCK_FILE)) TRY(check_files(request));
  TRY(take_lock(folder));
  TRY(check_files(request));
  return make_inner(folder, FRAME_FOLDER, &folder->frames);
}

/* `--resume auto` may clear a start of this case that broke off before its first checkpoint, or before it had written
 * its case. */
static spume_status allow_restart(claim *request) {
  const directory *top = &request->folder->top;
  const run_ending ending = ending_read(top);
  if (ending.steps > 0 && (ending.kind == ENDING_FINISHED || ending.kind == ENDING_STOPPED))
    return status_fail(SPUME_BAD_INPUT,
                       "the run in %s has %s, and its checkpoints are gone, so it cannot go on. Choose another folder "
                       "with --dir, or add --overwrite to replace its results.",
                       top->path, ending.kind == ENDING_FINISHED ? "finished" : "stopped");
  const char *name = folder_case_file(request->folder);
  if (!directory_has(top, name)) {
    request->right = REPLACES_DRAFTS; /* the case is the first file to come and the last to go */
    return SPUME_OK;
  }
  char *stored;
  TRY(directory_read_text(top, name, &stored));
  char *origin = heap_format("%s/%s", top->path, name);
  const bool is_a_beginning = strncmp(stored, request->setup->resolved_text, strlen(stored)) == 0;
  const spume_status status = is_a_beginning ? SPUME_OK : case_check_continues(request->setup, stored, origin);
  request->right = REPLACES_ALL_BUT_CHECKPOINTS;
  free(origin);
  free(stored);
  return status;
}

/* If this fails, so will a write that matters more, with a better message. */
static void reserve_spare_space(const run_folder *folder) {
  file_reserve(folder->lock, SPARE_BYTES + (uint64_t)SPARE_BYTES_PER_RANK * comm_size());
}

static spume_status take_for_new_run(claim *request, const spume_options *options, char path[PATH_MAX]) {
  const bool restarts = (resume_is_automatic(options) || options->may_restart) && !options->overwrite;
  TRY(folder_path_make(request->setup, options, path));
  TRY(open_top(request, path, restarts));
  if (restarts) TRY(allow_restart(request));
  return lock_and_check(request);
}

static spume_status take_as_it_is(claim *request, const char *path) {
  TRY(open_top(request, path, true));
  return lock_and_check(request);
}

static spume_status seen_here(spume_status status) {
  if (status == SPUME_OK) return SPUME_OK;
  return status_fail(SPUME_IO_FAILURE, "rank %d cannot open what rank 0 made: %s", comm_rank(), status_message());
}

static spume_status join_folder(run_folder *folder, const char *path) {
  if (comm_rank() == 0) return SPUME_OK;
  TRY(seen_here(directory_open(path, &folder->top)));
  return seen_here(directory_open_inside(&folder->top, FRAME_FOLDER, &folder->frames));
}

spume_status folder_claim(const simulation_case *setup, const spume_options *options, const char *checkpoint,
                          run_folder *folder) {
  *folder = (run_folder){.lock = -1};
  claim request = {setup, checkpoint, folder, .right = options->overwrite ? REPLACES_ALL : REPLACES_NOTHING};
  char path[PATH_MAX] = "";
  TRY(comm_reduce_status(comm_rank() == 0 ? take_for_new_run(&request, options, path) : SPUME_OK));
  comm_broadcast(path, sizeof path, 0);
  comm_broadcast(&folder->holds_output, sizeof folder->holds_output, 0);
  return comm_reduce_status(join_folder(folder, path));
}

spume_status folder_reclaim(const simulation_case *setup, const char *path, run_folder *folder) {
  *folder = (run_folder){.lock = -1};
  TRY(comm_reduce_status(comm_rank() == 0 ? take_as_it_is(&(claim){setup, NULL, folder, .right = REPLACES_ALL}, path)
                                          : SPUME_OK));
  folder->holds_output = true;
  return comm_reduce_status(join_folder(folder, path));
}

/* The summary goes first, so that a folder which is half cleared does not pass for a finished run. */
spume_status folder_clear(run_folder *folder) {
  TRY(directory_remove(&folder->top, SUMMARY_FILE));
  TRY(visit_files(folder, remove_all_but_case, folder));
  TRY(directory_remove(&folder->top, folder_case_file(folder)));
  reserve_spare_space(folder);
  return SPUME_OK;
}

spume_status folder_tidy(run_folder *folder) {
  TRY(directory_remove(&folder->top, SUMMARY_FILE));
  TRY(visit_files(folder, remove_draft, folder));
  reserve_spare_space(folder);
  return SPUME_OK;
}

spume_status folder_open_checkpoints(run_folder *folder) {
  directory *inner = &folder->checkpoints;
  TRY(comm_reduce_status(comm_rank() == 0 ? make_inner(folder, CHECKPOINT_FOLDER, inner) : SPUME_OK));
  return comm_reduce_status(inner->path ? SPUME_OK
                                        : seen_here(directory_open_inside(&folder->top, CHECKPOINT_FOLDER, inner)));
}

const char *folder_case_file(const run_folder *folder) { return folder->holds_input ? SPARE_CASE_FILE : CASE_FILE; }

void folder_free_spare_space(const run_folder *folder) {
  if (ftruncate(folder->lock, 0) != 0) log_to_file("cannot empty " LOCK_FILE ": %s", strerror(errno));
}

void folder_release(run_folder *folder) {
  directory_close(&folder->checkpoints);
  directory_close(&folder->frames);
  directory_close(&folder->top);
  if (folder->lock >= 0) close(folder->lock);
  folder->lock = -1;
}
