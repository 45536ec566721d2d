#include "solver/bodies.h"

#include "base/heap.h"
#include "base/log.h"
#include "domain/halo.h"
#include "domain/pass.h"
#include "solver/film.h"

#include <math.h>
#include <stdlib.h>

/* In spacings: the overlap of two solids, and the opening of a joint, that get a warning. */
static const double NOTABLE_OVERLAP = 0.5, NOTABLE_OPENING = 0.1;

/* Between searches for new seats. A body moves under half a spacing in them, so its film bears nothing yet. */
enum { SEEK_STEPS = 8 };

/* Of a moving wall: the middle of the part of its bounds that is in the domain, from its pivot. */
static void find_centre_arm(const simulation_case *setup, size_t body, double arm[3]) {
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

void bodies_find_centre(const body_system *bodies, const body_spec *body, double centre[3]) {
  const simulation_case *setup = bodies->setup;
  const double *arm = bodies->centre_arms[body - setup->bodies], *datum = bodies->local->space.context.grid.datum;
  double moved[3];
  rigid_point_displacement(&bodies->poses[body - setup->bodies], arm, moved);
  for (int axis = 0; axis < 3; axis++) {
    const double low = setup->domain_min[axis] - datum[axis],
                 period = setup->domain_max[axis] - setup->domain_min[axis];
    centre[axis] = body->reference[axis] - datum[axis] + arm[axis] + moved[axis];
    if (setup->model.periodic[axis]) centre[axis] -= period * floor((centre[axis] - low) / period);
  }
}

body_system bodies_make(const simulation_case *setup, const run_progress *progress, run_forcing *forcing,
                        subdomain *local) {
  body_state *states = forcing->bodies;
  body_system bodies = {.setup = setup,
                        .progress = progress,
                        .local = local,
                        .states = states,
                        .poses = heap_allocate(setup->body_count, sizeof *bodies.poses),
                        .centre_arms = heap_allocate(setup->body_count, sizeof *bodies.centre_arms),
                        .held = &forcing->structure,
                        .has_floating = case_has_floating(setup),
                        .first_sum = sensor_sum_starts(setup).bodies};
  for (size_t b = 0; b < setup->body_count; b++) {
    if (!setup->bodies[b].is_floating) find_centre_arm(setup, b, bodies.centre_arms[b]);
    if (progress->step == 0) states[b] = body_start(&setup->bodies[b]);
    bodies.poses[b] = states[b].rigid;
  }
  const structure_spec spec = case_structure(setup);
  bodies.structure = structure_make(&spec, states, &forcing->structure, progress->step == 0);
  bodies.level_gauges.sensors = mounted_sensors(setup, true, &bodies.level_gauges.count);
  bodies.moorings = moorings_make(setup, local, forcing->moorings, bodies.poses, progress->step > 0);
  return bodies;
}

void bodies_release(body_system *bodies) {
  structure_release(bodies->structure);
  free(bodies->poses);
  free(bodies->centre_arms);
  free(bodies->level_gauges.sensors);
  moorings_release(&bodies->moorings);
}

static device_body describe_body(const body_system *bodies, const body_spec *body, const rigid_state *from,
                                 const rigid_state *to) {
  const cell_grid *grid = &bodies->local->space.context.grid;
  const film_state *film = &bodies->held->reactions[body - bodies->setup->bodies].film;
  device_body described = {.is_floating = body->is_floating,
                           .is_seated = film->area > 0,
                           .film_head = (float)film->head,
                           .film_share = (float)film->share,
                           .film_suction = (float)film->suction};
  double before[3][3], after[3][3];
  rigid_matrix(from->orientation, before);
  rigid_matrix(to->orientation, after);
  for (int row = 0; row < 3; row++) {
    described.reference[row] = body->reference[row] - grid->datum[row] + from->displacement[row];
    /* As a difference of rounded places, so that rounding does not add up over the steps. */
    described.shift[row] =
        (uint32_t)(grid_units(grid, row, to->displacement[row]) - grid_units(grid, row, from->displacement[row]));
    for (int column = 0; column < 3; column++)
      for (int k = 0; k < 3; k++) described.turn[row][column] += (after[row][k] - before[row][k]) * before[column][k];
    described.velocity[row] = to->velocity[row];
    described.spin[row] = to->spin[row];
    described.acceleration[row] = to->acceleration[row];
    described.spin_rate[row] = to->spin_rate[row];
  }
  memcpy(described.axes, after, sizeof after);
  bodies_find_centre(bodies, body, described.centre);
  return described;
}

/* For the passes that go from `from` to bodies->poses. */
static void upload_bodies(body_system *bodies, const rigid_state *from) {
  const simulation_case *setup = bodies->setup;
  workspace *space = &bodies->local->space;
  device_body *described = heap_allocate(setup->body_count, sizeof *described);
  for (size_t b = 0; b < setup->body_count; b++)
    described[b] = describe_body(bodies, &setup->bodies[b], &from[b], &bodies->poses[b]);
  workspace_upload(space, space->context.buffers.bodies, described, setup->body_count * sizeof *described);
  free(described);
}

void bodies_hold(body_system *bodies) {
  if (bodies->setup->body_count) upload_bodies(bodies, bodies->poses);
}

static rigid_state *states_at_start(const body_system *bodies) {
  rigid_state *states = heap_allocate(bodies->setup->body_count, sizeof *states);
  for (size_t b = 0; b < bodies->setup->body_count; b++) states[b] = bodies->states[b].rigid;
  return states;
}

void bodies_predict(body_system *bodies, double dt) {
  if (bodies->setup->body_count == 0) return;
  rigid_state *from = states_at_start(bodies);
  for (size_t b = 0; b < bodies->setup->body_count; b++)
    bodies->poses[b] = body_predict(&bodies->setup->bodies[b], &bodies->states[b], bodies->progress->time, dt);
  upload_bodies(bodies, from);
  free(from);
}

void bodies_sum_films(const body_system *bodies, const step_conditions *conditions, bool of_bodies) {
  const simulation_case *setup = bodies->setup;
  if (!bodies->has_floating || setup->model.scheme != SCHEME_STANDARD) return;
  const bool seeks_seats = of_bodies && bodies->progress->step % SEEK_STEPS == 0;
  bool is_needed = seeks_seats;
  for (size_t b = 0; b < setup->body_count; b++) is_needed |= bodies->held->reactions[b].film.area > 0;
  if (!is_needed) return;
  workspace_run(&bodies->local->space, CALL(sum_film_loads, {{*conditions, of_bodies, bodies->first_sum}, seeks_seats}),
                0, subdomain_owned(bodies->local));
}

static void sum_fluid_loads(body_system *bodies, const step_conditions *conditions) {
  subdomain *local = bodies->local;
  if (bodies->setup->model.scheme == SCHEME_STANDARD) {
    pass_run(local, CALL(sum_wall_loads, {*conditions, .of_bodies = true, bodies->first_sum}), NULL);
    return;
  }
  pass_run(local, CALL(compute_wall_loads, {*conditions, .bodies_only = true}), NULL);
  workspace_run(&local->space, CALL(sum_body_loads, {bodies->first_sum}), 0, batch_count(subdomain_owned(local)));
}

/* The loads of the fluid on floating bodies, and the levels at wavemakers, over all ranks.
 * A device that fails here gives zeros, and says so at the step's own wait. */
static void measure(body_system *bodies, const step_conditions *conditions, exact_sum *sums) {
  subdomain *local = bodies->local;
  workspace *space = &local->space;
  const size_t count = sensor_sum_starts(bodies->setup).zones - bodies->first_sum;

  if (!bodies->has_floating && bodies->level_gauges.count == 0 && case_mooring_nodes(bodies->setup) == 0) return;
  exact_sum *on_device = space->context.buffers.exact_sums + bodies->first_sum;
  halo_update(local, FIELD(RECORDS));
  workspace_clear(space, on_device, count * sizeof *sums);
  if (bodies->has_floating) sum_fluid_loads(bodies, conditions);
  bodies_sum_films(bodies, conditions, true);
  mounted_sensors_read(&bodies->level_gauges, bodies->setup, bodies->poses, conditions, local);
  moorings_read_water(&bodies->moorings, conditions);
  halo_flush(local);
  workspace_read(space, sums, on_device, count * sizeof *sums);
  comm_sum((uint64_t *)sums, 2 * count);
}

static void take_added_mass(const body_system *bodies, const exact_sum *sums, body_step *step) {
  const double length = 1 / bodies->local->space.context.length_scale, mass = model_unit_mass(&bodies->setup->model);
  for (int row = 0; row < 6; row++)
    for (int column = 0; column <= row; column++)
      step->added_mass[row][column] = step->added_mass[column][row] =
          mass * exact_value(*sums++) * (row < 3 ? 1 : length) * (column < 3 ? 1 : length);
}

static void take_loads(const body_system *bodies, const exact_sum *sums, body_step *step) {
  const kernel_context *context = &bodies->local->space.context;
  const double scale = model_unit_mass(&bodies->setup->model) / context->acceleration_scale;
  for (int axis = 0; axis < 3; axis++) {
    step->force[axis] = scale * exact_value(sums[SUM_BODY_FORCE + axis]);
    step->moment[axis] = scale * exact_value(sums[SUM_BODY_MOMENT + axis]) / context->length_scale;
  }
  take_added_mass(bodies, sums + SUM_ADDED_MASS, step);
}

static void warn_of_strain(body_system *bodies, const structure_strain *strain) {
  const simulation_case *setup = bodies->setup;
  if (!bodies->warned_of_crushing && strain->overlap > NOTABLE_OVERLAP * setup->model.deltap) {
    log_warning("crushed_body",
                "at t = %.6g s the body \"%s\" is pressed half a spacing into another solid, and may pass through it. "
                "Leave it more room at the start, or beside the moving wall that crushes it.",
                bodies->progress->time, setup->bodies[strain->body].name);
    bodies->warned_of_crushing = true;
  }
  if (bodies->warned_of_opening || strain->opening <= NOTABLE_OPENING * setup->model.deltap) return;
  log_warning("open_joint",
              "at t = %.6g s the joint \"%s\" is pulled %.3g m apart, and its loads mean nothing from here on. Check "
              "that the joints and `free` let its bodies follow the moving walls.",
              bodies->progress->time, setup->joints[strain->joint].name, strain->opening);
  bodies->warned_of_opening = true;
}

/* Release with free(). */
static body_step *make_steps(const body_system *bodies, exact_sum (*sums)[BODY_SUMS], double dt) {
  const simulation_case *setup = bodies->setup;
  const mounted_sensor *gauge = bodies->level_gauges.sensors;
  body_step *steps = heap_allocate(setup->body_count, sizeof *steps);
  body_step common = {.time = bodies->progress->time,
                      .dt = dt,
                      .last_dt = bodies->progress->last_dt,
                      .is_at_middle = setup->model.integrator != INTEGRATOR_VERLET};
  case_gravity_at(setup, common.time + (common.is_at_middle ? dt / 2 : 0), common.gravity);
  for (size_t b = 0; b < setup->body_count; b++) {
    steps[b] = common;
    if (setup->bodies[b].is_floating) take_loads(bodies, sums[b], &steps[b]);
    if (setup->bodies[b].has_level_gauge)
      steps[b].level =
          gauge++->position[2] + exact_value(sums[b][SUM_BODY_LEVEL]) * GAUGE_POINT_SPACING * setup->model.deltap;
  }
  return steps;
}

void bodies_advance(body_system *bodies, const step_conditions *conditions, double dt) {
  const simulation_case *setup = bodies->setup;
  if (setup->body_count == 0) return;
  exact_sum(*sums)[BODY_SUMS] = heap_allocate(sensor_sum_starts(setup).zones - bodies->first_sum, sizeof **sums);
  measure(bodies, conditions, *sums);
  rigid_state *from = states_at_start(bodies);
  body_step *steps = make_steps(bodies, sums, dt);
  moorings_pull(&bodies->moorings, (const exact_sum *)(sums + setup->body_count), bodies->poses, steps);
  const structure_strain strain = structure_advance(bodies->structure, steps);
  warn_of_strain(bodies, &strain);
  for (size_t b = 0; b < setup->body_count; b++) {
    double shift[3];
    bodies->poses[b] = bodies->states[b].rigid;
    vector_between(from[b].displacement, bodies->poses[b].displacement, shift);
    film_advance(&bodies->held->reactions[b].film, sums[b] + SUM_FILM, &bodies->local->space.context, conditions,
                 shift);
  }
  moorings_follow(&bodies->moorings, bodies->poses, steps);
  upload_bodies(bodies, from);
  free(steps);
  free(from);
  free(sums);
}

structure_energy bodies_energy(const body_system *bodies, double time) {
  const simulation_case *setup = bodies->setup;
  double gravity[3];
  case_gravity_at(setup, time, gravity);
  structure_energy energy = structure_energy_of(bodies->structure, gravity);
  const mooring_energy lines =
      moorings_energy(setup->moorings, setup->mooring_count, bodies->moorings.states, bodies->poses, gravity);
  energy.springs += lines.stored;
  energy.lost += lines.dissipated;
  return energy;
}

spume_status bodies_explain_escape(const body_system *bodies) {
  const size_t number = bodies->setup->shape_bodies[bodies->local->departures.escaped_shape - 1];
  const body_spec *body = &bodies->setup->bodies[number];
  const double *moved = bodies->poses[number].displacement;
  return status_fail(SPUME_UNSTABLE,
                     "the body \"%s\" is leaving the domain at step %llu, t = %.6g s, with its centre at (%.9g, %.9g, "
                     "%.9g) m. Widen `domain`, or %s.",
                     body->name, (unsigned long long)bodies->progress->step, bodies->progress->time,
                     body->reference[0] + moved[0], body->reference[1] + moved[1], body->reference[2] + moved[2],
                     body->is_floating ? "hold it with walls or moorings" : "end its motion sooner");
}
