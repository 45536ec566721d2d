#include "solver/gpu_choice.h"

#include "base/hash.h"
#include "base/heap.h"
#include "comm/comm.h"
#include "solver/gpu_affinity.h"

#include <stdlib.h>

/* How many entries CUDA_VISIBLE_DEVICES had before it was narrowed; 0 if it was not. */
static int listed_instances;

static spume_status take_listed(const spume_options *options, const char *host, int turn, int gpus, int *named) {
  for (size_t k = 0; k < options->device_count; k++)
    if (options->devices[k] >= gpus)
      return status_fail(SPUME_BAD_INPUT,
                         "--device names GPU %d, but rank %d on %s sees only %d, numbered from 0. `spume devices` "
                         "lists them.",
                         options->devices[k], comm_rank(), host, gpus);
  if (options->device_count) *named = options->devices[(size_t)turn % options->device_count];
  return SPUME_OK;
}

/* Leaves `named` alone if the user names no GPU. GPUSPH's variable is the default of --device, except that it does not
 * rule out the CPU. */
static spume_status take_named(const spume_options *options, const char *host, int turn, int gpus, int *named) {
  const char *list = getenv("GPUSPH_DEVICE");
  if (options->device_count || !list || !*list) return take_listed(options, host, turn, gpus, named);
  spume_options *defaults = spume_options_create();
  spume_status status = spume_options_set(defaults, "device", list);
  if (status == SPUME_OK) status = take_listed(defaults, host, turn, gpus, named);
  spume_options_destroy(defaults);
  return status == SPUME_OK ? status : status_fail(status, "GPUSPH_DEVICE stands for --device: %s", status_message());
}

void gpu_narrow_to_instance(const spume_options *options, int turn) {
  const char *list = getenv("CUDA_VISIBLE_DEVICES");
  if (turn < 0 || !list || !strstr(list, "MIG-")) return;
  char *copy = heap_copy_text(list), *rest, **entries = heap_allocate(strlen(list), sizeof *entries);
  int count = 0;
  for (char *entry = strtok_r(copy, ",", &rest); entry; entry = strtok_r(NULL, ",", &rest)) entries[count++] = entry;
  if (count > 1) {
    int index = turn % count;
    if (options) take_named(options, "", turn, count, &index); /* gpu_choose() reports a bad list */
    setenv("CUDA_VISIBLE_DEVICES", entries[index], 1);
    listed_instances = count;
  }
  free(entries);
  free(copy);
}

static int ranks_on_node(void) {
  int ranks = 0;
  for (int rank = 0; rank < comm_size(); rank++) ranks += comm_node_of(rank) == comm_node_of(comm_rank());
  return ranks;
}

/* A node's ranks are numbered in a row. */
static bool is_list_shared(const pci_address *addresses, int gpus) {
  uint64_t mine = 0, *all = heap_allocate(comm_size(), sizeof *all);
  for (const pci_address *at = addresses; at < addresses + gpus; at++)
    mine = hash_add(mine, (uint64_t)at->domain << 32 | (uint64_t)at->bus << 8 | (uint64_t)at->device);
  comm_gather_all(&mine, sizeof mine, all);
  const int first = comm_node_of(comm_rank()), end = first + ranks_on_node();
  bool is_shared = true;
  for (int rank = first; rank < end; rank++) is_shared &= all[rank] == mine;
  free(all);
  return is_shared;
}

/* Ranks whose distances are left at 0 take the GPUs in turn. */
static int nearest_gpu(const cpu_set_t *cores, const pci_address *addresses, int gpus, bool measures) {
  uint64_t width = (uint64_t)gpus;
  comm_max(&width, 1);
  uint32_t *mine = heap_allocate(width, sizeof *mine), *all = heap_allocate(comm_size(), width * sizeof *all);
  if (measures && gpus > 1) gpu_distances(cores, addresses, gpus, mine);
  comm_gather_all(mine, width * sizeof *mine, all);
  const int first = comm_node_of(comm_rank()), ranks = ranks_on_node();
  for (size_t rank = 0; rank < (size_t)ranks; rank++)
    memmove(all + rank * gpus, all + (first + rank) * width, gpus * sizeof *all);
  int *chosen = heap_allocate(ranks, sizeof *chosen);
  gpu_assign(all, ranks, gpus, chosen);
  const int ordinal = chosen[comm_node_rank()];
  free(chosen);
  free(all);
  free(mine);
  return ordinal;
}

static spume_status locate_gpus(const char *host, int gpus, pci_address *addresses) {
  for (int gpu = 0; gpu < gpus; gpu++) {
    const spume_status status = cuda_locate(gpu, &addresses[gpu]);
    if (status != SPUME_OK)
      return status_fail(status, "rank %d on %s, looking at GPU %d: %s", comm_rank(), host, gpu, status_message());
  }
  return SPUME_OK;
}

spume_status gpu_choose(const spume_options *options, const char *host, const cpu_set_t *cores, int gpus,
                        gpu_choice *choice) {
  const bool is_narrowed = listed_instances && gpus == 1;
  int named = -1;
  TRY(comm_reduce_status(take_named(options, host, comm_node_rank(), is_narrowed ? listed_instances : gpus, &named)));
  pci_address *addresses = heap_allocate(gpus, sizeof *addresses);
  const spume_status status = comm_reduce_status(locate_gpus(host, gpus, addresses));
  if (status == SPUME_OK) {
    choice->is_list_shared = is_list_shared(addresses, gpus);
    const int nearest = nearest_gpu(cores, addresses, gpus, choice->is_list_shared && named < 0);
    choice->ordinal = named < 0 || is_narrowed ? nearest : named;
  }
  free(addresses);
  return status;
}
