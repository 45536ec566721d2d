#include "backend/cuda.h"

static const char *const REASON = "this build has no CUDA backend (" SPUME_CUDA_ABSENCE ")";

spume_status cuda_count_devices(int *count, const char **absence) {
  *count = 0;
  *absence = REASON;
  return SPUME_OK;
}

spume_status cuda_locate(int ordinal, pci_address *address) {
  (void)address;
  return status_fail(SPUME_DEVICE_FAILURE, "cannot find GPU %d: %s", ordinal, REASON);
}

spume_status cuda_open(int ordinal, backend **opened, gpu_description *gpu) {
  (void)opened, (void)gpu;
  return status_fail(SPUME_DEVICE_FAILURE, "cannot open GPU %d: %s", ordinal, REASON);
}

const char *cuda_built_architectures(void) { return "none"; }
const char *cuda_built_toolkit(void) { return "built without CUDA, as " SPUME_CUDA_ABSENCE; }
