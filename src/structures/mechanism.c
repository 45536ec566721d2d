#include "structures/mechanism.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

/* Of the mobility that the bodies could have along a row. Iteration removes the error that it makes. */
static const double REDUNDANCY_SLACK = 1e-10;

static uint32_t find_root(uint32_t *parents, uint32_t body) {
  while (parents[body] != body) body = parents[body] = parents[parents[body]];
  return body;
}

/* In the order of their first bodies. */
static void number_mechanisms(mechanism_set *set, const body_spec *bodies, size_t body_count, const joint_spec *joints,
                              size_t joint_count) {
  uint32_t *parents = heap_allocate(body_count, sizeof *parents);
  for (uint32_t b = 0; b < body_count; b++) parents[b] = b;
  for (const joint_spec *joint = joints; joint < joints + joint_count; joint++) {
    if (joint->other == FIXED_SOLID || !bodies[joint->other].is_floating) continue;
    const uint32_t one = find_root(parents, joint->body), other = find_root(parents, joint->other);
    parents[MAX(one, other)] = MIN(one, other);
  }
  for (uint32_t b = 0; b < body_count; b++) {
    const uint32_t root = find_root(parents, b);
    if (!bodies[b].is_floating)
      set->mechanism_numbers[b] = NO_MECHANISM;
    else
      set->mechanism_numbers[b] = root == b ? (uint32_t)set->count++ : set->mechanism_numbers[root];
  }
  free(parents);
}

static void add_joint(mechanism *linked, const joint_spec *joint, uint32_t number) {
  linked->joints = heap_resize(linked->joints, linked->joint_count + 1, sizeof *linked->joints);
  linked->joints[linked->joint_count++] = number;
  linked->equations = heap_resize(linked->equations, linked->equation_count + FREEDOMS, sizeof *linked->equations);
  for (int coordinate = 0; coordinate < FREEDOMS; coordinate++)
    if (joint_locks(joint, coordinate) || joint->stiffness > 0 || joint->damping > 0)
      linked->equations[linked->equation_count++] =
          (joint_equation){.joint = number, .coordinate = coordinate, .row.body = {joint->body, joint->other}};
}

static bool share_a_body(const mechanism_set *set, const constraint_row *one, const constraint_row *other) {
  EACH_SIDE(one, side) {
    const uint32_t body = one->body[side];
    if (set->mechanism_numbers[body] != NO_MECHANISM && (body == other->body[0] || body == other->body[1])) return true;
  }
  return false;
}

mechanism_set mechanisms_make(const body_spec *bodies, size_t body_count, const joint_spec *joints,
                              size_t joint_count) {
  mechanism_set set = {.items = heap_allocate(body_count, sizeof *set.items),
                       .bodies = heap_allocate(body_count, sizeof *set.bodies),
                       .slots = heap_allocate(body_count, sizeof *set.slots),
                       .mechanism_numbers = heap_allocate(body_count, sizeof *set.mechanism_numbers),
                       .mobility = heap_allocate(body_count, sizeof *set.mobility)};
  number_mechanisms(&set, bodies, body_count, joints, joint_count);
  for (uint32_t j = 0; j < joint_count; j++)
    add_joint(&set.items[set.mechanism_numbers[joints[j].body]], &joints[j], j);
  for (uint32_t m = 0, slot = 0; m < set.count; m++) {
    mechanism *linked = &set.items[m];
    linked->first_slot = slot;
    for (uint32_t b = 0; b < body_count; b++)
      if (set.mechanism_numbers[b] == m) set.slots[b] = slot, set.bodies[slot++] = b;
    linked->body_count = slot - linked->first_slot;
    for (joint_equation *own = linked->equations; own < linked->equations + linked->equation_count; own++)
      while (!share_a_body(&set, &own->row, &linked->equations[own->first_coupled].row)) own->first_coupled++;
  }
  return set;
}

void mechanisms_release(mechanism_set *set) {
  for (mechanism *linked = set->items; linked < set->items + set->count; linked++) {
    free(linked->joints);
    free(linked->equations);
    free(linked->factor);
    free(linked->scratch);
  }
  free(set->items);
  free(set->bodies);
  free(set->slots);
  free(set->mechanism_numbers);
  free(set->mobility);
}

static void add_response(const mechanism_set *set, uint32_t body, double scale, const double impulse[FREEDOMS],
                         double velocity[FREEDOMS]) {
  for (int k = 0; k < FREEDOMS; k++) velocity[k] += scale * freedoms_dot(set->mobility[body][k], impulse);
}

