#include "structures/contact.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

/* In spacings. Solids may overlap by the first, so that a body is loose in a slot of its own width. */
static const double SLOP = 1e-4, SEPARATION_STEP = 1e-3, SEPARATION_TOLERANCE = 1e-6, LEAST_TRAVEL = 0.01;

/* A body's travel is taken this much farther than it would go alone, as a contact may speed a part of it up. */
static const double TRAVEL_MARGIN = 2;

void contact_system_start(contact_system *contacts, const uint32_t *shape_bodies, size_t body_count) {
  const scene_geometry *geometry = contacts->geometry;
  const body_spec *specs = contacts->trial->specs;
  contacts->poses = heap_allocate(body_count, sizeof *contacts->poses);
  contacts->radii = heap_allocate(body_count, sizeof *contacts->radii);
  for (size_t s = 0; s < geometry->shape_count; s++) {
    if (shape_bodies[s] == FIXED_SOLID) continue;
    const double *reference = specs[shape_bodies[s]].reference;
    double min[3], max[3], farthest[3];
    shape_bounds(geometry, &geometry->shapes[s], min, max);
    for (int axis = 0; axis < 3; axis++)
      farthest[axis] = fmax(reference[axis] - min[axis], max[axis] - reference[axis]);
    contacts->radii[shape_bodies[s]] = fmax(contacts->radii[shape_bodies[s]], vector_length(farthest));
  }
}

void contact_system_release(contact_system *contacts) {
  if (contacts->solids) solids_release(contacts->solids);
  free(contacts->poses);
  free(contacts->radii);
  free(contacts->found.items);
}

/* Two bodies that a joint links pass through each other, and so does the foot of a flap through the bed. */
static bool joint_excuses(const contact_system *contacts, const joint_spec *joint, uint32_t body, uint32_t other,
                          const double *arm) {
  if (joint->other == body && joint->body == other) return true;
  if (joint->body != body || joint->other != other) return false;
  if (other != FIXED_SOLID && contacts->trial->specs[other].is_floating) return true;
  if (!arm) return false;
  const double *orientation = contacts->trial->starts[body].rigid.orientation;
  double point[3], offset[3], axis[3];
  rigid_turn_vector(orientation, joint->arm, point);
  rigid_turn_vector(orientation, joint->axes[0], axis);
  vector_between(point, arm, offset);
  const double along = joint->type == JOINT_HINGE ? vector_dot(offset, axis) : 0;
  return joint->clearance > 0 && vector_dot(offset, offset) - along * along < joint->clearance * joint->clearance;
}

static bool is_excused(const void *context, uint32_t body, uint32_t other, const double *arm) {
  const contact_system *contacts = context;
  const mechanism *linked = &contacts->mechanisms->items[contacts->mechanisms->mechanism_numbers[body]];
  for (size_t k = 0; k < linked->joint_count; k++)
    if (joint_excuses(contacts, &contacts->joints[linked->joints[k]], body, other, arm)) return true;
  return false;
}

static bool is_rooted(const void *context, uint32_t body, uint32_t other) {
  const contact_system *contacts = context;
  const mechanism *linked = &contacts->mechanisms->items[contacts->mechanisms->mechanism_numbers[body]];
  for (size_t k = 0; k < linked->joint_count; k++) {
    const joint_spec *joint = &contacts->joints[linked->joints[k]];
    if (joint->body == body && joint->other == other && joint->clearance > 0) return true;
  }
  return false;
}

static double speed_of(const contact_system *contacts, size_t body, const double velocity[FREEDOMS]) {
  return vector_length(velocity) + vector_length(velocity + 3) * contacts->radii[body];
}

void contacts_detect(contact_system *contacts, size_t body_count) {
  const body_trial *trial = contacts->trial;
  const double spacing = contacts->geometry->deltap;
  for (size_t b = 0; b < body_count; b++) {
    solid_pose *pose = &contacts->poses[b];
    memcpy(pose->displacement, trial->starts[b].rigid.displacement, sizeof pose->displacement);
    rigid_matrix(trial->starts[b].rigid.orientation, pose->rotation);
    const double travel = TRAVEL_MARGIN * trial->dt * speed_of(contacts, b, trial->velocities[b]);
    pose->travel = LEAST_TRAVEL * spacing + fmin(travel, contacts->radii[b]); /* a runaway must not meet everything */
  }
  contacts_find(contacts->solids, contacts->poses, &(contact_filter){is_excused, contacts, is_rooted},
                &contacts->found);
}

