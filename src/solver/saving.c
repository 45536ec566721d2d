#include "solver/saving.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "domain/halo.h"
#include "domain/pass.h"
#include "io/frames/lines.h"

#include <math.h>
#include <stdlib.h>

spume_status save_series_row(simulation *run) {
  const step_conditions now = simulation_conditions_now(run);
  series_sample sample;
  spume_status status = sensors_sample(&run->sensors, &now, run->progress.time, &sample);
  if (status == SPUME_OK) status = output_write_sample(run->output, &sample);
  sample_release(&sample);
  return status;
}

_Static_assert((int)FRAME_CHUNK <= (int)STAGING_PARTICLES, "a chunk is one read");

enum { DIAGNOSTIC_ARRAYS = FRAME_VORTICITY | FRAME_SURFACE | FRAME_NEIGHBORS | FRAME_FORCES };

/* A leapfrog's velocity is half a step behind. A wall has a volume of its own, and gets its pressure from a pass. */
static void complete_standard_row(const simulation *run, const particle *item, size_t k, frame_chunk *chunk) {
  const physics_model *model = &run->setup.model;
  for (int axis = 0; axis < 3; axis++)
    chunk->velocity[k][axis] +=
        (float)run->progress.last_dt / 2 * history_acceleration(&item->history, record_is_wall(&item->state), axis);
  if (!record_is_wall(&item->state)) return;
  chunk->pressure[k] = 0;
  chunk->density[k] = (float)model->fluids[model_wall_fluid(model)].density;
  chunk->mass[k] *= 1 + item->state.density_deviation;
}

static void fill_frame_chunk(const simulation *run, const particle *batch, size_t count, frame_chunk *chunk) {
  const physics_model *model = &run->setup.model;
  float masses[MAX_FLUIDS];
  for (int fluid = 0; fluid < model->fluid_count; fluid++) masses[fluid] = (float)model_particle_mass(model, fluid);
  for (size_t k = 0; k < count; k++) {
    const record *state = &batch[k].state;
    const int fluid = model_fluid_of(model, record_tag(state));
    const float density = (float)model->fluids[fluid].density;
    particle_metres(&run->census.grid, &batch[k], chunk->position[k]);
    memcpy(chunk->velocity[k], state->velocity, sizeof state->velocity);
    chunk->pressure[k] = state->density_deviation == 0
                             ? 0
                             : density * pressure_from_term(state->pressure_term, state->density_deviation);
    chunk->density[k] = density * (1 + state->density_deviation);
    chunk->mass[k] = masses[fluid];
    if (model->scheme == SCHEME_STANDARD) complete_standard_row(run, &batch[k], k, chunk);
    chunk->type[k] = record_is_wall(state);
    chunk->id[k] = particle_public_id(&batch[k]);
    chunk->shape[k] = (uint16_t)id_shape(batch[k].id);
    chunk->fluid[k] = (uint8_t)fluid;
    chunk->rank[k] = (uint32_t)comm_rank();
  }
  frame_chunk_fill_fields(chunk, batch, count);
}

/* Leaves zeros after a rebuild that failed. */
static spume_status add_diagnostics(simulation *run, uint32_t first, size_t count, bool has_optional_arrays,
                                    frame_chunk *chunk) {
  const bool is_standard = run->setup.model.scheme == SCHEME_STANDARD;
  workspace *space = &run->local.space;
  const size_t bytes = count * sizeof *space->staging;
  memset(space->staging, 0, bytes);
  if (run->is_prepared) {
    const diagnostic_arguments arguments = {simulation_conditions_now(run), first, (float)run->progress.last_dt,
                                            has_optional_arrays};
    pass_run_locally(&run->local,
                     is_standard ? CALL(compute_standard_diagnostics, arguments) : CALL(compute_diagnostics, arguments),
                     first, first + (uint32_t)count);
    if (is_standard) workspace_run(space, CALL(diagnose_walls, arguments), first, first + (uint32_t)count);
    TRY(subdomain_name_rank(&run->local, workspace_read(space, space->staging, space->context.buffers.staging, bytes)));
  }
  for (size_t k = 0; k < count; k++) {
    const particle_diagnostics *found = &space->staging[k].diagnostics;
    memcpy(chunk->vorticity[k], found->vorticity, sizeof found->vorticity);
    memcpy(chunk->normal[k], found->normal, sizeof found->normal);
    memcpy(chunk->acceleration[k], found->acceleration, sizeof found->acceleration);
    chunk->surface[k] = found->is_surface > 0;
    chunk->neighbors[k] = (uint16_t)found->neighbors;
    chunk->density_rate[k] = found->density_rate * (float)run->setup.model.fluids[chunk->fluid[k]].density;
    if (is_standard && chunk->type[k]) chunk->pressure[k] = found->wall_pressure * chunk->density[k];
  }
  return SPUME_OK;
}

