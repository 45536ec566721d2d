#include "backend/cuda/kernels.cuh"

#include "backend/cuda/lists.cuh"
#include "kernels/contact.h"
#include "kernels/describe.h"
#include "kernels/forces.h"
#include "kernels/full.h"
#include "kernels/sensors.h"
#include "kernels/sort.h"
#include "kernels/steer.h"
#include "kernels/totals.h"
#include "kernels/transit.h"

/* Lets a kernel take the address of its argument without a copy for each thread. It came with Volta. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GRID_CONSTANT
#else
#define GRID_CONSTANT __grid_constant__
#endif

/* `least_blocks` on a multiprocessor caps the registers. */
#define KERNEL(name, least_blocks, call)                                                                               \
  static __global__ __launch_bounds__(BLOCK_THREADS, least_blocks) void name(const GRID_CONSTANT stage_data data,      \
                                                                             uint32_t first, uint32_t end) {           \
    const uint32_t item = first + blockIdx.x * BLOCK_THREADS + threadIdx.x;                                            \
    call;                                                                                                              \
  }

#define STAGE_KERNEL(constant, body) KERNEL(kernel_##body, 4, if (item < end) body(&data, item))
#define FULL_KERNEL(constant, body) KERNEL(kernel_##body, 2, if (item < end) body(&data, item))
#define FORCE_KERNEL(name, set) KERNEL(kernel_forces_##name, 5, if (item < end) stage_forces(&data, item, set))
ITEM_STAGES(STAGE_KERNEL)
LANE_STAGES(STAGE_KERNEL)
FULL_STAGES(FULL_KERNEL)
FORCE_VARIANTS(FORCE_KERNEL)
KERNEL(kernel_forces_general, 2, if (item < end) stage_forces(&data, item, data.physics.terms &BASIC_TERMS))
KERNEL(kernel_lists, 6, (lists_build<false, FEW_WORDS>(&data, item, end)))
KERNEL(kernel_lists_long, 4, (lists_build<false, MANY_WORDS>(&data, item, end)))
KERNEL(kernel_lists_general, 4, (lists_build<true, MANY_WORDS>(&data, item, end)))

static stage_kernel kernel_for(stage_id stage, const stage_data *data) {
  const unsigned terms = data->physics.terms;
#define STAGE_CHOICE(constant, body)                                                                                   \
  if (stage == (constant)) return kernel_##body;
#define FORCE_CHOICE(name, set)                                                                                        \
  if (terms == (set)) return kernel_forces_##name;
  ITEM_STAGES(STAGE_CHOICE)
  LANE_STAGES(STAGE_CHOICE)
  FULL_STAGES(STAGE_CHOICE)
  if (stage == STAGE_BUILD_LISTS && (terms & TERM_STRETCH || data->is_sparse)) return kernel_lists_general;
  if (stage == STAGE_BUILD_LISTS) return data->list_entries > FEW_WORDS_ENTRIES ? kernel_lists_long : kernel_lists;
  FORCE_VARIANTS(FORCE_CHOICE)
  return kernel_forces_general;
}

stage_launch kernels_find(stage_id stage, const stage_data *data) { return {kernel_for(stage, data), BLOCK_THREADS}; }

std::vector<stage_kernel> kernels_all() {
#define STAGE_ENTRY(constant, body) kernel_##body,
#define FORCE_ENTRY(name, set) kernel_forces_##name,
  return {kernel_lists, kernel_lists_long, kernel_lists_general, kernel_forces_general,
          ITEM_STAGES(STAGE_ENTRY) LANE_STAGES(STAGE_ENTRY) FULL_STAGES(STAGE_ENTRY) FORCE_VARIANTS(FORCE_ENTRY)};
}
