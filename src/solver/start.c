#include "base/interrupt.h"
#include "base/log.h"
#include "base/text.h"
#include "domain/pass.h"
#include "io/checkpoint/catalog.h"
#include "plan/refusal.h"
#include "plan/report.h"
#include "setup/sensor_points.h"
#include "setup/warnings.h"
#include "solver/simulation.h"

#include <math.h>
#include <stdlib.h>

enum { RANKS_ON_SCREEN = 16 };

/* For the wall-time reserve until a checkpoint has been timed: 64 bytes a particle at 200 MB/s. */
static const double CHECKPOINT_SECONDS_PER_PARTICLE = 3.2e-7;

static double length_of(const double vector[3]) { return hypot(hypot(vector[0], vector[1]), vector[2]); }

static void prepare_subdomain(simulation *run) {
  const simulation_case *setup = &run->setup;
  const cell_grid *grid = &run->census.grid;
  backend *device = run->binding.device;
  double farthest[3];
  for (int a = 0; a < 3; a++)
    farthest[a] = fmax(fabs(setup->domain_min[a] - grid->datum[a]), fabs(setup->domain_max[a] - grid->datum[a]));
  run->local = (subdomain){
      .space = {.device = device,
                .data = {.physics = constants_make(&setup->model, grid->unit, grid->stretch),
                         .grid = *grid,
                         .length_scale = 1 / length_of(farthest),
                         .acceleration_scale = setup->model.deltap / pow(model_sound_speed(&setup->model), 2)},
                .separates_buffers = run->options->debug & DEBUG_NANS,
                .times_stages = run->options->debug & DEBUG_TIMING},
      .is_direct = device->is_host || run->options->gpudirect,
      .step = run->progress.step,
      .lost = run->progress.lost,
      .logs_losses_quietly = run->options->logs_losses_quietly};
}

/* The bits of a run hold for one backend and, on the CPU, with or without fused multiply-adds. */
static void note_arithmetic(simulation *run, bool resumes) {
  run_progress *progress = &run->progress;
  const backend *device = run->binding.device;
  const char *vectors = device->is_host ? cpu_vectors_name(run->binding.vectors) : "";
  const char *unfused = cpu_vectors_name(CPU_BASELINE);
  if (resumes && (strcmp(progress->backend, device->name) != 0 ||
                  (strcmp(progress->vectors, unfused) == 0) != (strcmp(vectors, unfused) == 0)))
    log_info("Note: the checkpoint is from %s%s%s, so the result will agree with an unbroken run to rounding only.",
             progress->backend, *progress->vectors ? " " : "", progress->vectors);
  snprintf(progress->backend, sizeof progress->backend, "%s", device->name);
  snprintf(progress->vectors, sizeof progress->vectors, "%s", vectors);
  memcpy(progress->linearization, run->census.grid.axis, sizeof progress->linearization);
}

/* A resumed run keeps its linearization, as its bits depend on it. The check of the grid refuses any other. */
static spume_status start_census(simulation *run, const checkpoint_reader *reader) {
  spume_options options = *run->options;
  if (reader && !options.has_linearization) {
    options.has_linearization = true;
    memcpy(options.linearization, run->progress.linearization, sizeof options.linearization);
  }
  TRY(census_start(&run->setup, &options, &run->census));
  return reader ? checkpoint_check_grid(reader, &run->census.grid) : SPUME_OK;
}

/* All ranks know the same figures, so they fail alike. */
static spume_status check_roughly(simulation *run) {
  uint64_t most_free = 0;
  for (int rank = 0; rank < comm_size(); rank++) most_free = MAX(most_free, run->binding.ranks[rank].free_bytes);
  const spume_status status = plan_check_roughly(&run->setup, run->options, &run->census, comm_size(), most_free);
  if (status != SPUME_OK) run->first_plan = json_pack("{sb}", "fits", false);
  return status;
}

static spume_status check_for_stop(const simulation *run) {
  return comm_reduce_status(stopping_check_setup(&run->watch));
}

static spume_status poll_for_stop(const void *watch) { return stopping_check_setup(watch); }

static spume_status count_case(simulation *run) { return census_count(&run->setup, &run->census); }

/* For the two parts of the set-up that can take minutes. */
static spume_status run_interruptibly(simulation *run, spume_status (*local)(simulation *)) {
  interrupt_set(poll_for_stop, &run->watch);
  const spume_status status = local(run);
  interrupt_set(NULL, NULL);
  return status;
}

