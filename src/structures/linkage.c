#include "structures/linkage.h"

#include <string.h>

enum { MAX_ITERATIONS = 30 };
static const double CLOSED = 1e-14, STALLED = 0.9; /* m or radians; and an error over the one before */

/* A pull F at the arm r makes a link ring at sqrt(F r / I), which must stay under this many radians a step. The inertia
 * that this adds is nothing beside that of whatever gives such a pull. A jammed mechanism has any pull, so the inertia
 * is at most that of its whole mass at the arm, and what is not needed fades over some FADING_STEPS. */
static const double MAX_RINGING = 0.5, FADING_STEPS = 100;

static void steady_link(const body_trial *trial, uint32_t body, const double arm[3], double pull, double mass,
                        double *most_needed) {
  if (body == FIXED_SOLID || !trial->specs[body].is_floating) return;
  double axes[3][3] = {{arm[0], arm[1], arm[2]}}, *extra = &trial->reactions[body].extra_inertia;
  const double length = vector_normalize(axes[0]);
  const double needed = fmin(pull * length * pow(trial->dt / MAX_RINGING, 2), mass * length * length / 2);
  *most_needed = fmax(*most_needed, needed);
  if (needed <= *extra) return;
  axes_complete(axes);
  for (int k = 1; k < 3; k++) {
    double momentum[3];
    inertia_momentum(&trial->specs[body].floating.inertia, axes[k], momentum);
    if (needed > vector_dot(axes[k], momentum) + *extra) *extra = 2 * needed; /* each change disturbs the energy */
  }
}

/* The spring and the linear damper are implicit: their load is -(resistance x this step's rate + preload). That is the
 * trapezoidal rule, which leans towards backward Euler where they are too stiff for the step to follow. */
typedef struct {
  double resistance, preload;
} spring_law;

static spring_law spring_law_of(const linkage *joints, const joint_equation *equation) {
  const body_trial *trial = joints->trial;
  const joint_spec *joint = &joints->specs[equation->joint];
  const joint_state *state = &joints->states[equation->joint];
  double coordinates[FREEDOMS];
  if (joint->type == JOINT_BALL) joint_coordinates(joint, joint_pose_in(joint, trial->starts), coordinates);
  const double stretch =
      joint->type == JOINT_BALL ? coordinates[equation->coordinate] : state->position - joint->rest_position;
  const double last_rate = state->rates[equation->coordinate - joint_freedoms_of(joint).first];
  const double response = trial->kick * mechanisms_coupling(joints->mechanisms, &equation->row, &equation->row);
  const double ringing = joint->stiffness * trial->dt * response,
               weight = fmax(0.5, 1 - 1 / (joint->damping * response));
  return (spring_law){joint->stiffness * trial->dt * (0.25 + 0.75 * ringing / (1 + ringing)) + weight * joint->damping,
                      joint->stiffness * (stretch - trial->last_dt / 4 * last_rate) +
                          (1 - weight) * joint->damping * last_rate};
}

static void steady_links(const linkage *joints, const mechanism *linked) {
  const uint32_t *bodies = joints->mechanisms->bodies + linked->first_slot;
  double mass = 0, most_needed = 0;
  for (size_t k = 0; k < linked->body_count; k++) mass += joints->trial->specs[bodies[k]].floating.mass;
  for (size_t k = 0; k < linked->joint_count; k++) {
    const joint_spec *joint = &joints->specs[linked->joints[k]];
    const double pull = vector_length(joints->states[linked->joints[k]].load);
    steady_link(joints->trial, joint->body, joint->arm, pull, mass, &most_needed);
    steady_link(joints->trial, joint->other, joint->other_arm, pull, mass, &most_needed);
  }
  for (size_t k = 0; k < linked->body_count; k++) {
    double *extra = &joints->trial->reactions[bodies[k]].extra_inertia;
    if (*extra > 16 * most_needed) *extra -= *extra / FADING_STEPS;
  }
}

