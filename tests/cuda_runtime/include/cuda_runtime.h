/* A strict stand-in for the CUDA runtime, so that the real .cu files can be tested with no GPU. It is for tests only,
 * and is called from one host thread. It shows no races within a kernel, and its speed means nothing.
 *
 * - Stream work is deferred until a wait needs it, and only what that wait depends on runs. A query of unfinished work
 *   returns cudaErrorNotReady once, and then runs it.
 * - A copy reads its source as late as its stream allows, even in pageable memory, for which CUDA promises no more.
 *   Only a copy to pageable memory returns when done. Ranges and directions are checked.
 * - Host code that touches device memory gets SIGSEGV. Device and pinned memory start as 0xff bytes (NaN), between
 *   guard pages. An overrun that stops short of the guard page is caught by ASan at once, or else when it is freed.
 * - A context takes 256 MiB of its device, and an allocation a multiple of 2 MiB.
 * - A sticky error is returned by every later call that needs the context.
 *
 * The environment is read at the first call:
 *
 *   MOCK_CUDA_DEVICES=N             how many (1); 0 is none, -1 no driver, -2 a driver that is too old
 *   CUDA_VISIBLE_DEVICES=A,B           numbers or UUID prefixes; a device keeps its UUID
 *   MOCK_CUDA_MIG=N                 each device is N MIG instances, which CUDA_VISIBLE_DEVICES names by their UUIDs,
 *                                      MIG-..., and of which a process sees only the first
 *   MOCK_CUDA_MULTIPROCESSORS=N     of each device or instance (4), at 1500 MHz. Device K is on PCI bus 16 (K + 1).
 *   MOCK_CUDA_AWARE_MPI=MODE        MPI takes device pointers, as mpi.cpp describes. The modes are 1; silent, which
 *                                      does not say so; and three that say so falsely: corrupting, which changes the
 *                                      last byte of long messages; crashing; and stuck, where messages never complete
 *   MOCK_CUDA_MEMORY=BYTES          of each device, the context's share included (4 GiB)
 *   MOCK_CUDA_VANISH=BYTES          lost right after the first cudaMemGetInfo
 *   MOCK_CUDA_WATCHDOG=1            devices report a time limit on kernels
 *   MOCK_CUDA_CAPABILITY=NN         of the devices (90)
 *   MOCK_CUDA_BUILT_FOR=NN          of the kernels (the same). With an older major version they come from PTX:
 *                                      ptxVersion is NN and binaryVersion the device's. If newer, there is no image.
 *   MOCK_CUDA_FAIL=N[:ERROR]        call N, from 1, fails: cudaMalloc and cudaMallocHost with
 *                                      cudaErrorMemoryAllocation, others with the sticky cudaErrorLaunchFailure.
 *                                      cudaGetLastError, cudaGetErrorName and cudaGetErrorString are not counted.
 *   MOCK_CUDA_FAIL_POLL=N[:ERROR]   the same for cudaEventQuery. It is counted apart, as how often a program polls
 *                                      depends on timing, and the other calls must keep their numbers.
 *   MOCK_CUDA_FAIL_KERNEL=N[:ERROR] launch N, from 1, succeeds but faults when it runs. A scan is a launch.
 *   MOCK_CUDA_RANK=R                DEVICES, VANISH and the three FAILs apply only on the rank that mpirun calls R
 *   MOCK_CUDA_TRACE=PATH            write the name of each counted call to PATH.RANK, one to a line
 *   MOCK_CUDA_REPORT=PATH           at exit, write PATH.RANK as JSON: calls, polls, launches, failed_call (or null),
 *                                      peak_device_bytes (without the context), device_sends (messages from device
 *                                      memory), leaked_allocations, leaked_streams and leaked_events. A release that
 *                                      was made to fail still counts as a release. */
#pragma once

#include "mock_kernel.h"

#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#define CUDART_VERSION 13000

