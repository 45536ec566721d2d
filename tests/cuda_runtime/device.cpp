/* The mock devices and their contexts. */
#include "runtime.hpp"

#include <cstdio>

using namespace mock;

namespace {

bool device_exists(int device) { return device >= 0 && static_cast<size_t>(device) < runtime().devices.size(); }

int driver_device_get(int *device, int ordinal) {
  *device = ordinal;
  return device_exists(ordinal) ? cudaSuccess : cudaErrorInvalidDevice;
}

template <bool of_instance> int driver_uuid_get(cudaUUID_t *uuid, int device) {
  if (!device_exists(device)) return cudaErrorInvalidDevice;
  const PhysicalDevice physical = runtime().settings.visible[device];
  *uuid = device_uuid({physical.card, of_instance ? physical.instance : 0});
  return cudaSuccess;
}

} // namespace

cudaUUID_t mock::device_uuid(PhysicalDevice physical) {
  cudaUUID_t uuid{};
  for (int i = 0; i < 16; i++)
    uuid.bytes[i] = static_cast<char>(0x9d + 37 * physical.card + physical.instance + 59 * i);
  return uuid;
}

cudaError_t mock::context_create() {
  Runtime &state = runtime();
  Device &device = state.devices[state.device];
  if (state.sticky_error || device.has_context) return state.sticky_error;
  if (state.settings.memory < CONTEXT_BYTES) return cudaErrorMemoryAllocation;
  device = {CONTEXT_BYTES, true};
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
  return call(__func__, Needs::nothing, [&] {
    const int devices = runtime().settings.devices;
    *version = devices == OLD_DRIVER ? 11040 : CUDART_VERSION;
    if (devices == NO_DRIVER) *version = 0;
    return cudaSuccess;
  });
}

/* As in CUDA, an unknown symbol is no error. */
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **function, unsigned version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult *found) {
  return call(__func__, Needs::device, [&] {
    if (flags != cudaEnableDefault || version > CUDART_VERSION) return cudaErrorInvalidValue;
    *function = nullptr;
    if (std::strcmp(symbol, "cuDeviceGet") == 0) *function = reinterpret_cast<void *>(driver_device_get);
    if (std::strcmp(symbol, "cuDeviceGetUuid") == 0)
      *function = reinterpret_cast<void *>(version >= 11040 ? &driver_uuid_get<true> : &driver_uuid_get<false>);
    if (found) *found = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
  });
}

/* As in CUDA, a failure leaves the count unwritten. */
cudaError_t cudaGetDeviceCount(int *count) {
  return call(__func__, Needs::device, [&] {
    *count = static_cast<int>(runtime().devices.size());
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int device) {
  return call(__func__, Needs::device, [&] {
    if (!device_exists(device)) return cudaErrorInvalidDevice;
    runtime().device = device;
    return context_create();
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  return call(__func__, Needs::device, [&] {
    if (!device_exists(device)) return cudaErrorInvalidDevice;
    const Settings &settings = runtime().settings;
    const PhysicalDevice physical = settings.visible[device];
    *properties = {};
    std::snprintf(properties->name, sizeof properties->name, "Mock GPU%s", physical.instance ? " MIG 1g.4gb" : "");
    properties->uuid = device_uuid({physical.card});
    properties->totalGlobalMem = settings.memory;
    properties->major = settings.capability / 10;
    properties->minor = settings.capability % 10;
    properties->multiProcessorCount = settings.multiprocessors;
    properties->pciBusID = 16 * (physical.card + 1);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  return call(__func__, Needs::device, [&] {
    if (!device_exists(device)) return cudaErrorInvalidDevice;
    switch (attribute) {
    case cudaDevAttrClockRate: *value = 1500000; return cudaSuccess;
    case cudaDevAttrKernelExecTimeout: *value = runtime().settings.watchdog; return cudaSuccess;
    }
    return cudaErrorInvalidValue;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  return call(__func__, Needs::device, [&] {
    if (!device_exists(device) || !device_exists(peer)) return cudaErrorInvalidDevice;
    *can = device != peer;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  return call(__func__, Needs::context, [&] {
    if (least) *least = 0;
    if (greatest) *greatest = -5;
    return cudaSuccess;
  });
}
