/* Walls that a calling program moves. Its answers are checked and agreed on before a step changes anything. */
#include "base/hash.h"
#include "solver/simulation.h"

#include <math.h>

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

static spume_status ask(const simulation *run, size_t body, const rigid_state *from, double dt, rigid_state *to,
                        uint64_t *hash) {
  const motion_hook *hook = &run->callbacks->motions[body];
  const double time = run->progress.time + dt;
  spume_motion given = {.orientation = {1}};
  const int answer = hook->call(hook->context, time, &given);
  spume_status status = answer == 0 ? check_numbers(&run->setup.model, &given, hash)
                                    : status_fail(SPUME_BAD_INPUT, "returned %d", answer);
  COPY_MOTION(to, &given);
  if (status == SPUME_OK) status = check_path(&run->setup.model, hook->lever, from, to, dt);
  if (status == SPUME_OK) return SPUME_OK;
  return status_fail(status, "on rank %d at t = %.9g s, the callback that moves \"%s\" %s.", comm_rank(), time,
                     run->setup.bodies[body].name, status_message());
}

static spume_status ask_for_start(simulation *run, size_t number, double dt, uint64_t *hash) {
  body_spec *body = &run->setup.bodies[number];
  if (!run->callbacks->motions[number].call)
    return status_fail(SPUME_BAD_INPUT,
                       "%s: \"%s\" has a motion of type \"callback\", but no callback was set. Run the case from a "
                       "program that calls spume_case_set_motion(), or choose another type",
                       run->setup.path, body->name);
  return run->progress.step > 0 ? SPUME_OK : ask(run, number, &RIGID_AT_REST, dt, &body->motion.callback_start, hash);
}

static spume_status ask_for_step(simulation *run, size_t number, double dt, uint64_t *hash) {
  motion_spec *motion = &run->setup.bodies[number].motion;
  const rigid_state *now = &run->forcing.bodies[number].rigid;
  TRY(ask(run, number, now, dt / 2, &motion->callback_middle, hash));
  return ask(run, number, now, dt, &motion->callback_end, hash);
}

static spume_status ask_all(simulation *run, double dt,
                            spume_status (*ask_one)(simulation *, size_t, double, uint64_t *)) {
  spume_status status = SPUME_OK;
  uint64_t hash = 0;
  bool has_any = false;
  for (size_t b = 0; b < run->setup.body_count && status == SPUME_OK; b++) {
    if (run->setup.bodies[b].motion.kind != MOTION_CALLBACK) continue;
    has_any = true;
    status = ask_one(run, b, dt, &hash);
  }
  if (!has_any) return SPUME_OK;
  bool is_alike;
  TRY(comm_reduce_and_compare(status, hash, &is_alike));
  if (is_alike) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "at t = %.9g s a wall's callback gave the ranks different motions. Give each the same.",
                     run->progress.time);
}

spume_status callback_start_motions(simulation *run) { return ask_all(run, 0, ask_for_start); }

spume_status callback_step_motions(simulation *run, double dt) {
  const spume_status status = ask_all(run, dt, ask_for_step);
  run->callback_has_failed = status != SPUME_OK;
  return status;
}
