#include "io/folder/folder.h"

#include "base/heap.h"
#include "base/log.h"
#include "case/load.h"
#include "comm/comm.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_PARENT "runs"

static const struct {
  const char *prefix;
  int digits; /* at least */
  const char *suffix;
} patterns[] = {
    [NUMBERED_FRAME] = {"frame_", 5, ".hdf"}, /* ParaView 5.11 has no reader for .vtkhdf */
    [NUMBERED_LINES] = {"lines_", 5, ".vtp"},
    [NUMBERED_CHECKPOINT] = {"checkpoint_", 9, ".h5"},
};

file_name numbered_name(numbered_kind kind, uint64_t number) {
  file_name name;
  snprintf(name.text, sizeof name.text, "%s%0*" PRIu64 "%s", patterns[kind].prefix, patterns[kind].digits, number,
           patterns[kind].suffix);
  return name;
}

bool numbered_name_parse(numbered_kind kind, const char *name, const char *ending, uint64_t *number) {
  *number = strtoull(name + strcspn(name, "0123456789"), NULL, 10);
  const file_name start = numbered_name(kind, *number);
  const size_t length = strlen(start.text);
  return strncmp(name, start.text, length) == 0 && strcmp(name + length, ending) == 0;
}

run_outcome folder_read_outcome(const directory *top) {
  char *path = heap_format("%s/" SUMMARY_FILE, top->path);
  json_t *summary = json_load_file(path, 0, NULL);
  const char *status = json_string_value(json_object_get(summary, "status"));
  run_outcome outcome = {status ? OUTCOME_FAILED : OUTCOME_NONE,
                         (uint64_t)json_integer_value(json_object_get(summary, "steps"))};
  if (status && strcmp(status, "finished") == 0) outcome.kind = OUTCOME_FINISHED;
  if (status && strcmp(status, "stopped") == 0) outcome.kind = OUTCOME_STOPPED;
  json_decref(summary);
  free(path);
  return outcome;
}

enum { LONGEST_NAME = 64 };

/* Keeps letters of any script, and nothing that a path or a shell gives a meaning to. */
static file_name name_for_path(const char *name) {
  size_t length = strnlen(name, LONGEST_NAME);
  while (length > 0 && (name[length] & 0xc0) == 0x80) length--; /* do not cut a UTF-8 character */
  if (length == 0) return (file_name){"case"};
  file_name safe = {""};
  for (size_t k = 0; k < length; k++) {
    const unsigned char letter = (unsigned char)name[k];
    safe.text[k] = name[k];
    if (letter < 0x80 && !isalnum(letter) && (k == 0 || !strchr(".-", letter))) safe.text[k] = '_';
  }
  return safe;
}

/* mkdir() is atomic, so runs that start together end up with different numbers. */
static spume_status make_dated_folder(const char *case_name, char path[PATH_MAX]) {
  TRY(directory_make(DEFAULT_PARENT));
  char date[32];
  strftime(date, sizeof date, "%Y-%m-%d_%H-%M-%S", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
  const int length = snprintf(path, PATH_MAX, DEFAULT_PARENT "/%s_%s", name_for_path(case_name).text, date);
  for (int number = 2; mkdir(path, 0777) != 0; number++) {
    if (errno != EEXIST)
      return directory_fail(&(directory){.path = DEFAULT_PARENT}, "create", strchr(path, '/') + 1, errno);
    snprintf(path + length, PATH_MAX - length, "_%d", number);
  }
  return SPUME_OK;
}

void folder_path_trim(char *path) {
  for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--) path[length - 1] = '\0';
}

/* Makes --dir, which may exist, or else a new folder named after the case and the date. */
static spume_status folder_path_make(const simulation_case *setup, const spume_options *options, char path[PATH_MAX]) {
  if (!options->directory) return make_dated_folder(setup->name, path);
  TRY(directory_make(options->directory)); /* fails on a path too long to copy */
  snprintf(path, PATH_MAX, "%s", options->directory);
  folder_path_trim(path);
  return SPUME_OK;
}

/* The files that a run reads, known by their inodes, so that no link or other spelling of a path hides one. */
typedef struct {
  size_t count;
  uint64_t (*files)[2]; /* device and inode, sorted */
} input_set;

static int compare_files(const void *left, const void *right) { return memcmp(left, right, 2 * sizeof(uint64_t)); }

/* The case's files, and `checkpoint` unless it is empty. */
static input_set input_set_make(const simulation_case *setup, const char *checkpoint) {
  input_set inputs = {0, heap_allocate(setup->input_count + 1, sizeof *inputs.files)};
  for (size_t k = 0; k <= setup->input_count; k++) {
    struct stat about;
    if (stat(k < setup->input_count ? setup->inputs[k] : checkpoint, &about) != 0) continue;
    inputs.files[inputs.count][0] = about.st_dev;
    inputs.files[inputs.count++][1] = about.st_ino;
  }
  qsort(inputs.files, inputs.count, sizeof *inputs.files, compare_files);
  return inputs;
}

