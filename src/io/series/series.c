#include "io/series/series.h"

#include "base/heap.h"
#include "io/folder/names.h"

#include <errno.h>
#include <unistd.h>

enum { TIME_DIGITS = 12, VALUE_DIGITS = 9 };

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

static void add_body(csv_file *file, const body_spec *body, const rigid_state *state) {
  double place[3];
  for (int axis = 0; axis < 3; axis++) place[axis] = body->reference[axis] + state->displacement[axis];
  csv_add_numbers(file, place, 3, TIME_DIGITS); /* as UTM coordinates need them */
  csv_add_numbers(file, state->orientation, 4, VALUE_DIGITS);
  for (size_t k = 0; k < body->floating.mooring_count; k++) {
    const mooring_spec *line = &body->floating.moorings[k];
    const double tension = mooring_pull(line, state, (double[3]){0}, (double[3]){0});
    if (line->name) csv_add_numbers(file, &tension, 1, VALUE_DIGITS);
  }
}

static void add_headings(csv_file *file, const char *name, const char *const *suffixes, size_t count) {
  for (size_t k = 0; k < count; k++) csv_add_heading(file, name, suffixes[k]);
}

static void add_body_headings(csv_file *file, const body_spec *body) {
  static const char *const place[] = {".x", ".y", ".z", ".qw", ".qx", ".qy", ".qz"};
  add_headings(file, body->name, place, COUNT_OF(place));
  for (size_t k = 0; k < body->floating.mooring_count; k++)
    if (body->floating.moorings[k].name) csv_add_heading(file, body->floating.moorings[k].name, ".tension");
}

static void add_all_headings(run_series *series) {
  static const char *const probe[] = {".p", ".vx", ".vy", ".vz"};
  static const char *const load[] = {".fx", ".fy", ".fz", ".mx", ".my", ".mz"};
  static const char *const energy[] = {"kinetic", "potential", "internal", "total", "mass"};
  const simulation_case *setup = series->setup;
  csv_file *files = series->files;
  EACH_FILE(series, k) csv_add_heading(&files[k], "time", "");
  for (size_t k = 0; k < setup->gauge_count; k++) csv_add_heading(&files[SERIES_GAUGES], setup->gauges[k].name, "");
  for (size_t k = 0; k < setup->probe_count; k++)
    add_headings(&files[SERIES_PROBES], setup->probes[k].name, probe, COUNT_OF(probe));
  for (size_t k = 0; k < setup->geometry.shape_count; k++)
    if (series_has_load(&setup->geometry.shapes[k]))
      add_headings(&files[SERIES_FORCES], setup->geometry.shapes[k].name, load, COUNT_OF(load));
  for (size_t k = 0; k < setup->zone_count; k++)
    if (FLOW_SUFFIXES[setup->zones[k].kind])
      csv_add_heading(&files[SERIES_FLOWS], setup->zones[k].name, FLOW_SUFFIXES[setup->zones[k].kind]);
  for (size_t k = 0; k < setup->body_count; k++) add_body_headings(&files[SERIES_BODIES], &setup->bodies[k]);
  add_headings(&files[SERIES_ENERGY], "", energy, COUNT_OF(energy));
}

static void add_all_values(run_series *series, const series_sample *sample) {
  const simulation_case *setup = series->setup;
  csv_file *files = series->files;
  EACH_FILE(series, k) csv_add_numbers(&files[k], &sample->time, 1, TIME_DIGITS);
  csv_add_numbers(&files[SERIES_GAUGES], sample->gauges, setup->gauge_count, VALUE_DIGITS);
  for (size_t k = 0; k < setup->probe_count; k++)
    csv_add_numbers(&files[SERIES_PROBES], sample->probes[k], COUNT_OF(sample->probes[k]), VALUE_DIGITS);
  for (size_t k = 0; k < setup->geometry.shape_count; k++)
    if (series_has_load(&setup->geometry.shapes[k]))
      csv_add_numbers(&files[SERIES_FORCES], sample->loads[k], COUNT_OF(sample->loads[k]), VALUE_DIGITS);
  for (size_t k = 0; k < setup->body_count; k++) add_body(&files[SERIES_BODIES], &setup->bodies[k], &sample->bodies[k]);
  for (size_t k = 0; k < setup->zone_count; k++)
    if (FLOW_SUFFIXES[setup->zones[k].kind]) csv_add_numbers(&files[SERIES_FLOWS], &sample->flows[k], 1, TIME_DIGITS);
  const double total = sample->kinetic + sample->potential + sample->internal;
  const double energy[] = {sample->kinetic, sample->potential, sample->internal, total, sample->mass};
  csv_add_numbers(&files[SERIES_ENERGY], energy, COUNT_OF(energy), VALUE_DIGITS);
}

static spume_status end_rows(run_series *series) {
  csv_mark before[SERIES_COUNT];
  spume_status status = SPUME_OK;
  for (int k = 0; k < SERIES_COUNT; k++) before[k] = series->files[k].end;
  EACH_FILE(series, k) if (status == SPUME_OK) status = csv_end_row(&series->files[k]);
  if (status != SPUME_OK) EACH_FILE(series, k) csv_rewind(&series->files[k], before[k]);
  return status;
}

static const char *const file_names[SERIES_COUNT] = {GAUGES_FILE, PROBES_FILE, FORCES_FILE,
                                                     ENERGY_FILE, BODIES_FILE, FLOWS_FILE};

spume_status series_create(const simulation_case *setup, const directory *place, run_series *series) {
  *series = (run_series){.setup = setup};
  EACH_FILE(series, k) TRY(csv_create(place, file_names[k], &series->files[k]));
  add_all_headings(series);
  return end_rows(series);
}

spume_status series_reopen(const simulation_case *setup, const directory *place, const csv_mark marks[SERIES_COUNT],
                           run_series *series) {
  *series = (run_series){.setup = setup};
  EACH_FILE(series, k) TRY(csv_reopen(place, file_names[k], marks[k], &series->files[k]));
  return SPUME_OK;
}

spume_status series_cut_back(run_series *series) {
  EACH_FILE(series, k) {
    csv_file *file = &series->files[k];
    const int error = csv_rewind(file, file->end);
    if (error) return directory_fail(file->place, "shorten", file->name, error);
  }
  return SPUME_OK;
}

spume_status series_sync(const run_series *series, csv_mark marks[SERIES_COUNT]) {
  EACH_FILE(series, k) {
    const csv_file *file = &series->files[k];
    if (fdatasync(file->descriptor) != 0) return directory_fail(file->place, "write", file->name, errno);
    marks[k] = file->end;
  }
  return SPUME_OK;
}

spume_status series_append(run_series *series, const series_sample *sample) {
  add_all_values(series, sample);
  return end_rows(series);
}

spume_status series_close(run_series *series, spume_status status) {
  for (int k = 0; k < SERIES_COUNT; k++) {
    const directory *place = series->files[k].place;
    const int error = csv_close(&series->files[k]);
    if (error && status == SPUME_OK) status = directory_fail(place, "write", file_names[k], error);
  }
  return status;
}
