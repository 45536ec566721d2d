/* The mock devices and their contexts. */
#include "runtime.hpp"

using namespace mock;

namespace {

bool device_exists(int device) { return device >= 0 && static_cast<size_t>(device) < runtime().devices.size(); }

} // namespace

cudaUUID_t mock::device_uuid(int physical) {
  cudaUUID_t uuid{};
  for (int i = 0; i < 16; i++) uuid.bytes[i] = static_cast<char>(0x9d + 37 * physical + 59 * i);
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
    const cudaUUID_t uuid = device_uuid(settings.visible[device]);
    *properties = {"Mock GPU", uuid, settings.memory, settings.capability / 10, settings.capability % 10, 4};
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  return call(__func__, Needs::device, [&] {
    if (!device_exists(device)) return cudaErrorInvalidDevice;
    if (attribute != cudaDevAttrKernelExecTimeout) return cudaErrorInvalidValue;
    *value = runtime().settings.watchdog;
    return cudaSuccess;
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
