#include "io/series/csv.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

spume_status csv_create(const directory *place, const char *name, csv_file *file) {
  int descriptor;
  TRY(directory_create_file(place, name, &descriptor));
  *file = (csv_file){.place = place, .name = name, .descriptor = descriptor};
  return SPUME_OK;
}

static void mark_advance(csv_mark *mark, const char *text, size_t length) {
  for (size_t k = 0; k < length; k++) mark->hash = hash_add(mark->hash, (unsigned char)text[k]);
  mark->bytes += length;
}

static spume_status fail_as_changed(const directory *place, const char *name, const char *change) {
  return status_fail(SPUME_IO_FAILURE,
                     "%s/%s %s, so its rows cannot be continued. Put it back as the run left it, or resume into a "
                     "new folder: --resume %s --dir NEW.",
                     place->path, name, change, place->path);
}

spume_status csv_reopen(const directory *place, const char *name, csv_mark mark, csv_file *file) {
  const int descriptor = openat(place->descriptor, name, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return errno == ENOENT ? fail_as_changed(place, name, "is missing") : directory_fail(place, "open", name, errno);
  *file = (csv_file){.place = place, .name = name, .descriptor = descriptor};
  while (file->end.bytes < mark.bytes) {
    char block[1 << 16];
    const size_t length = MIN(mark.bytes - file->end.bytes, sizeof block);
    const int error = file_read_at(descriptor, file->end.bytes, block, length);
    if (error == ENODATA) return fail_as_changed(place, name, "is shorter than it was at the checkpoint");
    if (error) return directory_fail(place, "read", name, error);
    mark_advance(&file->end, block, length);
  }
  return file->end.hash == mark.hash ? SPUME_OK : fail_as_changed(place, name, "was changed after it was written");
}

static void append(csv_file *file, const char *text, size_t length) {
  if (file->row_length + length >= file->row_capacity) {
    file->row_capacity = 2 * (file->row_length + length) + 1;
    file->row = heap_resize(file->row, file->row_capacity, 1);
  }
  memcpy(file->row + file->row_length, text, length);
  file->row_length += length;
}

static bool looks_like_formula(const char *name) {
  const char first = name[strspn(name, BLANKS)];
  return first && strchr("=+-@", first);
}

void csv_add_heading(csv_file *file, const char *name, const char *suffix) {
  const bool quoted = strpbrk(name, ",;\"\t\r\n");
  if (quoted) append(file, "\"", 1);
  if (looks_like_formula(name)) append(file, "'", 1);
  for (const char *letter = name; *letter; letter++) {
    if (*letter == '"') append(file, letter, 1);
    append(file, letter, 1);
  }
  append(file, suffix, strlen(suffix));
  if (quoted) append(file, "\"", 1);
  append(file, ",", 1);
}

void csv_add_numbers(csv_file *file, const double *values, size_t count, int digits) {
  for (size_t k = 0; k < count; k++) {
    char cell[40];
    append(file, cell, snprintf(cell, sizeof cell, "%.*g,", digits, values[k] + 0.0)); /* the sum turns -0 into 0 */
  }
}

spume_status csv_end_row(csv_file *file) {
  const size_t length = file->row_length;
  file->row[length - 1] = '\n'; /* in place of the last comma */
  file->row_length = 0;
  const int error = file_write_at(file->descriptor, file->end.bytes, file->row, length);
  if (error) return directory_fail(file->place, "write", file->name, error);
  mark_advance(&file->end, file->row, length);
  return SPUME_OK;
}

int csv_rewind(csv_file *file, csv_mark mark) {
  file->end = mark;
  file->row_length = 0;
  return ftruncate(file->descriptor, (off_t)mark.bytes) == 0 ? 0 : errno;
}

int csv_close(csv_file *file) {
  const int error = file->place && close(file->descriptor) != 0 ? errno : 0;
  free(file->row);
  *file = (csv_file){0};
  return error;
}
