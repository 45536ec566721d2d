/* The names, types and checksums of docs/checkpoint-format.md, for both the writer and the reader. */
#pragma once

#include "grid/grid.h"
#include "io/series/series.h"
#include "particles/particle.h"
#include "physics/time_step.h"

enum { CHECKPOINT_FORMAT = 3 };

#define FORMAT_ATTRIBUTE "spume_checkpoint_format"
#define CHECKSUM_ATTRIBUTE "checksum"

/* What a run needs, beside its particles, to go on with the same bits. The same on every rank. */
typedef struct {
  uint64_t step;
  double time, last_dt;
  flow_extremes flow;
  uint64_t lost;
  double imbalance_sum; /* over the steps so far */
  double last_time;     /* at the step before, which tells whether this one passed a multiple of an interval */
  bool is_recorded;     /* the series row and the frame that were due at this step have been written */
  uint64_t fast_steps;  /* that count towards spoiling the run */
  uint64_t repack_step, repack_steps; /* taken, and to be taken, before step 0 */
  int linearization[3];
  char backend[16], vectors[16];
} run_progress;

/* The state of what drives the flow. The same on every rank. */
typedef struct {
  body_state *bodies;
  double *travels;  /* per zone: how far an inlet's fluid has moved */
  uint64_t *passed; /* per zone: the particles that an inlet has added, or an outlet removed */
} run_forcing;

/* All that is stored in attributes. */
typedef struct {
  run_progress progress;
  cell_grid grid;
  csv_mark series[SERIES_COUNT];
  uint64_t particles, frames, case_bytes, bodies, zones, warning_bytes;
  bool has_rates;
} checkpoint_header;

typedef enum {
  STORED_U8,
  STORED_I32,
  STORED_U32,
  STORED_I64,
  STORED_U64,
  STORED_F32,
  STORED_F64,
  STORED_TEXT
} stored_type;

/* A member of a structure, as an attribute of a group or as a row of a dataset. */
typedef struct {
  const char *path, *attribute;
  stored_type type;
  size_t offset, bytes;
} stored_item;

int stored_item_count(const stored_item *item); /* of values */

#define GRID_GROUP "/grid"

extern const char *const CHECKPOINT_GROUPS[]; /* ends with NULL */
extern const stored_item HEADER_ITEMS[];      /* of a checkpoint_header; ends with a NULL path */
extern const stored_item CASE_ITEM, WARNINGS_ITEM, FRAME_TIMES_ITEM, BODIES_ITEM, TRAVELS_ITEM, PASSED_ITEM;

/* The end of the HEADER_ITEMS that a format has. The rest are zero in it. */
const stored_item *header_items_end(int format);

enum {
  COLUMN_ID,
  COLUMN_REFERENCE,
  COLUMN_POSITION,
  COLUMN_VELOCITY,
  COLUMN_DENSITY_DEVIATION,
  COLUMN_TAG,
  COLUMN_RATES,
  COLUMN_COUNT
};
extern const stored_item PARTICLE_COLUMNS[COLUMN_COUNT];

int checkpoint_column_count(const checkpoint_header *header); /* the first that many are stored */

/* One column of a batch of particles. */
typedef struct {
  uint64_t words[3 * STAGING_PARTICLES];
} column_buffer;

void column_gather(int column, const particle *batch, size_t count, column_buffer *buffer);
void column_scatter(int column, const column_buffer *buffer, size_t count, particle *batch);

/* What rows `first` onwards add to their dataset's checksum, a sum that any split among ranks gives alike. */
uint64_t checksum_of_rows(const stored_item *item, uint64_t first, size_t count, const void *rows);
