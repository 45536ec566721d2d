#include "case/sections/joint_velocities.h"

#include "base/heap.h"
#include "case/sections/bodies.h"
#include "case/sections/floating.h"
#include "structures/start_velocities.h"

#include <stdlib.h>

/* Of the greatest speed: a stated velocity may be off by the first, and one within the second is left as it is. */
static const double TYPED_ERROR = 0.02, EXACT_ERROR = 1e-9;

static const char *const VELOCITY_KEYS[] = {"velocity", "spin"};

static double speed_of(const body_spec *body, const double velocity[FREEDOMS], int part) {
  return part ? vector_length(velocity + 3) * body->floating.radius : vector_length(velocity);
}

/* Into the entry too, so that the resolved case states them. */
static spume_status take_velocities(parsed_case *parsed, size_t shape, const double fitted[FREEDOMS], double scale) {
  shape_entry *entry = &parsed->shapes[shape];
  body_spec *body = &parsed->setup.bodies[parsed->setup.shape_bodies[shape]];
  const int dimensions = parsed->setup.geometry.dimensions;
  double error[FREEDOMS];
  vector_between(body->floating.velocity, fitted, error);
  vector_between(body->floating.spin, fitted + 3, error + 3);
  for (int part = 0; part < 2; part++) {
    if (speed_of(body, error, part) <= EXACT_ERROR * scale) continue;
    if (setting_member(entry->head.setting, VELOCITY_KEYS[part]) && speed_of(body, error, part) > TYPED_ERROR * scale)
      return REFUSE_KEY(VELOCITY_KEYS[part], "the joints do not let the body start so. Give only a velocity or a spin "
                                             "that they allow, and the rest follows from it");
    const double degrees = (dimensions == 2 ? -180 : 180) / M_PI;
    for (int axis = 0; axis < 3; axis++)
      (part ? entry->floating.spin : entry->floating.velocity)[axis] = part ? degrees * fitted[3 + axis] : fitted[axis];
  }
  floating_take_velocities(&entry->floating, dimensions, &body->floating);
  return SPUME_OK;
}

spume_status resolve_joint_velocities(parsed_case *parsed) {
  const simulation_case *setup = &parsed->setup;
  double(*velocities)[FREEDOMS] = heap_allocate(setup->body_count, sizeof *velocities), scale = 0;
  bool(*stated)[2] = heap_allocate(setup->body_count, sizeof *stated);
  for (uint32_t b = 0; b < setup->body_count; b++) {
    const body_state start = body_start(&setup->bodies[b]);
    rigid_velocity_before(&start.rigid, 0, velocities[b]);
    for (int part = 0; part < 2; part++) {
      stated[b][part] = setting_member(entry_of_body(parsed, b)->head.setting, VELOCITY_KEYS[part]);
      scale = fmax(scale, speed_of(&setup->bodies[b], velocities[b], part));
    }
  }
  const structure_spec spec = case_structure(setup);
  start_velocities_fit(&spec, stated, velocities);
  spume_status status = SPUME_OK;
  for (size_t s = 0; s < parsed->shape_count && status == SPUME_OK; s++)
    if (shape_entry_starts_body(&parsed->shapes[s]))
      status = take_velocities(parsed, s, velocities[setup->shape_bodies[s]], scale);
  free(stated);
  free(velocities);
  return status;
}
