#include "backend/cuda/queues.cuh"

#include "backend/cuda/scan.cuh"

#include <bitset>
#include <string>

static const char *remedy_for(cudaError_t error) {
  switch (error) {
  case cudaErrorLaunchTimeout:
    return "The display's watchdog ended a long kernel. Use a GPU that drives no display, or more ranks.";
  case cudaErrorMemoryAllocation:
    return "The GPU has too little memory left for CUDA's own needs. See what else uses it with nvidia-smi, or raise "
           "--safety-margin.";
  case cudaErrorInsufficientDriver:
    return "The NVIDIA driver is older than the CUDA toolkit of this build. Update it, build with an older toolkit, "
           "or use --backend cpu.";
  case cudaErrorSystemDriverMismatch:
    return "The NVIDIA driver's library and its kernel module differ, as after an update. Restart the node, or use "
           "--backend cpu.";
  case cudaErrorDevicesUnavailable:
    return "The GPU is in exclusive mode and another process has it. Give each rank a GPU of its own.";
  case cudaErrorECCUncorrectable: return "The GPU's memory is faulty. Tell the cluster's administrator.";
  default:
    return "Check the GPU with nvidia-smi. If it happens again, run with CUDA_LAUNCH_BLOCKING=1 to single out the "
           "kernel, and report it.";
  }
}

spume_status cuda_explain(cudaError_t error, const char *doing) {
  return status_fail(error == cudaErrorMemoryAllocation ? SPUME_DOES_NOT_FIT : SPUME_DEVICE_FAILURE,
                     "%s failed with %s (%s). %s", doing, cudaGetErrorName(error), cudaGetErrorString(error),
                     remedy_for(error));
}

