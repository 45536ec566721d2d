/* Checkpoints: a run's whole state, independent of the rank count and the backend. Every call is collective. */
#pragma once

#include "grid/grid.h"
#include "io/output.h"
#include "particles/particle_source.h"
#include "physics/time_step.h"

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

/* Makes the series and frames durable, writes checkpoints/checkpoint_STEP.h5, and removes those that the
 * options do not keep. */
spume_status output_write_checkpoint(run_output *output, const run_progress *progress, const run_forcing *forcing,
                                     const cell_grid *grid, const particle_source *particles);

typedef struct checkpoint_reader checkpoint_reader;

/* Finds what options->resume names and verifies all of it, falling back with a warning from a damaged checkpoint to
 * the one before. Refuses a case that differs from the stored one in physics or geometry. Changes nothing on disk.
 * `*reader` is NULL if the run is to start from the beginning. */
spume_status checkpoint_open(const simulation_case *setup, const spume_options *options, checkpoint_reader **reader,
                             run_progress *progress);

/* New arrays for the case: as the reader holds them, or zeros if it is NULL. Not collective. */
run_forcing forcing_make(const simulation_case *setup, const checkpoint_reader *reader);
void forcing_release(run_forcing *forcing);

/* Refuses a grid other than the one that the stored positions refer to. */
spume_status checkpoint_check_grid(const checkpoint_reader *reader, const cell_grid *grid);

/* This rank's even share of the particles, wherever they lie. The bits of a pressure term are its tag alone. */
particle_source checkpoint_particles(checkpoint_reader *reader);

/* As output_open(), for a run that goes on from `reader`: once it begins, its folder's series and frames are cut
 * back to the checkpoint, and continue from there. Any other folder starts empty, as a new run's does. */
spume_status output_resume(const simulation_case *setup, const spume_options *options, const checkpoint_reader *reader,
                           run_output **output);

void checkpoint_close(checkpoint_reader *reader); /* not collective; harmless on NULL */
