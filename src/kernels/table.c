#include "kernels/table.h"

#include "memory/layout.h"

_Static_assert(sizeof(record) == 32, "two records to a cache line");
_Static_assert(sizeof(flow_auxiliary) == sizeof(record) && sizeof(tensor_auxiliary) == sizeof(record) &&
                   sizeof(packed_stress) == sizeof(record) && sizeof(step_term_block) == sizeof(record),
               "the loops load them all alike");
_Static_assert(sizeof(step_history) == sizeof(verlet_rates), "and these");

const char *kernel_name(kernel_id kernel) {
#define KERNEL_NAME(function, ...) #function,
#define PLAIN_KERNEL_NAME(function) #function,
  static const char *const names[] = {KERNELS_WITH_ARGUMENTS(KERNEL_NAME) PLAIN_KERNELS(PLAIN_KERNEL_NAME)};
  return names[kernel];
}

static pass_declaration declare(term_set terms, pass_target target, field_set reads, field_set writes) {
  const field_set in_use = fields_for_terms(terms);
  const bool on_walls = target == ON_INTEGRATED ? !(terms & PASSIVE_WALL_TERMS) : target != ON_FLUID;
  return (pass_declaration){target != ON_WALLS, on_walls, reads & in_use, writes & in_use};
}

pass_declaration kernel_pass(kernel_id kernel, term_set terms) {

#define DECLARE(function, type, target, reads, writes)                                                                 \
  if (kernel == KERNEL_##function) return declare(terms, target, reads, writes);
  STANDARD_PASSES(DECLARE)
  SPECIALIZED_PASSES(DECLARE)
  GENERAL_PASSES(DECLARE)
  return (pass_declaration){0};
}
