/* The CSV time series of a run. Only rank 0 calls these. */
#pragma once

#include "io/folder/directory.h"
#include "io/series_columns.h"

/* A file's length, and a hash of its bytes up to there. */
typedef struct {
  uint64_t bytes, hash;
} csv_mark;

/* It grows by whole rows: a row is built in memory and written with one call. */
typedef struct {
  const char *name; /* NULL unless it is open */
  int descriptor;
  csv_mark end; /* of the whole rows on disk */
  csv_row row;
} csv_file;

typedef struct {
  const simulation_case *setup;
  const directory *place;
  csv_file files[SERIES_COUNT]; /* their `end` marks are all that is needed to go on from here */
} run_series;

/* Writes the headers. Call series_close() even after a failure. */
spume_status series_create(const simulation_case *setup, const directory *place, run_series *series);

/* Opens an earlier run's files and checks them against `marks`, changing nothing. Close as above. */
spume_status series_reopen(const simulation_case *setup, const directory *place, const csv_mark marks[SERIES_COUNT],
                           run_series *series);
spume_status series_cut_back(run_series *series); /* to those marks */

/* Makes the rows so far durable, and says where they end. */
spume_status series_sync(const run_series *series, csv_mark marks[SERIES_COUNT]);

/* Adds a row to every file or, after a failure, to none. */
spume_status series_append(run_series *series, const series_sample *sample);

/* Returns `status` if that is a failure, and keeps its message. Harmless on a zeroed `series`. */
spume_status series_close(run_series *series, spume_status status);
