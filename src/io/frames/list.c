/* The list's file is JSON in lines of one length: an opening, a line for each frame, blank lines, and a closing. A new
 * frame takes the first blank line, in one write within one sector. That neither changes the file's size nor needs
 * space, so a reader, a kill and a full disk all find a whole list. When no blank line is left, the file is replaced by
 * one twice as long, which keeps the bytes written in proportion to the frames. */
#include "io/frames/list.h"

#include "base/heap.h"
#include "comm/comm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINE_BYTES = 128, BLOCK_LINES = 8 };

/* What one list's file names: `count` files of a kind, from the number `first`. */
typedef struct {
  const char *file;
  numbered_kind kind;
  size_t first, count;
  const double *times; /* by number */
} listing;

static listing particles_of(const frame_list *list) {
  return (listing){FRAME_LIST_FILE, NUMBERED_FRAME, 0, list->count, list->times};
}

static listing lines_of(const frame_list *list) {
  return (listing){LINE_LIST_FILE, NUMBERED_LINES, list->first_lines, list->count - list->first_lines, list->times};
}

static size_t lines_for(size_t frames) {
  size_t lines = BLOCK_LINES;
  while (lines < frames + 2) lines *= 2;
  return lines;
}

static void fill_line(char line[LINE_BYTES], const char *text) {
  const size_t length = strlen(text);
  for (size_t k = 0; k < LINE_BYTES - 1; k++) line[k] = k < length ? text[k] : ' ';
  line[LINE_BYTES - 1] = '\n';
}

/* The comma comes first, so that a frame's line stays as it is when another follows. */
static void fill_frame_line(char line[LINE_BYTES], const listing *list, size_t frame) {
  json_t *entry =
      json_pack("{s:s+, s:f}", "name", FRAME_FOLDER "/", numbered_name(list->kind, list->first + frame).text, "time",
                list->times[list->first + frame]);
  fill_line(line, frame ? "," : "");
  json_dumpb(entry, line + 2, LINE_BYTES - 3, 0);
  json_decref(entry);
}

static void fill_list_line(char line[LINE_BYTES], const listing *list, size_t number) {
  if (number == 0)
    fill_line(line, "{\"file-series-version\": \"1.0\", \"files\": [");
  else if (number <= list->count)
    fill_frame_line(line, list, number - 1);
  else
    fill_line(line, number + 1 < lines_for(list->count) ? "" : "]}");
}

/* In small blocks: Linux caches a large write in one piece, all of which a later line would then make dirty. */
static spume_status write_list(const listing *list, const run_folder *folder) {
  int descriptor, error = 0;
  TRY(directory_create_file(&folder->top, partial_name(list->file).text, &descriptor));
  for (size_t first = 0; first < lines_for(list->count) && !error; first += BLOCK_LINES) {
    char block[BLOCK_LINES][LINE_BYTES];
    for (size_t line = 0; line < BLOCK_LINES; line++) fill_list_line(block[line], list, first + line);
    error = file_write_at(descriptor, first * LINE_BYTES, block, sizeof block);
  }
  if (!error && fdatasync(descriptor) != 0) error = errno;
  close(descriptor);
  return directory_commit(&folder->top, list->file,
                          error ? directory_fail(&folder->top, "write", list->file, error) : SPUME_OK);
}

/* Whether the file ends with the frame before the last, and has a blank line for the last. */
static bool has_room(const listing *list, int descriptor) {
  struct stat about;
  if (list->count < 2 || fstat(descriptor, &about) != 0) return false;
  char expected[2][LINE_BYTES], found[2][LINE_BYTES];
  fill_frame_line(expected[0], list, list->count - 2);
  fill_line(expected[1], "");
  return (size_t)about.st_size == lines_for(list->count) * LINE_BYTES &&
         file_read_at(descriptor, (list->count - 1) * LINE_BYTES, found, sizeof found) == 0 &&
         memcmp(found, expected, sizeof found) == 0;
}

static spume_status write_last_line(const listing *list, const run_folder *folder, int descriptor) {
  char line[LINE_BYTES];
  fill_frame_line(line, list, list->count - 1);
  int error = file_write_at(descriptor, list->count * LINE_BYTES, line, sizeof line);
  if (!error && fdatasync(descriptor) != 0) error = errno;
  return error ? directory_fail(&folder->top, "write", list->file, error) : SPUME_OK;
}

