#include "io/series.h"

#include "base/hash.h"
#include "base/portable.h"
#include "io/folder/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const FILE_NAMES[SERIES_COUNT] = {GAUGES_FILE, PROBES_FILE, FORCES_FILE, ENERGY_FILE,
                                                     BODIES_FILE, FLOWS_FILE,  JOINTS_FILE};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH_FILE(series, k)                                                                                           \
  for (int k = 0; k < SERIES_COUNT; k++)                                                                               \
    if (series_exists((series)->setup, k))
// NOLINTEND(bugprone-macro-parentheses)

static void mark_advance(csv_mark *mark, const char *text, size_t length) {
  for (size_t k = 0; k < length; k++) mark->hash = hash_add(mark->hash, (unsigned char)text[k]);
  mark->bytes += length;
}

/* Drops all that follows the file's `end`. Returns false, and sets errno, if it cannot. */
static bool cut_back(const csv_file *file) { return ftruncate(file->descriptor, (off_t)file->end.bytes) == 0; }

/* Writes every file's row, of headings if `sample` is NULL, or, after a failure, removes what was written of them. */
static spume_status add_rows(run_series *series, const series_sample *sample) {
  spume_status status = SPUME_OK;
  EACH_FILE(series, k) {
    csv_file *file = &series->files[k];
    series_row(series->setup, k, sample, &file->row);
    const int error = file_write_at(file->descriptor, file->end.bytes, file->row.text, file->row.length);
    if (error) {
      status = directory_fail(series->place, "write", file->name, error);
      break;
    }
  }
  EACH_FILE(series, k) {
    csv_file *file = &series->files[k];
    if (status == SPUME_OK)
      mark_advance(&file->end, file->row.text, file->row.length);
    else
      cut_back(file);
  }
  return status;
}

spume_status series_create(const simulation_case *setup, const directory *place, run_series *series) {
  *series = (run_series){.setup = setup, .place = place};
  EACH_FILE(series, k) {
    TRY(directory_create_file(place, FILE_NAMES[k], &series->files[k].descriptor));
    series->files[k].name = FILE_NAMES[k];
  }
  return add_rows(series, NULL);
}

static spume_status fail_as_changed(const directory *place, const char *name, const char *change) {
  return status_fail(SPUME_IO_FAILURE,
                     "%s/%s %s, so its rows cannot be continued. Put it back as the run left it, or resume into a "
                     "new folder: --resume %s --dir NEW.",
                     place->path, name, change, place->path);
}

typedef struct {
  bool is_quoted, has_ended;
} heading_scan;

static void count_headings(heading_scan *scan, const char *text, size_t length, size_t *count) {
  for (size_t k = 0; k < length && !scan->has_ended; k++) {
    scan->is_quoted ^= text[k] == '"';
    scan->has_ended = !scan->is_quoted && text[k] == '\n';
    *count += scan->has_ended || (!scan->is_quoted && text[k] == ',');
  }
}

/* Opens a file that must still begin as it did at `mark`. */
static spume_status reopen(const directory *place, const char *name, csv_mark mark, csv_file *file) {
  const int descriptor = openat(place->descriptor, name, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return errno == ENOENT ? fail_as_changed(place, name, "is missing") : directory_fail(place, "open", name, errno);
  *file = (csv_file){.name = name, .descriptor = descriptor};
  heading_scan scan = {0};
  while (file->end.bytes < mark.bytes) {
    char block[1 << 16];
    const size_t length = MIN(mark.bytes - file->end.bytes, sizeof block);
    const int error = file_read_at(descriptor, file->end.bytes, block, length);
    if (error == ENODATA) return fail_as_changed(place, name, "is shorter than it was at the checkpoint");
    if (error) return directory_fail(place, "read", name, error);
    mark_advance(&file->end, block, length);
    count_headings(&scan, block, length, &file->row.columns);
  }
  return file->end.hash == mark.hash ? SPUME_OK : fail_as_changed(place, name, "was changed after it was written");
}

spume_status series_reopen(const simulation_case *setup, const directory *place, const csv_mark marks[SERIES_COUNT],
                           run_series *series) {
  *series = (run_series){.setup = setup, .place = place};
  EACH_FILE(series, k) TRY(reopen(place, FILE_NAMES[k], marks[k], &series->files[k]));
  return SPUME_OK;
}

spume_status series_cut_back(run_series *series) {
  EACH_FILE(series, k) {
    if (!cut_back(&series->files[k])) return directory_fail(series->place, "shorten", FILE_NAMES[k], errno);
  }
  return SPUME_OK;
}

spume_status series_sync(const run_series *series, csv_mark marks[SERIES_COUNT]) {
  EACH_FILE(series, k) {
    const csv_file *file = &series->files[k];
    if (fdatasync(file->descriptor) != 0) return directory_fail(series->place, "write", file->name, errno);
    marks[k] = file->end;
  }
  return SPUME_OK;
}

spume_status series_append(run_series *series, const series_sample *sample) { return add_rows(series, sample); }

spume_status series_close(run_series *series, spume_status status) {
  for (csv_file *file = series->files; file < series->files + SERIES_COUNT; file++) {
    if (file->name && close(file->descriptor) != 0 && status == SPUME_OK)
      status = directory_fail(series->place, "write", file->name, errno);
    free(file->row.text);
  }
  return status;
}
