#include "backend/outcome.h"

#include "base/heap.h"
#include "domain/pass.h"

#include <stdlib.h>
#include <string.h>

/* The result lasts until the next read. */
static const record *read_records(cloud *test, const void *from) {
  workspace *space = &test->local.space;
  ck_assert(workspace_read(space, space->staging, from, test->spec.count * sizeof(record)) == SPUME_OK);
  return (const record *)space->staging;
}

static void take_start(cloud *test, outcome *found) {
  const physics_model *model = &test->spec.model;
  particle *start = cloud_particles(test);
  for (size_t k = 0; k < found->count; k++) {
    particle_outcome *item = &found->items[k];
    for (int axis = 0; axis < 3; axis++)
      item->at[axis] = grid_metres(&test->grid, axis, particle_position(&start[k], axis));
    item->state = start[k].state;
    item->is_wall = record_is_wall(&item->state);
    const uint32_t fluid = (float_bits(item->state.pressure_term) & TAG_MASK) >> 1;
    item->mass = item->is_wall ? 1 : model->fluids[fluid].density / model->fluids[model_wall_fluid(model)].density;
  }
  free(start);
}

static void take_notes(cloud *test, outcome *found) {
  const stage_data *data = &test->local.space.data;
  for (int kind = 0; kind < NOTE_KINDS; kind++) {
    if (!(constants_notes(data->physics.terms) >> kind & 1)) continue;
    const record *notes = read_records(test, data->buffers.notes[kind]);
    for (size_t k = 0; k < found->count; k++) memcpy(found->items[k].notes[kind], &notes[k], sizeof *notes);
  }
}

static void take_descriptions(cloud *test, outcome *found) {
  const record *staging = (const record *)test->local.space.data.buffers.staging;
  test->local.space.data.staging_first = 0;
  pass_run_alone(&test->local, STAGE_DESCRIBE);
  const record *told = read_records(test, staging);
  for (size_t k = 0; k < found->count; k++) memcpy(&found->items[k].flow, &told[k], sizeof *told);
  told = read_records(test, staging + STAGING_PARTICLES);
  for (size_t k = 0; k < found->count; k++) memcpy(&found->items[k].rates, &told[k], sizeof *told);
}

static const record *half_records_after(cloud *test, stage_id stage) {
  pass_run_alone(&test->local, stage);
  return read_records(test, test->local.space.data.buffers.half_records);
}

static void take_step(cloud *test, outcome *found) {
  const record *stepped = half_records_after(test, STAGE_FULL_FORCES);
  for (size_t k = 0; k < found->count; k++) {
    particle_outcome *item = &found->items[k];
    item->stepped = stepped[k];
    for (int axis = 0; axis < 3 && !item->is_wall; axis++) {
      const double units = (int32_t)(stepped[k].position[axis] - item->state.position[axis]);
      item->transport[axis] = units * test->grid.unit * test->grid.stretch[axis] / OUTCOME_STEP -
                              (item->state.velocity[axis] + stepped[k].velocity[axis]) / 2;
    }
  }
}

outcome outcome_of(cloud_spec spec) {
  spec.model.integrator = INTEGRATOR_VERLET;
  cloud test;
  ck_assert(cloud_open(&test, &spec) == SPUME_OK);
  stage_data *data = &test.local.space.data;
  data->records = data->buffers.records;
  data->dt = (float)OUTCOME_STEP;
  constants_set_step(&data->physics, &spec.model, OUTCOME_STEP);
  if (data->physics.terms & (TERM_DUMMY_WALLS | TERM_NO_SLIP)) pass_run_alone(&test.local, STAGE_FULL_WALLS);
  if (data->physics.terms & GRADIENT_TERMS) pass_run_alone(&test.local, STAGE_GRADIENTS);

  outcome found = {test.spec.count, heap_allocate(test.spec.count, sizeof *found.items)};
  take_start(&test, &found);
  take_notes(&test, &found);
  take_descriptions(&test, &found);
  const record *half = half_records_after(&test, STAGE_WALL_LOAD);
  for (size_t k = 0; k < found.count; k++)
    for (int axis = 0; axis < 3 && found.items[k].is_wall; axis++) found.items[k].load[axis] = half[k].velocity[axis];
  if (spec.model.filter != FILTER_NONE) {
    half = half_records_after(&test, STAGE_FILTER);
    for (size_t k = 0; k < found.count; k++) found.items[k].filtered = half[k].density_deviation;
  }
  take_step(&test, &found);
  cloud_close(&test);
  return found;
}

cloud_spec outcome_lattice(int dimensions, void (*paint)(const physics_model *, const double[3], record *)) {
  cloud_spec spec = cloud_usual(1);
  spec.model.dimensions = dimensions;
  spec.model.gravity[0] = spec.model.gravity[2] = spec.model.artificial_viscosity = 0;
  spec.size[0] = spec.size[2] = dimensions == 2 ? 0.24 : 0.1;
  spec.size[1] = dimensions == 2 ? 0 : 0.1;
  spec.is_lattice = true;
  spec.wall_share = 0;
  spec.paint = paint;
  return spec;
}

bool outcome_is_inside(const cloud_spec *spec, const particle_outcome *item, double supports) {
  const double margin = supports * model_support(&spec->model);
  for (int axis = 0; axis < 3; axis++)
    if (spec->size[axis] > 0 && !spec->model.periodic[axis] &&
        (item->at[axis] < margin || item->at[axis] > spec->size[axis] - margin))
      return false;
  return true;
}

static void add_fluids(physics_model *model) {
  model->fluid_count = 3;
  model->fluids[1] = (fluid_properties){.density = 1.2, .sound_speed = 60, .gamma = 1.4, .kinematic_viscosity = 0.002};
  model->fluids[2] = (fluid_properties){.density = 1300, .sound_speed = 18, .gamma = 7};
  model->interface_repulsion = 0.05;
}

static void make_mud(fluid_properties *fluid) {
  fluid->is_non_newtonian = true;
  fluid->consistency = 5;
  fluid->flow_index = 0.6;
  fluid->yield_stress = 30;
  fluid->regularization = 2;
}

void outcome_choose_option(physics_model *model, int option) {
  const bool mixes = option >= FIRST_MIXTURE;
  if (option >= 1 && option <= 3) model->kernel = (kernel_kind)option;
  if (option >= 4 && option <= 8) model->density_diffusion = (diffusion_kind)(option - 3);
  if (option == 9 || option == 10) model->walls = (wall_kind)(option - 8);
  if (option == 11 || option == 12 || mixes) model->fluids[0].kinematic_viscosity = 0.01;
  model->has_no_slip_walls = option == 11 || mixes;
  model->has_free_slip_walls = option == 12 || mixes;
  if (option == 13 || mixes) add_fluids(model);
  if (option == 14 || mixes) make_mud(&model->fluids[0]);
  if (option == 15 || mixes) model->turbulence = TURBULENCE_SPS;
  model->smagorinsky = 0.5;
  model->sps_isotropic = 0.05;
  model->corrects_gradient = option == 16 || mixes;
  model->xsph = option == 17 || mixes ? 0.5 : 0;
  model->shifting = option == 18 || mixes ? 1 : 0;
  if (!mixes) return;
  model->walls = (wall_kind)(option - FIRST_MIXTURE);
  model->density_diffusion = (diffusion_kind)(DIFFUSION_ANTUONO - (option - FIRST_MIXTURE));
  model->filter = FILTER_MLS;
}
