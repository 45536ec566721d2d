/* Whether MPI is given a GPU's buffers, or copies of them in pinned host memory. */
#pragma once

#include "backend/backend.h"
#include "case/options/options.h"

/* In rising order of weight: the greatest on any rank decides. */
typedef enum {
  TRANSPORT_TESTED,
  TRANSPORT_MIG,
  TRANSPORT_HIDDEN_GPUS,
  TRANSPORT_UNAWARE_MPI,
  TRANSPORT_FORCED_ON,
  TRANSPORT_FORCED_OFF,
  TRANSPORT_WRONG_BYTES,
  TRANSPORT_NO_PEERS
} transport_cause;

/* Collective, with the same result on all ranks. `obstacle` is what keeps this rank from CUDA IPC with the others of
 * its node, or else TRANSPORT_TESTED. The self-test makes MPI take the device memory that it will need. */
spume_status transport_choose(const spume_options *options, backend *device, transport_cause obstacle,
                              transport_cause *cause);

static inline bool transport_is_direct(transport_cause cause) {
  return cause == TRANSPORT_TESTED || cause == TRANSPORT_FORCED_ON;
}

void transport_log(transport_cause cause);