static bool input_set_holds(const input_set *inputs, const directory *place, const char *name) {
  struct stat about;
  return fstatat(place->descriptor, name, &about, 0) == 0 &&
         bsearch((uint64_t[]){about.st_dev, about.st_ino}, inputs->files, inputs->count, sizeof *inputs->files,
                 compare_files);
}

enum { SPARE_BYTES = 8192, SPARE_BYTES_PER_RANK = 1024 };

typedef struct {
  const simulation_case *setup;
  const char *checkpoint; /* one that the run starts from, unless it goes on in that one's folder */
  run_folder *folder;
  input_set inputs;
  enum { REPLACES_NOTHING, REPLACES_PARTIAL_FILES, REPLACES_ALL_BUT_CHECKPOINTS, REPLACES_ALL } right;
} claim;

bool resume_is_automatic(const spume_options *options) {
  return options->resume && strcmp(options->resume, "auto") == 0;
}

static bool is_top_file(const char *name) {
  static const char *const replaced[] = {
      SUMMARY_FILE, CASE_FILE,       SPARE_CASE_FILE, CASE_JSON_FILE, SPARE_CASE_JSON_FILE,
      RESUME_FILE,  FRAME_LIST_FILE, LINE_LIST_FILE,  WALLS_FILE};
  static const char *const appended[] = {LOG_FILE,    GAUGES_FILE, PROBES_FILE, FORCES_FILE,
                                         ENERGY_FILE, BODIES_FILE, JOINTS_FILE, FLOWS_FILE};
  for (size_t k = 0; k < COUNT_OF(replaced); k++)
    if (strcmp(name, replaced[k]) == 0 || strcmp(name, partial_name(replaced[k]).text) == 0) return true;
  for (size_t k = 0; k < COUNT_OF(appended); k++)
    if (strcmp(name, appended[k]) == 0) return true;
  return false;
}

static bool is_numbered(numbered_kind kind, const char *name) {
  uint64_t number;
  return numbered_name_parse(kind, name, "", &number) || numbered_name_parse(kind, name, PARTIAL_SUFFIX, &number) ||
         (kind == NUMBERED_CHECKPOINT && numbered_name_parse(kind, name, DAMAGED_SUFFIX, &number));
}

/* Whether a run wrote the file, as far as its name tells. */
static bool is_output(const run_folder *folder, const directory *place, const char *name) {
  if (place == &folder->top) {
    if (strcmp(name, CASE_FILE) == 0) return strcmp(name, folder->case_file) == 0;
    return strcmp(name, CASE_JSON_FILE) == 0 ? strcmp(name, folder->json_file) == 0 : is_top_file(name);
  }
  if (place == &folder->checkpoints) return is_numbered(NUMBERED_CHECKPOINT, name);
  return is_numbered(NUMBERED_FRAME, name) || is_numbered(NUMBERED_LINES, name);
}

static bool is_partial(const char *name) { return strcmp(strrchr(name, '.'), PARTIAL_SUFFIX) == 0; }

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
  const bool is_checkpoint = place == &request->folder->checkpoints && !is_partial(name);
  if (request->right >= (is_checkpoint ? REPLACES_ALL : REPLACES_ALL_BUT_CHECKPOINTS)) return SPUME_OK;
  if (request->right == REPLACES_PARTIAL_FILES && is_partial(name)) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "%s/%s exists, and this run would replace it. Choose another folder with --dir, or add "
                     "--overwrite%s.",
                     place->path, name, is_checkpoint ? ", or continue that run with --resume" : "");
}

static spume_status remove_all_but_case(const directory *place, const char *name, void *context) {
  const run_folder *folder = context;
  return is_output(folder, place, name) && strcmp(name, folder->case_file) != 0 ? directory_remove(place, name)
                                                                                : SPUME_OK;
}

static spume_status remove_partial(const directory *place, const char *name, void *folder) {
  return is_output(folder, place, name) && is_partial(name) ? directory_remove(place, name) : SPUME_OK;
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
  free(request->inputs.files);
  return status;
}

static bool holds_users_file(const directory *top, const char *name, bool (*is_resolved)(const char *)) {
  if (!directory_has(top, name)) return false;
  char *text;
  if (directory_read_text(top, name, &text) != SPUME_OK) return true;
  const bool is_users = !is_resolved(text);
  free(text);
  return is_users;
}

