#include "solver/callbacks.h"

#include "base/hash.h"
#include "base/heap.h"
#include "base/vector.h"
#include "comm/comm.h"
#include "setup/initial_state.h"

#include <math.h>
#include <stdlib.h>

/* A wall may stray this many deltap a step from where its velocities take it: the lists allow for velocities alone. */
static const double MAX_JUMP = 1e-3;

static double distance(const double *one, const double *other, int count) {
  double length = 0;
  for (int k = 0; k < count; k++) length = hypot(length, one[k] - other[k]);
  return length;
}

static spume_status check_numbers(const physics_model *model, const spume_motion *given, uint64_t *hash) {
  double numbers[sizeof *given / sizeof(double)];
  memcpy(numbers, given, sizeof numbers);
  for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++) {
    if (!isfinite(numbers[k])) return status_fail(SPUME_BAD_INPUT, "gave a value that is NaN or infinite");
    *hash = hash_add_number(*hash, numbers[k]);
  }
  if (fabs(distance(given->orientation, (double[4]){0}, 4) - 1) > 1e-9)
    return status_fail(SPUME_BAD_INPUT, "gave an orientation that is not a unit quaternion. Normalise it");
  bool leaves_plane = given->displacement[1] != 0 || given->velocity[1] != 0 || given->acceleration[1] != 0;
  for (int axis = 0; axis < 3; axis += 2)
    leaves_plane |= given->orientation[1 + axis] != 0 || given->spin[axis] != 0 || given->spin_rate[axis] != 0;
  if (model->dimensions == 3 || !leaves_plane) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "left the plane of a 2D case. Move along x and z, and turn about y");
}

/* The allowance for a change of velocity lets a motion start and stop at once. */
static spume_status check_path(const physics_model *model, double lever, const rigid_state *from, const rigid_state *to,
                               double dt) {
  const double speed = vector_length(to->velocity) + lever * vector_length(to->spin);
  if (speed >= model_sound_speed(model))
    return status_fail(SPUME_BAD_INPUT,
                       "gave a speed of %.3g m/s, past the sound speed of %.3g m/s. Check its units, or set the "
                       "fluid's sound_speed to ten times that",
                       speed, model_sound_speed(model));
  rigid_state mean = *from;
  for (int axis = 0; axis < 3; axis++) {
    mean.velocity[axis] = (from->velocity[axis] + to->velocity[axis]) / 2;
    mean.spin[axis] = (from->spin[axis] + to->spin[axis]) / 2;
    mean.acceleration[axis] = mean.spin_rate[axis] = 0;
  }
  const rigid_state expected = rigid_extrapolate(&mean, dt);
  const double *turn = to->orientation, opposite[4] = {-turn[0], -turn[1], -turn[2], -turn[3]};
  const double jump =
      distance(expected.displacement, to->displacement, 3) +
      2 * lever * fmin(distance(expected.orientation, turn, 4), distance(expected.orientation, opposite, 4));
  const double change = distance(from->velocity, to->velocity, 3) + lever * distance(from->spin, to->spin, 3);
  if (jump <= MAX_JUMP * model->deltap + dt * change) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "made it jump by %.3g m. Start from no displacement and no turn, and give the velocity and spin "
                     "that go with them",
                     jump);
}

typedef struct {
  const case_callbacks *callbacks;
  simulation_case *setup;
  const body_state *states; /* NULL before the first step */
  double time;
  bool is_resumed;
} motion_query;

static spume_status ask(const motion_query *query, size_t body, const rigid_state *from, double dt, rigid_state *to,
                        uint64_t *hash) {
  const motion_hook *hook = &query->callbacks->motions[body];
  const double time = query->time + dt;
  spume_motion given = {.orientation = {1}};
  const int answer = hook->call(hook->context, time, &given);
  spume_status status = answer == 0 ? check_numbers(&query->setup->model, &given, hash)
                                    : status_fail(SPUME_BAD_INPUT, "returned %d", answer);
  COPY_MOTION(to, &given);
  if (status == SPUME_OK) status = check_path(&query->setup->model, hook->lever, from, to, dt);
  if (status == SPUME_OK) return SPUME_OK;
  return status_fail(status, "on rank %d at t = %.9g s, the callback that moves \"%s\" %s.", comm_rank(), time,
                     query->setup->bodies[body].name, status_message());
}

static spume_status ask_for_start(const motion_query *query, size_t number, double dt, uint64_t *hash) {
  body_spec *body = &query->setup->bodies[number];
  if (!query->callbacks->motions[number].call)
    return status_fail(SPUME_BAD_INPUT,
                       "%s: \"%s\" has a motion of type \"callback\", but no callback was set. Run the case from a "
                       "program that calls spume_case_set_motion(), or choose another type",
                       query->setup->path, body->name);
  return query->is_resumed ? SPUME_OK : ask(query, number, &RIGID_AT_REST, dt, &body->motion.callback_start, hash);
}

static spume_status ask_for_step(const motion_query *query, size_t number, double dt, uint64_t *hash) {
  motion_spec *motion = &query->setup->bodies[number].motion;
  const rigid_state *now = &query->states[number].rigid;
  TRY(ask(query, number, now, dt / 2, &motion->callback_middle, hash));
  return ask(query, number, now, dt, &motion->callback_end, hash);
}

