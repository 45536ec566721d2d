#include "io/series.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/portable.h"
#include "io/folder/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TIME_DIGITS = 12, VALUE_DIGITS = 9 };

static const char *const FILE_NAMES[SERIES_COUNT] = {GAUGES_FILE, PROBES_FILE, FORCES_FILE,
                                                     ENERGY_FILE, BODIES_FILE, FLOWS_FILE};

static const char *const FLOW_SUFFIXES[ZONE_KINDS] = {
    [ZONE_INLET] = ".in", [ZONE_OUTLET] = ".out", [ZONE_VOLUME] = ".volume", [ZONE_SECTION] = ".discharge"};

/* A run with no body has no file for them, and likewise for flows. */
static bool is_kept(const run_series *series, int file) {
  const simulation_case *setup = series->setup;
  if (file != SERIES_FLOWS) return file != SERIES_BODIES || setup->body_count;
  for (size_t k = 0; k < setup->zone_count; k++)
    if (FLOW_SUFFIXES[setup->zones[k].kind]) return true;
  return false;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define EACH_FILE(series, k)                                                                                           \
  for (int k = 0; k < SERIES_COUNT; k++)                                                                               \
    if (is_kept(series, k))
// NOLINTEND(bugprone-macro-parentheses)

static void append(csv_file *file, const char *text, size_t length) {
  file->row = heap_reserve(file->row, &file->row_capacity, file->row_length + length, 1);
  memcpy(file->row + file->row_length, text, length);
  file->row_length += length;
}

static bool looks_like_formula(const char *name) {
  const char first = name[strspn(name, " \t\r\n")];
  return first && strchr("=+-@", first);
}

/* Adds the cell NAME followed by SUFFIX, quoted where needed, in a form that a spreadsheet will not run. */
static void add_heading(csv_file *file, const char *name, const char *suffix) {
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

static void add_numbers(csv_file *file, const double *values, size_t count, int digits) {
  for (size_t k = 0; k < count; k++) {
    char cell[40];
    append(file, cell, snprintf(cell, sizeof cell, "%.*g,", digits, values[k] + 0.0)); /* the sum turns -0 into 0 */
  }
}

static void add_body(csv_file *file, const body_spec *body, const rigid_state *state) {
  double place[3];
  for (int axis = 0; axis < 3; axis++) place[axis] = body->reference[axis] + state->displacement[axis];
  add_numbers(file, place, 3, TIME_DIGITS); /* as UTM coordinates need them */
  add_numbers(file, state->orientation, 4, VALUE_DIGITS);
  for (size_t k = 0; k < body->floating.mooring_count; k++) {
    const mooring_spec *line = &body->floating.moorings[k];
    const double tension = mooring_pull(line, state, (double[3]){0}, (double[3]){0});
    if (line->name) add_numbers(file, &tension, 1, VALUE_DIGITS);
  }
}

static void add_headings(csv_file *file, const char *name, const char *const *suffixes, size_t count) {
  for (size_t k = 0; k < count; k++) add_heading(file, name, suffixes[k]);
}

static void add_body_headings(csv_file *file, const body_spec *body) {
  static const char *const place[] = {".x", ".y", ".z", ".qw", ".qx", ".qy", ".qz"};
  add_headings(file, body->name, place, COUNT_OF(place));
  for (size_t k = 0; k < body->floating.mooring_count; k++)
    if (body->floating.moorings[k].name) add_heading(file, body->floating.moorings[k].name, ".tension");
}

static void add_probe_headings(csv_file *file, const simulation_case *setup) {
  static const char *const probe[] = {".p", ".vx", ".vy", ".vz"};
  for (size_t k = 0; k < setup->probe_count; k++) add_headings(file, setup->probes[k].name, probe, COUNT_OF(probe));
}

static void add_all_headings(run_series *series) {
  static const char *const load[] = {".fx", ".fy", ".fz", ".mx", ".my", ".mz"};
  static const char *const energy[] = {"kinetic", "potential", "internal", "total", "mass"};
  const simulation_case *setup = series->setup;
  csv_file *files = series->files;
  EACH_FILE(series, k) add_heading(&files[k], "time", "");
  for (size_t k = 0; k < setup->gauge_count; k++) add_heading(&files[SERIES_GAUGES], setup->gauges[k].name, "");
  add_probe_headings(&files[SERIES_PROBES], setup);
  for (size_t k = 0; k < setup->probe_count; k++) add_heading(&files[SERIES_PROBES], setup->probes[k].name, ".p_raw");
  for (size_t k = 0; k < setup->geometry.shape_count; k++)
    if (series_has_load(&setup->geometry.shapes[k]))
      add_headings(&files[SERIES_FORCES], setup->geometry.shapes[k].name, load, COUNT_OF(load));
  for (size_t k = 0; k < setup->zone_count; k++)
    if (FLOW_SUFFIXES[setup->zones[k].kind])
      add_heading(&files[SERIES_FLOWS], setup->zones[k].name, FLOW_SUFFIXES[setup->zones[k].kind]);
  for (size_t k = 0; k < setup->body_count; k++) add_body_headings(&files[SERIES_BODIES], &setup->bodies[k]);
  add_headings(&files[SERIES_ENERGY], "", energy, COUNT_OF(energy));
}

static void add_all_values(run_series *series, const series_sample *sample) {
  const simulation_case *setup = series->setup;
  csv_file *files = series->files;
  EACH_FILE(series, k) add_numbers(&files[k], &sample->time, 1, TIME_DIGITS);
  add_numbers(&files[SERIES_GAUGES], sample->gauges, setup->gauge_count, VALUE_DIGITS);
  for (size_t k = 0; k < setup->probe_count; k++)
    add_numbers(&files[SERIES_PROBES], sample->probes[k], COUNT_OF(sample->probes[k]), VALUE_DIGITS);
  if (series->has_raw_pressures)
    add_numbers(&files[SERIES_PROBES], sample->raw_pressures, setup->probe_count, VALUE_DIGITS);
  for (size_t k = 0; k < setup->geometry.shape_count; k++)
    if (series_has_load(&setup->geometry.shapes[k]))
      add_numbers(&files[SERIES_FORCES], sample->loads[k], COUNT_OF(sample->loads[k]), VALUE_DIGITS);
  for (size_t k = 0; k < setup->body_count; k++) add_body(&files[SERIES_BODIES], &setup->bodies[k], &sample->bodies[k]);
  for (size_t k = 0; k < setup->zone_count; k++)
    if (FLOW_SUFFIXES[setup->zones[k].kind]) add_numbers(&files[SERIES_FLOWS], &sample->flows[k], 1, TIME_DIGITS);
  const double total = sample->kinetic + sample->potential + sample->internal;
  const double energy[] = {sample->kinetic, sample->potential, sample->internal, total, sample->mass};
  add_numbers(&files[SERIES_ENERGY], energy, COUNT_OF(energy), VALUE_DIGITS);
}

static void mark_advance(csv_mark *mark, const char *text, size_t length) {
  for (size_t k = 0; k < length; k++) mark->hash = hash_add(mark->hash, (unsigned char)text[k]);
  mark->bytes += length;
}

/* Drops all that follows the file's `end`. Returns false, and sets errno, if it cannot. */
static bool cut_back(const csv_file *file) { return ftruncate(file->descriptor, (off_t)file->end.bytes) == 0; }

/* Writes every file's row or, after a failure, removes what was written of them. */
static spume_status end_rows(run_series *series) {
  spume_status status = SPUME_OK;
  EACH_FILE(series, k) {
    csv_file *file = &series->files[k];
    file->row[file->row_length - 1] = '\n'; /* in place of the last comma */
    const int error = file_write_at(file->descriptor, file->end.bytes, file->row, file->row_length);
    if (error) {
      status = directory_fail(series->place, "write", file->name, error);
      break;
    }
  }
  EACH_FILE(series, k) {
    csv_file *file = &series->files[k];
    if (status == SPUME_OK)
      mark_advance(&file->end, file->row, file->row_length);
    else
      cut_back(file);
    file->row_length = 0;
  }
  return status;
}

spume_status series_create(const simulation_case *setup, const directory *place, run_series *series) {
  *series = (run_series){.setup = setup, .place = place, .has_raw_pressures = true};
  EACH_FILE(series, k) {
    TRY(directory_create_file(place, FILE_NAMES[k], &series->files[k].descriptor));
    series->files[k].name = FILE_NAMES[k];
  }
  add_all_headings(series);
  return end_rows(series);
}

static spume_status fail_as_changed(const directory *place, const char *name, const char *change) {
  return status_fail(SPUME_IO_FAILURE,
                     "%s/%s %s, so its rows cannot be continued. Put it back as the run left it, or resume into a "
                     "new folder: --resume %s --dir NEW.",
                     place->path, name, change, place->path);
}

/* Opens a file that must still begin as it did at `mark`. */
static spume_status reopen(const directory *place, const char *name, csv_mark mark, csv_file *file) {
  const int descriptor = openat(place->descriptor, name, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return errno == ENOENT ? fail_as_changed(place, name, "is missing") : directory_fail(place, "open", name, errno);
  *file = (csv_file){.name = name, .descriptor = descriptor};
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

/* Whether the headings of probes.csv go on after the last velocity. */
static spume_status find_raw_pressures(run_series *series) {
  csv_file *file = &series->files[SERIES_PROBES];
  add_heading(file, "time", "");
  add_probe_headings(file, series->setup);
  char separator = 0;
  const int error = file_read_at(file->descriptor, file->row_length - 1, &separator, 1);
  file->row_length = 0;
  series->has_raw_pressures = separator == ',';
  return error ? directory_fail(series->place, "read", file->name, error) : SPUME_OK;
}

spume_status series_reopen(const simulation_case *setup, const directory *place, const csv_mark marks[SERIES_COUNT],
                           run_series *series) {
  *series = (run_series){.setup = setup, .place = place};
  EACH_FILE(series, k) TRY(reopen(place, FILE_NAMES[k], marks[k], &series->files[k]));
  return find_raw_pressures(series);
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

spume_status series_append(run_series *series, const series_sample *sample) {
  add_all_values(series, sample);
  return end_rows(series);
}

spume_status series_close(run_series *series, spume_status status) {
  for (csv_file *file = series->files; file < series->files + SERIES_COUNT; file++) {
    if (file->name && close(file->descriptor) != 0 && status == SPUME_OK)
      status = directory_fail(series->place, "write", file->name, errno);
    free(file->row);
  }
  return status;
}
