#include "backend/cuda/scan.cuh"

#include <cub/device/device_scan.cuh>

cudaError_t cuda_scan(uint32_t *words, uint32_t count, void *scratch, size_t &scratch_bytes, cudaStream_t stream) {
  return cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, words, words, static_cast<int>(count), stream);
}
