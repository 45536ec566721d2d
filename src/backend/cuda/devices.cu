
#include "backend/cuda/queues.cuh"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define TRY_CUDA(function, ...)                                                                                        \
  do {                                                                                                                 \
    const cudaError_t result = function(__VA_ARGS__);                                                                  \
    if (result != cudaSuccess) return cuda_explain(result, #function);                                                 \
  } while (0)

const char *cuda_built_architectures() { return SPUME_CUDA_ARCHITECTURES; }
const char *cuda_built_toolkit() { return SPUME_CUDA_TOOLKIT; }

spume_status cuda_count_devices(int *count, const char **absence) {
  int driver = 0;
  *count = 0;
  *absence = "no NVIDIA driver is installed";
  const cudaError_t error = cudaGetDeviceCount(count);
  if (error == cudaErrorStubLibrary) {
    *absence = "the toolkit's stub libcuda is loaded in place of a driver (see LD_LIBRARY_PATH)";
  } else if (error == cudaErrorInsufficientDriver) {
    /* That is CUDA's answer for an old driver and for none. */
    TRY_CUDA(cudaDriverGetVersion, &driver);
    if (driver > 0) return cuda_explain(error, "cudaGetDeviceCount");
  } else if (error == cudaSuccess || error == cudaErrorNoDevice) {
    *absence = "the NVIDIA driver shows no GPU (see CUDA_VISIBLE_DEVICES, and the job's --gres)";
  } else {
    return cuda_explain(error, "cudaGetDeviceCount");
  }
  return SPUME_OK;
}

spume_status cuda_locate(int ordinal, pci_address *address) {
  cudaDeviceProp properties{};
  TRY_CUDA(cudaGetDeviceProperties, &properties, ordinal);
  *address = {properties.pciDomainID, properties.pciBusID, properties.pciDeviceID};
  return SPUME_OK;
}

/* Through the runtime, so that the program still starts where there is no driver to link with. */
template <class Function> static spume_status find_in_driver(const char *name, Function **function) {
  void *found = nullptr;
#if CUDART_VERSION >= 12050
  TRY_CUDA(cudaGetDriverEntryPointByVersion, name, &found, 12000, cudaEnableDefault);
#else
  TRY_CUDA(cudaGetDriverEntryPoint, name, &found, cudaEnableDefault);
#endif
  *function = reinterpret_cast<Function *>(found);
  return SPUME_OK;
}

/* cudaDeviceProp may hold the UUID of the whole card. */
static spume_status identify_instance(int ordinal, cudaUUID_t *uuid) {
  int (*get_device)(int *, int) = nullptr;
  int (*get_uuid)(cudaUUID_t *, int) = nullptr;
  TRY(find_in_driver("cuDeviceGet", &get_device));
  TRY(find_in_driver("cuDeviceGetUuid", &get_uuid));
  int device = 0;
  if (get_device && get_uuid && get_device(&device, ordinal) == 0 && get_uuid(uuid, device) == 0) return SPUME_OK;
  return status_fail(SPUME_DEVICE_FAILURE,
                     "the NVIDIA driver gives no UUID for the MIG instance. Check it with nvidia-smi -L.");
}

static spume_status describe(int ordinal, gpu_description *gpu) {
  cudaDeviceProp properties{};
  int watchdog = 0, kilohertz = 0, count = 0;
  TRY_CUDA(cudaGetDeviceProperties, &properties, ordinal);
  TRY_CUDA(cudaDeviceGetAttribute, &watchdog, cudaDevAttrKernelExecTimeout, ordinal);
  TRY_CUDA(cudaDeviceGetAttribute, &kilohertz, cudaDevAttrClockRate, ordinal);
  TRY_CUDA(cudaGetDeviceCount, &count);
  *gpu = {};
  gpu->ordinal = ordinal;
  gpu->capability = 10 * properties.major + properties.minor;
  gpu->has_watchdog = watchdog != 0;
  gpu->peers = count - 1;
  gpu->multiprocessors = properties.multiProcessorCount;
  gpu->megahertz = kilohertz / 1000;
  gpu->is_mig_instance = strstr(properties.name, " MIG ") != nullptr;
  if (gpu->is_mig_instance) TRY(identify_instance(ordinal, &properties.uuid));
  snprintf(gpu->name, sizeof gpu->name, "%.90s", properties.name);
  char *end = gpu->uuid + snprintf(gpu->uuid, sizeof gpu->uuid, "%s", gpu->is_mig_instance ? "MIG" : "GPU");
  for (int byte = 0; byte < 16; byte++) {
    const bool starts_group = byte == 0 || (byte >= 4 && byte <= 10 && byte % 2 == 0);
    end += snprintf(end, 4, starts_group ? "-%02x" : "%02x", static_cast<unsigned char>(properties.uuid.bytes[byte]));
  }
  for (int other = 0; other < count; other++) {
    int reachable = 0;
    if (other != ordinal) TRY_CUDA(cudaDeviceCanAccessPeer, &reachable, ordinal, other);
    gpu->reachable_peers += reachable;
  }
  return SPUME_OK;
}

/* Kernels otherwise load at their first launch, and take memory after it has been counted. */
static spume_status load_kernel(cuda_kernel kernel, gpu_description *gpu) {
  cudaFuncAttributes attributes{};
  const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
  if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
      error == cudaErrorUnsupportedPtxVersion)
    return status_fail(SPUME_DEVICE_FAILURE,
                       "this build (CUDA architectures: %s) has no code for the %s, of compute capability %d.%d (%s). "
                       "Build again with -DCMAKE_CUDA_ARCHITECTURES=%d.",
                       cuda_built_architectures(), gpu->name, gpu->capability / 10, gpu->capability % 10,
                       cudaGetErrorName(error), gpu->capability);
  if (error != cudaSuccess) return cuda_explain(error, "cudaFuncGetAttributes");
  gpu->built_for = attributes.ptxVersion;
  gpu->is_compiled_at_start = attributes.ptxVersion / 10 != gpu->capability / 10;
  return SPUME_OK;
}

spume_status cuda_open(int ordinal, backend **opened, gpu_description *gpu) {
  TRY(kernels_choose_variant(getenv("SPUME_CUDA_VARIANT")));
  TRY(describe(ordinal, gpu));
  TRY_CUDA(cudaSetDevice, ordinal);
  for (const cuda_kernel kernel : kernels_all()) TRY(load_kernel(kernel, gpu));
  return queues_open(opened);
}