/* A folder that is continued keeps a case.cfg that was an earlier input, as its spare case file shows. */
static spume_status open_top(const claim *request, const char *path, bool continues) {
  run_folder *folder = request->folder;
  TRY(directory_open(path, &folder->top));
  const bool holds_input = is_case_file(&folder->top, request->setup) ||
                           holds_users_file(&folder->top, CASE_FILE, case_text_is_resolved) ||
                           (continues && directory_has(&folder->top, SPARE_CASE_FILE));
  const bool holds_json = holds_users_file(&folder->top, CASE_JSON_FILE, case_json_is_resolved) ||
                          (continues && directory_has(&folder->top, SPARE_CASE_JSON_FILE));
  folder->case_file = holds_input ? SPARE_CASE_FILE : CASE_FILE;
  folder->json_file = holds_json ? SPARE_CASE_JSON_FILE : CASE_JSON_FILE;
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
  const run_outcome outcome = folder_read_outcome(top);
  if (outcome.steps > 0 && (outcome.kind == OUTCOME_FINISHED || outcome.kind == OUTCOME_STOPPED))
    return status_fail(SPUME_BAD_INPUT,
                       "the run in %s has %s, and its checkpoints are gone, so it cannot go on. Choose another folder "
                       "with --dir, or add --overwrite to replace its results.",
                       top->path, outcome.kind == OUTCOME_FINISHED ? "finished" : "stopped");
  const char *name = request->folder->case_file;
  if (!directory_has(top, name)) {
    request->right = REPLACES_PARTIAL_FILES; /* the case is the first file to come and the last to go */
    return SPUME_OK;
  }
  char *stored;
  TRY(directory_read_text(top, name, &stored));
  char *origin = heap_format("%s/%s", top->path, name);
  const bool is_a_beginning = strncmp(stored, request->setup->resolved_text, strlen(stored)) == 0;
  const spume_status status = is_a_beginning ? SPUME_OK : case_check_resume(request->setup, stored, origin);
  request->right = REPLACES_ALL_BUT_CHECKPOINTS;
  free(origin);
  free(stored);
  return status;
}

/* If this fails, so will a write that matters more, with a better message. The space is little, so
 * posix_fallocate() may write every block of it. */
static void reserve_spare_space(const run_folder *folder) {
  while (posix_fallocate(folder->lock, 0, SPARE_BYTES + (off_t)SPARE_BYTES_PER_RANK * comm_size()) == EINTR) continue;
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

static spume_status explain_unshared(spume_status status) {
  if (status == SPUME_OK) return SPUME_OK;
  return status_fail(SPUME_IO_FAILURE, "rank %d cannot open what rank 0 made: %s", comm_rank(), status_message());
}

static spume_status join_folder(run_folder *folder, const char *path) {
  if (comm_rank() == 0) return SPUME_OK;
  TRY(explain_unshared(directory_open(path, &folder->top)));
  return explain_unshared(directory_open_inside(&folder->top, FRAME_FOLDER, &folder->frames));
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
  TRY(comm_reduce_status(comm_rank() == 0 ? take_as_it_is(&(claim){setup, "", folder, .right = REPLACES_ALL}, path)
                                          : SPUME_OK));
  folder->holds_output = true;
  return comm_reduce_status(join_folder(folder, path));
}

/* The summary goes first, so that a folder which is half cleared does not pass for a finished run. */
spume_status folder_clear(run_folder *folder) {
  TRY(directory_remove(&folder->top, SUMMARY_FILE));
  TRY(visit_files(folder, remove_all_but_case, folder));
  TRY(directory_remove(&folder->top, folder->case_file));
  reserve_spare_space(folder);
  return SPUME_OK;
}

spume_status folder_tidy(run_folder *folder) {
  TRY(directory_remove(&folder->top, SUMMARY_FILE));
  TRY(visit_files(folder, remove_partial, folder));
  reserve_spare_space(folder);
  return SPUME_OK;
}

spume_status folder_open_checkpoints(run_folder *folder) {
  directory *inner = &folder->checkpoints;
  TRY(comm_reduce_status(comm_rank() == 0 ? make_inner(folder, CHECKPOINT_FOLDER, inner) : SPUME_OK));
  return comm_reduce_status(
      inner->path ? SPUME_OK : explain_unshared(directory_open_inside(&folder->top, CHECKPOINT_FOLDER, inner)));
}

void folder_free_spare_space(const run_folder *folder) {
  if (ftruncate(folder->lock, 0) != 0) log_to_file("cannot empty " LOCK_FILE ": %s", strerror(errno));
}

void folder_release(run_folder *folder) {
  directory_close(&folder->checkpoints);
  directory_close(&folder->frames);
  directory_close(&folder->top);
  if (folder->lock >= 0) close(folder->lock);
}
