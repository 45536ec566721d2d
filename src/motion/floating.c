#include "motion/floating.h"

#include "base/heap.h"
#include "base/vector.h"

#include <string.h>

_Static_assert(FLOATING_MEMORY <= COUNT_OF(((body_state){0}).memory),
               "a floating body's variables must fit body_state.memory");

enum { MIDPOINT_ITERATIONS = 3 };

rigid_state floating_start(const floating_spec *body) {
  rigid_state state = RIGID_AT_REST;
  memcpy(state.velocity, body->velocity, sizeof state.velocity);
  memcpy(state.spin, body->spin, sizeof state.spin);
  return state;
}

body_mass floating_mass(const floating_spec *body, const rigid_state *state) {
  return (body_mass){body->mass, inertia_rotated(&body->inertia, state->orientation), body->can_translate,
                     body->can_rotate};
}

static void sum_loads(const floating_spec *body, const body_step *step, const rigid_state *start, double force[3],
                      double moment[3]) {
  const rigid_state loaded = step->is_at_middle ? rigid_extrapolate(start, step->dt / 2) : *start;
  for (int axis = 0; axis < 3; axis++) {
    force[axis] = step->force[axis] + step->reaction[axis] - body->damping[axis] * loaded.velocity[axis];
    moment[axis] = step->moment[axis] + step->reaction[3 + axis] - body->damping[3 + axis] * loaded.spin[axis];
  }
  if (step->added_mass[0][0] + step->added_mass[1][1] + step->added_mass[2][2] == 0) return;
  const body_mass own = floating_mass(body, start);
  added_mass_correct(&own, step, start, force, moment);
}

/* The last step guessed that the loads at this one's start would be its own. This impulse makes up for that, given the
 * `change` of the whole load. Of loads that act at a step's middle nothing was guessed. */
static double late_impulse(const body_step *step, int freedom, double change) {
  return step->last_dt / 2 * (step->is_at_middle ? step->reaction[freedom] - step->last_reaction[freedom] : change);
}

static void translate(const floating_spec *body, const body_step *step, const double force[3], rigid_state *state) {
  for (int axis = 0; axis < 3; axis++) {
    if (!body->can_translate[axis]) continue;
    const double acceleration = step->gravity[axis] + force[axis] / body->mass;
    state->velocity[axis] +=
        late_impulse(step, axis, body->mass * (acceleration - state->acceleration[axis])) / body->mass;
    state->displacement[axis] += step->dt * (state->velocity[axis] + step->dt / 2 * acceleration);
    state->velocity[axis] += step->dt * acceleration;
    state->acceleration[axis] = acceleration;
  }
}

/* Rotates for `dt` at `spin`, and replaces that by the spin that the momentum gives there. */
static void rotate_by_spin(const floating_spec *body, const double momentum[3], double dt, double orientation[4],
                           double spin[3]) {
  rigid_rotate(orientation, (double[]){dt * spin[0], dt * spin[1], dt * spin[2]});
  const inertia_tensor inertia = inertia_rotated(&body->inertia, orientation);
  inertia_spin(&inertia, body->can_rotate, momentum, spin);
}

/* The midpoint rule on the angular momentum, which holds the gyroscopic term. */
static void rotate(const floating_spec *body, const body_step *step, const double moment[3], body_state *state) {
  const double dt = step->dt;
  rigid_state *rigid = &state->rigid;
  double *last_moment = &state->memory[FLOATING_MOMENT], middle[3], end[3], spin[3];
  const inertia_tensor inertia = inertia_rotated(&body->inertia, rigid->orientation);
  inertia_momentum(&inertia, rigid->spin, middle);
  for (int axis = 0; axis < 3; axis++) {
    middle[axis] += late_impulse(step, 3 + axis, moment[axis] - last_moment[axis]) + dt / 2 * moment[axis];
    end[axis] = middle[axis] + dt / 2 * moment[axis];
    last_moment[axis] = moment[axis];
    spin[axis] = rigid->spin[axis];
  }
  for (int iteration = 0; iteration < MIDPOINT_ITERATIONS; iteration++) {
    double orientation[4];
    memcpy(orientation, rigid->orientation, sizeof orientation);
    rotate_by_spin(body, middle, dt / 2, orientation, spin);
  }
  memcpy(rigid->spin, spin, sizeof spin);
  rotate_by_spin(body, end, dt, rigid->orientation, rigid->spin);
  for (int axis = 0; axis < 3; axis++) rigid->spin_rate[axis] = (rigid->spin[axis] - spin[axis]) / (dt / 2);
}

void floating_advance(const floating_spec *body, const body_step *step, body_state *state) {
  const rigid_state start = state->rigid;
  double force[3], moment[3];
  sum_loads(body, step, &start, force, moment);
  translate(body, step, force, &state->rigid);
  rotate(body, step, moment, state);
  if (isfinite(vector_length(state->rigid.velocity) + vector_length(state->rigid.spin))) return;
  state->rigid = start;
  state->rigid.velocity[0] = NAN;
}

double floating_mobility(const floating_spec *body, const double arm[3]) {
  const bool rotates = body->can_rotate[0] || body->can_rotate[2];
  const bool is_free[3] = {rotates, rotates || body->can_rotate[1],
                           rotates}; /* only a body that pitches alone keeps its axes */
  double mobility = 1 / body->mass;
  for (int axis = 0; axis < 3; axis++) {
    double moment[3], spin[3];
    vector_cross(arm, (double[]){axis == 0, axis == 1, axis == 2}, moment);
    inertia_spin(&body->inertia, is_free, moment, spin);
    mobility += vector_dot(moment, spin);
  }
  return mobility;
}

double floating_added_mass_ratio(const floating_spec *body, double deltap, int dimensions, double fluid_density) {
  double sides[3], layers[3], arms_squared[3], added_mass_ratio = 0;
  vector_between(body->min, body->max, sides);
  if (dimensions == 2) sides[1] = 1;
  for (int axis = 0; axis < 3; axis++) {
    const bool exists = dimensions == 3 || axis != 1;
    layers[axis] = exists ? 2 * fluid_density * deltap * sides[(axis + 1) % 3] * sides[(axis + 2) % 3] : 0;
    arms_squared[axis] = (pow(body->max[axis], 3) - pow(body->min[axis], 3)) / (3 * sides[axis]);
  }
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    const double swept = layers[next] * arms_squared[last] + layers[last] * arms_squared[next];
    if (body->can_translate[axis]) added_mass_ratio = fmax(added_mass_ratio, layers[axis] / body->mass);
    if (body->can_rotate[axis]) added_mass_ratio = fmax(added_mass_ratio, swept / body->inertia.at[axis][axis]);
  }
  return added_mass_ratio;
}