namespace {

constexpr int SCAN_KERNEL = KERNEL_COUNT;
constexpr size_t RING_BYTES = 4 << 20;

struct cuda_backend {
  backend table;
  cudaStream_t streams[QUEUE_COUNT];
  cudaEvent_t marks[QUEUE_COUNT];
  std::vector<cudaEvent_t> events; /* by number */
  char *ring;                      /* pinned */
  size_t ring_used;
  cudaError_t error;
  std::bitset<SCAN_KERNEL + 1> unconfirmed[QUEUE_COUNT]; /* launched since the queue was last found sound */
  char failed_call[512];
};

cuda_backend &of(backend *self) { return *reinterpret_cast<cuda_backend *>(self); }

/* A kernel's fault shows in whichever call comes next, so the kernels in flight are named too. */
void record_error(cuda_backend &cuda, cudaError_t error, const char *call) {
  if (error == cudaSuccess || cuda.error != cudaSuccess) return;
  std::string kernels;
  for (int kernel = 0; kernel <= SCAN_KERNEL; kernel++) {
    if (!cuda.unconfirmed[QUEUE_MAIN][kernel] && !cuda.unconfirmed[QUEUE_EDGE][kernel]) continue;
    kernels += kernels.empty() ? " (kernels in flight: " : ", ";
    kernels += kernel == SCAN_KERNEL ? "scan" : kernel_name(kernel_id(kernel));
  }
  cuda.error = error;
  snprintf(cuda.failed_call, sizeof cuda.failed_call, "%s%s%s", call, kernels.c_str(), kernels.empty() ? "" : ")");
}

#define CUDA_CALL(cuda, function, ...)                                                                                 \
  ((cuda).error == cudaSuccess ? record_error(cuda, function(__VA_ARGS__), #function) : void())
/* Releases are tried even after a failure. */
#define CUDA_CALL_ALWAYS(cuda, function, ...) record_error(cuda, function(__VA_ARGS__), #function)

spume_status status_of(const cuda_backend &cuda) {
  return cuda.error == cudaSuccess ? SPUME_OK : cuda_explain(cuda.error, cuda.failed_call);
}

void *allocate_with(cuda_backend &cuda, cudaError_t (*function)(void **, size_t), const char *name, size_t bytes) {
  void *block = nullptr;
  if (cuda.error != cudaSuccess) return nullptr;
  const cudaError_t error = function(&block, MAX(bytes, 1));
  if (error == cudaErrorMemoryAllocation)
    cudaGetLastError(); /* or CUB would take it for its own */
  else
    record_error(cuda, error, name);
  return error == cudaSuccess ? block : nullptr;
}

void *allocate(backend *self, size_t bytes) { return allocate_with(of(self), cudaMalloc, "cudaMalloc", bytes); }

void *allocate_staging(backend *self, size_t bytes) {
  return allocate_with(of(self), cudaMallocHost, "cudaMallocHost", bytes);
}

void release(backend *self, void *block) {
  if (block) CUDA_CALL_ALWAYS(of(self), cudaFree, block);
}

void release_staging(backend *self, void *block) {
  if (block) CUDA_CALL_ALWAYS(of(self), cudaFreeHost, block);
}

uint64_t free_memory(backend *self) {
  size_t available = 0, total = 0;
  CUDA_CALL(of(self), cudaMemGetInfo, &available, &total);
  return available;
}

void upload_staging(backend *self, queue_id queue, void *to, const void *from, size_t bytes) {
  if (bytes) CUDA_CALL(of(self), cudaMemcpyAsync, to, from, bytes, cudaMemcpyHostToDevice, of(self).streams[queue]);
}

/* By way of the ring, as CUDA may read pageable memory after the call, or wait for the stream before it. */
void upload(backend *self, queue_id queue, void *to, const void *from, size_t bytes) {
  cuda_backend &cuda = of(self);
  for (size_t done = 0; done < bytes && cuda.error == cudaSuccess;) {
    if (cuda.ring_used == RING_BYTES) {
      for (cudaStream_t stream : cuda.streams) CUDA_CALL(cuda, cudaStreamSynchronize, stream);
      cuda.ring_used = 0;
      continue;
    }
    const size_t part = MIN(bytes - done, RING_BYTES - cuda.ring_used);
    memcpy(cuda.ring + cuda.ring_used, static_cast<const char *>(from) + done, part);
    upload_staging(self, queue, static_cast<char *>(to) + done, cuda.ring + cuda.ring_used, part);
    cuda.ring_used += part;
    done += part;
  }
}

void download(backend *self, queue_id queue, void *to, const void *from, size_t bytes) {
  if (bytes) CUDA_CALL(of(self), cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToHost, of(self).streams[queue]);
}

void fill(backend *self, void *to, int byte, size_t bytes) {
  if (bytes) CUDA_CALL(of(self), cudaMemsetAsync, to, byte, bytes, of(self).streams[QUEUE_MAIN]);
}

void run(backend *self, queue_id queue, const kernel_context *context, const kernel_call *call, uint32_t first,
         uint32_t end) {
  cuda_backend &cuda = of(self);
  if (first >= end || cuda.error != cudaSuccess) return;

  cudaLaunchConfig_t config{};
  config.gridDim = dim3((end - first + BLOCK_THREADS - 1) / BLOCK_THREADS);
  config.blockDim = dim3(BLOCK_THREADS);
  config.stream = cuda.streams[queue];
  cuda.unconfirmed[queue].set(call->kernel);
  CUDA_CALL(cuda, cudaLaunchKernelEx, &config, kernels_find(context, call->kernel), *context, call->arguments, first,
            end);
}

void scan(backend *self, uint32_t *words, uint32_t count, void *scratch, size_t scratch_bytes) {
  cuda_backend &cuda = of(self);
  if (cuda.error != cudaSuccess) return;
  cuda.unconfirmed[QUEUE_MAIN].set(SCAN_KERNEL);
  record_error(cuda, cuda_scan(words, count, scratch, scratch_bytes, cuda.streams[QUEUE_MAIN]),
               "cub::DeviceScan::InclusiveSum");
}

void order(backend *self, queue_id later, queue_id earlier) {
  cuda_backend &cuda = of(self);
  CUDA_CALL(cuda, cudaEventRecord, cuda.marks[earlier], cuda.streams[earlier]);
  CUDA_CALL(cuda, cudaStreamWaitEvent, cuda.streams[later], cuda.marks[earlier], 0);
}

spume_status wait(backend *self, queue_id queue) {
  cuda_backend &cuda = of(self);
  CUDA_CALL(cuda, cudaStreamSynchronize, cuda.streams[queue]);
  cuda.unconfirmed[queue].reset();
  return status_of(cuda);
}

void record_event(backend *self, queue_id queue, uint32_t event) {
  cuda_backend &cuda = of(self);
  if (event >= cuda.events.size()) cuda.events.resize(event + 1);
  if (!cuda.events[event]) CUDA_CALL(cuda, cudaEventCreateWithFlags, &cuda.events[event], cudaEventDisableTiming);
  CUDA_CALL(cuda, cudaEventRecord, cuda.events[event], cuda.streams[queue]);
}

event_state query_event(backend *self, uint32_t event) {
  cuda_backend &cuda = of(self);
  if (cuda.error == cudaSuccess && event < cuda.events.size() && cuda.events[event]) {
    const cudaError_t error = cudaEventQuery(cuda.events[event]);
    if (error == cudaErrorNotReady) return EVENT_PENDING;
    record_error(cuda, error, "cudaEventQuery");
  }
  return cuda.error == cudaSuccess ? EVENT_PASSED : EVENT_DEVICE_FAILED;
}

spume_status close(backend *self) {
  cuda_backend &cuda = of(self);
  release_staging(self, cuda.ring);
  for (cudaEvent_t event : cuda.events)
    if (event) CUDA_CALL_ALWAYS(cuda, cudaEventDestroy, event);
  for (int queue = 0; queue < QUEUE_COUNT; queue++) {
    if (cuda.marks[queue]) CUDA_CALL_ALWAYS(cuda, cudaEventDestroy, cuda.marks[queue]);
    if (cuda.streams[queue]) CUDA_CALL_ALWAYS(cuda, cudaStreamDestroy, cuda.streams[queue]);
  }
  const spume_status status = status_of(cuda);
  delete &cuda;
  return status;
}

/* CUB's kernels load on first use too. */
void try_scan(backend *self) {
  const size_t bytes = 1 << 16;
  auto *block = static_cast<uint32_t *>(allocate(self, bytes));
  if (!block) record_error(of(self), cudaErrorMemoryAllocation, "cudaMalloc");
  fill(self, block, 0, bytes);
  if (block) scan(self, block, 1, block + 64, bytes / 2);
  wait(self, QUEUE_MAIN);
  release(self, block);
}

} // namespace

spume_status queues_open(backend **opened) {
  auto *cuda = new cuda_backend{};
  cuda->table = {"cuda",
                 false,
                 allocate,
                 release,
                 allocate_staging,
                 release_staging,
                 free_memory,
                 upload,
                 upload_staging,
                 download,
                 fill,
                 run,
                 scan,
                 order,
                 wait,
                 record_event,
                 query_event,
                 close};
  int least = 0, greatest = 0;
  CUDA_CALL(*cuda, cudaDeviceGetStreamPriorityRange, &least, &greatest);
  for (int queue = 0; queue < QUEUE_COUNT; queue++) {
    const int priority = queue == QUEUE_EDGE ? greatest : least;
    CUDA_CALL(*cuda, cudaStreamCreateWithPriority, &cuda->streams[queue], cudaStreamNonBlocking, priority);
    CUDA_CALL(*cuda, cudaEventCreateWithFlags, &cuda->marks[queue], cudaEventDisableTiming);
  }
  CUDA_CALL(*cuda, cudaMallocHost, reinterpret_cast<void **>(&cuda->ring), RING_BYTES);
  try_scan(&cuda->table);
  if (cuda->error != cudaSuccess) return close(&cuda->table);
  *opened = &cuda->table;
  return SPUME_OK;
}
