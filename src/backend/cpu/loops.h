/* The files that end in loops.c are compiled once per instruction set, which CPU_VECTORS names. */
#pragma once

#include "kernels/table.h"

/* Runs the items [first, end) on the calling thread. */
typedef void cpu_loop(const kernel_context *context, const kernel_call *call, uint32_t first, uint32_t end);

cpu_loop cpu_loops_baseline, cpu_loops_avx2, cpu_loops_avx512;
