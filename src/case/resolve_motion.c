#include "case/resolve_motion.h"

#include "case/bodies.h"
#include "case/resolve.h"
#include "case/sweep.h"

#include <string.h>

static spume_status resolve_axis(const moving_wall *wall) {
  const motion_entry *entry = wall->entry;
  const bool turns = entry->columns[DOF_ANGLE] || entry->sizes[DOF_ANGLE] != 0;
  const bool has_axis = !isnan(entry->axis[0]), has_pivot = !isnan(entry->pivot[0]);
  if (!turns && (has_axis || has_pivot))
    return REFUSE_MOTION(has_axis ? "axis" : "pivot",
                         "this has no effect, as the wall does not turn. Remove it, or add %s",
                         entry->type == MOTION_CONSTANT ? "angular_velocity" : "angle");
  if (has_axis && wall->setup->model.dimensions == 2)
    return REFUSE_MOTION("axis",
                         "in 2D a wall turns in the plane, anticlockwise for a positive angle. Remove this key");
  if (turns && !has_axis && wall->setup->model.dimensions == 3)
    return REFUSE_MOTION(NULL, "a wall that turns needs an axis. Add one, such as axis = [0, 1, 0];");
  const double *axis = has_axis ? entry->axis : (const double[3]){0, -1, 0};
  const double length = hypot(hypot(axis[0], axis[1]), axis[2]);
  if (length == 0) return REFUSE_MOTION("axis", "this has no direction. Give one such as [0, 1, 0]");
  for (int a = 0; a < 3; a++) wall->body->motion.axis[a] = axis[a] / length;
  if (has_pivot) memcpy(wall->body->reference, entry->pivot, sizeof entry->pivot);
  return SPUME_OK;
}

static spume_status resolve_formula_motion(const moving_wall *wall) {
  const motion_entry *entry = wall->entry;
  motion_spec *motion = &wall->body->motion;
  bool moves = false;
  for (int part = 0; part < MOTION_DOFS; part++) {
    motion->sizes[part] = entry->sizes[part] * (part == DOF_ANGLE ? RADIANS_PER_DEGREE : 1);
    moves |= entry->sizes[part] != 0;
  }
  if (!moves)
    return REFUSE_MOTION(NULL, "this motion moves nothing. Remove it, or give it %s",
                         motion->kind == MOTION_CONSTANT ? "a velocity or an angular_velocity"
                                                         : "an amplitude or an angle");
  if (motion->kind == MOTION_CONSTANT) return SPUME_OK;
  motion->frequency = 2 * M_PI / entry->period;
  for (int part = 0; part < MOTION_DOFS; part++) motion->phases[part] = entry->phase * RADIANS_PER_DEGREE;
  if (isnan(entry->angle_phase)) return SPUME_OK;
  motion->phases[DOF_ANGLE] = entry->angle_phase * RADIANS_PER_DEGREE;
  if (entry->sizes[DOF_ANGLE] != 0) return SPUME_OK;
  return REFUSE_MOTION("angle_phase", "this has no effect, as the wall does not turn. Remove it, or add angle");
}

static spume_status resolve_times(const moving_wall *wall) {
  const motion_entry *entry = wall->entry;
  motion_spec *motion = &wall->body->motion;
  motion->start = entry->start;
  motion->end = isnan(entry->end) ? INFINITY : entry->end;
  motion->ramp = entry->ramp;
  if (motion->end <= motion->start)
    return REFUSE_MOTION("end", "%g s is not after the start, %g s. Make it later", motion->end, motion->start);
  if (2 * motion->ramp <= (motion->end - motion->start) * (1 + 1e-12)) return SPUME_OK;
  return REFUSE_MOTION("ramp",
                       "ramps of %g s after the start and before the end do not fit between %g and %g s. Give a ramp "
                       "of at most half of that time",
                       motion->ramp, motion->start, motion->end);
}

static spume_status check_jump(const moving_wall *wall) {
  const motion_spec *motion = &wall->body->motion;
  const double lever = sweep_lever(&wall->setup->geometry, wall->shape, wall->body);
  double jump = 0;
  for (int part = 0; part < MOTION_DOFS; part++)
    jump = hypot(jump, prescribed_dof(motion, part, motion->start).value * (part == DOF_ANGLE ? lever : 1));
  if (jump <= NEGLIGIBLE_JUMP * wall->setup->model.deltap) return SPUME_OK;
  return REFUSE_MOTION(NULL, "the wall would jump by %.3g m at the start. Give the motion a ramp%s", jump,
                       motion->kind == MOTION_TABLE ? ", or set relative = true to count from the table's first values"
                       : motion->kind == MOTION_SINUSOIDAL ? ", or a phase of 0 or 180"
                                                           : "");
}

static spume_status resolve_wall(const moving_wall *wall, const char *table_path) {
  double min[3], max[3];
  shape_nominal_bounds(wall->shape, wall->setup->model.dimensions, min, max);
  for (int axis = 0; axis < 3; axis++) wall->body->reference[axis] = (min[axis] + max[axis]) / 2;
  wall->body->motion.kind = wall->entry->type;
  if (wall->entry->type == MOTION_CALLBACK) {
    if (!isnan(wall->entry->pivot[0])) memcpy(wall->body->reference, wall->entry->pivot, sizeof wall->entry->pivot);
    wall->body->motion.callback_start = RIGID_AT_REST;
    return SPUME_OK;
  }
  if (prescribed_makes_waves(&wall->body->motion)) {
    TRY(resolve_wavemaker(wall));
  } else {
    TRY(resolve_axis(wall));
    TRY(table_path ? resolve_motion_table(wall, table_path) : resolve_formula_motion(wall));
  }
  TRY(resolve_times(wall));
  return check_jump(wall);
}

static spume_status join_wall(const case_document *document, case_draft *draft, size_t shape) {
  const shape_entry *entries = draft->shapes.entries;
  const config_setting_t *setting = entries[shape].head.setting;
  const char *leader = entries[shape].motion.leader;
  if (entries[shape].motion.setting)
    return document_fail(document, setting, "part_of", "this key does not go with motion. Remove one");
  for (size_t s = 0; s < draft->shapes.count; s++)
    if (entries[s].head.name && strcasecmp(entries[s].head.name, leader) == 0 && !entries[s].motion.setting)
      return document_fail(document, setting, "part_of", "\"%s\" has no motion of its own. Name a wall that has",
                           leader);
  size_t body;
  TRY(case_find_body(document, &draft->setup, setting, "part_of", leader, &body));
  draft->setup.shape_bodies[shape] = (uint32_t)body;
  return SPUME_OK;
}

spume_status resolve_motion(const case_document *document, case_draft *draft) {
  shape_entry *entries = draft->shapes.entries;
  for (size_t s = 0; s < draft->shapes.count; s++) {
    moving_wall wall = {document, &draft->setup, &draft->setup.geometry.shapes[s], &entries[s].motion, NULL};
    if (shape_has_velocity(wall.shape) && (wall.entry->setting || wall.entry->leader))
      return document_fail(document, entries[s].head.setting, "velocity",
                           "a wall that moves cannot also slide. Remove this key, or put it in the motion");
    if (!wall.entry->setting) continue;
    TRY(case_add_body(document, draft, s, &wall.body));
    TRY(resolve_wall(&wall, entries[s].motion_file.path));
  }
  for (size_t s = 0; s < draft->shapes.count; s++)
    if (entries[s].motion.leader) TRY(join_wall(document, draft, s));
  return SPUME_OK;
}
