#include "domain/routing.h"

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"

#include <stdlib.h>

int routing_owner(const cell_grid *grid, const partition *decomposition, const particle *item) {
  int32_t cell[3];
  return grid_locate(grid, item->reference, cell) ? partition_owner(decomposition, cell[MIDDLE], cell[SLOW]) : -1;
}

int routing_outlet(const subdomain *local, const particle *item) {
  if (local->outlet_count == 0 || record_is_wall(&item->state)) return -1;
  int64_t reference[3];
  for (int axis = 0; axis < 3; axis++)
    reference[axis] = grid_wrap(&local->space.data.grid, axis, item->reference[axis]);
  for (size_t outlet = 0; outlet < local->outlet_count; outlet++)
    if (zone_lets_out(&local->outlets[outlet], reference)) return (int)outlet;
  return -1;
}

enum { TALLY_LOST, TALLY_LEFT };

departures routing_take_departed(const subdomain *local, particle_array *array) {
  departures departed = {.left = heap_allocate(local->outlet_count, sizeof *departed.left)};
  particle_array *lost = &departed.lost;
  for (size_t k = array->count; k-- > 0;) {
    int32_t cell[3];
    const int outlet = routing_outlet(local, &array->items[k]);
    if (outlet < 0 && grid_locate(&local->space.data.grid, array->items[k].reference, cell)) continue;
    if (outlet >= 0) {
      departed.left[outlet]++;
    } else {
      if ((lost->count & (lost->count - 1)) == 0)
        lost->items = heap_resize(lost->items, 2 * lost->count + 1, sizeof(particle));
      lost->items[lost->count++] = array->items[k];
    }
    departed.tally.total[outlet < 0 ? TALLY_LOST : TALLY_LEFT]++;
    array->items[k] = array->items[--array->count];
  }
  return departed;
}

static void log_lost(subdomain *local, const particle_array *lost, uint64_t total) {
  if (total == 0) return;
  char *mine = lost->count == 0 ? heap_copy_text("")
                                : heap_format("\n  %s%s", particle_describe(&local->space.data.grid, lost->items).text,
                                              lost->count > 1 ? ", and others" : "");
  char *all = comm_gather_text(mine);
  local->lost += total;
  if (all && local->lost == total)
    (local->logs_losses_quietly ? log_quiet_warning : log_warning)(
        "lost_particles",
        "step %s: %s left the domain, %s in all. To keep them, widen `domain` or close the walls; log.txt lists later "
        "losses.%s",
        text_count(local->step).text, text_count(total).text, text_count(total).text, all);
  else if (all)
    log_to_file("step %s: %s left the domain, %s in all.%s", text_count(local->step).text, text_count(total).text,
                text_count(local->lost).text, all);
  free(mine);
  free(all);
}

void routing_count_departed(subdomain *local, departures *departed) {
  log_lost(local, &departed->lost, departed->tally.total[TALLY_LOST]);
  if (departed->tally.total[TALLY_LEFT] == 0) return;
  comm_sum(departed->left, local->outlet_count);
  for (size_t outlet = 0; outlet < local->outlet_count; outlet++) local->left[outlet] += departed->left[outlet];
}

void routing_release_departed(departures *departed) {
  free(departed->lost.items);
  free(departed->left);
}

void routing_deliver(const cell_grid *grid, const partition *decomposition, uint64_t owned, particle_array *array) {
  const int me = comm_rank();
  size_t *starts = heap_allocate((size_t)decomposition->ranks + 2, sizeof *starts);
  int *owners = heap_allocate(array->count, sizeof *owners);
  for (size_t k = 0; k < array->count; k++) {
    owners[k] = routing_owner(grid, decomposition, &array->items[k]);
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
  *array = (particle_array){heap_resize(array->items, owned, sizeof(particle)), owned};
  while (kept < owned) kept += comm_receive_unannounced(array->items + kept, owned - kept, sizeof(particle));
  comm_wait(&transfers);
  comm_transfers_release(&transfers);
  free(outgoing);
  free(starts);
}
