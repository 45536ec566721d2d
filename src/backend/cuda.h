/* The CUDA backend as C sees it. A build without nvcc links a version that finds no GPU. */
#pragma once

#include "backend/backend.h"

typedef struct {
  char name[96], uuid[44];
  int ordinal;
  int capability;            /* 90 for 9.0 */
  int built_for;             /* the architecture whose code runs on it */
  bool is_compiled_at_start; /* the build has no machine code for it, so the driver compiles older PTX */
  bool has_watchdog;
  bool is_mig_instance;
  int peers, reachable_peers; /* the other visible GPUs, and those with peer access */
  int multiprocessors, megahertz;
} gpu_description;

typedef struct {
  int domain, bus, device;
} pci_address;

/* The visible GPUs. With none, `absence` says why. Fails if the node has a GPU that CUDA cannot use. */
spume_status cuda_count_devices(int *count, const char **absence);

/* Makes no context. */
spume_status cuda_locate(int ordinal, pci_address *address);

/* Makes the context and loads every kernel, so that free memory is final. */
spume_status cuda_open(int ordinal, backend **opened, gpu_description *gpu);

const char *cuda_built_architectures(void);
const char *cuda_built_toolkit(void); /* its version, or why the build has none */