static spume_status bind_and_plan(simulation *run, checkpoint_reader *reader, particle_array *resumed) {
  TRY(binding_make(run->options, &run->binding));
  binding_log(&run->binding, run->options, RANKS_ON_SCREEN);
  note_arithmetic(run, reader);
  if (!reader) TRY(check_roughly(run)); /* a checkpoint may hold far fewer particles than the case starts with */
  TRY(run_interruptibly(run, count_case));
  TRY(check_for_stop(run));
  if (comm_rank() == 0) scene_warn_of_hidden(&run->setup);
  if (comm_rank() == 0 && !run->options->is_preview) plan_log_shapes(&run->setup, &run->census, log_to_file);
  prepare_subdomain(run);
  zones_start(run);
  bodies_start(run);
  if (reader) {
    const particle_source stored = checkpoint_particles(reader);
    TRY(comm_reduce_status(particle_array_read(&stored, resumed)));
    loading_count(run, resumed, NULL);
  }
  TRY(loading_plan(run, &run->plan));
  run->streaming_ranks = run->plan.streams_lists ? (uint64_t)comm_size() : 0;
  plan_log(&run->setup, run->options, &run->census, &run->plan);
  const rank_search search = rank_search_make(&run->setup, run->options, &run->census, &run->plan);
  const bool speaks = comm_rank() == 0;
  if (speaks) run->first_plan = plan_to_json(&run->setup, run->options, &run->census, &run->plan, &search);
  if (run->plan.fits) return SPUME_OK;
  return comm_reduce_status(speaks ? plan_refuse(&run->setup, run->options, &run->plan, &search) : SPUME_OK);
}

/* Bad input leaves no folder behind. Any other failure leaves its log and summary, unless an earlier run is there. */
static spume_status open_folder(simulation *run, const checkpoint_reader *reader, spume_status so_far) {
  if (so_far == SPUME_BAD_INPUT) return so_far;
  TRY(reader ? output_resume(&run->setup, run->options, reader, &run->output)
             : output_open(&run->setup, run->options, &run->output));
  return so_far;
}

static spume_status load_particles(simulation *run, checkpoint_reader *reader, particle_array *resumed) {
  TRY(callback_start_motions(run));
  TRY(start_census(run, reader));
  TRY(open_folder(run, reader, bind_and_plan(run, reader, resumed)));
  log_info("Writing to %s", output_directory(run->output));
  TRY(check_for_stop(run));
  TRY(reader ? loading_deliver(run, resumed) : run_interruptibly(run, loading_generate));
  return check_for_stop(run);
}

static spume_status explain_stop(const simulation *run, bool resumes) {
  if (resumes || output_is_pending(run->output))
    return status_fail(SPUME_STOPPED, "%s, and nothing has changed. To go on, repeat the command", status_message());
  return status_fail(SPUME_STOPPED, "%s, with nothing to save yet. To start again, add --resume %s", status_message(),
                     output_directory(run->output));
}

static void log_remembered(const simulation *run) {
  const spume_options *options = run->options;
  if (!options->earlier.text) return;
  log_info("Going on to t = %.9g s%s%s, and keeping %s checkpoints", run->setup.end_time,
           options->last_step == UINT64_MAX ? "" : " or step ",
           options->last_step == UINT64_MAX ? "" : text_count(options->last_step).text,
           options->checkpoints ? text_count((uint64_t)options->checkpoints).text : "all");
}

spume_status simulation_start(simulation *run) {
  log_info("Spume %s: %s, on %d rank%s", SPUME_VERSION, run->setup.name, comm_size(), comm_size() == 1 ? "" : "s");
  if (run->options->note) log_info("Note: %s", run->options->note);
  checkpoint_reader *reader = NULL;
  TRY(checkpoint_open(&run->setup, run->options, &reader, &run->progress));
  run->forcing = forcing_make(&run->setup, reader);
  const bool resumes = reader;
  if (!resumes) run->progress.repack_steps = (uint64_t)run->setup.repack_steps;
  log_remembered(run);
  particle_array resumed = {0};
  const spume_status status = load_particles(run, reader, &resumed);
  free(resumed.items);
  checkpoint_close(reader);
  TRY(status == SPUME_STOPPED ? explain_stop(run, resumes) : status);

  run->gauge_beds = sensor_gauge_beds(&run->setup);
  run->first_step = run->progress.step;
  run->watch.checkpoint_seconds = CHECKPOINT_SECONDS_PER_PARTICLE * (double)(run->census.fluid + run->census.wall);
  /* A rank that became full while the cuts moved left its checkpoint before that step's rebuild. */
  TRY(step_prepare(run));
  run->has_started = true;
  TRY(repack_run(run));
  /* A device reports its failure only at a wait, and this is the last before the folder may change. */
  pass_finish(&run->local);
  return subdomain_allreduce(&run->local, workspace_read_counters(&run->local.space), &(comm_reduction){0});
}

spume_status simulation_close_device(simulation *run) {
  if (run->local.space.device) subdomain_close(&run->local);
  run->local.space.device = NULL;
  spume_status status = binding_release(&run->binding);
  if (status != SPUME_OK) status_fail(status, "rank %d, closing its device: %s", comm_rank(), status_message());
  return comm_reduce_status(status);
}

void simulation_release(simulation *run) {
  json_decref(run->first_plan);
  free(run->gauge_beds);
  forcing_release(&run->forcing);
  free(run->body_places);
  free(run->middle_arms);
  zones_release(run);
  free(run->carried.sensors);
  free(run->level_gauges.sensors);
  free(run->stranded.items);
  plan_release(&run->plan);
  census_release(&run->census);
}
