/* The kernels that walk no list. */
#include "backend/cpu/loop_tables.h"

#define ITEM_LOOP(function, ...) LOOP(loop_##function, 1, function(&context, &arguments.function, item))
#define PLAIN_LOOP(function) LOOP(loop_##function, 1, function(&context, item))
ITEM_KERNELS(ITEM_LOOP)
PLAIN_KERNELS(PLAIN_LOOP)

cpu_loop *FOR_VECTORS(item_loop)(const kernel_context *context, kernel_id kernel) {
  (void)context;
#define PLAIN_ENTRY(function) [KERNEL_##function] = loop_##function,
#define ENTRY(function, ...) PLAIN_ENTRY(function)
  static cpu_loop *const loops[KERNEL_COUNT] = {ITEM_KERNELS(ENTRY) PLAIN_KERNELS(PLAIN_ENTRY)};
  return loops[kernel];
}
