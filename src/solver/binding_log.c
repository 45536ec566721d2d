#include "solver/binding.h"

#include "base/log.h"
#include "base/text.h"
#include "comm/comm.h"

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

void binding_log(const job_binding *binding, const spume_options *options, int most_rows) {
  if (binding->device->is_host)
    log_info("Backend: cpu with %s vectors (%s)", cpu_vectors_name(binding->vectors), binding->reason);
  else
    log_info("Backend: cuda (%s); built for architectures %s; MPI is %sCUDA-aware", binding->reason,
             cuda_built_architectures(), comm_is_cuda_aware() ? "" : "not ");
  for (int rank = 0; rank < comm_size(); rank++) log_rank(rank < most_rows ? log_info : log_to_file, binding, rank);
  if (comm_size() > most_rows) log_info("  and %d more ranks, listed in log.txt", comm_size() - most_rows);
  if (binding->device->is_host)
    warn_of_cpus(binding, options);
  else
    warn_of_gpus(binding);
  if (options->has_placement_flags)
    log_info(
        "Note: --num-hosts and --byslot-scheduling are not needed: ranks find their nodes and GPUs by themselves.");
}