static void find_own_arm(const contact_system *contacts, const solid_contact *contact, double arm[3]) {
  double inverse[4];
  quaternion_invert(contacts->trial->starts[contact->body].rigid.orientation, inverse);
  rigid_turn_vector(inverse, contact->arm, arm);
}

static int compare_pairs(const loaded_contact *load, const solid_contact *contact) {
  const double difference = load->body != contact->body ? load->body - contact->body : load->other - contact->other;
  return (difference > 0) - (difference < 0);
}

/* Each of the last step's loads goes to the nearest contact of its pair that it could push at. Release with free(). */
static double (*guess_forces(const contact_system *contacts))[3] {
  const contact_list *found = &contacts->found;
  double(*forces)[3] = heap_allocate(found->count, sizeof *forces);
  size_t first = 0;
  for (const loaded_contact *load = contacts->loads->items; load < contacts->loads->items + contacts->loads->count;
       load++) {
    while (first < found->count && compare_pairs(load, &found->items[first]) > 0) first++;
    double least = INFINITY, *nearest = NULL;
    for (size_t k = first; k < found->count && compare_pairs(load, &found->items[k]) == 0; k++) {
      double arm[3];
      find_own_arm(contacts, &found->items[k], arm);
      vector_between(load->arm, arm, arm);
      const double alignment = vector_dot(load->force, found->items[k].normal) / vector_length(load->force);
      const double distance = vector_length(arm) + (1 - alignment) * contacts->geometry->deltap;
      if (alignment > 0 && distance < least) least = distance, nearest = forces[k];
    }
    for (int axis = 0; axis < 3 && nearest; axis++) nearest[axis] += load->force[axis];
  }
  return forces;
}

/* The least rate at which the contact must open. A bounce reverses the rate at the step's start, which lies between the
 * means of the last step and of this one, and the loads then act for the rest of the kick. */
static double least_opening_rate(const contact_system *contacts, const solid_contact *contact,
                                 const constraint_row *row, double restitution) {
  const body_trial *trial = contacts->trial;
  const double closing = -fmax(contact->gap + SLOP * contacts->geometry->deltap, 0) / trial->dt;
  const double last = row_rate(row, trial->last_velocities), unhindered = row_rate(row, trial->velocities);
  if (restitution == 0 || unhindered >= closing) return closing;
  const double at_start = last + (unhindered - last) * trial->last_dt / (2 * trial->kick);
  return fmax(closing, unhindered - (1 + restitution) * at_start);
}

static void add_contact(const contact_system *contacts, const solid_contact *contact, const double guess[3],
                        bounded_set *bounded) {
  const body_trial *trial = contacts->trial;
  const floating_spec *own = &trial->specs[contact->body].floating;
  const bool other_floats = contact->other != FIXED_SOLID && trial->specs[contact->other].is_floating;
  const floating_spec *other = other_floats ? &trial->specs[contact->other].floating : own;
  const double friction = fmin(own->friction, other->friction);
  const double *belt = contacts->geometry->shapes[contact->other_shape].velocity;
  const int sliding_rows = friction > 0 ? contacts->geometry->dimensions - 1 : 0;
  double axes[3][3];
  memcpy(axes[0], contact->normal, sizeof axes[0]);
  axes_complete(axes);
  bounded_add(bounded, (bounded_constraint){.pushes = true, .sliding_rows = sliding_rows, .friction = friction});
  for (int k = 0; k <= sliding_rows; k++) {
    const constraint_row row = row_along(contact->body, contact->other, axes[k], contact->arm, contact->other_arm);
    const double wanted = k == 0
                              ? least_opening_rate(contacts, contact, &row, fmin(own->restitution, other->restitution))
                              : vector_dot(belt, axes[k]);
    bounded_add_row(bounded, contacts->mechanisms, &row, row_rate(&row, trial->velocities) - wanted,
                    vector_dot(guess, axes[k]) * trial->kick);
  }
}