void linkage_prepare(const linkage *joints, mechanism *linked) {
  mechanism_set *mechanisms = joints->mechanisms;
  steady_links(joints, linked);
  for (size_t slot = linked->first_slot; slot < linked->first_slot + linked->body_count; slot++)
    trial_mobility(joints->trial, mechanisms->bodies[slot], mechanisms->mobility[mechanisms->bodies[slot]]);
  constraint_row rows[FREEDOMS];
  for (joint_equation *own = linked->equations; own < linked->equations + linked->equation_count; own++) {
    const joint_spec *joint = &joints->specs[own->joint];
    if (own == linked->equations || own[-1].joint != own->joint)
      joint_rows(joint, joint_pose_in(joint, joints->trial->starts), rows);
    own->row = rows[own->coordinate];
    own->impulse = 0;
    if (joint_locks(joint, own->coordinate)) continue;
    const spring_law law = spring_law_of(joints, own);
    own->compliance = 1 / (joints->trial->kick * law.resistance);
    own->rate_offset = law.preload / law.resistance;
  }
  mechanism_factor(mechanisms, linked);
}

static void find_rates(const linkage *joints, const joint_spec *joint, double rates[3]) {
  const body_trial *trial = joints->trial;
  joint_moves(joint, joint_pose_in(joint, trial->starts), joint_pose_in(joint, trial->ends), rates);
  for (int k = 0; k < joint_freedoms_of(joint).count; k++) rates[k] /= trial->dt;
}

/* As rates, into the mechanism's scratch. Returns the greatest, times the step. */
static double find_errors(const linkage *joints, mechanism *linked) {
  const body_trial *trial = joints->trial;
  double coordinates[FREEDOMS], rates[3], greatest = 0;
  for (size_t i = 0; i < linked->equation_count; i++) {
    const joint_equation *own = &linked->equations[i];
    const joint_spec *joint = &joints->specs[own->joint];
    if (i == 0 || own[-1].joint != own->joint) {
      joint_coordinates(joint, joint_pose_in(joint, trial->ends), coordinates);
      find_rates(joints, joint, rates);
    }
    linked->scratch[i] = joint_locks(joint, own->coordinate) ? coordinates[own->coordinate] / trial->dt
                                                             : rates[own->coordinate - joint_freedoms_of(joint).first] +
                                                                   own->rate_offset + own->compliance * own->impulse;
    greatest = fmax(greatest, fabs(linked->scratch[i]));
  }
  return greatest * trial->dt;
}

static void cancel_errors(const linkage *joints, mechanism *linked) {
  mechanism_solve(linked);
  for (size_t i = 0; i < linked->equation_count; i++) {
    linked->equations[i].impulse += linked->scratch[i];
    trial_add_impulse(joints->trial, &linked->equations[i].row, linked->scratch[i]);
  }
}

void linkage_close(const linkage *joints, mechanism *linked) {
  double last_error = INFINITY;
  for (int iteration = 0;; iteration++) {
    for (size_t k = 0; k < linked->body_count; k++)
      trial_advance(joints->trial, joints->mechanisms->bodies[linked->first_slot + k]);
    const double error = find_errors(joints, linked);
    /* The first errors may be a spring's, of any size, so they tell nothing of the progress. */
    if (error <= CLOSED || (iteration > 2 && error > STALLED * last_error) || iteration == MAX_ITERATIONS) return;
    last_error = error;
    cancel_errors(joints, linked);
  }
}

void linkage_withstand(const linkage *joints, mechanism *linked, double (*velocities)[FREEDOMS]) {
  for (size_t i = 0; i < linked->equation_count; i++)
    linked->scratch[i] = row_rate(&linked->equations[i].row, velocities);
  cancel_errors(joints, linked);
}

static constraint_row row_combined(const constraint_row *rows, int count, const double weights[3]) {
  constraint_row sum = {.body = {rows->body[0], rows->body[1]}};
  for (int k = 0; k < count; k++)
    for (int side = 0; side < 2; side++) freedoms_add(sum.jacobian[side], weights[k], rows[k].jacobian[side]);
  return sum;
}

static void add_limits(const linkage *joints, uint32_t number, const constraint_row *rows, const double rates[3],
                       bounded_set *bounded) {
  const body_trial *trial = joints->trial;
  const joint_spec *joint = &joints->specs[number];
  const joint_state *state = &joints->states[number];
  double coordinates[FREEDOMS] = {[3] = 1}, *outward = coordinates + 3;
  if (joint->type == JOINT_BALL) joint_coordinates(joint, joint_pose_in(joint, trial->starts), coordinates);
  vector_normalize(outward);
  for (int end = 0; end < 2; end++) {
    if (isinf(joint->limits[end])) continue;
    const double sign = end ? -1 : 1, inward[3] = {sign * outward[0], sign * outward[1], sign * outward[2]};
    const constraint_row row = row_combined(rows, joint_freedoms_of(joint).count, inward);
    const double room = sign * (state->position - joint->limits[end]);
    bounded_add(bounded, (bounded_constraint){.pushes = true});
    bounded_add_row(bounded, joints->mechanisms, &row, vector_dot(inward, rates) + room / trial->dt,
                    state->limit_loads[end] * trial->kick);
  }
}

