/* Kernel launches, and the scan that stands in for CUB's. */
#include "runtime.hpp"

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <numeric>

using namespace mock;

namespace {

bool image_exists() { return runtime().settings.built_for <= runtime().settings.capability; }

bool shape_fits(dim3 shape, dim3 limit) {
  return shape.x > 0 && shape.y > 0 && shape.z > 0 && shape.x <= limit.x && shape.y <= limit.y && shape.z <= limit.z;
}

bool config_is_valid(const cudaLaunchConfig_t &config) {
  const dim3 block = config.blockDim;
  return shape_fits(config.gridDim, {0x7fffffff, 65535, 65535}) && shape_fits(block, {1024, 1024, 64}) &&
         block.x * block.y * block.z <= 1024;
}

bool device_reaches(const void *pointer, size_t bytes) {
  const Space space = memory_space(pointer, bytes);
  return space == Space::device || space == Space::pinned;
}

/* `kernel` returns its fault, which is sticky. */
cudaError_t kernel_enqueue(const char *name, cudaStream_t stream, std::function<cudaError_t()> kernel) {
  if (!image_exists()) return cudaErrorNoKernelImageForDevice;
  Runtime &state = runtime();
  if (++state.launches == state.settings.kernel.number) {
    kernel = [&state, name] {
      state.failed_call = name;
      return state.settings.kernel.error ? state.settings.kernel.error : cudaErrorLaunchFailure;
    };
  }
  return stream_enqueue(stream, [&state, run = std::move(kernel)] { state.sticky_error = run(); });
}

} // namespace

cudaError_t mock::kernel_launch(const cudaLaunchConfig_t &config, std::vector<const void *> pointers,
                                std::function<void()> thread) {
  const char *name = "cudaLaunchKernelEx";
  return call(name, Needs::context, [&] {
    if (!config_is_valid(config)) return cudaErrorInvalidConfiguration;
    if (config.dynamicSmemBytes > size_t{48} << 10 || config.numAttrs > 0) return cudaErrorInvalidValue;
    const uint64_t seed = runtime().launches;
    return kernel_enqueue(name, config.stream, [config, seed, used = std::move(pointers), run = std::move(thread)] {
      const auto is_stray = [](const void *pointer) { return pointer && !device_reaches(pointer, 0); };
      if (std::any_of(used.begin(), used.end(), is_stray)) return cudaErrorIllegalAddress;
      grid_run(config.gridDim, config.blockDim, seed, run);
      return cudaSuccess;
    });
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
  return call(__func__, Needs::context, [&] {
    if (!kernel) return cudaErrorInvalidDeviceFunction;
    if (!image_exists()) return cudaErrorNoKernelImageForDevice;
    const Settings &settings = runtime().settings;
    const bool from_ptx = settings.built_for / 10 < settings.capability / 10;
    *attributes = {0, settings.built_for, from_ptx ? settings.capability : settings.built_for};
    return cudaSuccess;
  });
}

cudaError_t cub::DeviceScan::InclusiveSum(void *scratch, size_t &scratch_bytes, const uint32_t *in, uint32_t *out,
                                          size_t count, cudaStream_t stream) {
  const char *name = "cub::DeviceScan::InclusiveSum";
  return call(name, Needs::context, [&] {
    const size_t needed = 1023 + count / 1024 * 8; /* like CUB's: padding, and a word for each tile */
    if (!scratch) scratch_bytes = needed;
    if (!scratch || count == 0) return cudaSuccess;
    if (scratch_bytes < needed) return cudaErrorInvalidValue;
    return kernel_enqueue(name, stream, [=] {
      const size_t bytes = count * sizeof *in;
      if (!device_reaches(scratch, needed) || !device_reaches(in, bytes) || !device_reaches(out, bytes)) {
        return cudaErrorIllegalAddress;
      }
      std::memset(scratch, 0xff, needed);
      std::partial_sum(in, in + count, out);
      return cudaSuccess;
    });
  });
}
