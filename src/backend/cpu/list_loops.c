/* Building the lists. */
#include "backend/cpu/lists.h"
#include "backend/cpu/loop_tables.h"

LOOP(loop_plain_lists, SLICE_PARTICLES, lists_build_slice(&context, &arguments.build_lists, item, false))
LOOP(loop_general_lists, SLICE_PARTICLES, lists_build_slice(&context, &arguments.build_lists, item, true))

cpu_loop *FOR_VECTORS(list_loop)(const kernel_context *context, kernel_id kernel) {
  if (kernel != KERNEL_build_lists) return NULL;
  return search_is_general(context) ? loop_general_lists : loop_plain_lists;
}
