/* Particles in the units of a frame. */
#include "domain/pass.h"
#include "physics/state.h"
#include "solver/simulation.h"

_Static_assert((int)FRAME_CHUNK <= (int)STAGING_PARTICLES, "a chunk is one read");

enum { DESCRIBED_FIELDS = FRAME_VORTICITY | FRAME_SURFACE | FRAME_NEIGHBORS | FRAME_FORCES };

void frames_convert(const simulation *run, const particle *batch, size_t count, frame_chunk *chunk) {
  const physics_model *model = &run->setup.model;
  float masses[MAX_FLUIDS];
  for (int fluid = 0; fluid < model->fluid_count; fluid++) masses[fluid] = (float)model_particle_mass(model, fluid);
  for (size_t k = 0; k < count; k++) {
    const record *state = &batch[k].state;
    const int fluid = simulation_fluid_of(run, state);
    const float density = (float)model->fluids[fluid].density;
    particle_metres(&run->census.grid, &batch[k], chunk->position[k]);
    memcpy(chunk->velocity[k], state->velocity, sizeof state->velocity);
    chunk->pressure[k] = state->density_deviation == 0
                             ? 0
                             : density * state_head_from_term(state->pressure_term, state->density_deviation);
    chunk->density[k] = density * (1 + state->density_deviation);
    chunk->mass[k] = masses[fluid];
    chunk->type[k] = record_is_wall(state);
    chunk->id[k] = batch[k].id;
    chunk->fluid[k] = (uint8_t)fluid;
    chunk->rank[k] = (uint32_t)comm_rank();
  }
  frame_chunk_fill_fields(chunk, batch, count);
}

/* Leaves zeros after a rebuild that failed. */
static spume_status describe_particles(simulation *run, uint32_t first, size_t count, frame_chunk *chunk) {
  workspace *space = &run->local.space;
  const size_t bytes = (STAGING_PARTICLES + count) * sizeof(record);
  memset(space->staging, 0, bytes);
  if (run->is_prepared) {
    pass_finish(&run->local);
    space->data.records = space->data.buffers.records;
    space->data.staging_first = first;
    pass_run_range(&run->local, STAGE_DESCRIBE, first, first + (uint32_t)count);
    TRY(workspace_read(space, space->staging, space->data.buffers.staging, bytes));
  }
  const flow_description *flows = (const flow_description *)space->staging;
  const rate_description *rates = (const rate_description *)(flows + STAGING_PARTICLES);
  for (size_t k = 0; k < count; k++) {
    memcpy(chunk->vorticity[k], flows[k].vorticity, sizeof flows->vorticity);
    memcpy(chunk->normal[k], flows[k].normal, sizeof flows->normal);
    memcpy(chunk->acceleration[k], rates[k].acceleration, sizeof rates->acceleration);
    chunk->surface[k] = flows[k].is_surface > 0;
    chunk->neighbors[k] = (uint16_t)flows[k].neighbors;
    chunk->density_rate[k] = rates[k].density_deviation * (float)run->setup.model.fluids[chunk->fluid[k]].density;
  }
  return SPUME_OK;
}

static spume_status read_chunk(void *context, uint64_t first, size_t count, frame_chunk *chunk) {
  simulation *run = context;
  const particle_source source = subdomain_particles(&run->local);
  const particle *batch;
  TRY(source.read(source.context, first, count, &batch));
  frames_convert(run, batch, count, chunk);
  if (!(case_frame_fields(&run->setup) & DESCRIBED_FIELDS)) return SPUME_OK;
  return describe_particles(run, (uint32_t)first, count, chunk);
}

spume_status frames_write(simulation *run) {
  const frame_source source = {
      .count = run->local.space.data.owned, .read = read_chunk, .context = run, .wall_count = run->local.walls};
  return output_write_frame(run->output, run->progress.time, &source);
}
