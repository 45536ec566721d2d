#include "backend/cuda/queues.cuh"

#include "backend/cuda/failures.cuh"

#include <string>

namespace {

constexpr int SCAN_KERNEL = STAGE_COUNT;
static_assert(SCAN_KERNEL < 32, "a bit for each kernel");

struct cuda_backend {
  backend table;
  cudaStream_t streams[QUEUE_COUNT];
  cudaEvent_t marks[QUEUE_COUNT];
  cudaError_t error;
  uint32_t unconfirmed[QUEUE_COUNT]; /* the kernels launched since the queue was last found sound, as bits */
  char failed_call[512];
};

cuda_backend &of(backend *self) { return *reinterpret_cast<cuda_backend *>(self); }

/* A kernel's fault shows in whichever call comes next, so the kernels in flight are named too. */
void note(cuda_backend &cuda, cudaError_t error, const char *call) {
  if (error == cudaSuccess || cuda.error != cudaSuccess) return;
  std::string kernels;
  for (int kernel = 0; kernel <= SCAN_KERNEL; kernel++) {
    if (!((cuda.unconfirmed[QUEUE_MAIN] | cuda.unconfirmed[QUEUE_EDGE]) >> kernel & 1)) continue;
    kernels += kernels.empty() ? " (kernels in flight: " : ", ";
    kernels += kernel == SCAN_KERNEL ? "scan" : stage_name(stage_id(kernel));
  }
  cuda.error = error;
  snprintf(cuda.failed_call, sizeof cuda.failed_call, "%s%s%s", call, kernels.c_str(), kernels.empty() ? "" : ")");
}

#define CALL(cuda, function, ...) ((cuda).error == cudaSuccess ? note(cuda, function(__VA_ARGS__), #function) : void())
/* Releases are tried even after a failure. */
#define ALWAYS_CALL(cuda, function, ...) note(cuda, function(__VA_ARGS__), #function)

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
    note(cuda, error, name);
  return error == cudaSuccess ? block : nullptr;
}

void *allocate(backend *self, size_t bytes) { return allocate_with(of(self), cudaMalloc, "cudaMalloc", bytes); }

void *allocate_staging(backend *self, size_t bytes) {
  return allocate_with(of(self), cudaMallocHost, "cudaMallocHost", bytes);
}

void release(backend *self, void *block) {
  if (block) ALWAYS_CALL(of(self), cudaFree, block);
}

void release_staging(backend *self, void *block) {
  if (block) ALWAYS_CALL(of(self), cudaFreeHost, block);
}

uint64_t free_memory(backend *self) {
  size_t available = 0, total = 0;
  CALL(of(self), cudaMemGetInfo, &available, &total);
  return available;
}

void upload(backend *self, queue_id queue, void *to, const void *from, size_t bytes) {
  if (bytes) CALL(of(self), cudaMemcpyAsync, to, from, bytes, cudaMemcpyHostToDevice, of(self).streams[queue]);
}

void download(backend *self, queue_id queue, void *to, const void *from, size_t bytes) {
  if (bytes) CALL(of(self), cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToHost, of(self).streams[queue]);
}

void fill(backend *self, void *to, int byte, size_t bytes) {
  if (bytes) CALL(of(self), cudaMemsetAsync, to, byte, bytes, of(self).streams[QUEUE_MAIN]);
}

void run(backend *self, queue_id queue, stage_id stage, const stage_data *data, uint32_t first, uint32_t end) {
  cuda_backend &cuda = of(self);
  if (first >= end || cuda.error != cudaSuccess) return;
  const stage_launch launch = kernels_find(stage, data);
  cudaLaunchConfig_t config{};
  config.gridDim = dim3((end - first + launch.threads - 1) / launch.threads);
  config.blockDim = dim3(launch.threads);
  config.stream = cuda.streams[queue];
  cuda.unconfirmed[queue] |= 1U << stage;
  CALL(cuda, cudaLaunchKernelEx, &config, launch.kernel, *data, first, end);
}

void scan(backend *self, uint32_t *words, uint32_t count, void *scratch, size_t scratch_bytes) {
  cuda_backend &cuda = of(self);
  if (cuda.error != cudaSuccess) return;
  cuda.unconfirmed[QUEUE_MAIN] |= 1U << SCAN_KERNEL;
  note(cuda, kernels_scan(words, count, scratch, scratch_bytes, cuda.streams[QUEUE_MAIN]),
       "cub::DeviceScan::InclusiveSum");
}

void order(backend *self, queue_id later, queue_id earlier) {
  cuda_backend &cuda = of(self);
  CALL(cuda, cudaEventRecord, cuda.marks[earlier], cuda.streams[earlier]);
  CALL(cuda, cudaStreamWaitEvent, cuda.streams[later], cuda.marks[earlier], 0);
}

spume_status wait(backend *self, queue_id queue) {
  cuda_backend &cuda = of(self);
  CALL(cuda, cudaStreamSynchronize, cuda.streams[queue]);
  cuda.unconfirmed[queue] = 0;
  return status_of(cuda);
}

spume_status close(backend *self) {
  cuda_backend &cuda = of(self);
  for (int queue = 0; queue < QUEUE_COUNT; queue++) {
    if (cuda.marks[queue]) ALWAYS_CALL(cuda, cudaEventDestroy, cuda.marks[queue]);
    if (cuda.streams[queue]) ALWAYS_CALL(cuda, cudaStreamDestroy, cuda.streams[queue]);
  }
  const spume_status status = status_of(cuda);
  delete &cuda;
  return status;
}

/* CUB's kernels load on first use too. */
void try_scan(backend *self) {
  const size_t bytes = 1 << 16;
  auto *block = static_cast<uint32_t *>(allocate(self, bytes));
  if (!block) note(of(self), cudaErrorMemoryAllocation, "cudaMalloc");
  fill(self, block, 0, bytes);
  if (block) scan(self, block, 1, block + 64, bytes / 2);
  wait(self, QUEUE_MAIN);
  release(self, block);
}

} // namespace

spume_status queues_open(backend **opened) {
  auto *cuda = new cuda_backend{};
  cuda->table = {
      "cuda", false, allocate, release, allocate_staging, release_staging, free_memory, upload, download, fill, run,
      scan,   order, wait,     close};
  int least = 0, greatest = 0;
  CALL(*cuda, cudaDeviceGetStreamPriorityRange, &least, &greatest);
  for (int queue = 0; queue < QUEUE_COUNT; queue++) {
    const int priority = queue == QUEUE_EDGE ? greatest : least;
    CALL(*cuda, cudaStreamCreateWithPriority, &cuda->streams[queue], cudaStreamNonBlocking, priority);
    CALL(*cuda, cudaEventCreateWithFlags, &cuda->marks[queue], cudaEventDisableTiming);
  }
  try_scan(&cuda->table);
  if (cuda->error != cudaSuccess) return close(&cuda->table);
  *opened = &cuda->table;
  return SPUME_OK;
}
