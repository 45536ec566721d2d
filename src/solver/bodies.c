/* Moving walls and floating bodies in a step: their frames on the device, and their loads from it. */
#include "base/heap.h"
#include "base/log.h"
#include "domain/pass.h"
#include "setup/sensor_points.h"
#include "solver/simulation.h"

#include <math.h>
#include <stdlib.h>

/* The stiffest that the contacts of a body get together: angular frequency x step, and rate of decay x step. */
static const double CONTACT_RINGING = 0.6, CONTACT_DECAY = 0.5;

/* In spacings: the most overlap at the start that a body gives way to, and how much of that it takes back a step. */
static const double MAX_GIVE = 0.45, GIVE_RECOVERY = 2e-4;

static contact_law contact_of(const simulation_case *setup) {
  const double dt = time_step_choose(&setup->model, &(flow_extremes){0});
  for (size_t b = 0; b < setup->body_count; b++)
    if (setup->bodies[b].is_floating)
      return (contact_law){setup->model.deltap, pow(CONTACT_RINGING / dt, 2), CONTACT_DECAY / dt};
  return (contact_law){0};
}

/* Of a moving wall: the middle of the part of its bounds that is in the domain, from its pivot. */
static void find_middle_arm(const simulation_case *setup, size_t body, double arm[3]) {
  double least[3] = {INFINITY, INFINITY, INFINITY}, most[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (size_t s = 0; s < setup->geometry.shape_count; s++) {
    if (setup->shape_bodies[s] != body) continue;
    double min[3], max[3];
    shape_bounds(&setup->geometry, &setup->geometry.shapes[s], min, max);
    for (int axis = 0; axis < 3; axis++) {
      least[axis] = fmin(least[axis], fmax(min[axis], setup->domain_min[axis]));
      most[axis] = fmax(most[axis], fmin(max[axis], setup->domain_max[axis]));
    }
  }
  for (int axis = 0; axis < 3; axis++) arm[axis] = (least[axis] + most[axis]) / 2 - setup->bodies[body].reference[axis];
}

void bodies_find_middle(const simulation *run, const body_spec *body, double middle[3]) {
  const simulation_case *setup = &run->setup;
  const double *arm = run->middle_arms[body - setup->bodies], *datum = run->census.grid.datum;
  double moved[3];
  rigid_point_displacement(&run->body_places[body - setup->bodies], arm, moved);
  for (int axis = 0; axis < 3; axis++) {
    const double low = setup->domain_min[axis] - datum[axis],
                 period = setup->domain_max[axis] - setup->domain_min[axis];
    middle[axis] = body->reference[axis] - datum[axis] + arm[axis] + moved[axis];
    if (setup->model.periodic[axis]) middle[axis] -= period * floor((middle[axis] - low) / period);
  }
}

void bodies_start(simulation *run) {
  const simulation_case *setup = &run->setup;
  stage_data *data = &run->local.space.data;
  run->body_places = heap_allocate(setup->body_count, sizeof *run->body_places);
  run->middle_arms = heap_allocate(setup->body_count, sizeof *run->middle_arms);
  for (size_t b = 0; b < setup->body_count; b++) {
    if (!setup->bodies[b].is_floating) find_middle_arm(setup, b, run->middle_arms[b]);
    if (run->progress.step == 0) run->forcing.bodies[b] = body_start(&setup->bodies[b]);
    run->body_places[b] = run->forcing.bodies[b].rigid;
  }
  run->level_gauges.sensors = mounted_sensors(setup, true, &run->level_gauges.count);
  run->carried.sensors = mounted_sensors(setup, false, &run->carried.count);
  data->has_bodies = setup->body_count > 0;
  data->steers |= data->has_bodies;
  data->contact = contact_of(setup);
  data->first_body_sum = sensor_sum_starts(setup).bodies;
}

static void describe_floating(const floating_spec *body, const body_state *state, bool starts, body_frame *frame) {
  frame->mass = body->mass;
  frame->friction = body->friction;
  frame->mobility = body->mobility * fmax(state->memory[FLOATING_CONTACTS], 1);
  frame->give = starts ? -1 : state->memory[FLOATING_OVERLAP_ALLOWANCE];
  memcpy(frame->slip, &state->memory[FLOATING_SLIP], sizeof frame->slip);
  /* In a dummy wall's pressure these would act as an added mass a step late, which a light body cannot stand. */
  memset(frame->acceleration, 0, sizeof frame->acceleration);
  memset(frame->spin_rate, 0, sizeof frame->spin_rate);
}

static body_frame frame_of(const simulation *run, const body_spec *body, const rigid_state *from,
                           const rigid_state *to) {
  const cell_grid *grid = &run->census.grid;
  body_frame frame = {.is_floating = body->is_floating};
  double before[3][3], after[3][3];
  rigid_matrix(from->orientation, before);
  rigid_matrix(to->orientation, after);
  for (int row = 0; row < 3; row++) {
    frame.reference[row] = body->reference[row] - grid->datum[row] + from->displacement[row];
    /* As a difference of rounded places, so that rounding does not add up over the steps. */
    frame.shift[row] =
        (uint32_t)(grid_units(grid, row, to->displacement[row]) - grid_units(grid, row, from->displacement[row]));
    for (int column = 0; column < 3; column++)
      for (int k = 0; k < 3; k++) frame.turn[row][column] += (after[row][k] - before[row][k]) * before[column][k];
    frame.velocity[row] = to->velocity[row];
    frame.spin[row] = to->spin[row];
    frame.acceleration[row] = to->acceleration[row];
    frame.spin_rate[row] = to->spin_rate[row];
  }
  memcpy(frame.axes, after, sizeof after);
  bodies_find_middle(run, body, frame.middle);
  if (body->is_floating)
    describe_floating(&body->floating, &run->forcing.bodies[body - run->setup.bodies], run->progress.step == 0, &frame);
  return frame;
}

/* For the passes that go from `from` to run->body_places. */
static void upload_frames(simulation *run, const rigid_state *from) {
  const simulation_case *setup = &run->setup;
  workspace *space = &run->local.space;
  body_frame *frames = heap_allocate(setup->body_count, sizeof *frames);
  for (size_t b = 0; b < setup->body_count; b++)
    frames[b] = frame_of(run, &setup->bodies[b], &from[b], &run->body_places[b]);
  space->device->upload(space->device, QUEUE_MAIN, space->data.buffers.bodies, frames,
                        setup->body_count * sizeof *frames);
  free(frames);
}

void bodies_settle(simulation *run) {
  if (run->setup.body_count) upload_frames(run, run->body_places);
}

static rigid_state *states_at_start(const simulation *run) {
  rigid_state *states = heap_allocate(run->setup.body_count, sizeof *states);
  for (size_t b = 0; b < run->setup.body_count; b++) states[b] = run->forcing.bodies[b].rigid;
  return states;
}

void bodies_predict(simulation *run, double dt) {
  if (run->setup.body_count == 0) return;
  rigid_state *from = states_at_start(run);
  for (size_t b = 0; b < run->setup.body_count; b++)
    run->body_places[b] = body_predict(&run->setup.bodies[b], &run->forcing.bodies[b], run->progress.time, dt);
  upload_frames(run, from);
  free(from);
}

/* A device that fails here gives zeros, and says so at the step's own wait. */
static void measure(simulation *run, exact_sum *sums) {
  workspace *space = &run->local.space;
  stage_data *data = &space->data;
  const size_t count = run->setup.body_count * BODY_SUMS;
  const bool has_floating = data->contact.spacing > 0;
  if (!has_floating && run->level_gauges.count == 0) return;
  exact_sum *on_device = data->buffers.sensor_sums + data->first_body_sum;
  pass_finish(&run->local);
  space->device->fill(space->device, on_device, 0, count * sizeof *sums);
  if (has_floating) {
    data->loads_bodies_only = true;
    pass_run_alone(&run->local, STAGE_WALL_LOAD);
    data->loads_bodies_only = false;
    workspace_run(space, QUEUE_MAIN, STAGE_CONTACT, 0, data->owned);
    workspace_run(space, QUEUE_MAIN, STAGE_BODY_LOADS, 0, stage_totals_items(data->owned));
  }
  carried_sense(run, &run->level_gauges);
  workspace_read(space, sums, on_device, count * sizeof *sums);
  comm_sum((uint64_t *)sums, 2 * count);
}

static void take_loads(simulation *run, const body_spec *body, const exact_sum *sums, body_step *step) {
  const stage_data *data = &run->local.space.data;
  const double fluid = simulation_unit_mass(run) / data->acceleration_scale;
  const double contact = body->floating.mass / data->acceleration_scale;
  const double grips = fmax(exact_value(sums[SUM_CONTACT_GRIPS]), 1);
  for (int axis = 0; axis < 3; axis++) {
    step->force[axis] =
        fluid * exact_value(sums[SUM_BODY_FORCE + axis]) + contact * exact_value(sums[SUM_CONTACT_FORCE + axis]);
    step->moment[axis] =
        (fluid * exact_value(sums[SUM_BODY_MOMENT + axis]) + contact * exact_value(sums[SUM_CONTACT_MOMENT + axis])) /
        data->length_scale;
    step->slip[axis] = exact_value(sums[SUM_CONTACT_SLIP + axis]) * data->contact.spacing / grips;
  }
  step->contacts = exact_value(sums[SUM_CONTACTS]);
  /* The first step only measures: an overlap that is there from the start would shoot the body away. */
  const double spacing = data->contact.spacing,
               give = run->forcing.bodies[body - run->setup.bodies].memory[FLOATING_OVERLAP_ALLOWANCE];
  const double overlap = CONTACT_START_UNIT * sqrt(sqrt(sqrt(exact_value(sums[SUM_CONTACT_START]))));
  step->overlap_allowance = fmax(give - GIVE_RECOVERY * spacing, fmin(overlap, MAX_GIVE) * spacing);
  if (run->warned_of_crushing || exact_value(sums[SUM_CONTACT_BURIED]) == 0) return;
  log_warning("crushed_body",
              "at t = %.6g s the body \"%s\" is pressed half a spacing into another solid, and may pass through it. "
              "Unless a moving wall crushes it, lower time.cfl, which stiffens contact.",
              step->time, body->name);
  run->warned_of_crushing = true;
}

void bodies_advance(simulation *run, double dt) {
  const simulation_case *setup = &run->setup;
  const stage_data *data = &run->local.space.data;
  if (setup->body_count == 0) return;
  exact_sum(*sums)[BODY_SUMS] = heap_allocate(setup->body_count, sizeof *sums);
  measure(run, *sums);
  rigid_state *from = states_at_start(run);
  const mounted_sensor *gauge = run->level_gauges.sensors;
  body_step step = {
      .time = run->progress.time, .dt = dt, .last_dt = run->progress.last_dt, .is_at_middle = !data->physics.is_verlet};
  case_gravity_at(setup, step.time + (step.is_at_middle ? dt / 2 : 0), step.gravity);
  for (size_t b = 0; b < setup->body_count; b++) {
    if (setup->bodies[b].is_floating) take_loads(run, &setup->bodies[b], sums[b], &step);
    if (setup->bodies[b].has_level_gauge)
      step.level =
          gauge++->position[2] + exact_value(sums[b][SUM_BODY_LEVEL]) * GAUGE_POINT_SPACING * setup->model.deltap;
    body_advance(&setup->bodies[b], &step, &run->forcing.bodies[b]);
    run->body_places[b] = run->forcing.bodies[b].rigid;
  }
  upload_frames(run, from);
  free(from);
  free(sums);
}

spume_status bodies_explain_escape(const simulation *run) {
  const size_t number = run->setup.shape_bodies[run->local.escaped_shape - 1];
  const body_spec *body = &run->setup.bodies[number];
  const double *moved = run->body_places[number].displacement;
  return status_fail(SPUME_UNSTABLE,
                     "the body \"%s\" is leaving the domain at step %llu, t = %.6g s, with its centre at (%.9g, %.9g, "
                     "%.9g) m. Widen `domain`, or %s.",
                     body->name, (unsigned long long)run->progress.step, run->progress.time,
                     body->reference[0] + moved[0], body->reference[1] + moved[1], body->reference[2] + moved[2],
                     body->is_floating ? "hold it with walls or moorings" : "end its motion sooner");
}
