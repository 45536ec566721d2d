/* The CUDA entry points of the kernel table. */
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstring>
#include <vector>

extern "C" {
#include "backend/cuda.h"
}

/* Takes the items from the first number up to the second, in blocks of BLOCK_THREADS. */
using cuda_kernel = void (*)(kernel_context, kernel_arguments, uint32_t, uint32_t);

/* NULL chooses the default kernels. */
spume_status kernels_choose_variant(const char *name);

cuda_kernel kernels_find(const kernel_context *context, kernel_id kernel);
std::vector<cuda_kernel> kernels_all();