double mechanisms_coupling(const mechanism_set *set, const constraint_row *one, const constraint_row *other) {
  double coupling = 0;
  EACH_SIDE(one, side) EACH_SIDE(other, other_side) {
    if (one->body[side] != other->body[other_side]) continue;
    double velocity[FREEDOMS] = {0};
    add_response(set, one->body[side], 1, one->jacobian[side], velocity);
    coupling += freedoms_dot(other->jacobian[other_side], velocity);
  }
  return coupling;
}

void mechanisms_push(const mechanism_set *set, const constraint_row *row, double impulse,
                     double (*velocities)[FREEDOMS]) {
  EACH_SIDE(row, side) add_response(set, row->body[side], impulse, row->jacobian[side], velocities[row->body[side]]);
}

/* It does not vanish along a freedom that a body lacks, as the row's own mobility does. */
static double greatest_mobility(const mechanism_set *set, const constraint_row *row) {
  double greatest = 0;
  EACH_SIDE(row, side) {
    for (int k = 0; k < FREEDOMS; k++) {
      const double *part = row->jacobian[side] + (k < 3 ? 0 : 3);
      greatest += set->mobility[row->body[side]][k][k] * vector_dot(part, part);
    }
  }
  return greatest;
}

/* Only the envelope of the matrix fills in, so a chain that is listed in order costs in proportion to its length. An
 * equation whose bodies cannot move gets an infinite pivot, and so no impulse. */
void mechanism_factor(const mechanism_set *set, mechanism *linked) {
  const size_t count = linked->equation_count;
  if (count == 0) return;
  if (!linked->factor) linked->factor = heap_allocate(count * count, sizeof *linked->factor);
  if (!linked->scratch) linked->scratch = heap_allocate(count, sizeof *linked->scratch);
  for (size_t i = 0; i < count; i++) {
    joint_equation *own = &linked->equations[i];
    double *row = &linked->factor[i * count];
    own->slack = REDUNDANCY_SLACK * greatest_mobility(set, &own->row);
    for (size_t j = own->first_coupled; j <= i; j++) {
      const double *earlier = &linked->factor[j * count];
      double sum = mechanisms_coupling(set, &own->row, &linked->equations[j].row);
      for (size_t k = MAX(own->first_coupled, linked->equations[j].first_coupled); k < j; k++)
        sum -= row[k] * earlier[k];
      const double pivot = sum + own->compliance + own->slack;
      row[j] = j < i ? sum / earlier[j] : pivot > 0 ? sqrt(pivot) : INFINITY;
    }
  }
}

void mechanism_solve(mechanism *linked) {
  const size_t count = linked->equation_count;
  double *values = linked->scratch;
  for (size_t i = 0; i < count; i++) {
    const double *row = &linked->factor[i * count];
    double sum = -values[i];
    for (size_t k = linked->equations[i].first_coupled; k < i; k++) sum -= row[k] * values[k];
    values[i] = sum / row[i];
  }
  for (size_t i = count; i-- > 0;) {
    const double *row = &linked->factor[i * count];
    values[i] /= row[i];
    for (size_t k = linked->equations[i].first_coupled; k < i; k++) values[k] -= row[k] * values[i];
  }
}

/* Such impulses move nothing, so the slack alone resists them. */
void mechanism_share_loads(mechanism *linked) {
  for (size_t i = 0; i < linked->equation_count; i++)
    linked->scratch[i] = linked->equations[i].slack * linked->equations[i].impulse;
  mechanism_solve(linked);
  for (size_t i = 0; i < linked->equation_count; i++) linked->equations[i].impulse += linked->scratch[i];
}

void mechanism_respond(const mechanism_set *set, mechanism *linked, uint32_t body, const double impulse[FREEDOMS],
                       double (*velocities)[FREEDOMS]) {
  double *own = velocities[set->slots[body] - linked->first_slot];
  memset(velocities, 0, linked->body_count * sizeof *velocities);
  add_response(set, body, 1, impulse, own);
  for (size_t i = 0; i < linked->equation_count; i++) {
    const constraint_row *row = &linked->equations[i].row;
    linked->scratch[i] = 0;
    EACH_SIDE(row, side) if (row->body[side] == body) linked->scratch[i] = freedoms_dot(row->jacobian[side], own);
  }
  mechanism_solve(linked);
  for (size_t i = 0; i < linked->equation_count; i++) {
    const constraint_row *row = &linked->equations[i].row;
    EACH_SIDE(row, side) {
      const uint32_t held = row->body[side];
      if (set->mechanism_numbers[held] == NO_MECHANISM) continue;
      add_response(set, held, linked->scratch[i], row->jacobian[side],
                   velocities[set->slots[held] - linked->first_slot]);
    }
  }
}
