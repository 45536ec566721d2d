/* How rows of the kernel table become loops. Each family has a file of its own, so that they compile side by side. */
#pragma once

#include "backend/cpu/loops.h"

#define JOINED(name, vectors) name##_##vectors
#define WITH_VECTORS(name, vectors) JOINED(name, vectors)
#define FOR_VECTORS(name) WITH_VECTORS(name, CPU_VECTORS)

/* The loop of this case for a kernel, or NULL if that is of another family. */
typedef cpu_loop *cpu_loop_family(const kernel_context *context, kernel_id kernel);
cpu_loop_family FOR_VECTORS(standard_loop), FOR_VECTORS(classic_loop), FOR_VECTORS(list_loop), FOR_VECTORS(item_loop);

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
#define SET_ENTRY(set, terms, function) loop_##function##_##set,
