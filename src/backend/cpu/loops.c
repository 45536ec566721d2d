/* A loop around each row of the kernel table. */
#include "backend/cpu/loops.h"

#include "backend/cpu/lists.h"

/* Each loop is a function of its own, with private copies of the context and the arguments that no store can alias. */
#define LOOP(name, stride, body)                                                                                       \
  static __attribute__((noinline)) void name(const kernel_context *shared, const kernel_call *call, uint32_t first,    \
                                             uint32_t end) {                                                           \
    const kernel_context context = *shared;                                                                            \
    __attribute__((unused)) const kernel_arguments arguments = call->arguments;                                        \
    for (uint32_t item = first; item < end; item += (stride)) (body);                                                  \
  }

#define SET_LOOP(set, terms, function)                                                                                 \
  LOOP(loop_##function##_##set, LANES, function(&context, &arguments.function, item, terms))
#define SET_LOOPS(function, ...) TERM_SETS(SET_LOOP, function)
#define STANDARD_LOOPS(function, ...) STANDARD_TERM_SETS(SET_LOOP, function)
#define PASS_LOOP(function, ...) LOOP(loop_##function, LANES, function(&context, &arguments.function, item))
#define ITEM_LOOP(function, ...) LOOP(loop_##function, 1, function(&context, &arguments.function, item))
#define PLAIN_LOOP(function) LOOP(loop_##function, 1, function(&context, item))
STANDARD_PASSES(STANDARD_LOOPS)
SPECIALIZED_PASSES(SET_LOOPS)
GENERAL_PASSES(PASS_LOOP)
ITEM_KERNELS(ITEM_LOOP)
PLAIN_KERNELS(PLAIN_LOOP)
LOOP(loop_plain_lists, SLICE_PARTICLES, lists_build_slice(&context, &arguments.build_lists, item, false))
LOOP(loop_general_lists, SLICE_PARTICLES, lists_build_slice(&context, &arguments.build_lists, item, true))

static cpu_loop *loop_for(const kernel_context *context, kernel_id kernel) {
#define SET_ENTRY(set, terms, function) loop_##function##_##set,
#define SET_ENTRIES(function, ...) [KERNEL_##function] = {TERM_SETS(SET_ENTRY, function)},
#define STANDARD_ENTRIES(function, ...) [KERNEL_##function] = {STANDARD_TERM_SETS(SET_ENTRY, function)},
#define PLAIN_ENTRY(function) [KERNEL_##function] = {loop_##function},
#define ENTRY(function, ...) PLAIN_ENTRY(function)
  static cpu_loop *const loops[KERNEL_COUNT][TERM_SET_COUNT] = {STANDARD_PASSES(STANDARD_ENTRIES) SPECIALIZED_PASSES(
      SET_ENTRIES) GENERAL_PASSES(ENTRY) ITEM_KERNELS(ENTRY) PLAIN_KERNELS(PLAIN_ENTRY)};
  if (kernel == KERNEL_build_lists) return search_is_general(context) ? loop_general_lists : loop_plain_lists;
  cpu_loop *const specialized = loops[kernel][context->physics.loop];
  return specialized ? specialized : loops[kernel][0];
}

void CPU_LOOPS(const kernel_context *context, const kernel_call *call, uint32_t first, uint32_t end) {
  loop_for(context, call->kernel)(context, call, first, end);
}
