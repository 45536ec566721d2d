#include "kernels/stages.h"

#include "physics/particle_lanes.h"

_Static_assert(sizeof(record) == 32, "two records to a cache line");
_Static_assert(sizeof(incoming_particle) == sizeof(particle), "both use the transit buffer");
_Static_assert((int)PRESSURE_TAG_BITS == (int)TAG_MASK && TAG_WALL == 1, "the physics reads the record's tag");
_Static_assert((int)NO_SLIP_TAG == (TAG_WALL | TAG_NO_SLIP) && (int)FREE_SLIP_TAG == (TAG_WALL | TAG_FREE_SLIP), "too");
_Static_assert(sizeof((device_buffers){0}).notes == NOTE_KINDS * sizeof(record *), "a buffer for each kind");
_Static_assert(sizeof(flow_description) + sizeof(rate_description) <= sizeof(particle), "they use the transit buffer");

const char *stage_name(stage_id stage) {
#define STAGE_NAME(constant, body) [constant] = #body,
  static const char *const names[STAGE_COUNT] = {[STAGE_BUILD_LISTS] = "stage_build_lists",
                                                 [STAGE_FORCES] = "stage_forces",
                                                 ITEM_STAGES(STAGE_NAME) LANE_STAGES(STAGE_NAME)
                                                     FULL_STAGES(STAGE_NAME)};
  return names[stage] + strlen("stage_");
}
