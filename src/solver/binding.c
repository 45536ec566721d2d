#include "solver/binding.h"

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "comm/comm.h"
#include "comm/launcher.h"
#include "solver/gpu_choice.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t number_in_environment(const char *name) {
  const char *text = getenv(name);
  return text ? strtoull(text, NULL, 10) : 0;
}

static void describe_host(rank_binding *mine) {
  gethostname(mine->host, sizeof mine->host - 1);
  mine->has_signs_of_gpu = access("/dev/nvidiactl", F_OK) == 0 || getenv("CUDA_VISIBLE_DEVICES");
  sched_getaffinity(0, sizeof mine->core_set, &mine->core_set);
  mine->cores = MAX(CPU_COUNT(&mine->core_set), 1);
}

/* `auto` takes the CPU only if no rank has a GPU: a job that has some has probably asked for too few. */
static spume_status choose_backend(const spume_options *options, const rank_binding *mine, int *gpus,
                                   const char **reason) {
  *gpus = 0;
  *reason = "as --backend asks";
  if (options->backend == BACKEND_CPU) return SPUME_OK;
  gpu_narrow_to_instance(options, comm_node_rank());
  const char *absence;
  spume_status status = cuda_count_devices(gpus, &absence);
  if (status != SPUME_OK) status_fail(status, "rank %d on %s: %s", comm_rank(), mine->host, status_message());
  uint64_t ranks_with_gpu = status == SPUME_OK && *gpus > 0;
  TRY(comm_allreduce(status, &ranks_with_gpu, 0, 1));
  const bool needs_gpu =
      options->backend == BACKEND_CUDA || options->device_count || options->gpudirect == GPUDIRECT_ON;
  if (options->backend == BACKEND_AUTO) *reason = *gpus ? "every rank has a GPU" : absence;
  if (*gpus == 0 && (needs_gpu || ranks_with_gpu > 0))
    status = status_fail(SPUME_DEVICE_FAILURE,
                         "rank %d on %s has no GPU: %s. %d of %d ranks have one. Give every node a GPU, or use "
                         "--backend cpu.",
                         comm_rank(), mine->host, absence, (int)ranks_with_gpu, comm_size());
  return comm_reduce_status(status);
}

static spume_status open_gpu(const spume_options *options, int gpus, rank_binding *mine, job_binding *binding) {
  gpu_choice choice;
  TRY(gpu_choose(options, mine->host, &mine->core_set, gpus, &choice));
  const spume_status status = cuda_open(choice.ordinal, &binding->device, &mine->gpu);
  if (status != SPUME_OK)
    status_fail(status, "rank %d on %s, opening GPU %d: %s", comm_rank(), mine->host, choice.ordinal, status_message());
  TRY(comm_reduce_status(status));
  const transport_cause obstacle = mine->gpu.is_mig_instance ? TRANSPORT_MIG
                                   : choice.is_list_shared   ? TRANSPORT_TESTED
                                                             : TRANSPORT_HIDDEN_GPUS;
  return transport_choose(options, binding->device, obstacle, &binding->transport);
}

static spume_status choose_vectors(const spume_options *options, cpu_vectors *vectors) {
  uint64_t below_widest = CPU_AVX512 - cpu_best_vectors();
  comm_max(&below_widest, 1);
  const cpu_vectors common = (cpu_vectors)(CPU_AVX512 - below_widest);
  *vectors = options->simd == SIMD_AUTO ? common : (cpu_vectors)(options->simd - SIMD_BASELINE);
  if (*vectors <= common) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT, "--simd %s: the best that every rank's processor has is %s.",
                     cpu_vectors_name(*vectors), cpu_vectors_name(common));
}

/* Each core is divided among the node's ranks that may run on it. */
static int cores_to_itself(const rank_binding *all, const rank_binding *mine) {
  const int node = comm_node_of(comm_rank());
  double share = 1e-6; /* against rounding */
  for (int core = 0; core < CPU_SETSIZE; core++) {
    if (!CPU_ISSET(core, &mine->core_set)) continue;
    int users = 0;
    for (int rank = node; rank < comm_size() && comm_node_of(rank) == node; rank++)
      users += CPU_ISSET(core, &all[rank].core_set) != 0;
    share += 1.0 / users;
  }
  return MAX((int)share, 1);
}

