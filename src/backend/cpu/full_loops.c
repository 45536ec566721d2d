#include "backend/cpu/loops.h"
#include "kernels/describe.h"
#include "kernels/full.h"

FULL_STAGES(LANE_LOOP)

loop *CPU_FULL_LOOP(stage_id stage) {
  static loop *const loops[STAGE_COUNT] = {FULL_STAGES(LOOP_ENTRY)};
  return loops[stage];
}
