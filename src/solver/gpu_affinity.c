#include "solver/gpu_affinity.h"

#include "base/heap.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <stdlib.h>

static uint32_t distance_to(hwloc_topology_t topology, hwloc_const_cpuset_t cores, pci_address address) {
  hwloc_obj_t gpu = hwloc_get_pcidev_by_busid(topology, address.domain, address.bus, address.device, 0);
  hwloc_obj_t part = gpu ? hwloc_get_non_io_ancestor_obj(topology, gpu) : hwloc_get_root_obj(topology);
  while (part->parent && !hwloc_bitmap_isincluded(cores, part->cpuset)) part = part->parent;
  return (uint32_t)hwloc_bitmap_weight(part->cpuset);
}

void gpu_distances(const cpu_set_t *cores, const pci_address *addresses, int gpus, uint32_t *distances) {
  for (int gpu = 0; gpu < gpus; gpu++) distances[gpu] = UINT32_MAX;
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0) return;
  /* Each task may have a cgroup of its own, and all must measure the same node. */
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_load(topology) == 0) {
    hwloc_cpuset_t set = hwloc_bitmap_alloc();
    hwloc_cpuset_from_glibc_sched_affinity(topology, set, cores, sizeof *cores);
    for (int gpu = 0; gpu < gpus; gpu++) distances[gpu] = distance_to(topology, set, addresses[gpu]);
    hwloc_bitmap_free(set);
  }
  hwloc_topology_destroy(topology);
}

void gpu_assign(const uint32_t *distances, int ranks, int gpus, int *chosen) {
  int *loads = heap_allocate(gpus, sizeof *loads), extra_ranks = ranks % gpus;
  const int even_load = ranks / gpus;
  for (int rank = 0; rank < ranks; rank++) chosen[rank] = -1;
  for (int round = 0; round < ranks; round++) {
    int best = -1;
    for (int pair = 0; pair < ranks * gpus; pair++) {
      const int rank = pair / gpus, load = loads[pair % gpus];
      if (chosen[rank] >= 0 || load >= even_load + (extra_ranks > 0)) continue;
      if (best < 0 || distances[pair] < distances[best] ||
          (distances[pair] == distances[best] && rank == best / gpus && load < loads[best % gpus]))
        best = pair;
    }
    chosen[best / gpus] = best % gpus;
    extra_ranks -= ++loads[best % gpus] > even_load;
  }
  free(loads);
}