void linkage_add_bounded(const linkage *joints, const mechanism *linked, bounded_set *bounded) {
  const body_trial *trial = joints->trial;
  for (size_t k = 0; k < linked->joint_count; k++) {
    const uint32_t number = linked->joints[k];
    const joint_spec *joint = &joints->specs[number];
    const joint_freedoms unlocked = joint_freedoms_of(joint);
    joints->first_bounded[number] = bounded->row_count;
    if (joint->friction == 0 && isinf(joint->limits[1])) continue;
    constraint_row rows[FREEDOMS];
    double rates[3] = {0};
    joint_rows(joint, joint_pose_in(joint, trial->starts), rows);
    find_rates(joints, joint, rates);
    add_limits(joints, number, rows + unlocked.first, rates, bounded);
    if (joint->friction == 0) continue;
    bounded_add(bounded,
                (bounded_constraint){.sliding_rows = unlocked.count, .strength = joint->friction * trial->kick});
    for (int f = 0; f < unlocked.count; f++)
      bounded_add_row(bounded, joints->mechanisms, &rows[unlocked.first + f], rates[f],
                      joints->states[number].friction[f] * trial->kick);
  }
}

/* A row that has a force has no moment about the joint's point. */
static void add_load(const constraint_row *row, double load, joint_state *state) {
  const bool is_force = vector_length(row->jacobian[0]) > 0;
  for (int k = is_force ? 0 : 3; k < (is_force ? 3 : FREEDOMS); k++) state->load[k] += load * row->jacobian[0][k];
}

static void finish_joint(const linkage *joints, uint32_t number, const bounded_set *bounded,
                         const double coordinates[FREEDOMS]) {
  const body_trial *trial = joints->trial;
  const joint_spec *joint = &joints->specs[number];
  const joint_freedoms unlocked = joint_freedoms_of(joint);
  joint_state *state = &joints->states[number];
  size_t next = joints->first_bounded[number];
  memset(state->load, 0, sizeof state->load);
  for (int end = 0; end < 2; end++) {
    if (isinf(joint->limits[end])) continue;
    const bounded_row *limit = &bounded->rows[next++];
    state->limit_loads[end] = limit->impulse / trial->kick;
    add_load(&limit->row, state->limit_loads[end], state);
    trial->reactions[joint->body].lost += trial_loss(trial, &limit->row, limit->impulse);
  }
  double rates[3];
  find_rates(joints, joint, rates);
  for (int f = 0; f < unlocked.count; f++) {
    const double rate = (state->rates[f] + rates[f]) / 2;
    if (joint->friction > 0) {
      state->friction[f] = bounded->rows[next].impulse / trial->kick;
      add_load(&bounded->rows[next++].row, state->friction[f], state);
    }
    state->absorbed += (joint->damping * rate - state->friction[f]) * rate * trial->kick;
    state->rates[f] = rates[f];
  }
  if (joint->type == JOINT_HINGE) state->position += remainder(coordinates[3] - state->position, 2 * M_PI);
  if (joint->type == JOINT_SLIDER) state->position = coordinates[0];
  if (joint->type == JOINT_BALL) state->position = vector_length(coordinates + 3);
}

double linkage_finish(const linkage *joints, mechanism *linked, const bounded_set *bounded, uint32_t *widest) {
  double greatest = 0;
  for (size_t k = 0; k < linked->joint_count; k++) {
    const joint_spec *joint = &joints->specs[linked->joints[k]];
    double coordinates[FREEDOMS];
    joint_coordinates(joint, joint_pose_in(joint, joints->trial->ends), coordinates);
    finish_joint(joints, linked->joints[k], bounded, coordinates);
    for (int c = 0; c < FREEDOMS; c++) {
      const double opening = fabs(coordinates[c]) * (c < 3 ? 1 : joints->trial->specs[joint->body].floating.radius);
      if (joint_locks(joint, c) && opening > greatest) greatest = opening, *widest = linked->joints[k];
    }
  }
  mechanism_share_loads(linked);
  for (const joint_equation *own = linked->equations; own < linked->equations + linked->equation_count; own++)
    add_load(&own->row, own->impulse / joints->trial->kick, &joints->states[own->joint]);
  return greatest;
}
