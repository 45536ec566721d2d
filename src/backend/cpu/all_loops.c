/* Finds a kernel's loop, and runs it. */
#include "backend/cpu/loop_tables.h"

void FOR_VECTORS(cpu_loops)(const kernel_context *context, const kernel_call *call, uint32_t first, uint32_t end) {
  static cpu_loop_family *const families[] = {FOR_VECTORS(standard_loop), FOR_VECTORS(classic_loop),
                                              FOR_VECTORS(list_loop), FOR_VECTORS(item_loop)};
  cpu_loop *loop = NULL;
  for (cpu_loop_family *const *family = families; !loop; family++) loop = (*family)(context, call->kernel);
  loop(context, call, first, end);
}
