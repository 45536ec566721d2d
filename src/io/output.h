/* A run's folder. Every call is collective, and fails alike on all ranks. */
#pragma once

#include "base/text.h"
#include "io/checkpoint/file.h"
#include "io/frames/source.h"
#include "io/series.h"

#include <jansson.h>

typedef struct run_output run_output;

/* Makes or locks the folder. `setup` and `options` must outlive `output`, which is NULL after a failure. A limit on
 * file size is a status only while SIGXFSZ is ignored. With no `reader`, begins at once if no earlier run is in the
 * folder; with `--resume auto`, an earlier start of the same case that left no checkpoint may be cleared. A run that
 * goes on from `reader` has its own folder's series and frames cut back to the checkpoint once it begins. Any other
 * folder starts empty, as a new run's does. */
spume_status output_open(const simulation_case *setup, const spume_options *options, const checkpoint_reader *reader,
                         run_output **output);

/* The first change to the folder, which every write makes if need be: clears or cuts back an earlier run, writes
 * case.cfg and the CSV headers, and attaches log.txt. */
spume_status output_begin(run_output *output);

/* These are not collective. */
const char *output_directory(const run_output *output);
bool output_continues(const run_output *output);         /* in the folder of its checkpoint */
bool output_is_pending(const run_output *output);        /* it has not begun */
bool output_holds_earlier_run(const run_output *output); /* which is still as it was */

spume_status output_write_sample(run_output *output, const series_sample *sample);

/* Writes the next frame, with the fields and particles that the case asks for, and adds it to the series file. Needs
 * comm_start(), and a finite `time`. `source` has all particles, and is read twice when walls.hdf is due. */
spume_status output_write_frame(run_output *output, double time, const frame_source *source);

/* The same, but it only takes a snapshot, and leaves the frame pending while a thread writes it. A later frame, a
 * checkpoint and output_close() first complete a pending frame, and fail if that does. */
spume_status output_start_frame(run_output *output, double time, const frame_source *source);

/* These do nothing unless a frame is pending. Advancing it twice completes it, and waits for nothing if no rank is
 * writing. */
spume_status output_advance_frame(run_output *output);
spume_status output_complete_frame(run_output *output);

/* Not collective. Whether this rank's thread is at work, and how long its latest work has taken. */
bool output_is_writing(const run_output *output);
double output_writing_seconds(const run_output *output);

/* Whether the newest frame, which may be pending or from before a checkpoint, is that of `time`. Not collective. */
bool output_has_frame_at(const run_output *output, double time);

/* Makes the series and frames durable, writes checkpoints/checkpoint_STEP.h5, and removes those that the
 * options do not keep. */
spume_status output_write_checkpoint(run_output *output, const run_progress *progress, const run_forcing *forcing,
                                     const cell_grid *grid, const particle_source *particles);

/* Adds the warnings to rank 0's `summary` and writes it as summary.json, unless it is NULL or the output has not begun.
 * Closes everything and frees `output`, even if it fails. Only a failure changes status_message(). */
spume_status output_close(run_output *output, json_t *summary);

/* As json_string(), which refuses what is not UTF-8, as a path may be. Such bytes become question marks. */
json_t *json_any_text(const char *text);

/* Of the library that is loaded, which may be newer than the one that Spume was built with. Not collective. */
short_text output_hdf5_version(void);
