/* loops.c and full_loops.c are compiled once per instruction set, which names CPU_LOOPS and CPU_FULL_LOOP. */
#pragma once

#include "kernels/stages.h"

typedef uint16_t entry_vector __attribute__((vector_size(2 * GROUP_ENTRIES)));

/* For each set of 8 bits, the places of those that are set. cpu_open() fills it. */
extern entry_vector cpu_set_bit_places[256];

/* Runs the items [first, end) on the calling thread. */
typedef void cpu_loops(stage_id stage, const stage_data *data, uint32_t first, uint32_t end);

cpu_loops cpu_loops_baseline, cpu_loops_avx2, cpu_loops_avx512;

/* Each loop has a function of its own, with a private copy of the arguments that no store can alias. */
#define LOOP(name, stride, call)                                                                                       \
  static __attribute__((noinline)) void name(const stage_data *shared, uint32_t first, uint32_t end) {                 \
    const stage_data copy = *shared, *data = &copy;                                                                    \
    for (uint32_t item = first; item < end; item += (stride)) (call);                                                  \
  }
#define LANE_LOOP(constant, body) LOOP(loop_##body, LANES, body(data, item))
#define LOOP_ENTRY(constant, body) [constant] = loop_##body,

typedef void loop(const stage_data *data, uint32_t first, uint32_t end);

#ifdef CPU_FULL_LOOP
loop *CPU_FULL_LOOP(stage_id stage); /* of one of FULL_STAGES */
#endif