static spume_status ask_all(const motion_query *query, double dt,
                            spume_status (*ask_one)(const motion_query *, size_t, double, uint64_t *)) {
  spume_status status = SPUME_OK;
  uint64_t hash = 0;
  bool has_any = false;
  for (size_t b = 0; b < query->setup->body_count && status == SPUME_OK; b++) {
    if (query->setup->bodies[b].motion.kind != MOTION_CALLBACK) continue;
    has_any = true;
    status = ask_one(query, b, dt, &hash);
  }
  if (!has_any) return SPUME_OK;
  bool is_alike;
  TRY(comm_reduce_and_compare(status, hash, &is_alike));
  if (is_alike) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "at t = %.9g s a wall's callback gave the ranks different motions. Give each the same.",
                     query->time);
}

spume_status callbacks_start_motions(const case_callbacks *callbacks, simulation_case *setup, bool is_resumed) {
  return ask_all(&(motion_query){callbacks, setup, NULL, 0, is_resumed}, 0, ask_for_start);
}

spume_status callbacks_step_motions(const case_callbacks *callbacks, simulation_case *setup, const body_state *states,
                                    double time, double dt) {
  return ask_all(&(motion_query){callbacks, setup, states, time, false}, dt, ask_for_step);
}

static spume_status check_state(const physics_model *model, const fluid_properties *fluid,
                                const spume_particle *given) {
  const double *velocity = given->velocity;
  for (int axis = 0; axis < 3; axis++)
    if (!(fabs(velocity[axis]) <= MAX_SPEED))
      return status_fail(SPUME_BAD_INPUT, "gave a velocity of %g along %c. It must be within %d m/s of zero",
                         velocity[axis], 'x' + axis, MAX_SPEED);
  if (model->dimensions == 2 && velocity[1] != 0)
    return status_fail(SPUME_BAD_INPUT, "gave a y velocity in a 2D case. Use x and z, the first and the third");
  if (!isfinite(given->pressure)) return status_fail(SPUME_BAD_INPUT, "gave a pressure of %g", given->pressure);
  if (initial_check_pressure(fluid, given->pressure) == SPUME_OK) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "gave a pressure of %g. %s", given->pressure, status_message());
}

typedef struct {
  const case_callbacks *callbacks;
  const simulation_case *setup;
  const cell_grid *grid;
  particle_sink *sink;
  void *sink_context;
  particle *batch;
  spume_status status;
} state_filter;

static spume_status ask_for_state(const state_filter *filter, particle *item) {
  const physics_model *model = &filter->setup->model;
  const int number = model_fluid_of(model, record_tag(&item->state));
  const fluid_properties *fluid = &model->fluids[number];
  const double pressure = initial_pressure_of(fluid, item->state.density_deviation);
  spume_particle given = {.id = item->id,
                          .shape = case_shape_name(filter->setup, id_shape(item->id)),
                          .fluid = number,
                          .pressure = pressure,
                          .density = fluid->density * (1 + (double)item->state.density_deviation),
                          .mass = model_particle_mass(model, number)};
  particle_metres(filter->grid, item, given.position);
  for (int axis = 0; axis < 3; axis++) given.velocity[axis] = item->state.velocity[axis];
  const int answer = filter->callbacks->set_state(filter->callbacks->state_context, &given);
  if (answer != 0) return status_fail(SPUME_BAD_INPUT, "returned %d", answer);
  TRY(check_state(model, fluid, &given));
  for (int axis = 0; axis < 3; axis++) item->state.velocity[axis] = (float)given.velocity[axis];
  if (given.pressure != pressure)
    item->state.density_deviation = (float)model_density_deviation_at(fluid, given.pressure);
  return SPUME_OK;
}

static void filter_batch(void *context, const particle *batch, size_t count) {
  state_filter *filter = context;
  memcpy(filter->batch, batch, count * sizeof *batch);
  for (particle *item = filter->batch; item < filter->batch + count && filter->status == SPUME_OK; item++)
    if (!record_is_wall(&item->state) && ask_for_state(filter, item) != SPUME_OK)
      filter->status = status_fail(SPUME_BAD_INPUT, "for %s, the initial state's callback %s",
                                   particle_describe(filter->grid, item).text, status_message());
  filter->sink(filter->sink_context, filter->batch, count);
}

spume_status callbacks_generate(const case_callbacks *callbacks, const simulation_case *setup, const cell_grid *grid,
                                const subdomain_map *map, int threads, particle_sink *sink, void *context) {
  if (!callbacks->set_state) return generate_particles(setup, grid, map, threads, sink, context);
  state_filter filter = {callbacks, setup, grid, sink, context, heap_allocate(STAGING_PARTICLES, sizeof(particle)),
                         SPUME_OK};
  /* One thread keeps the order of the calls, in case the callback draws random numbers. */
  const spume_status status = generate_particles(setup, grid, map, 1, filter_batch, &filter);
  free(filter.batch);
  return status == SPUME_OK ? filter.status : status;
}
