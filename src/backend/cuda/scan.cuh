/* CUB's prefix sum, which takes long to compile. */
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

/* With null scratch, only sets `scratch_bytes`. */
cudaError_t cuda_scan(uint32_t *words, uint32_t count, void *scratch, size_t &scratch_bytes, cudaStream_t stream);
