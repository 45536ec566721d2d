#include "structures/structure.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

/* In spacings a step. A body at rest could creep by this, and gravity gives it some 1e-4 in a step. */
static const double RATE_TOLERANCE = 1e-10;

struct structure {
  structure_spec spec;
  body_trial trial;
  mechanism_set mechanisms;
  linkage joints;
  contact_system contacts;
  bounded_set bounded;
  bool *is_constrained; /* in a step, by mechanism */
};

static void start_joints(const structure *whole) {
  for (size_t j = 0; j < whole->spec.joint_count; j++) {
    const joint_spec *joint = &whole->spec.joints[j];
    const joint_freedoms unlocked = joint_freedoms_of(joint);
    double rates[FREEDOMS];
    joint_rates(joint, joint_pose_in(joint, whole->trial.ends), rates);
    memcpy(whole->joints.states[j].rates, rates + unlocked.first, (size_t)unlocked.count * sizeof *rates);
  }
}

solid_scene *structure_make_solids(const structure_spec *spec) {
  solid_body *bodies = heap_allocate(spec->body_count, sizeof *bodies);
  for (size_t b = 0; b < spec->body_count; b++) {
    memcpy(bodies[b].reference, spec->bodies[b].reference, sizeof bodies[b].reference);
    bodies[b].floats = spec->bodies[b].is_floating;
  }
  solid_scene *solids = solids_make(spec->geometry, spec->shape_bodies, bodies, spec->body_count, spec->period);
  if (vector_length(spec->period) > 0) solids_start_periods_at(solids, spec->domain_min);
  free(bodies);
  return solids;
}

structure *structure_make(const structure_spec *spec, body_state *states, structure_state *state, bool starts) {
  const size_t count = spec->body_count;
  structure *whole = heap_allocate(1, sizeof *whole);
  whole->spec = *spec;
  whole->trial = (body_trial){.specs = spec->bodies,
                              .reactions = state->reactions,
                              .starts = heap_allocate(count, sizeof *states),
                              .ends = states,
                              .impulses = heap_allocate(count, sizeof(double[FREEDOMS])),
                              .velocities = heap_allocate(count, sizeof(double[FREEDOMS])),
                              .last_velocities = heap_allocate(count, sizeof(double[FREEDOMS]))};
  whole->mechanisms = mechanisms_make(spec->bodies, count, spec->joints, spec->joint_count);
  whole->joints = (linkage){spec->joints, state->joints, heap_allocate(spec->joint_count, sizeof(size_t)),
                            &whole->trial, &whole->mechanisms};
  whole->contacts = (contact_system){.geometry = spec->geometry,
                                     .joints = spec->joints,
                                     .trial = &whole->trial,
                                     .mechanisms = &whole->mechanisms,
                                     .loads = &state->contacts};
  whole->is_constrained = heap_allocate(whole->mechanisms.count, sizeof *whole->is_constrained);
  if (whole->mechanisms.count) {
    whole->contacts.solids = structure_make_solids(spec);
    contact_system_start(&whole->contacts, spec->shape_bodies, count);
  }
  if (starts) start_joints(whole);
  return whole;
}

void structure_release(structure *whole) {
  if (!whole) return;
  free(whole->trial.starts);
  free(whole->trial.impulses);
  free(whole->trial.velocities);
  free(whole->trial.last_velocities);
  mechanisms_release(&whole->mechanisms);
  free(whole->joints.first_bounded);
  contact_system_release(&whole->contacts);
  bounded_release(&whole->bounded);
  free(whole->is_constrained);
  free(whole);
}

static void advance_alone(structure *whole, body_step *steps) {
  body_trial *trial = &whole->trial;
  const size_t count = whole->spec.body_count;
  trial->steps = steps, trial->dt = steps->dt, trial->last_dt = steps->last_dt;
  trial->kick = (trial->last_dt + trial->dt) / 2;
  memcpy(trial->starts, trial->ends, count * sizeof *trial->starts);
  memset(trial->impulses, 0, count * sizeof *trial->impulses);
  for (uint32_t b = 0; b < count; b++) {
    rigid_velocity_before(&trial->starts[b].rigid, trial->last_dt / 2, trial->last_velocities[b]);
    trial_advance(trial, b);
  }
}

static void close_joints(structure *whole) {
  for (size_t m = 0; m < whole->mechanisms.count; m++) {
    mechanism *linked = &whole->mechanisms.items[m];
    whole->is_constrained[m] = linked->joint_count > 0;
    if (!whole->is_constrained[m]) continue;
    linkage_prepare(&whole->joints, linked);
    linkage_close(&whole->joints, linked);
    linkage_add_bounded(&whole->joints, linked, &whole->bounded);
  }
}