static spume_status list_last_frame(const listing *list, const run_folder *folder) {
  const int descriptor = openat(folder->top.descriptor, list->file, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return write_list(list, folder);
  const spume_status status =
      has_room(list, descriptor) ? write_last_line(list, folder, descriptor) : write_list(list, folder);
  close(descriptor);
  return status;
}

static spume_status write_walls_once(const frame_list *list, const run_folder *folder, double time,
                                     const frame_source *source) {
  bool exists = comm_rank() == 0 && directory_has(&folder->top, WALLS_FILE);
  comm_broadcast(&exists, sizeof exists, 0);
  if (exists) return SPUME_OK;
  const frame_request request = {list->setup, source, SUBSET_WALLS, time, .is_snapshot = false};
  shared_file file;
  TRY(frame_create(&folder->top, WALLS_FILE, &request, &file));
  return shared_file_finish(&file);
}

static spume_status flush_frame(void *file) { return shared_file_flush(file); }

static spume_status publish_frame(void *context) {
  const frame_list *list = context;
  const listing particles = particles_of(list), lines = lines_of(list);
  if (list->lines) {
    TRY(directory_write_text(&list->folder->frames, numbered_name(NUMBERED_LINES, list->count - 1).text, list->lines));
    TRY(list_last_frame(&lines, list->folder));
  }
  TRY(directory_commit(&list->folder->frames, list->name.text, SPUME_OK));
  return list_last_frame(&particles, list->folder);
}

spume_status frame_list_append(frame_list *list, const run_folder *folder, double time, const frame_source *source,
                               bool is_snapshot) {
  TRY(frame_list_complete(list));
  const frame_walls walls = list->setup->frame_walls;
  if (walls == FRAME_WALLS_ONCE) TRY(write_walls_once(list, folder, time, source));
  const frame_subset subset = walls == FRAME_WALLS_ALWAYS ? SUBSET_ALL : SUBSET_FLUID;
  const frame_request request = {list->setup, source, subset, time, is_snapshot};
  list->folder = folder;
  list->name = numbered_name(NUMBERED_FRAME, list->count);
  TRY(frame_create(&folder->frames, list->name.text, &request, &list->file));
  TRY(shared_file_end_layout(&list->file));
  list->times = heap_reserve(list->times, &list->capacity, list->count + 1, sizeof *list->times);
  list->times[list->count++] = time;
  free(list->lines);
  list->lines = heap_copy_text(source->lines);
  list->stage = STAGE_WRITING;
  background_start(&list->task, flush_frame, &list->file);
  return SPUME_OK;
}

static spume_status drop_pending(frame_list *list, spume_status failure) {
  list->stage = STAGE_NONE;
  list->count--;
  return comm_rank() == 0 ? directory_commit(&list->folder->frames, list->name.text, failure) : failure;
}

spume_status frame_list_advance(frame_list *list) {
  if (list->stage == STAGE_NONE) return SPUME_OK;
  const spume_status status = comm_reduce_status(background_wait(&list->task));
  if (status != SPUME_OK) return drop_pending(list, status);
  list->stage = list->stage == STAGE_WRITING ? STAGE_LISTING : STAGE_NONE;
  if (list->stage == STAGE_LISTING && comm_rank() == 0) background_start(&list->task, publish_frame, list);
  return SPUME_OK;
}

spume_status frame_list_complete(frame_list *list) {
  while (list->stage != STAGE_NONE) TRY(frame_list_advance(list));
  return SPUME_OK;
}

static spume_status remove_if_later(const directory *place, const char *name, void *count) {
  uint64_t number;
  const bool is_numbered =
      numbered_name_parse(NUMBERED_FRAME, name, "", &number) || numbered_name_parse(NUMBERED_LINES, name, "", &number);
  return is_numbered && number >= *(size_t *)count ? directory_remove(place, name) : SPUME_OK;
}

static spume_status replace_list(listing list, const run_folder *folder) {
  return list.count > 0 ? write_list(&list, folder) : directory_remove(&folder->top, list.file);
}

/* The lists go first, so that they never name a file that is gone. */
spume_status frame_list_cut_back(frame_list *list, const run_folder *folder) {
  TRY(replace_list(particles_of(list), folder));
  if (list->setup->mooring_count) {
    while (list->first_lines < list->count &&
           !directory_has(&folder->frames, numbered_name(NUMBERED_LINES, list->first_lines).text))
      list->first_lines++;
    TRY(replace_list(lines_of(list), folder));
  }
  if (list->count == 0) TRY(directory_remove(&folder->top, WALLS_FILE));
  return directory_visit(&folder->frames, remove_if_later, &(size_t){list->count});
}

void frame_list_release(frame_list *list) {
  free(list->times);
  free(list->lines);
}
