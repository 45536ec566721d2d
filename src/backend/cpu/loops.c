#include "backend/cpu/loops.h"

#include "backend/cpu/lists.h"
#include "kernels/contact.h"
#include "kernels/forces.h"
#include "kernels/sensors.h"
#include "kernels/sort.h"
#include "kernels/steer.h"
#include "kernels/totals.h"
#include "kernels/transit.h"
#include "kernels/walls.h"

#define ITEM_LOOP(constant, body) LOOP(loop_##body, 1, body(data, item))
#define FORCE_LOOP(name, set) LOOP(loop_forces_##name, LANES, stage_forces(data, item, set))
ITEM_STAGES(ITEM_LOOP)
LANE_STAGES(LANE_LOOP)
FORCE_VARIANTS(FORCE_LOOP)
FORCE_LOOP(general, data->physics.terms &BASIC_TERMS)
LOOP(loop_lists, SLICE_PARTICLES, lists_build_slice(data, item, false))
LOOP(loop_general_lists, SLICE_PARTICLES, lists_build_slice(data, item, true))

static loop *loop_for(stage_id stage, const stage_data *data) {
  const unsigned terms = data->physics.terms;
  static loop *const loops[STAGE_COUNT] = {ITEM_STAGES(LOOP_ENTRY) LANE_STAGES(LOOP_ENTRY)};
  if (stage == STAGE_BUILD_LISTS) return terms & TERM_STRETCH || data->is_sparse ? loop_general_lists : loop_lists;
  if (stage != STAGE_FORCES) return loops[stage] ? loops[stage] : CPU_FULL_LOOP(stage);
#define FORCE_CHOICE(name, set)                                                                                        \
  if (terms == (set)) return loop_forces_##name;
  FORCE_VARIANTS(FORCE_CHOICE)
  return loop_forces_general;
}

void CPU_LOOPS(stage_id stage, const stage_data *data, uint32_t first, uint32_t end) {
  loop_for(stage, data)(data, first, end);
}
