#include "structures/swing.h"

#include "base/heap.h"

#include <stdlib.h>

/* A body's centre of mass stays within `reach` of a point on the ground; NAN if nothing says so. */
typedef struct {
  double anchor[3], reach;
} tether;

static double travel_of(const joint_spec *joint) {
  const double travel = fmax(-joint->limits[0], joint->limits[1]);
  return joint->type == JOINT_SLIDER && isfinite(travel) ? travel : 0;
}

/* Returns whether it has tied a further body. */
static bool extend_tether(const structure_spec *spec, const joint_spec *joint, tether *tethers) {
  tether *own = &tethers[joint->body];
  const double span = vector_length(joint->arm) + vector_length(joint->other_arm) + travel_of(joint);
  if (joint->other == FIXED_SOLID || !spec->bodies[joint->other].is_floating) {
    if (!isnan(own->reach)) return false;
    for (int axis = 0; axis < 3; axis++)
      own->anchor[axis] = spec->bodies[joint->body].reference[axis] + joint->arm[axis];
    own->reach = vector_length(joint->arm) + travel_of(joint);
    return true;
  }
  tether *other = &tethers[joint->other];
  if (isnan(own->reach) == isnan(other->reach)) return false;
  tether *loose = isnan(own->reach) ? own : other;
  *loose = loose == own ? *other : *own;
  loose->reach += span;
  return true;
}

void swing_add_bounds(const structure_spec *spec, const bool is_periodic[3], double min[3], double max[3]) {
  tether *tethers = heap_allocate(spec->body_count, sizeof *tethers);
  for (size_t b = 0; b < spec->body_count; b++) tethers[b].reach = NAN;
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (size_t j = 0; j < spec->joint_count; j++) has_grown |= extend_tether(spec, &spec->joints[j], tethers);
  }
  for (const tether *own = tethers; own < tethers + spec->body_count; own++)
    for (int axis = 0; axis < 3 && !isnan(own->reach); axis++) {
      if (is_periodic[axis]) continue;
      min[axis] = fmin(min[axis], own->anchor[axis] - own->reach);
      max[axis] = fmax(max[axis], own->anchor[axis] + own->reach);
    }
  free(tethers);
}
