/* A run's folder. Every call is collective, and fails alike on all ranks. */
#pragma once

#include "case/case.h"

#include <jansson.h>

typedef struct run_output run_output;

/* Makes or locks the folder, and begins at once if no earlier run is in it. `setup` and `options` must outlive
 * `output`, which is NULL after a failure. A limit on file size is a status only while SIGXFSZ is ignored.
 * With `--resume auto`, an earlier start of the same case that left no checkpoint may be cleared. */
spume_status output_open(const simulation_case *setup, const spume_options *options, run_output **output);

/* The first change to the folder, which every write makes if need be: clears or cuts back an earlier run, writes
 * case.cfg and the CSV headers, and attaches log.txt. */
spume_status output_begin(run_output *output);

/* These are not collective. */
const char *output_directory(const run_output *output);
bool output_continues(const run_output *output);         /* in the folder of its checkpoint */
bool output_is_pending(const run_output *output);        /* it has not begun */
bool output_holds_earlier_run(const run_output *output); /* which is still as it was */

/* Whether the fluid's load on the shape is measured. */
static inline bool output_has_load(const shape_spec *shape) { return shape->role == ROLE_WALL && shape->name; }

/* One row of each series. Only rank 0's values are read. */
typedef struct {
  double time;
  double kinetic, potential, internal, mass;
  double *gauges;            /* per gauge */
  double (*probes)[4];       /* per probe: p, vx, vy, vz */
  double (*loads)[6];        /* per shape: force, then moment; named walls are written */
  double *flows;             /* per zone: the volume that has passed or is held, or the discharge */
  const rigid_state *bodies; /* per body */
} series_sample;

spume_status output_write_sample(run_output *output, const series_sample *sample);

enum { FRAME_CHUNK = 1 << 15 };

typedef struct {
  double position[FRAME_CHUNK][3];
  float velocity[FRAME_CHUNK][3];
  float pressure[FRAME_CHUNK], density[FRAME_CHUNK], mass[FRAME_CHUNK];
  uint8_t type[FRAME_CHUNK]; /* 0 fluid, 1 wall */
  uint64_t id[FRAME_CHUNK];
  /* Each of the rest is read only if case_frame_fields() has its bit. */
  float vorticity[FRAME_CHUNK][3];    /* FRAME_VORTICITY */
  uint8_t surface[FRAME_CHUNK];       /* FRAME_SURFACE */
  float normal[FRAME_CHUNK][3];       /* FRAME_SURFACE */
  uint8_t fluid[FRAME_CHUNK];         /* FRAME_FLUID */
  uint32_t rank[FRAME_CHUNK];         /* FRAME_RANK */
  uint16_t neighbors[FRAME_CHUNK];    /* FRAME_NEIGHBORS */
  float acceleration[FRAME_CHUNK][3]; /* FRAME_FORCES */
  float density_rate[FRAME_CHUNK];    /* FRAME_FORCES; kg/m^3/s */
} frame_chunk;

/* A rank's particles, fetched a chunk at a time so that a frame takes no memory in proportion to them. */
typedef struct {
  uint64_t count;
  spume_status (*read)(void *context, uint64_t first, size_t count, frame_chunk *chunk); /* not collective */
  void *context;
  uint64_t wall_count; /* how many of `count` are walls; read only if the case keeps walls out of its frames */
} frame_source;

/* Writes the next frame, with the fields and particles that the case asks for, and adds it to the series file. Needs
 * comm_start(), and a finite `time`. `source` has all particles, and is read twice when walls.hdf is due. */
spume_status output_write_frame(run_output *output, double time, const frame_source *source);

/* Whether the newest frame, which may be from before a checkpoint, is that of `time`. Not collective. */
bool output_has_frame_at(const run_output *output, double time);

/* Adds the warnings to rank 0's `summary` and writes it as summary.json, unless it is NULL or the output has not begun.
 * Closes everything and frees `output`, even if it fails. Only a failure changes status_message(). */
spume_status output_close(run_output *output, json_t *summary);
