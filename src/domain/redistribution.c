#include "domain/redistribution.h"

#include "base/heap.h"
#include "domain/departures.h"

#include <stdlib.h>

int redistribution_owner(const cell_grid *grid, const partition *decomposition, const particle *item) {
  int32_t cell[3];
  return grid_locate(grid, item->reference, cell) ? partition_owner(decomposition, cell[MIDDLE], cell[SLOW]) : -1;
}

static void deliver_to_owners(subdomain *local, const partition *decomposition, uint64_t owned, particle_array *array) {
  const cell_grid *grid = &local->space.context.grid;
  const int me = comm_rank();
  size_t *starts = heap_allocate((size_t)decomposition->ranks + 2, sizeof *starts);
  int *owners = heap_allocate(array->count, sizeof *owners);
  for (size_t k = 0; k < array->count; k++) {
    owners[k] = redistribution_owner(grid, decomposition, &array->items[k]);
    if (owners[k] != me) starts[owners[k] + 2]++;
  }
  for (int rank = 2; rank < decomposition->ranks + 2; rank++) starts[rank] += starts[rank - 1];
  particle *outgoing = heap_resize(NULL, starts[decomposition->ranks + 1], sizeof *outgoing);
  size_t kept = 0;
  for (size_t k = 0; k < array->count; k++)
    *(owners[k] == me ? &array->items[kept++] : &outgoing[starts[owners[k] + 1]++]) = array->items[k];
  free(owners);

  comm_transfers transfers = {0};
  for (int rank = 0; rank < decomposition->ranks; rank++)
    if (starts[rank + 1] > starts[rank])
      comm_send_unannounced(&transfers, rank, outgoing + starts[rank], starts[rank + 1] - starts[rank],
                            sizeof(particle));
  local->migrants_sent += starts[decomposition->ranks];
  local->exchange.messages += (uint64_t)transfers.count;
  local->exchange.bytes += starts[decomposition->ranks] * sizeof(particle);
  *array = (particle_array){heap_resize(array->items, owned, sizeof(particle)), owned};
  while (kept < owned) kept += comm_receive_unannounced(array->items + kept, owned - kept, sizeof(particle));
  comm_wait(&transfers);
  comm_transfers_release(&transfers);
  free(outgoing);
  free(starts);
}

void redistribute(subdomain *local, const partition *decomposition, uint64_t owned, particle_array *array) {
  departures departed = departures_remove(local, array);
  departures_reduce(local, &departed, SPUME_OK);
  deliver_to_owners(local, decomposition, owned, array);
}