spume_status read_frame_chunk(simulation *run, uint64_t first, size_t count, bool has_optional_arrays,
                              frame_chunk *chunk) {
  const particle_source source = subdomain_particles(&run->local);
  const particle *batch;
  TRY(source.read(source.context, first, count, &batch));
  fill_frame_chunk(run, batch, count, chunk);
  const bool lacks_wall_pressure = run->setup.model.scheme == SCHEME_STANDARD && memchr(chunk->type, 1, count);
  if (!has_optional_arrays && !lacks_wall_pressure) return SPUME_OK;
  return add_diagnostics(run, (uint32_t)first, count, has_optional_arrays, chunk);
}

static spume_status read_chunk(void *context, uint64_t first, size_t count, frame_chunk *chunk) {
  simulation *run = context;
  return read_frame_chunk(run, first, count, case_frame_fields(&run->setup) & DIAGNOSTIC_ARRAYS, chunk);
}

static spume_status pass_frame_to(simulation *run, spume_status (*write)(run_output *, double, const frame_source *)) {
  if (run->is_prepared)
    halo_update(&run->local, FIELD(RECORDS)); /* a classic step may end with no pass that reads them */
  halo_flush(&run->local);                    /* a rank with no particles would never move it on */
  char *lines = run->setup.mooring_count && comm_rank() == 0
                    ? lines_text(&run->setup, run->forcing.moorings, run->bodies.poses, run->progress.time)
                    : NULL;
  const frame_source source = {subdomain_owned(&run->local), read_chunk, run, run->local.walls, lines};
  const spume_status status = write(run->output, run->progress.time, &source);
  free(lines);
  return status;
}

spume_status save_frame(simulation *run) { return pass_frame_to(run, output_write_frame); }
spume_status save_frame_in_background(simulation *run) { return pass_frame_to(run, output_start_frame); }

spume_status save_checkpoint(simulation *run) {
  TRY(output_complete_frame(run->output)); /* here, so that the wait is not timed as the checkpoint's */
  const double start = clock_seconds();
  const particle_source particles = distribution_particles(&run->distribution);
  run->progress.lost = run->local.departures.lost;
  run->progress.trapped = run->local.departures.trapped;
  TRY(probe_history_gather(&run->history));
  TRY(output_write_checkpoint(run->output, &run->progress, &run->forcing, &run->census.grid, &particles));
  stopping_note_checkpoint(&run->watch, start);
  log_to_file("Checkpoint at step %s, t = %.9g s, in %.3g s", text_count(run->progress.step).text, run->progress.time,
              run->watch.checkpoint_seconds);
  return SPUME_OK;
}

stop_request save_make_request(simulation *run) {
  const bool is_writing = output_is_writing(run->output);
  run->watch.longest_frame = fmax(run->watch.longest_frame, output_writing_seconds(run->output));
  const stop_request request = stopping_ask(&run->watch);
  return request == REQUEST_NONE && is_writing ? REQUEST_KEEP_FRAME_PENDING : request;
}

spume_status save_on_request(simulation *run, stop_request request) {
  const run_progress *progress = &run->progress;
  const bool stops = request >= REQUEST_STOP_FOR_TIME;
  if (request < REQUEST_CHECKPOINT || (!stops && !simulation_writes_particles(run))) return SPUME_OK;
  TRY(save_checkpoint(run));
  if (!stops) return SPUME_OK;
  if (progress->repack_step < progress->repack_steps)
    return status_fail(SPUME_STOPPED,
                       "stopped %s at step %s of the repacking, with a checkpoint. To go on, add --resume %s",
                       stopping_cause(request), text_count(progress->repack_step).text, output_directory(run->output));
  return status_fail(SPUME_STOPPED, "stopped %s at step %s, t = %.6g s, with a checkpoint. To go on, add --resume %s",
                     stopping_cause(request), text_count(progress->step).text, progress->time,
                     output_directory(run->output));
}
