/* Which GPUs are near a rank's cores. The only hwloc calls. */
#pragma once

#include "backend/cuda.h"

#include <sched.h>

/* For each GPU, the size in hardware threads of the smallest part of the node that holds both it and `cores`: a NUMA
 * domain, a socket or the whole. So all GPUs are equally far from a rank that is not bound. */
void gpu_distances(const cpu_set_t *cores, const pci_address *addresses, int gpus, uint32_t *distances);

/* Gives each of a node's ranks a GPU, the nearest pairs first, so that no GPU has two ranks more than another. Equal
 * distances give round-robin order. `distances` has a row of `gpus` for each rank. */
void gpu_assign(const uint32_t *distances, int ranks, int gpus, int *chosen);
