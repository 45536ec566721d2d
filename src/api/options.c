/* The options that all ranks must share: those that decide the plan, the arithmetic, or which collective calls a rank
 * makes. The others are a rank's own, or rank 0's. */
#include "api/handles.h"
#include "base/hash.h"
#include "base/heap.h"

static const char MEMORY_ADVICE[] = ", and set each one's memory with --device-memory";

static uint64_t hash_margin(const spume_options *options) {
  if (options->margin_kind == MARGIN_SHARE) return hash_add_number(MARGIN_SHARE, options->margin_share);
  return hash_add(options->margin_kind, options->margin_bytes);
}

spume_status api_compare_options(const spume_options *options) {
  const int *order = options->linearization;
  const bool checkpoints_by_step = options->checkpoint_clock == CHECKPOINT_SIMULATED;
  const struct {
    const char *flag;
    uint64_t value;
    const char *advice;
  } shared[] = {{"maxiter", options->last_step, ""},
                {"nosave", options->last_frame_only, ""},
                {"debug", options->debug & ~(unsigned)(DEBUG_NANS | DEBUG_BURSTS), ""},
                {"backend", options->backend == BACKEND_CPU, ""},
                {"simd", options->simd == SIMD_BASELINE, ""},
                {"safety-margin", hash_margin(options), MEMORY_ADVICE},
                {"max-device-particles", options->max_device_particles, MEMORY_ADVICE},
                {"linearization", options->has_linearization ? (uint64_t)(3 * order[FAST] + order[MIDDLE]) : 0, ""},
                {"split", options->split_axes, ""},
                {"neighbor-lists", options->neighbor_lists, ""},
                {"nobalance", options->never_balances, ""},
                {"resume", (options->resume != NULL) + options->resumes_repack, ""},
                {"checkpoint-every", checkpoints_by_step ? hash_add_number(0, options->checkpoint_every) : 0, ""}};
  for (size_t k = 0; k < COUNT_OF(shared); k++) {
    bool is_alike;
    TRY(comm_reduce_and_compare(SPUME_OK, shared[k].value, &is_alike));
    if (!is_alike)
      return status_fail(SPUME_BAD_INPUT, "the ranks differ in --%s. Give them all the same%s", shared[k].flag,
                         shared[k].advice);
  }
  return SPUME_OK;
}