/* Under `srun --gpus-per-task` every rank's GPU is number 0, so only the UUID tells them apart. */
static void share_node(const spume_options *options, const rank_binding *all, bool on_gpu, rank_binding *mine) {
  for (int rank = 0; rank < comm_size(); rank++)
    if (comm_node_of(rank) == comm_node_of(comm_rank()))
      mine->sharers += !on_gpu || strcmp(all[rank].gpu.uuid, mine->gpu.uuid) == 0;
  const int cores = cores_to_itself(all, mine);
  const int asked = options->threads ? options->threads : (int)MIN(number_in_environment("OMP_NUM_THREADS"), 4096);
  mine->threads = asked ? asked : cores;
  const int gpu_share = mine->gpu.multiprocessors * mine->gpu.megahertz / MAX(mine->sharers, 1);
  mine->speed = (uint32_t)(on_gpu ? MAX(gpu_share, 1) : MIN(mine->threads, cores));
}

/* What Slurm lets the job use on this node, which the node's free memory does not show. */
static uint64_t job_memory_limit(void) {
  uint64_t mebibytes = number_in_environment("SLURM_MEM_PER_NODE");
  if (!mebibytes) mebibytes = number_in_environment("SLURM_MEM_PER_CPU") * number_in_environment("SLURM_CPUS_ON_NODE");
  return mebibytes ? mebibytes << 20 : UINT64_MAX;
}

static spume_status measure_memory(const spume_options *options, backend *device, rank_binding *mine) {
  uint64_t available = device->free_memory(device);
  if (device->is_host) available = MIN(available, job_memory_limit());
  mine->free_bytes = available / (uint64_t)MAX(mine->sharers, 1);
  if (options->device_memory && (device->is_host || options->device_memory < mine->free_bytes))
    mine->free_bytes = options->device_memory;
  const spume_status status = device->wait(device, QUEUE_MAIN);
  if (status == SPUME_OK) return status;
  return status_fail(status, "rank %d on %s: %s", comm_rank(), mine->host, status_message());
}

static spume_status check_gpudirect(const spume_options *options) {
  if (options->gpudirect != GPUDIRECT_ON || options->backend != BACKEND_CPU) return SPUME_OK;
  return status_fail(SPUME_BAD_INPUT,
                     "--gpudirect needs the CUDA backend and a CUDA-aware MPI, and --backend is cpu. Leave it out.");
}

static spume_status bind_ranks(const spume_options *options, job_binding *binding) {
  TRY(comm_reduce_status(check_gpudirect(options)));
  rank_binding mine = {0};
  describe_host(&mine);
  int gpus;
  TRY(choose_backend(options, &mine, &gpus, &binding->reason));
  TRY(gpus ? open_gpu(options, gpus, &mine, binding) : comm_reduce_status(choose_vectors(options, &binding->vectors)));
  binding->is_direct = !gpus || transport_is_direct(binding->transport);
  comm_gather_all(&mine, sizeof mine, binding->ranks);
  share_node(options, binding->ranks, gpus > 0, &mine);
  if (!gpus) binding->device = cpu_open(binding->vectors, mine.threads);
  /* By now every context on the node exists, and no rank allocates before the last has measured. */
  TRY(comm_reduce_status(measure_memory(options, binding->device, &mine)));
  comm_gather_all(&mine, sizeof mine, binding->ranks);
  return SPUME_OK;
}

void binding_prepare(const spume_options *options) { gpu_narrow_to_instance(options, launcher_node_rank()); }

spume_status binding_make(const spume_options *options, job_binding *binding) {
  *binding = (job_binding){.ranks = heap_allocate(comm_size(), sizeof *binding->ranks)};
  const saved_status bound = status_save(bind_ranks(options, binding));
  if (bound.status != SPUME_OK) binding_release(binding);
  return status_restore(&bound);
}

spume_status binding_release(job_binding *binding) {
  const spume_status status = binding->device ? binding->device->close(binding->device) : SPUME_OK;
  free(binding->ranks);
  *binding = (job_binding){0};
  return status;
}

