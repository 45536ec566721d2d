/* The passes over the neighbour lists that make up a step. */
#include "domain/pass.h"
#include "solver/simulation.h"

static bool is_basic(const stage_data *data) { return !(data->physics.terms & ~BASIC_TERMS); }

static void update_walls(simulation *run, record *records) {
  subdomain *local = &run->local;
  const stage_data *data = &local->space.data;
  const bool presses = data->physics.terms & TERM_DUMMY_WALLS, mirrors = data->physics.terms & WALL_NOTE_TERMS;
  if (!(presses || mirrors) || run->census.wall == 0) return;
  record *mirrored = data->buffers.notes[NOTES_FLOW];
  pass_start(local, is_basic(data) && !data->has_bodies ? STAGE_WALL_PRESSURE : STAGE_FULL_WALLS,
             presses ? records : mirrored);
  if (presses && mirrors) pass_send_too(local, mirrored);
}

static void note_gradients(subdomain *local) {
  const stage_data *data = &local->space.data;
  const unsigned kinds = constants_notes(data->physics.terms & GRADIENT_TERMS);
  for (int kind = 0; kind < NOTE_KINDS; kind++) {
    if (!(kinds >> kind & 1)) continue;
    if (kinds & ((1U << kind) - 1))
      pass_send_too(local, data->buffers.notes[kind]);
    else
      pass_start(local, STAGE_GRADIENTS, data->buffers.notes[kind]);
  }
}

void passes_prepare(simulation *run, record *records, double time) {
  stage_data *data = &run->local.space.data;
  double gravity[3];
  case_gravity_at(&run->setup, time, gravity);
  constants_set_gravity(&data->physics, &run->setup.model, data->grid.unit, gravity);
  data->records = records;
  bodies_settle(run);
  update_walls(run, records);
  note_gradients(&run->local);
}

static void run_into(subdomain *local, stage_id stage, record *read, record *written) {
  local->space.data.records = read;
  pass_start(local, stage, written);
  pass_finish(local);
}

static void filter_if_due(simulation *run) {
  const physics_model *model = &run->setup.model;
  workspace *space = &run->local.space;
  if (model->filter == FILTER_NONE || space->data.settling > 0 || run->local.step % (uint64_t)model->filter_every != 0)
    return;
  run_into(&run->local, STAGE_FILTER, space->data.buffers.records, space->data.buffers.half_records);
  workspace_swap_records(space);
  passes_prepare(run, space->data.buffers.records, run->progress.time);
}

/* Takes bodies and zones to the step's middle or its end, except while the clock is stopped. */
static void drive(simulation *run, double dt, bool to_end) {
  if (run->local.space.data.settling > 0) return;
  (to_end ? bodies_advance : bodies_predict)(run, dt);
  (to_end ? zones_advance : zones_predict)(run, dt);
}

void passes_integrate(simulation *run, double dt) {
  subdomain *local = &run->local;
  stage_data *data = &local->space.data;
  const stage_id forces = is_basic(data) ? STAGE_FORCES : STAGE_FULL_FORCES;
  data->dt = (float)dt;
  data->last_dt = (float)run->progress.last_dt;
  constants_set_step(&data->physics, &run->setup.model, dt);
  filter_if_due(run);
  workspace_clear_counters(&local->space);
  data->records = data->buffers.records;
  drive(run, dt, data->physics.is_verlet);
  run_into(local, forces, data->buffers.records, data->buffers.half_records);
  if (data->physics.is_verlet) {
    workspace_swap_records(&local->space);
    return;
  }
  passes_prepare(run, data->buffers.half_records, run->progress.time + dt / 2);
  drive(run, dt, true);
  run_into(local, forces, data->buffers.half_records, data->buffers.records);
}