void contacts_add_bounded(contact_system *contacts, bounded_set *bounded) {
  contacts->first_bounded = bounded->count;
  if (contacts->found.count == 0) return;
  double(*guesses)[3] = guess_forces(contacts);
  for (size_t k = 0; k < contacts->found.count; k++)
    add_contact(contacts, &contacts->found.items[k], guesses[k], bounded);
  free(guesses);
}

void contacts_finish(contact_system *contacts, const bounded_set *bounded) {
  const body_trial *trial = contacts->trial;
  loaded_contacts *loads = contacts->loads;
  loads->count = 0;
  for (size_t k = 0; k < contacts->found.count; k++) {
    const solid_contact *contact = &contacts->found.items[k];
    const bounded_constraint *constraint = &bounded->items[contacts->first_bounded + k];
    const bounded_row *rows = &bounded->rows[constraint->first_row];
    if (!(rows->impulse > 0)) continue;
    loads->items = heap_reserve(loads->items, &loads->capacity, loads->count + 1, sizeof *loads->items);
    loaded_contact *load = &loads->items[loads->count++];
    *load = (loaded_contact){.body = contact->body, .other = contact->other};
    find_own_arm(contacts, contact, load->arm);
    for (const bounded_row *own = rows; own <= rows + constraint->sliding_rows; own++) {
      trial->reactions[contact->body].lost += trial_loss(trial, &own->row, own->impulse);
      for (int axis = 0; axis < 3; axis++) load->force[axis] += own->impulse / trial->kick * own->row.jacobian[0][axis];
    }
    EACH_SIDE(&rows->row, side) {
      double *sum = trial->reactions[rows->row.body[side]].contact_force;
      for (int axis = 0; axis < 3; axis++) sum[axis] += side ? -load->force[axis] : load->force[axis];
    }
  }
}

/* A wedge could ask for any distance, so none may move by more than a few of the steps that were asked for. */
static void displace(const contact_system *contacts, const bounded_set *bounded, const mechanism *linked) {
  const uint32_t *bodies = contacts->mechanisms->bodies;
  const double allowed = 4 * SEPARATION_STEP * contacts->geometry->deltap;
  double farthest = 0;
  for (size_t slot = linked->first_slot; slot < linked->first_slot + linked->body_count; slot++)
    farthest = fmax(farthest, speed_of(contacts, bodies[slot], bounded->changes[slot]));
  for (size_t slot = linked->first_slot; slot < linked->first_slot + linked->body_count && farthest > 0; slot++) {
    rigid_state *end = &contacts->trial->ends[bodies[slot]].rigid;
    double move[FREEDOMS] = {0};
    freedoms_add(move, fmin(allowed / farthest, 1), bounded->changes[slot]);
    for (int axis = 0; axis < 3; axis++) end->displacement[axis] += move[axis];
    rigid_rotate(end->orientation, move + 3);
  }
}

/* The same problem once more, in displacements, and with no friction. */
const solid_contact *contacts_separate(contact_system *contacts, bounded_set *bounded) {
  const body_trial *trial = contacts->trial;
  const double spacing = contacts->geometry->deltap;
  const solid_contact *deepest = NULL;
  for (const solid_contact *own = contacts->found.items; own < contacts->found.items + contacts->found.count; own++)
    if (own->gap < (deepest ? deepest->gap : -3 * SLOP * spacing)) deepest = own;
  if (!deepest) return NULL;
  for (size_t k = 0; k < bounded->row_count; k++) bounded->rows[k].impulse = 0;
  for (size_t k = 0; k < bounded->count; k++) {
    bounded_constraint *constraint = &bounded->items[k];
    bounded_row *row = &bounded->rows[constraint->first_row];
    constraint->sliding_rows = 0;
    if (k < contacts->first_bounded) {
      row->excess = fmax(row->excess * trial->dt, 0);
      continue;
    }
    const double gap = contacts->found.items[k - contacts->first_bounded].gap;
    row->excess =
        fmax(gap + trial->dt * row_rate(&row->row, trial->velocities) + 2 * SLOP * spacing, -SEPARATION_STEP * spacing);
  }
  bounded_solve(bounded, contacts->mechanisms, SEPARATION_TOLERANCE * spacing);
  for (size_t m = 0; m < contacts->mechanisms->count; m++) displace(contacts, bounded, &contacts->mechanisms->items[m]);
  return deepest;
}
