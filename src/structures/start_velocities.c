#include "structures/start_velocities.h"

#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

static const double STATED_WEIGHT = 1e6;
enum { ITERATIONS = 10, ROUNDS = 3 };

/* Only the sizes count here. By their masses, a light body's stated velocity would give way to a heavy one. */
static void weigh_body(const floating_spec *body, const bool stated[2], double mobility[FREEDOMS][FREEDOMS]) {
  for (int axis = 0; axis < 3; axis++) {
    mobility[axis][axis] = body->can_translate[axis] / (stated[0] ? STATED_WEIGHT : 1);
    mobility[3 + axis][3 + axis] = body->can_rotate[axis] / (stated[1] ? STATED_WEIGHT : 1) / pow(body->radius, 2);
  }
}

static void fit_mechanism(const mechanism_set *mechanisms, mechanism *linked, double (*velocities)[FREEDOMS]) {
  for (int iteration = 0; iteration < ITERATIONS; iteration++) {
    for (size_t i = 0; i < linked->equation_count; i++)
      linked->scratch[i] = row_rate(&linked->equations[i].row, velocities);
    mechanism_solve(linked);
    for (size_t i = 0; i < linked->equation_count; i++) {
      const constraint_row *row = &linked->equations[i].row;
      EACH_SIDE(row, side) {
        for (int k = 0; k < FREEDOMS; k++)
          velocities[row->body[side]][k] +=
              linked->scratch[i] * mechanisms->mobility[row->body[side]][k][k] * row->jacobian[side][k];
      }
    }
  }
}

void start_velocities_fit(const structure_spec *spec, bool (*stated)[2], double (*velocities)[FREEDOMS]) {
  joint_spec *joints = heap_allocate(spec->joint_count, sizeof *joints);
  for (size_t j = 0; j < spec->joint_count; j++) {
    joints[j] = spec->joints[j];
    joints[j].stiffness = joints[j].damping = 0; /* so that only the locked coordinates get equations */
  }
  mechanism_set mechanisms = mechanisms_make(spec->bodies, spec->body_count, joints, spec->joint_count);
  for (size_t b = 0; b < spec->body_count; b++)
    if (spec->bodies[b].is_floating) weigh_body(&spec->bodies[b].floating, stated[b], mechanisms.mobility[b]);
  const rigid_state start = RIGID_AT_REST;
  for (mechanism *linked = mechanisms.items; linked < mechanisms.items + mechanisms.count; linked++) {
    for (joint_equation *own = linked->equations; own < linked->equations + linked->equation_count; own++) {
      constraint_row rows[FREEDOMS];
      joint_rows(&joints[own->joint], (joint_pose){&start, &start}, rows);
      own->row = rows[own->coordinate];
    }
    mechanism_factor(&mechanisms, linked);
  }
  /* Each round starts from the stated velocities again, which leaves them exact if the joints allow them. */
  const size_t bytes = spec->body_count * sizeof *velocities;
  double(*wanted)[FREEDOMS] = memcpy(heap_allocate(1, bytes), velocities, bytes);
  for (int round = 0; round < ROUNDS; round++) {
    for (size_t k = 0; k < spec->body_count * FREEDOMS; k++)
      if (stated[k / FREEDOMS][k % FREEDOMS / 3])
        velocities[k / FREEDOMS][k % FREEDOMS] = wanted[k / FREEDOMS][k % FREEDOMS];
    for (size_t m = 0; m < mechanisms.count; m++) fit_mechanism(&mechanisms, &mechanisms.items[m], velocities);
  }
  free(wanted);
  mechanisms_release(&mechanisms);
  free(joints);
}