static void log_rank(void (*log)(const char *, ...), const job_binding *binding, int rank) {
  const rank_binding *bound = &binding->ranks[rank];
  const gpu_description *gpu = &bound->gpu;
  if (binding->device->is_host) {
    log("  rank %d on %s: %d thread%s, %s free", rank, bound->host, bound->threads, bound->threads == 1 ? "" : "s",
        text_bytes(bound->free_bytes).text);
    return;
  }
  log("  rank %d on %s: GPU %d, %s, %s, %s free, compute capability %d.%d (code for %d.%d), peer access to %d of %d, "
      "watchdog %s",
      rank, bound->host, gpu->ordinal, gpu->name, gpu->uuid, text_bytes(bound->free_bytes).text, gpu->capability / 10,
      gpu->capability % 10, gpu->built_for / 10, gpu->built_for % 10, gpu->reachable_peers, gpu->peers,
      gpu->has_watchdog ? "on" : "off");
}

/* Each warning is given once, for the first rank that it concerns. */
static void warn_of_gpus(const job_binding *binding) {
  const rank_binding *shared = NULL, *watched = NULL, *unmatched = NULL;
  for (const rank_binding *bound = binding->ranks + comm_size(); bound-- > binding->ranks;) {
    if (bound->sharers > 1) shared = bound;
    if (bound->gpu.has_watchdog) watched = bound;
    if (bound->gpu.is_compiled_at_start) unmatched = bound;
  }
  if (shared)
    log_warning("shared_gpu",
                "%d ranks share %s on %s, so its memory is split between them and they wait for each other. Start one "
                "rank per GPU; under Slurm ask for GPUs with --gres, not --gpus-per-task.",
                shared->sharers, shared->gpu.uuid, shared->host);
  if (watched)
    log_warning("gpu_watchdog",
                "GPU %d on %s drives a display, whose watchdog ends any kernel that runs for some seconds.",
                watched->gpu.ordinal, watched->host);
  if (unmatched)
    log_warning("gpu_architecture",
                "this build has no machine code for the %s on %s, so the driver compiles code meant for an older GPU, "
                "which may be slow. Build again with -DCMAKE_CUDA_ARCHITECTURES=%d.",
                unmatched->gpu.name, unmatched->host, unmatched->gpu.capability);
}

static void warn_of_cpus(const job_binding *binding, const spume_options *options) {
  const rank_binding *idle_gpu = NULL;
  for (const rank_binding *bound = binding->ranks + comm_size(); bound-- > binding->ranks;)
    if (bound->has_signs_of_gpu) idle_gpu = bound;
  if (options->backend == BACKEND_AUTO && idle_gpu)
    log_warning("unused_gpu",
                "%s seems to have an NVIDIA GPU, but the run is on the CPU: %s. If that is meant, give --backend cpu.",
                idle_gpu->host, binding->reason);
  if (options->device_count) log_info("Note: --device has no effect on the CPU.");
  const rank_binding *first = binding->ranks;
  if (first->threads > first->cores)
    log_warning(
        "threads",
        "rank 0 has %d threads but may run on only %d core%s. Give mpirun --map-by slot:PE=%d or --bind-to none.",
        first->threads, first->cores, first->cores == 1 ? "" : "s", first->threads);
}

void binding_log(const job_binding *binding, const spume_options *options, int max_rows) {
  if (binding->device->is_host)
    log_info("Backend: cpu with %s vectors (%s)", cpu_vectors_name(binding->vectors), binding->reason);
  else
    log_info("Backend: cuda (%s); built for architectures %s; MPI is %sCUDA-aware", binding->reason,
             cuda_built_architectures(), comm_is_cuda_aware() ? "" : "not ");
  for (int rank = 0; rank < comm_size(); rank++) log_rank(rank < max_rows ? log_info : log_to_file, binding, rank);
  if (comm_size() > max_rows) log_info("  and %d more ranks, listed in log.txt", comm_size() - max_rows);
  if (!binding->device->is_host) transport_log(binding->transport);
  if (binding->device->is_host)
    warn_of_cpus(binding, options);
  else
    warn_of_gpus(binding);
  if (options->has_placement_flags)
    log_info(
        "Note: --num-hosts and --byslot-scheduling are not needed: ranks find their nodes and GPUs by themselves.");
}
