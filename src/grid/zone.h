/* A zone on the grid. Positions are x, y, z in units, wrapped into any period, so the host and a device agree on them.
 */
#pragma once

#include "base/portable.h"

typedef struct {
  int64_t low[3], high[3];             /* an outlet's and a section's reach past their faces */
  int64_t mark[3];                     /* on an inlet's axis, on a section, or on an outlet's far face */
  int32_t first_cell[3], last_cell[3]; /* by FAST, MIDDLE, SLOW: those whose particles it can act on */
  int32_t heading[3];                  /* the direction of flow: one part is 1 or -1 */
  uint32_t sides; /* where a damping zone is strongest: bit 2 axis for the low face, the next for the high */
  float scale[3]; /* units to: an inlet's radius (0 for a box), a damping length, a section's half width */
  float strength; /* of damping, 1/s */
  /* These are for the pass that comes next. */
  float speed, pressure; /* an inlet's; an outlet's over the densest fluid's rho0, if it has no level */
  double travel;         /* of an inlet, in metres from the records that the pass reads */
  int64_t level;
  bool has_level;
} flow_zone;

SHARED_INLINE bool zone_holds(const flow_zone *zone, const int64_t position[3]) {
  bool holds = true;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) holds &= position[axis] >= zone->low[axis] && position[axis] < zone->high[axis];
  return holds;
}

/* In units, along the heading. */
SHARED_INLINE int64_t zone_past_mark(const flow_zone *zone, const int64_t position[3]) {
  int64_t past = 0;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) past += zone->heading[axis] * (position[axis] - zone->mark[axis]);
  return past;
}

/* Whether fluid with this reference position has gone out by the outlet. */
SHARED_INLINE bool zone_lets_out(const flow_zone *outlet, const int64_t reference[3]) {
  return zone_holds(outlet, reference) && zone_past_mark(outlet, reference) >= 0;
}
