/* The standard scheme's passes. */
#include "backend/cpu/loop_tables.h"

#define SET_LOOPS(function, ...) STANDARD_TERM_SETS(SET_LOOP, function)
STANDARD_PASSES(SET_LOOPS)

cpu_loop *FOR_VECTORS(standard_loop)(const kernel_context *context, kernel_id kernel) {
#define SET_ENTRIES(function, ...) [KERNEL_##function] = {STANDARD_TERM_SETS(SET_ENTRY, function)},
  static cpu_loop *const loops[KERNEL_COUNT][TERM_SET_COUNT] = {STANDARD_PASSES(SET_ENTRIES)};
  return loops[kernel][context->physics.loop];
}
