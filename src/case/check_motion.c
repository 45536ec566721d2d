/* What moving walls ask of the rest of the case. */
#include "case/resolve.h"
#include "case/sweep.h"

static spume_status check_room(const case_document *document, const simulation_case *setup,
                               const config_setting_t *wall, size_t shape) {
  const body_spec *body = case_body_of(setup, shape);
  const bool is_endless = body->motion.kind == MOTION_CONSTANT && isinf(body->motion.end);
  const double slack = 0.25 * setup->model.deltap;
  double min[3], max[3];
  sweep_bounds(setup, shape, setup->end_time, min, max);
  for (int axis = 0; axis < 3; axis += setup->model.dimensions == 2 ? 2 : 1) {
    if (setup->model.periodic[axis] ||
        (min[axis] >= setup->domain_min[axis] - slack && max[axis] <= setup->domain_max[axis] + slack))
      continue;
    return document_fail(document, wall, NULL,
                         "this wall %s %c = %.6g to %.6g, but the domain is only %.6g to %.6g. %s",
                         is_endless ? "travels, before the run ends, over" : "may sweep", 'x' + axis, min[axis],
                         max[axis], setup->domain_min[axis], setup->domain_max[axis],
                         is_endless ? "The default domain allows for the case file's own time.end: raise that, give "
                                      "the motion an end, or set a larger domain"
                                    : "Enlarge the domain, or remove it to get the default");
  }
  return SPUME_OK;
}

/* A particle turns about the nearest image of the pivot. */
static spume_status check_period(const case_document *document, const simulation_case *setup,
                                 const config_setting_t *wall, size_t shape) {
  const body_spec *body = case_body_of(setup, shape);
  if (body->motion.sizes[DOF_ANGLE] == 0) return SPUME_OK;
  double min[3], max[3];
  sweep_bounds(setup, shape, setup->end_time, min, max);
  for (int axis = 0; axis < 3; axis++) {
    if (!setup->model.periodic[axis] || fabs(body->motion.axis[axis]) == 1) continue;
    const signal_range shifts = prescribed_range(&body->motion, axis, setup->end_time);
    const double reach =
        fmax(body->reference[axis] + shifts.min - min[axis], max[axis] - shifts.max - body->reference[axis]);
    if (2 * reach >= setup->domain_max[axis] - setup->domain_min[axis])
      return document_fail(document, wall, NULL,
                           "this wall reaches %.6g m from its pivot along %c, which is periodic. A wall that turns "
                           "must stay within half a period of it",
                           reach, 'x' + axis);
  }
  return SPUME_OK;
}

spume_status check_motion(const case_document *document, const case_draft *draft) {
  const simulation_case *setup = &draft->setup;
  const shape_entry *entries = draft->shapes.entries;
  if (setup->body_count && setup->frame_walls == FRAME_WALLS_ONCE)
    return document_fail(document, config_setting_get_member(document_root(document), "output"), "walls",
                         "\"once\" would show \"%s\" at rest, though it moves. Use \"always\" or \"never\"",
                         setup->bodies->name);
  for (size_t s = 0; s < draft->shapes.count; s++) {
    const config_setting_t *wall = entries[s].motion.leader ? entries[s].head.setting : entries[s].motion.setting;
    if (!wall) continue;
    const double speed = sweep_speed(setup, s), sound_speed = model_sound_speed(&setup->model);
    if (speed >= sound_speed)
      return document_fail(document, wall, NULL,
                           "this wall moves at up to %.3g m/s, past the sound speed of %.3g m/s. Check its units, or "
                           "set the fluid's sound_speed to ten times that",
                           speed, sound_speed);
    TRY(check_room(document, setup, wall, s));
    TRY(check_period(document, setup, wall, s));
  }
  return SPUME_OK;
}