/* name, number, whether it is sticky, text */
#define MOCK_CUDA_ERRORS(X)                                                                                            \
  X(cudaSuccess, 0, false, "no error")                                                                                 \
  X(cudaErrorInvalidValue, 1, false, "invalid argument")                                                               \
  X(cudaErrorMemoryAllocation, 2, false, "out of memory")                                                              \
  X(cudaErrorInitializationError, 3, false, "initialization error")                                                    \
  X(cudaErrorInvalidConfiguration, 9, false, "invalid configuration argument")                                         \
  X(cudaErrorInvalidMemcpyDirection, 21, false, "invalid copy direction for memcpy")                                   \
  X(cudaErrorStubLibrary, 34, false, "CUDA driver is a stub library")                                                  \
  X(cudaErrorInsufficientDriver, 35, false, "CUDA driver version is insufficient for CUDA runtime version")            \
  X(cudaErrorDevicesUnavailable, 46, false, "CUDA-capable device(s) is/are busy or unavailable")                       \
  X(cudaErrorInvalidDeviceFunction, 98, false, "invalid device function")                                              \
  X(cudaErrorNoDevice, 100, false, "no CUDA-capable device is detected")                                               \
  X(cudaErrorInvalidDevice, 101, false, "invalid device ordinal")                                                      \
  X(cudaErrorNoKernelImageForDevice, 209, false, "no kernel image is available for execution on the device")           \
  X(cudaErrorECCUncorrectable, 214, true, "uncorrectable ECC error encountered")                                       \
  X(cudaErrorUnsupportedPtxVersion, 222, false, "the provided PTX was compiled with an unsupported toolchain.")        \
  X(cudaErrorInvalidResourceHandle, 400, false, "invalid resource handle")                                             \
  X(cudaErrorNotReady, 600, false, "device not ready")                                                                 \
  X(cudaErrorIllegalAddress, 700, true, "an illegal memory access was encountered")                                    \
  X(cudaErrorLaunchOutOfResources, 701, false, "too many resources requested for launch")                              \
  X(cudaErrorLaunchTimeout, 702, true, "the launch timed out and was terminated")                                      \
  X(cudaErrorAssert, 710, true, "device-side assert triggered")                                                        \
  X(cudaErrorIllegalInstruction, 715, true, "an illegal instruction was encountered")                                  \
  X(cudaErrorMisalignedAddress, 716, true, "misaligned address")                                                       \
  X(cudaErrorLaunchFailure, 719, true, "unspecified launch failure")                                                   \
  X(cudaErrorSystemDriverMismatch, 803, false, "system has unsupported display driver / cuda driver combination")      \
  X(cudaErrorUnknown, 999, false, "unknown error")

#define MOCK_CUDA_ENUMERATOR(name, number, sticky, text) name = (number),
enum cudaError : int { MOCK_CUDA_ERRORS(MOCK_CUDA_ENUMERATOR) };
using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st *;
using cudaEvent_t = struct CUevent_st *;

enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2, cudaMemcpyDeviceToDevice = 3 };
enum cudaDeviceAttr { cudaDevAttrClockRate = 13, cudaDevAttrKernelExecTimeout = 17 };
enum cudaDriverEntryPointQueryResult { cudaDriverEntryPointSuccess, cudaDriverEntryPointSymbolNotFound };
constexpr unsigned long long cudaEnableDefault = 0;
constexpr unsigned cudaStreamDefault = 0, cudaStreamNonBlocking = 1;
constexpr unsigned cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2;

struct cudaUUID_t {
  char bytes[16];
};

struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  size_t totalGlobalMem;
  int major, minor, multiProcessorCount;
  int pciDomainID, pciBusID, pciDeviceID;
};

struct cudaFuncAttributes {
  size_t localSizeBytes;
  int ptxVersion, binaryVersion;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  struct cudaLaunchAttribute *attrs = nullptr;
  unsigned numAttrs = 0;
};

cudaError_t cudaGetLastError();
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);

cudaError_t cudaDriverGetVersion(int *version);
/* It has cuDeviceGet and cuDeviceGetUuid, which tells a MIG instance from its card from version 11040 on. */
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult *found = nullptr);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaDeviceSynchronize();

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaMalloc(void **pointer, size_t bytes);
cudaError_t cudaMallocHost(void **pointer, size_t bytes);
cudaError_t cudaFree(void *pointer);
cudaError_t cudaFreeHost(void *pointer);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream = nullptr);
cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream = nullptr);

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);

template <class T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
  return cudaFuncGetAttributes(attributes, reinterpret_cast<const void *>(kernel));
}

template <class T> cudaError_t cudaMalloc(T **pointer, size_t bytes) {
  return cudaMalloc(reinterpret_cast<void **>(pointer), bytes);
}

template <class T> cudaError_t cudaMallocHost(T **pointer, size_t bytes) {
  return cudaMallocHost(reinterpret_cast<void **>(pointer), bytes);
}

namespace mock {

/* The kernel faults if one of `pointers` is not null, device memory or pinned memory. */
cudaError_t kernel_launch(const cudaLaunchConfig_t &config, std::vector<const void *> pointers,
                          std::function<void()> thread);

template <class T> const void *argument_pointer([[maybe_unused]] const T &argument) {
  if constexpr (std::is_convertible_v<T, const void *>) {
    return argument;
  } else {
    return nullptr;
  }
}

} // namespace mock

template <class... Expected, class... Given>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Expected...), Given &&...given) {
  static_assert((std::is_trivially_copyable_v<Expected> && ...), "kernel arguments are copied as bytes");
  static_assert((sizeof(Expected) + ... + 0) <= 32764, "the kernel's arguments are too large");
  return [&](Expected... arguments) {
    return mock::kernel_launch(*config, {mock::argument_pointer(arguments)...}, [=] { kernel(arguments...); });
  }(std::forward<Given>(given)...);
}