static void prepare_touching(structure *whole, uint32_t body) {
  const uint32_t number = body == FIXED_SOLID ? NO_MECHANISM : whole->mechanisms.mechanism_numbers[body];
  if (number == NO_MECHANISM || whole->is_constrained[number]) return;
  whole->is_constrained[number] = true;
  linkage_prepare(&whole->joints, &whole->mechanisms.items[number]);
}

static void add_contacts(structure *whole) {
  const contact_list *found = &whole->contacts.found;
  contacts_detect(&whole->contacts, whole->spec.body_count);
  for (size_t k = 0; k < found->count; k++) {
    prepare_touching(whole, found->items[k].body);
    prepare_touching(whole, found->items[k].other);
  }
  contacts_add_bounded(&whole->contacts, &whole->bounded);
}

static void apply_bounded(structure *whole) {
  bounded_set *bounded = &whole->bounded;
  if (bounded->count == 0) return;
  bounded_solve(bounded, &whole->mechanisms, RATE_TOLERANCE * whole->spec.geometry->deltap / whole->trial.dt);
  double(*pushed)[FREEDOMS] = heap_allocate(whole->spec.body_count, sizeof *pushed);
  for (const bounded_row *own = bounded->rows; own < bounded->rows + bounded->row_count; own++) {
    trial_add_impulse(&whole->trial, &own->row, own->impulse);
    mechanisms_push(&whole->mechanisms, &own->row, own->impulse, pushed);
  }
  for (size_t m = 0; m < whole->mechanisms.count; m++) {
    if (!whole->is_constrained[m]) continue;
    linkage_withstand(&whole->joints, &whole->mechanisms.items[m], pushed);
    linkage_close(&whole->joints, &whole->mechanisms.items[m]);
  }
  free(pushed);
}

static void finish_bodies(structure *whole) {
  const body_trial *trial = &whole->trial;
  for (size_t b = 0; b < whole->spec.body_count; b++) {
    body_reaction *reaction = &trial->reactions[b];
    memcpy(reaction->load, trial->steps[b].reaction, sizeof reaction->load);
    memset(reaction->contact_force, 0, sizeof reaction->contact_force);
    for (int k = 0; k < FREEDOMS; k++)
      reaction->lost += trial->specs[b].floating.damping[k] * pow(trial->velocities[b][k], 2) * trial->dt;
  }
}

structure_strain structure_advance(structure *whole, body_step *steps) {
  structure_strain strain = {0};
  advance_alone(whole, steps);
  if (whole->mechanisms.count == 0) return strain;
  bounded_clear(&whole->bounded);
  close_joints(whole);
  add_contacts(whole);
  apply_bounded(whole);

  finish_bodies(whole);
  contacts_finish(&whole->contacts, &whole->bounded);
  for (size_t m = 0; m < whole->mechanisms.count; m++) {
    uint32_t joint = 0;
    const double opening = linkage_finish(&whole->joints, &whole->mechanisms.items[m], &whole->bounded, &joint);
    if (opening > strain.opening) strain.opening = opening, strain.joint = joint;
  }
  const solid_contact *deepest = contacts_separate(&whole->contacts, &whole->bounded);
  if (deepest) strain.overlap = -deepest->gap, strain.body = deepest->body;
  return strain;
}

structure_energy structure_energy_of(const structure *whole, const double gravity[3]) {
  structure_energy energy = {0};
  for (size_t b = 0; b < whole->spec.body_count; b++) {
    const body_spec *body = &whole->spec.bodies[b];
    const rigid_state *state = &whole->trial.ends[b].rigid;
    if (!body->is_floating) continue;
    const inertia_tensor inertia = inertia_rotated(&body->floating.inertia, state->orientation);
    double momentum[3];
    inertia_momentum(&inertia, state->spin, momentum);
    energy.kinetic +=
        (body->floating.mass * vector_dot(state->velocity, state->velocity) + vector_dot(momentum, state->spin)) / 2;
    energy.potential -=
        body->floating.mass * (vector_dot(gravity, body->reference) + vector_dot(gravity, state->displacement));
    energy.lost += whole->trial.reactions[b].lost;
  }
  for (size_t j = 0; j < whole->spec.joint_count; j++) {
    const joint_spec *joint = &whole->spec.joints[j];
    energy.springs += joint->stiffness * pow(whole->joints.states[j].position - joint->rest_position, 2) / 2;
    energy.absorbed += whole->joints.states[j].absorbed;
  }
  return energy;
}
