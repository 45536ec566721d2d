/* What the files of the mock runtime share. */
#pragma once

#include <cuda_runtime.h>

#include <deque>
#include <fstream>
#include <list>
#include <map>
#include <string>

namespace mock {

/* A stream's work up to some point. */
struct Mark {
  CUstream_st *stream = nullptr;
  uint64_t position = 0;
};

struct Operation {
  std::vector<Mark> after;
  std::function<void()> work;
  bool queried = false;
};

} // namespace mock

struct CUstream_st {
  std::deque<mock::Operation> pending;
  uint64_t finished = 0;
  int device = 0;
  bool blocking = false, released = false;
};

struct CUevent_st {
  mock::Mark mark;
  bool released = false;
};

namespace mock {

constexpr size_t CONTEXT_BYTES = size_t{256} << 20, GRANULE_BYTES = size_t{2} << 20;
constexpr int NO_DRIVER = -1, OLD_DRIVER = -2;

struct Failure {
  long long number = 0;
  cudaError_t error = cudaSuccess; /* cudaSuccess stands for the default */
};

struct PhysicalDevice {
  int card;
  int instance = 0; /* from 1 under MIG */
};

enum class AwareMpi { no, yes, silent, corrupting, crashing, stuck };

struct Settings {
  int rank, devices, capability, built_for, multiprocessors;
  std::vector<PhysicalDevice> visible; /* by ordinal */
  size_t memory, vanish;
  bool watchdog;
  Failure call, poll, kernel;
  std::string report, trace;
};

struct Device {
  size_t taken = 0;
  bool has_context = false;
};

struct Allocation {
  char *pages;
  size_t page_bytes, bytes;
  int device;
  bool pinned;
};

struct Runtime {
  Runtime();
  ~Runtime();

  Settings settings;
  std::vector<Device> devices;
  int device = 0;
  cudaError_t last_error = cudaSuccess, sticky_error = cudaSuccess;
  long long calls = 0, polls = 0, launches = 0, device_sends = 0;
  const char *failed_call = nullptr;
  std::ofstream trace;
  size_t device_bytes = 0, peak_device_bytes = 0;
  std::map<char *, Allocation, std::less<>> allocations;
  /* Released handles stay, so that their use is noticed and their work still runs. */
  CUstream_st default_stream;
  std::list<CUstream_st> streams;
  std::list<CUevent_st> events;
};

Runtime &runtime();
Settings settings_read();
AwareMpi aware_mpi_read();
cudaUUID_t device_uuid(PhysicalDevice physical);

/* For a fault that real CUDA would not report. */
[[noreturn]] void misuse_abort(const std::string &message);

/* Counts a call, and runs its body unless it is due to fail or lacks what it needs. */
enum class Needs { nothing, device, context };
cudaError_t call(const char *name, Needs needs, const std::function<cudaError_t()> &body,
                 cudaError_t injected = cudaErrorLaunchFailure);

/* A call that releases a handle even when it fails. */
cudaError_t call_release(const char *name, const std::function<cudaError_t()> &release);

cudaError_t context_create();

enum class Space { pageable, pinned, device, overrun };
Space memory_space(const void *pointer, size_t bytes);
void memory_expose(bool exposed);

cudaError_t stream_enqueue(cudaStream_t stream, std::function<void()> work, Mark after = {});
cudaError_t stream_finish(cudaStream_t stream);
cudaError_t device_finish();

void grid_run(dim3 grid, dim3 block, uint64_t seed, const std::function<void()> &thread);

} // namespace mock
