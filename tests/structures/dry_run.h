/* The bodies of a case, stepped with no water. */
#pragma once

#include "base/heap.h"
#include "case/load.h"
#include "support/suite.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define GRAVITY 9.81
#define DEGREE (M_PI / 180)

/* A case must have fluid. */
#define DROP_2D "{ role = \"fluid\"; shape = \"box\"; min = [-3, 0]; max = [-2.9, 0.1]; }"
#define DROP_3D "{ role = \"fluid\"; shape = \"box\"; min = [-3, 0, 0]; max = [-2.9, 0.1, 0.1]; }"

typedef struct {
  simulation_case setup;
  body_state *states;
  structure_state held;
  structure *whole;
  double time, last_dt;
  bool is_at_middle;
  double force[3];         /* on the first body, beside gravity */
  structure_strain strain; /* the greatest so far */
} dry_run;

/* The case has a spacing of 0.02 m. Release the run with dry_end(). */
__attribute__((format(printf, 2, 3))) static inline void dry_begin(dry_run *run, const char *format, ...) {
  char body[20000];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(body, sizeof body, format, arguments);
  va_end(arguments);
  *run = (dry_run){0};
  char *text = heap_format("name = \"dry\"; deltap = 0.02; time = { end = 1; }; %s", body);
  const spume_status status =
      case_load(NULL, &(spume_options){.earlier = {.text = text, .origin = (char *)"dry.cfg"}}, &run->setup);
  ck_assert_msg(status == SPUME_OK, "%s", status_message());
  free(text);
  run->states = heap_allocate(run->setup.body_count, sizeof *run->states);
  run->held.reactions = heap_allocate(run->setup.body_count, sizeof *run->held.reactions);
  run->held.joints = heap_allocate(run->setup.joint_count, sizeof *run->held.joints);
  for (size_t b = 0; b < run->setup.body_count; b++) run->states[b] = body_start(&run->setup.bodies[b]);
  const structure_spec spec = case_structure(&run->setup);
  run->whole = structure_make(&spec, run->states, &run->held, true);
}

static inline void dry_end(dry_run *run) {
  structure_release(run->whole);
  free(run->held.contacts.items);
  free(run->held.joints);
  free(run->held.reactions);
  free(run->states);
  case_release(&run->setup);
}

/* The step varies, as a flow's does. */
static inline void dry_step(dry_run *run) {
  const double dt = 5e-4 * (1 + 0.1 * sin(7 * run->time));
  body_step *steps = heap_allocate(run->setup.body_count, sizeof *steps);
  for (size_t b = 0; b < run->setup.body_count; b++) {
    steps[b] = (body_step){.time = run->time, .dt = dt, .last_dt = run->last_dt, .is_at_middle = run->is_at_middle};
    case_gravity_at(&run->setup, run->time, steps[b].gravity);
  }
  memcpy(steps->force, run->force, sizeof run->force);
  const structure_strain strain = structure_advance(run->whole, steps);
  run->strain.opening = fmax(run->strain.opening, strain.opening);
  run->strain.overlap = fmax(run->strain.overlap, strain.overlap);
  run->time += dt, run->last_dt = dt;
  free(steps);
}

static inline void dry_until(dry_run *run, double time) {
  while (run->time < time) dry_step(run);
}

/* With all that has been absorbed or lost. */
static inline double dry_energy(const dry_run *run) {
  const structure_energy energy = structure_energy_of(run->whole, run->setup.model.gravity);
  return energy.kinetic + energy.potential + energy.springs + energy.absorbed + energy.lost;
}
