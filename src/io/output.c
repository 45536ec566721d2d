#include "io/output.h"

#include "base/heap.h"
#include "base/log.h"
#include "comm/comm.h"
#include "io/checkpoint_file.h"
#include "io/checkpoint_list.h"
#include "io/frame_list.h"
#include "io/names.h"
#include "io/series.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct run_output {
  const simulation_case *setup;
  char *case_text;
  run_folder folder;
  frame_list frames;
  run_series series; /* on rank 0 */
  FILE *log;         /* on rank 0 */
};

static spume_status open_log(run_output *output) {
  const int descriptor =
      openat(output->folder.top.descriptor, LOG_FILE, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) return directory_fail(&output->folder.top, "open", LOG_FILE, errno);
  output->log = fdopen(descriptor, "a");
  if (!output->log) {
    close(descriptor);
    return directory_fail(&output->folder.top, "open", LOG_FILE, ENOMEM);
  }
  log_attach(output->log);
  fflush(output->log);
  return SPUME_OK;
}

/* A gap in the log spoils no result, so it does not fail the run. */
static void close_log(run_output *output) {
  if (!output->log) return;
  log_attach(NULL);
  const bool has_gap = ferror(output->log);
  if (fclose(output->log) != 0 || has_gap)
    log_warning("folder", "some lines could not be written to %s/" LOG_FILE ".", output->folder.top.path);
}

static spume_status start_case_and_log(run_output *output) {
  const run_folder *folder = &output->folder;
  TRY(directory_write_text(&folder->top, folder_case_file(folder), output->case_text));
  TRY(open_log(output));
  if (folder->holds_input)
    log_info("%s/" CASE_FILE " is an input and is left as it is; the resolved case is " SPARE_CASE_FILE,
             folder->top.path);
  return SPUME_OK;
}

static spume_status start_files(run_output *output) {
  TRY(start_case_and_log(output));
  return series_create(output->setup, &output->folder.top, &output->series);
}

/* All checks come before the first change, and later checkpoints go before the rows and frames that they count on. A
 * kill at any point therefore leaves a folder that can be resumed. */
static spume_status continue_files(run_output *output, const spume_options *options, const checkpoint_reader *reader) {
  run_folder *folder = &output->folder;
  TRY(checkpoint_list_check_later(&folder->checkpoints, &reader->choice, options));
  TRY(series_reopen(output->setup, &folder->top, reader->record.header.series, &output->series));
  TRY(checkpoint_list_drop_later(&folder->checkpoints, &reader->choice));
  checkpoint_list_prune(&folder->checkpoints, options->checkpoints); /* in case the run was killed just before it did */
  TRY(folder_tidy(folder));
  TRY(series_cut_back(&output->series));
  TRY(frame_list_cut_back(&output->frames, folder));
  return start_case_and_log(output);
}

/* Returns this rank's first failure, starting with `status`. */
static spume_status release_output(run_output *output, spume_status status) {
  status = series_close(&output->series, status);
  close_log(output);
  frame_list_release(&output->frames);
  folder_release(&output->folder);
  free(output->case_text);
  free(output);
  return status;
}

/* `first_text` is the resolved case that the run has had so far. */
static run_output *make_output(const simulation_case *setup, const char *first_text) {
  run_output *output = heap_allocate(1, sizeof *output);
  output->case_text = case_text_continuing(setup, first_text);
  output->setup = output->frames.setup = setup;
  return output;
}

static spume_status hand_over(run_output *opened, spume_status status, run_output **output) {
  *output = status == SPUME_OK ? opened : NULL;
  return status == SPUME_OK ? SPUME_OK : release_output(opened, status);
}

static spume_status start_folder(run_output *opened, const spume_options *options, run_output **output) {
  spume_status status = folder_claim(opened->setup, options, &opened->folder);
  if (status == SPUME_OK) status = comm_agree(comm_rank() == 0 ? start_files(opened) : SPUME_OK);
  return hand_over(opened, status, output);
}

spume_status output_open(const simulation_case *setup, const spume_options *options, run_output **output) {
  return start_folder(make_output(setup, setup->resolved_text), options, output);
}

spume_status output_resume(const simulation_case *setup, const spume_options *options, const checkpoint_reader *reader,
                           run_output **output) {
  run_output *opened = make_output(setup, reader->record.case_text);
  if (!*reader->choice.run_folder) return start_folder(opened, options, output);
  frame_list *frames = &opened->frames;
  frames->count = reader->record.header.frames;
  frames->times = heap_allocate(frames->count, sizeof *frames->times);
  memcpy(frames->times, reader->record.frame_times, frames->count * sizeof *frames->times);
  spume_status status = folder_reclaim(setup, reader->choice.run_folder, &opened->folder);
  if (status == SPUME_OK) status = comm_agree(comm_rank() == 0 ? continue_files(opened, options, reader) : SPUME_OK);
  return hand_over(opened, status, output);
}

const char *output_directory(const run_output *output) { return output->folder.top.path; }

spume_status output_write_sample(run_output *output, const series_sample *sample) {
  return comm_agree(comm_rank() == 0 ? series_append(&output->series, sample) : SPUME_OK);
}

spume_status output_write_frame(run_output *output, double time, const frame_source *source) {
  return frame_list_append(&output->frames, &output->folder, time, source);
}

bool output_has_frame_at(const run_output *output, double time) {
  return output->frames.count > 0 && output->frames.times[output->frames.count - 1] == time;
}

/* Frames and their list were synced as they were written, but not their names. */
static spume_status make_durable(const run_output *output, csv_mark series[SERIES_COUNT]) {
  fdatasync(fileno(output->log)); /* a gap in the log spoils no result */
  TRY(series_sync(&output->series, series));
  TRY(directory_sync(&output->folder.frames));
  return directory_sync(&output->folder.top);
}

spume_status output_write_checkpoint(run_output *output, const run_progress *progress, const run_forcing *forcing,
                                     const cell_grid *grid, const particle_source *particles, int keep) {
  const directory *place = &output->folder.checkpoints;
  checkpoint_record contents = {.header = {.progress = *progress, .grid = *grid, .frames = output->frames.count},
                                .case_text = output->case_text,
                                .frame_times = output->frames.times,
                                .forcing = *forcing};
  contents.header.bodies = output->setup->body_count;
  contents.header.zones = output->setup->zone_count;
  contents.header.has_rates = output->setup->model.integrator == INTEGRATOR_VERLET;
  TRY(folder_open_checkpoints(&output->folder));
  TRY(comm_agree(comm_rank() == 0 ? make_durable(output, contents.header.series) : SPUME_OK));
  TRY(checkpoint_file_write(place, numbered_name(NUMBERED_CHECKPOINT, progress->step).text, &contents, particles));
  TRY(comm_agree(comm_rank() == 0 ? directory_sync(place) : SPUME_OK));
  if (comm_rank() == 0) checkpoint_list_prune(place, keep);
  return SPUME_OK;
}

spume_status output_close(run_output *output, const json_t *summary) {
  spume_status status = SPUME_OK;
  if (comm_rank() == 0) {
    folder_free_spare_space(&output->folder);
    if (summary) status = directory_write_json(&output->folder.top, SUMMARY_FILE, summary);
  }
  return comm_agree(release_output(output, status));
}
