/* The classic scheme's passes. */
#include "backend/cpu/loop_tables.h"

#define SET_LOOPS(function, ...) TERM_SETS(SET_LOOP, function)
#define PASS_LOOP(function, ...) LOOP(loop_##function, LANES, function(&context, &arguments.function, item))
SPECIALIZED_PASSES(SET_LOOPS)
GENERAL_PASSES(PASS_LOOP)

cpu_loop *FOR_VECTORS(classic_loop)(const kernel_context *context, kernel_id kernel) {
#define SET_ENTRIES(function, ...) [KERNEL_##function] = {TERM_SETS(SET_ENTRY, function)},
#define ENTRY(function, ...) [KERNEL_##function] = {loop_##function},
  static cpu_loop *const loops[KERNEL_COUNT][TERM_SET_COUNT] = {SPECIALIZED_PASSES(SET_ENTRIES) GENERAL_PASSES(ENTRY)};
  cpu_loop *const specialized = loops[kernel][context->physics.loop];
  return specialized ? specialized : loops[kernel][0];
}
